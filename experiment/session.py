"""The session script, from consent to debriefing. It starts wherever its journal left off."""

import math
import platform
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recallab.experiment.config import SessionSettings
from recallab.experiment.duration import session_minutes
from recallab.experiment.errors import SessionError
from recallab.experiment.journal import Event, Journal
from recallab.experiment.markers import Markers
from recallab.experiment.phases import PHASES, task_page
from recallab.experiment.questions import Question
from recallab.experiment.record import SessionRecord, read_record
from recallab.experiment.screen import Screen, View
from recallab.experiment.stage import Pause, Stage, fill, paginate
from recallab.experiment.text import true_of
from recallab.experiment.trial import Trial
from recallab.files.stored import remove

if TYPE_CHECKING:
    from recallab.experiment.microphone import Microphone

GO_ON, ADD_NOTE, STOP = "123"


#: Hears each event of a session as it happens. For a screen, that is straight after the flip.
Listener = Callable[[Event], None]


class _Declined(Exception):
    """The person refused consent."""


def run_session(
    path: Path,
    screen: Screen,
    microphone: "Microphone | None" = None,
    listeners: Sequence[Listener] = (),
    markers: Markers | None = None,
) -> SessionRecord:
    """Run the session of the journal at `path` until it ends or the experimenter stops it.

    `microphone` is for spoken recall. One of the `listeners` that raises is noted in the journal
    and dropped, and the session goes on. So it does if a device of `markers` fails, with a pause
    before the next list. The journal of someone who declines is erased.
    """
    record = read_record(path)
    if record.finished:
        raise SessionError(f"{path.name} is finished, and a finished session is never run again.")
    settings = SessionSettings.stored(record.header.config, to_run=True)
    settings = settings.of_group(record.header.group)
    settings = settings.model_copy(update={"text": true_of(record.header.lists, settings.text)})
    if (settings.session.recall == "spoken") != bool(microphone):
        raise SessionError("Spoken recall, and only spoken recall, needs a microphone.")
    try:
        with closing(Journal(path, guarded=not record.header.simulated)) as journal:
            _Script(record, settings, journal, screen, microphone, listeners, markers).run()
    except _Declined:
        remove(path)
        record.declined = True
        with suppress(Pause):
            Stage(screen, settings.text).pages("declined", settings.text.declined)
    record.restored = journal.restored
    return record


