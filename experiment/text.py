"""All that the window says: the keys of `text.yaml`, with their sample wording."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, field_validator, model_validator

from recallab.stimuli.designs import FILLER
from recallab.stimuli.lists import StudyList


def _text(description: str, *paragraphs: str) -> Any:
    return Field("\n\n".join(paragraphs), description=description, max_length=20_000)


class Text(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True):
    """Everything that the window says. A line of --- starts a new page."""

    consent: str = _text(
        "put your approved wording here; empty skips it",
        "This is a study of memory for words. It takes about {minutes} minutes. "
        "Your answers are stored under a code, not your name.",
        "Taking part is voluntary. To stop at any time, tell the experimenter. You need give no "
        "reason, and you may ask for your data to be erased.",
        "If you have a question, please ask it now.",
    )
    agree: str = _text(
        "under the last page of consent; keep {yes} and {no}",
        "Press {yes} if you agree to take part, or {no} if you do not",
    )
    declined: str = _text(
        "if they do not",
        "Thank you for coming. Nothing about you has been kept.",
        "Please let the experimenter know.",
    )
    go_on: str = _text("under every other page", "Press SPACE to go on")
    instructions: str = _text(
        "a line of --- starts a new page",
        "You will see lists of words, one word at a time. Try to remember them.",
        "Some words appear more than once in a list. This is on purpose. "
        "You need to recall each word only once.",
        "Please do not write anything down.",
    )
    judgement_instructions: str = _text(
        "if session.judgement is on",
        "As each word appears, decide whether it names a living thing.",
        "Press F for living and J for not living. The word stays for the same time either way.",
    )
    no_judgement_instructions: str = _text(
        "if only some conditions have a question",
        "Now there is no question about the words. Just try to remember them.",
    )
    distractor_instructions: str = _text(
        "unless timing.distractor is 0",
        "After each list you will do sums for a short while.",
        "Type each answer and press ENTER. Be quick, but get them right.",
    )
    some_distractor_instructions: str = _text(
        "if only some conditions have sums",
        "After some of the lists you will do sums for a short while.",
        "Type each answer and press ENTER. Be quick, but get them right.",
    )
    typed_instructions: str = _text(
        "for typed recall",
        "Then you have {seconds} seconds to recall the words of that list, in any order.",
        "Type one word at a time and press ENTER after each. Small spelling slips do not matter.",
        "Keep trying until the time is up.",
    )
    spoken_instructions: str = _text(
        "for spoken recall",
        "Then you have {seconds} seconds to recall the words of that list aloud, in any order.",
        "Say each word clearly, and say nothing else. Your voice is recorded during this time.",
        "Keep trying until the time is up.",
    )
    cue_instructions: str = _text(
        "if any list is cued",
        "When recall begins with one word of the list on the screen, start from that word.",
        "You need not repeat it. Read it, then go on with whichever words come to mind.",
    )
    practice_ready: str = _text(
        "before a practice list",
        "Practice list",
        "If a word comes back, that is on purpose. Recall it just once.",
    )
    practice_done: str = _text(
        "after practice",
        "That was the practice.",
        "If anything is unclear, please ask the experimenter now.",
    )
    ready: str = _text("before each list", "List {number} of {total}")
    judgement: str = _text("under each word", "F  living            J  not living")
    judgement_keys: str = _text("one character for each answer", "fj")
    distractor: str = _text("under each sum", "Type the answer and press ENTER")
    recall: str = _text("during recall", "Recall the words of this list")
    cue: str = _text("above a cue", "Start from this word")
    typed_hint: str = _text("under typed recall", "Press ENTER after each word")
    spoken_hint: str = _text("under spoken recall", "Say the words aloud")
    time_up: str = _text("after recall", "Time is up")
    rest: str = _text("a break", "Time for a short break.", "Go on when you feel ready.")
    questions: str = _text(
        "after the last list",
        "That was the last list. There is just a question or two to go.",
        "Please answer honestly. It changes nothing for you, and helps us to read the results.",
    )
    noticed_pattern: str = _text(
        "last session only; empty skips it",
        "Apart from some words coming back, did you notice a rule in the order of the words?",
    )
    which_pattern: str = _text("if they did", "What did you notice?")
    took_notes: str = _text("empty skips it", "Did you write down or record any of the words?")
    yes_key: str = _text("how a yes starts", "y")
    no_key: str = _text("how a no starts", "n")
    yes_or_no: str = _text("under a question", "Type Y or N and press ENTER (ENTER alone skips)")
    enter: str = _text("under any other typing", "Press ENTER when you have finished")
    number_hint: str = _text("under a question of yours", "Type a number and press ENTER")
    choice_hint: str = _text("under its choices", "Type the number of your answer and press ENTER")
    skip_hint: str = _text("added if it may be skipped", "(ENTER alone skips)")
    goodbye: str = _text("ends all sessions but the last", "Thank you. That is all for today.")
    debriefing: str = _text(
        "ends the last session",
        "Thank you. That is the end of the study.",
        "Some words came back in a fixed order. Two theories of learning disagree on how this "
        "changes the order in which people recall them, and your answers help to tell them apart.",
        "Please do not describe the lists to anyone who may take part. "
        "Let the experimenter know that you have finished.",
    )
    welcome_back: str = _text(
        "on resuming, and in later sessions", "Welcome back, {id}.", "This is session {session}."
    )
    ask_id: str = _text("for the experimenter", "Participant ID")
    ask_id_hint: str = _text(
        "for the experimenter", "ENTER starts {id}, or type another ID. ESC quits."
    )
    unfinished: str = _text("for the experimenter", "Unfinished: {ids}")
    same_person: str = _text(
        "for the experimenter", "{id} has been here before. Is this the same person?"
    )
    paused: str = _text(
        "for the experimenter",
        "Paused. Please fetch the experimenter.",
        "1  Go on          2  Add a note          3  Stop",
    )
    note: str = _text("for the experimenter", "Note")

    @field_validator("*", mode="before")
    @classmethod
    def _empty(cls, text: Any) -> Any:
        if isinstance(text, bool):
            raise ValueError("put this text in quotes.")
        return "" if text is None else text

    @model_validator(mode="after")
    def _usable(self) -> "Text":
        yes, no = self.yes_key.casefold(), self.no_key.casefold()
        if yes.startswith(no) or no.startswith(yes):
            raise ValueError("yes_key and no_key must differ, and neither may be empty.")
        return self

    def consent_keys(self) -> tuple[str, str]:
        """The keys that give and refuse consent."""
        yes, no = self.yes_key[0].casefold(), self.no_key[0].casefold()
        return (yes, no) if yes != no else ("1", "0")

    def names_consent_keys(self) -> bool:
        return "{yes}" in self.agree and "{no}" in self.agree

    def consent_hint(self) -> str:
        """An `agree` that leaves out the keys would name others, so the sample stands in for it."""
        hint: str = self.agree if self.names_consent_keys() else Text.model_fields["agree"].default
        yes, no = self.consent_keys()
        return hint.replace("{yes}", yes.upper()).replace("{no}", no.upper())


def true_of(lists: Sequence[StudyList], text: Text) -> Text:
    """The text, without the sample wording about repeats if these lists have none.

    Wording that the lab has edited is never changed.
    """
    # A filler that recallab made comes from a design with repeats, even if this session has none.
    made = [one for one in lists if one.condition == FILLER and one.roles[0] == "f1"]
    repeating = made + [one for one in lists if len(set(one.words)) < len(one.words)]
    keys = [] if repeating else ["instructions", "practice_ready"]
    if all(one.practice for one in repeating):
        keys += ["noticed_pattern", "debriefing"]
    sample = Text()

    def plain(wording: str) -> str:
        about_repeats = ("more than once", "comes back", "coming back", "came back")
        paragraphs = wording.split("\n\n")
        return "\n\n".join(one for one in paragraphs if not any(x in one for x in about_repeats))

    kept = (key for key in keys if getattr(text, key) == getattr(sample, key))
    return text.model_copy(update={key: plain(getattr(text, key)) for key in kept})
