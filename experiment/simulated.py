"""A participant who is a function, on a clock that never waits."""

import hashlib
import math
import random
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.header import Header, check_id
from recallab.experiment.markers import Markers, MarkerSettings
from recallab.experiment.screen import RETURN, Input, Key, View
from recallab.experiment.session import run_session
from recallab.experiment.stage import CURSOR
from recallab.stimuli.lists import StudyList

#: The words recalled from a list, each alone or with the second of recall at which it is begun.
Recall = Callable[[StudyList], Sequence[str | tuple[str, float]]]

KEYSTROKE = 0.1
READING = 3.0


class SimulatedParticipant:
    """A screen that reads what it is shown, and types back."""

    frame: float | None = None
    lead = 0.0

    def __init__(
        self,
        header: Header,
        recall: Recall,
        noticed_pattern: bool = False,
        took_notes: bool = False,
        sum_accuracy: float = 0.95,
        agrees: bool = True,
    ) -> None:
        self.display: dict[str, Any] = {"simulated": True}
        self.view = self._drawn = View("blank")
        self._settings = SessionSettings.stored(header.config).of_group(header.group)
        self._lists = list(header.lists)
        self._recall, self._sum_accuracy, self._agrees = recall, sum_accuracy, agrees
        self._answers = {"noticed_pattern": noticed_pattern, "took_notes": took_notes}
        self._random = random.Random(f"{header.person} {header.session}")
        self._time = 0.0
        self._keys: deque[Key] = deque()
        self._words: list[str] = []

    def now(self) -> float:
        return self._time

    def draw(self, view: View) -> None:
        self._drawn = view

    def flip(self) -> float:
        before, self.view = self.view, self._drawn
        if self.view.kind != before.kind or self.view.kind == "word":
            self._keys.clear()
        if not self._keys:
            self._respond(self.view, before)
        return self._time

    def key(self, until: float) -> Input | None:
        if self._keys and self._keys[0].time < until:
            self._time = max(self._time, self._keys[0].time)
            return self._keys.popleft()
        if until == math.inf:
            raise SessionError(f"The simulated participant cannot answer {self.view.kind}.")
        self._time = max(self._time, until)
        return None

    def has_input(self) -> bool:
        return False

    def take_focus(self) -> None:
        pass

    def _respond(self, view: View, before: View) -> None:
        text, large = self._settings.text, view.large or ""
        match view.kind:
            case "fixation":
                self._words.clear()
            case "word":
                self._words.append(large)
                if view.hint:
                    self._judge()
            case "sum":
                answer = sum(int(term) for term in large.partition("=")[0].split("+"))
                slip = self._random.random() >= self._sum_accuracy
                self._type(str(answer + slip), self._time + READING)
            case "recall" if before.kind != "recall":
                studied = self._studied()
                self._lists.remove(studied)  # the same words may come again, as another list
                self._type_recall(self._recall(studied), self._settings.of_list(studied))
            case "question":
                self._type(self._answer(view.text), self._time + READING)
            case "recall" | "gap" | "time_up":
                pass
            case "consent" if view.hint == text.consent_hint():
                self._keys.append(Key(text.consent_keys()[not self._agrees], self._time + READING))
            case kind if kind in self._answers:
                answer_key = text.yes_key if self._answers[kind] else text.no_key
                self._type(answer_key, self._time + READING)
            case _:
                self._type("simulated" if large == CURSOR else "", self._time + READING)

    def _studied(self, whole: bool = True) -> StudyList:
        """The next list that has, or begins with, the words that were shown."""
        size = None if whole else len(self._words)
        return next(one for one in self._lists if list(one.words[:size]) == self._words)

    def _judge(self) -> None:
        settings = self._settings.of_list(self._studied(whole=False))
        if keys := settings.text.judgement_keys:
            self._keys.append(Key(self._random.choice(keys), self._time + settings.timing.word / 2))

    def _answer(self, wording: str) -> str:
        question = next(q for q in self._settings.questions.values() if q.wording() == wording)
        if question.type == "text":
            return "simulated"
        if question.choices:
            return self._random.choice(list(question.typed_as()))
        low, high = question.range or (18, 30)
        return f"{min(max(round(self._random.uniform(low, high)), low), high):.15g}"

    def _type_recall(
        self, words: Sequence[str | tuple[str, float]], settings: SessionSettings
    ) -> None:
        pace = min(settings.timing.recall / (len(words) + 2), READING)
        for place, given in enumerate(words, 1):
            word, second = (given, place * pace) if isinstance(given, str) else given
            self._type(word, self._time + second, min(KEYSTROKE, pace / (len(word) + 1)))

    def _type(self, text: str, start: float, keystroke: float = KEYSTROKE) -> None:
        start = max(start, self._keys[-1].time) if self._keys else start
        self._keys.extend(Key(key, start + k * keystroke) for k, key in enumerate([*text, RETURN]))


def simulate_session(
    folder: Path,
    subject: str,
    slot: int,
    lists: Sequence[StudyList],
    config: Mapping[str, Any],
    recall: Recall,
    session: int = 1,
    **habits: Any,
) -> Path:
    """Send a simulated participant through one session, and return its journal.

    `config` is the whole config as plain values. `habits` go to `SimulatedParticipant`.
    """
    check_id(subject)
    typed = {**config, "session": {**config.get("session", {}), "recall": "typed"}}
    settings = SessionSettings.model_validate(typed)
    header = Header(
        subject=subject,
        person=hashlib.sha256(f"{subject} {slot} {settings.seed}".encode()).hexdigest()[:12],
        session=session,
        sessions=settings.session.sessions,
        slot=slot,
        simulated=True,
        config=typed | settings.model_dump(mode="json"),
        lists=tuple(lists),
    )
    path = header.create_journal(folder)
    # The codes are journalled, and no device is opened.
    wanted = MarkerSettings.model_validate(config.get("markers", {}))
    markers = Markers(wanted, []) if wanted.on else None
    run_session(path, SimulatedParticipant(header, recall, **habits), markers=markers)
    return path