class _Script:
    def __init__(
        self,
        record: SessionRecord,
        settings: SessionSettings,
        journal: Journal,
        screen: Screen,
        microphone: "Microphone | None",
        listeners: Sequence[Listener],
        markers: Markers | None,
    ) -> None:
        self.record, self.journal, self.microphone = record, journal, microphone
        self.header, self.settings, self.text = record.header, settings, settings.text
        self.listeners = list(listeners)
        self.lists = self.header.numbered_lists()
        self.runs_with = {number: settings.of_list(one) for number, one in self.lists.items()}
        self.letters = {letter for one in self.header.lists for letter in "".join(one.words)}
        self.stage = Stage(screen, self.text, self.log, record.screens, markers)
        self.last_session = self.header.session >= self.header.sessions
        self._explained = ""

    def log(self, event: str, time: float | None = None, **facts: Any) -> None:
        time = self.stage.screen.now() if time is None else time
        entry = {"event": event, "n": self.record.events + 1, "t": round(time, 6), **facts}
        failures = []
        for listener in self.listeners.copy():
            try:
                listener(entry)
            except Exception as error:  # no device may cost behavioural data
                self.listeners.remove(listener)
                failures.append(f"A listener failed at event {entry['n']}: {error}")
        self.journal.append(entry)
        self.record.add(entry)
        for failure in failures:
            self.log("note", text=failure)

    def run(self) -> None:
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        self.log(
            "start",
            started=None if self.header.simulated else started,
            versions=_versions(),
            display=self.stage.screen.display,
            microphone=self.microphone and self.microphone.name,
            markers=self.stage.markers.names if self.stage.markers else [],
        )
        returning = self.record.screens or self.header.session > 1
        steps = [self._welcome_back] * bool(returning) + list(self._steps())
        if not all(map(self._carry_out, steps)):
            self.log("stop", summary=self.record.summary())
            return
        # All the data are in, so stopping here is finishing.
        self._carry_out(self._debrief)
        self.log("end", summary=self.record.summary() | {"finished": True})

    def _steps(self) -> Iterator[Callable[[], None]]:
        text, last_session = self.text, self.last_session
        if self.header.session == 1:
            yield self._consent
        yield from self._own_questions("before", self.header.session == 1)
        yield partial(self._read, "instructions", self._instructions())
        for number in self.lists:
            yield partial(self._list, number)
        # Asked any earlier, this would send people looking for the pattern.
        noticed = text.noticed_pattern if last_session else ""
        own = list(self._own_questions("after", last_session))
        if noticed or text.took_notes or own:
            yield partial(self._read, "questions", text.questions)
        yield partial(self._ask, "noticed_pattern", noticed)
        yield self._ask_which_pattern
        yield partial(self._ask, "took_notes", text.took_notes)
        yield from own

    def _own_questions(self, when: str, due: bool) -> Iterator[Callable[[], None]]:
        for name, question in self.settings.questions.items():
            if question.when == when and (due or question.every_session):
                yield partial(self._ask_own, name, question)

    def _carry_out(self, step: Callable[[], None]) -> bool:
        """False if the experimenter stops the session. A step that is done skips itself."""
        while True:
            try:
                step()
            except Pause as pause:
                self.log("pause", reason=str(pause))
                if not self._experimenter(str(pause)):
                    return False
            else:
                return True

    def _experimenter(self, reason: str) -> bool:
        menu = View("paused", f"{reason}\n\n{self.text.paused}".strip())
        while True:
            with suppress(Pause):
                choice = self.stage.choose(menu, GO_ON, ADD_NOTE, STOP)
                if choice != ADD_NOTE:
                    return choice == GO_ON
                if note := self.stage.ask("note", self.text.note, self.text.enter):
                    self.log("note", text=note)

    def _consent(self) -> None:
        length = session_minutes(self.settings, self.header.lists)
        pages = paginate(fill(self.text.consent, minutes=5 * math.ceil(length / 5)))
        if not pages or "consent" in self.record.done or self.record.lists:
            return
        for page in pages[:-1]:
            self.stage.turn("consent", page)
        yes, no = self.text.consent_keys()
        last_page = View("consent", pages[-1], hint=self.text.consent_hint())
        if self.stage.choose(last_page, yes, no) == no:
            raise _Declined
        self.log("done", step="consent")

    def _instructions(self) -> str:
        each = list(self.runs_with.values())
        pages = (page for phase in PHASES for page in phase.pages(each, self.header.lists))
        times = sorted(one.timing.recall for one in each)
        seconds = "–".join(dict.fromkeys(f"{time:g}" for time in (times[0], times[-1])))
        return fill("\n---\n".join(pages), seconds=seconds)

    def _list(self, number: int) -> None:
        order = list(self.lists)
        if any(later in self.record.lists for later in order[order.index(number) :]):
            return
        session = self.settings.session
        if number == 1 and -1 in self.lists:
            self._read("practice_done", self.text.practice_done)
        if number > 1 and session.break_every and (number - 1) % session.break_every == 0:
            self._read("rest", self.text.rest, step=f"rest before list {number}")
        if self.stage.markers and (problem := self.stage.markers.new_problem()):
            self.log("note", text=problem)
            raise Pause(problem)
        self._explain_task(number)
        ready = self.text.ready if number > 0 else self.text.practice_ready
        total = sum((other > 0) == (number > 0) for other in order)
        self.stage.pages("ready", fill(ready, number=abs(number), total=total), list=number)
        if self.microphone:
            try:
                self.microphone.reconnect()
            except SessionError as error:
                raise Pause(str(error)) from None
        self._run_phases(number)

    def _explain_task(self, number: int) -> None:
        page = task_page(self.runs_with[number])
        if page != self._explained and len(set(map(task_page, self.runs_with.values()))) > 1:
            self.stage.pages("instructions", page or self.text.no_judgement_instructions)
        self._explained = page

    def _run_phases(self, number: int) -> None:
        name = f"list{number:02}" if number > 0 else f"practice{-number}"
        seed = f"{self.settings.seed} {self.header.slot} {self.header.session} {number}"
        path = self.journal.path
        trial = Trial(
            self.stage,
            self.runs_with[number],
            number,
            self.lists[number],
            random.Random(seed),
            self.letters,
            self.microphone,
            path.with_name(f"{path.stem}_{name}.wav"),
        )
        self.stage.in_list = True
        try:
            for phase in PHASES:
                phase.run(trial)
        finally:
            self.stage.in_list = False

    def _read(self, kind: str, text: str, step: str = "") -> None:
        if text.strip() and (step or kind) not in self.record.done:
            self.stage.pages(kind, text)
            self.log("done", step=step or kind)

    def _ask(self, name: str, question: str) -> None:
        if question.strip() and name not in self.record.answers:
            self.log("answer", question=name, answer=self.stage.yes_or_no(name, question))

    def _ask_which_pattern(self) -> None:
        name, question, answers = "which_pattern", self.text.which_pattern, self.record.answers
        if question.strip() and answers.get("noticed_pattern") and name not in answers:
            answer = self.stage.ask(name, question, self.text.enter)
            self.log("answer", question=name, answer=answer)

    def _ask_own(self, name: str, question: Question) -> None:
        text = self.text
        hints = {"number": text.number_hint, "choice": text.choice_hint, "text": text.enter}
        hint = f"{hints[question.type]} {'' if question.required else text.skip_hint}".strip()
        while name not in self.record.answers:
            typed = self.stage.ask("question", question.wording(), hint)
            if (answer := question.answer(typed)) is not None or not (typed or question.required):
                self.log("answer", question=name, answer=answer)

    def _welcome_back(self) -> None:
        text = fill(self.text.welcome_back, id=self.header.subject, session=self.header.session)
        self.stage.pages("welcome_back", text)

    def _debrief(self) -> None:
        text = self.text.debriefing if self.last_session else self.text.goodbye
        self.stage.pages("debriefing", text)


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "system": platform.platform()}
    for package in ("recallab", "psychopy", "pyglet"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
