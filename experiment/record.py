"""What a journal's events add up to. A running session, a resumed one and the analysis all agree,
because each sees the session through this."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recallab.experiment import journal
from recallab.experiment.header import Header, read_header
from recallab.experiment.journal import Event

#: Half a frame at 60 Hz: the measure of a late flip where the refresh rate is not known.
LATE = 1 / 120
#: A list during which the program stood still for this many seconds in all is spoiled.
MAX_STALLED = 1.0


@dataclass
class SeenList:
    """A list of which at least one word was shown."""

    #: When each study position appeared.
    onsets: dict[int, float] = field(default_factory=dict)
    onset_error: float = 0.0
    #: By study position: the key pressed, and the seconds that it took.
    judgements: dict[int, tuple[str, float]] = field(default_factory=dict)
    sums: list[bool] = field(default_factory=list)
    recall_began: bool = False
    #: The word, its first-key and submit times, and whether time ran out on it.
    responses: list[tuple[str, float, float, bool]] = field(default_factory=list)
    recording: str = ""
    recording_start: float | None = None
    ended: bool = False
    damaged: bool = False
    lost_focus: bool = False
    stalled: float = 0.0
    #: Further columns of the list table.
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def disturbance(self) -> str:
        return "lost focus" if self.lost_focus else "stall" if self.stalled >= MAX_STALLED else ""

    @property
    def interrupted(self) -> bool:
        return self.damaged or not self.ended or bool(self.disturbance)


class SessionRecord:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.lists: dict[int, SeenList] = {}
        #: The steps other than lists that the participant has done.
        self.done: set[str] = set()
        self.answers: dict[str, bool | float | str | None] = {}
        #: For each list that had markers, how many of them a device missed.
        self.markers_missed: Counter[int] = Counter()
        self.notes: list[str] = []
        #: The `start` event of each time that the window was opened.
        self.starts: list[Event] = []
        self.events = self.screens = self.timed_screens = self.late_frames = 0
        self.seconds = self._time = 0.0
        self.finished = False
        #: Known only to the sitting in which it happened.
        self.declined, self.restored = False, 0
        self._planned = header.numbered_lists()
        self._focused = True
        self._late = LATE
        self._open: SeenList | None = None
        self._after_loss = False

    def add(self, event: Event) -> None:
        kind = event["event"]
        if kind == "lost":
            self._after_loss = True
            if self._open:
                self._open.damaged = True
            return
        if kind != "start":
            self.seconds += event["t"] - self._time
        self.events, self._time = event["n"], event["t"]
        match kind:
            case "key":
                pass
            case "screen":
                self._screen(event)
            case "response":
                times = float(event["first_key"]), float(event["submitted"])
                self._list(event).responses.append((event["word"], *times, event["unfinished"]))
            case "sum":
                self._list(event).sums.append(bool(event["correct"]))
            case "judgement":
                self._list(event).judgements[event["position"]] = event["key"], event["seconds"]
            case "recording":
                self._list(event).recording = event["file"]
            case "recording_start":
                self._list(event).recording_start = float(event["seconds"])
            case "list_end":
                self._list(event).ended = True
                self._open = None
            case "start":
                self.starts.append(event)
                self._late = (event["display"].get("frame") or 2 * LATE) / 2
                self._open, self._focused = None, True
            case "focus":
                self._focused = event["gained"]
                if self._open and not self._focused:
                    self._open.lost_focus = True
            case "stall":
                if self._open:
                    self._open.stalled += event["seconds"]
            case "list_facts":
                self._list(event).facts |= event["facts"]
            case "pause":
                self._open = None
            case "done":
                self.done.add(event["step"])
            case "answer":
                self.answers[event["question"]] = event["answer"]
            case "note":
                self.notes.append(event["text"])
            case "end":
                self.finished = True
            case "recording_end" | "stop":
                pass
            case _:
                raise ValueError(kind)

    def summary(self) -> dict[str, Any]:
        """What `status` shows. The last line of a finished journal holds it ready."""
        seen = {number: one for number, one in self.lists.items() if number > 0}
        sums = [right for one in seen.values() for right in one.sums]
        return {
            "finished": self.finished,
            "planned": sum(number > 0 for number in self._planned),
            "clean": [number for number, one in seen.items() if not one.interrupted],
            "interrupted": [number for number, one in seen.items() if one.interrupted],
            "under_way": next((n for n, one in seen.items() if one is self._open), None),
            "responses": sum(len(one.responses) for one in seen.values()),
            "sums": len(sums),
            "sums_right": sum(sums),
            "timed_screens": self.timed_screens,
            "late_frames": self.late_frames,
            "onset_error": max((one.onset_error for one in seen.values()), default=0.0),
            "markers_missed": self.markers_missed.total(),
            "minutes": round(self.seconds / 60, 1),
            "answers": self.answers,
            "notes": self.notes,
        }

    def _screen(self, event: Event) -> None:
        self.screens = event["number"]
        error = event["t"] - event.get("due", event["t"])
        self.timed_screens += "due" in event
        self.late_frames += error > self._late
        if event["kind"] == "word":
            seen = self._list(event)
            seen.onsets[int(event["position"])] = event["t"]
            if abs(error) > seen.onset_error:
                seen.onset_error = round(abs(error), 6)
        elif event["kind"] == "recall":
            self._list(event).recall_began = True
        elif event["kind"] == "fixation":
            self._after_loss = False
        if "marker" in event:
            self.markers_missed[event["list"]] += "marker_missed" in event

    def _list(self, event: Event) -> SeenList:
        if event["list"] not in self.lists:
            if event["list"] not in self._planned:
                raise KeyError(event["list"])
            self.lists[event["list"]] = SeenList()
        self._open = self.lists[event["list"]]
        self._open.damaged |= self._after_loss
        self._open.lost_focus |= not self._focused
        return self._open


def read_record(path: Path) -> SessionRecord:
    record = SessionRecord(read_header(path))
    for place, event in journal.events(path, journal.read_lines(path)):
        try:
            record.add(event)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise journal.damage(path, place, "is damaged") from None
    return record


def read_summary(path: Path) -> dict[str, Any]:
    """From the last line alone, if the session was finished or stopped in good order."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 16_384, 0))
        last = journal.parse(file.read().rstrip().rpartition(b"\n")[2]) or {}
    summary: dict[str, Any] = last.get("summary") or read_record(path).summary()
    return summary
