"""Session journals as a Dataset."""

import math
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.data.keys import RECALL, STUDY, TRIAL_TYPES
from recallab.analysis.data.table import from_table
from recallab.analysis.errors import DataError
from recallab.experiment.archive import PILOTS, Filed, survey
from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.header import Header
from recallab.experiment.questions import Question
from recallab.experiment.record import SeenList, SessionRecord
from recallab.experiment.skim import skim_record
from recallab.files.stored import digest
from recallab.stimuli.lists import StudyList
from recallab.stimuli.recipe import changed_keys

JUDGED = ["judgement", "judgement_time"]
#: The sections of a config that shape a session.
MET_IN_SESSION = ["design", "seed", "stimuli", "session", "timing", "text"]
#: More such sections, in which the user names the keys: a new or lost key is a change too.
NAMED = ["conditions", "groups", "questions"]
#: Keys that may differ between a study's computers.
PER_COMPUTER = {"room", "rooms", "monitor", "font"}


def read_journals(source: Path | Sequence[Path]) -> Dataset:
    """Every session of a folder, a journal or several, once. Practice lists are left out.

    So are pilots, unless `source` is one of them or their folder.
    """
    try:
        return _read(source)
    except SessionError as error:
        raise DataError(str(error)) from None


def _read(source: Path | Sequence[Path]) -> Dataset:
    archive = survey(source)
    if archive.problems:
        raise DataError("\n".join(archive.problems))
    named = isinstance(source, Path) and (source.is_file() or source.resolve().name == PILOTS)
    if named and archive.pilots and not archive.sessions:
        archive.sessions = archive.pilots
        archive.notices.append("These are pilot sessions, which never count towards a study.")
    rows = _Rows()
    lists, sessions = [], []
    questions: dict[str, Question] = {}
    for path, header in archive.sessions:
        record = skim_record(path, header)
        # Pilots are mostly all called "pilot".
        subject = f"{header.subject}-{header.person[:6]}" if header.pilot else header.subject
        settings = SessionSettings.stored(header.config)
        questions |= settings.questions
        answers = {name: record.answers.get(name) for name in settings.questions}
        sessions.append({"subject": subject, **_session_facts(record), **answers})
        ran_with = {
            treatment: settings.of_group(header.group).under(treatment).facts() | _group(header)
            for treatment in {one.treatment for one in header.lists}
        }
        planned = header.numbered_lists()
        for number, seen in record.lists.items():
            if number > 0:
                key, studied = (subject, header.session, number), planned[number]
                rows.add(studied, seen)
                facts = _list_facts([path, *archive.files[header.person]], studied, seen)
                if number in record.markers_missed:
                    facts["markers_missed"] = record.markers_missed[number]
                facts |= ran_with[studied.treatment]
                lists.append(dict(zip(LIST_KEY, key, strict=True)) | facts)
    if not lists:
        nothing = "There is nothing to analyse yet: no session has got past practice."
        if archive.pilots and not archive.sessions:
            nothing = (
                "There are only pilots here. Pilot sessions never count; to look at them, "
                f"name their folder, {archive.pilots[0].path.parent}."
            )
        raise DataError("\n".join([nothing, *archive.notices]))
    table = pd.DataFrame(lists)
    del lists
    if "group" in table:
        table["group"] = table["group"].fillna("")
    dataset = from_table(rows.table(table), table, _answered(pd.DataFrame(sessions), questions))
    configs = _configs(archive.sessions)
    return replace(
        dataset,
        sources={header.file_name: digest(path) for path, header in archive.sessions},
        configs=configs,
        notices=[*archive.notices, *changes_in(configs), *dataset.notices],
    )


def _group(header: Header) -> dict[str, str]:
    return {"group": header.group} if header.group else {}


def _answered(sessions: pd.DataFrame, questions: dict[str, Question]) -> pd.DataFrame:
    """What a person is asked once holds for all of their sessions."""
    for name, question in questions.items():
        if not question.every_session:
            sessions[name] = sessions.groupby("subject")[name].transform("first")
        numbers = question.type == "number" and not sessions[name].map(type).eq(str).any()
        sessions[name] = sessions[name].astype(float if numbers else "string")
    return sessions


class _Rows:
    """The recall table, gathered column by column, which takes a fraction of the room of rows."""

    def __init__(self) -> None:
        #: How many study, cue and recall rows each list has.
        self.counts: list[int] = []
        self.items: list[str] = []
        self.roles: list[str] = []
        self.times, self.submit_times = array("d"), array("d")
        self.unfinished: list[bool] = []
        self.judgements: dict[int, tuple[str, float]] = {}
        #: The other columns of a lab's sheet, each by row.
        self.own: dict[str, dict[int, str]] = defaultdict(dict)

    def add(self, studied: StudyList, seen: SeenList) -> None:
        """Of an interrupted list, only what was shown."""
        words, onset = studied.words, seen.onsets.get
        shown = len(words) if seen.recall_began else min(max(seen.onsets, default=1), len(words))
        for position in seen.judgements.keys() & range(1, shown + 1) if seen.judgements else ():
            self.judgements[len(self.items) + position - 1] = seen.judgements[position]
        for name, values in (studied.columns or {}).items():
            self.own[name] |= enumerate(values[:shown], len(self.items))
        self.items += words[:shown]
        self.roles += studied.roles[:shown]
        start = onset(1, math.nan)
        self.times.extend([round(onset(at, math.nan) - start, 4) for at in range(1, shown + 1)])
        cued = bool(studied.cue) and seen.recall_began
        if studied.cue and cued:
            self.items.append(studied.cue)
            self.roles.append(studied.roles[words.index(studied.cue)])
            self.times.append(0)
        if seen.responses:
            typed, first_keys, submitted, unfinished = zip(*seen.responses, strict=True)
            self.items += typed
            self.roles += [""] * len(typed)
            self.times.extend(first_keys)
            self.submit_times.extend(submitted)
            self.unfinished += unfinished
        self.counts += shown, int(cued), len(seen.responses)

    def table(self, lists: pd.DataFrame) -> pd.DataFrame:
        """`lists` has a row for each list that was added."""
        part = np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)
        owner, kind = np.divmod(part, len(TRIAL_TYPES))
        submit_time, unfinished = np.full(len(part), np.nan), np.zeros(len(part), bool)
        submit_time[kind == RECALL], unfinished[kind == RECALL] = self.submit_times, self.unfinished
        table = {
            **{name: pd.Categorical(lists[name]).take(owner) for name in (*LIST_KEY, "condition")},
            "trial_type": pd.Categorical.from_codes(kind, TRIAL_TYPES),
            "position": np.arange(1, len(part) + 1) - np.searchsorted(part, part),
            "item": pd.Categorical(np.array(self.items, object)),
            "role": pd.Categorical(np.array(self.roles, object)),
            "time": np.asarray(self.times),
            "submit_time": submit_time,
            "unfinished": unfinished,
        }
        self.items, self.roles = [], []
        events = pd.DataFrame(table, copy=False)
        if self.judgements:
            judged = pd.DataFrame(self.judgements.values(), list(self.judgements), JUDGED)
            events = events.join(judged)
        studied = kind == STUDY
        own = {name: own_column(cells, owner, studied) for name, cells in self.own.items()}
        return events.assign(**own)


def own_column(cells: dict[int, str], owner: Any, studied: Any) -> pd.Series:
    """A sheet's column, from its cells by row. One that describes whole lists fills their rows."""
    column = pd.Series(cells, dtype=object).reindex(range(len(owner)))
    of_lists = column[studied].groupby(owner[studied])
    if (of_lists.nunique() <= 1).all():
        column = pd.Series(of_lists.first().to_numpy()[owner])
    column = column.fillna("").astype(str)
    # A code such as 007 is text, and so is 1,234, which could be either of two numbers.
    if column.str.fullmatch(r"(-?(0|[1-9][0-9]{0,14})(\.[0-9]+|,[0-9]{1,2})?)?").all():
        return pd.to_numeric(column.str.replace(",", "."))
    return column


def _list_facts(copies: list[Path], studied: StudyList, seen: SeenList) -> dict[str, Any]:
    return {
        "condition": studied.condition,
        "interrupted": seen.interrupted,
        "disturbance": seen.disturbance,
        "distractor_accuracy": sum(seen.sums) / len(seen.sums) if seen.sums else math.nan,
        "distractor_answered": len(seen.sums),
        "onset_error": seen.onset_error,
        "recording": _recording(copies, seen) if seen.recording else "",
        "recording_start": seen.recording_start,
        **seen.facts,
    }


def _recording(copies: list[Path], seen: SeenList) -> str:
    # The fullest copy of a journal need not be the one beside the recordings.
    places = [one.parent / Path(seen.recording).name for one in copies]
    recording = next(filter(Path.is_file, places), places[0])
    # A kill can come between naming a recording and making it. Elsewhere, its absence is a fault.
    return str(recording) if not seen.interrupted or recording.exists() else ""


def _session_facts(record: SessionRecord) -> dict[str, Any]:
    header, planned = record.header, record.header.numbered_lists()
    practice = [word for number in record.lists if number < 0 for word in planned[number].words]
    last = record.lists.get(max(planned))
    return {
        "session": header.session,
        "simulated": header.simulated,
        "complete": record.finished or bool(last and last.ended),
        "noticed_pattern": record.answers.get("noticed_pattern"),
        "took_notes": record.answers.get("took_notes"),
        "practice_words": ";".join(dict.fromkeys(practice)),
        "language": header.config.get("stimuli", {}).get("language", ""),
        **_group(header),
        "slot": header.slot,
        "started": record.starts[0]["started"] or "" if record.starts else "",
        "minutes": round(record.seconds / 60, 1),
        "resumes": max(len(record.starts) - 1, 0),
        "late_frames": record.late_frames,
        "which_pattern": record.answers.get("which_pattern") or "",
        "notes": "; ".join(record.notes),
    }


def _configs(sessions: list[Filed]) -> list[dict[str, Any]]:
    """The distinct configs. Neither the computer nor a key that an upgrade added makes one so."""
    configs: list[dict[str, Any]] = []
    for _, header in sessions:
        session = {key: value for key, value in header.config["session"].items() if key != "room"}
        config = {**header.config, "session": session}
        if all(_changed_keys(earlier, config) for earlier in configs):
            configs.append(config)
    return configs


def changes_in(configs: list[dict[str, Any]]) -> list[str]:
    """A notice, if sessions ran under different settings."""
    keys = dict.fromkeys(key for a, b in combinations(configs, 2) for key in _changed_keys(a, b))
    return [
        f"The sessions are pooled, but did not all run with the same {', '.join(keys)}."
    ] * bool(keys)


def _changed_keys(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    keys = []
    for name in (name for name in MET_IN_SESSION if name in one and name in other):
        if isinstance(one[name], dict) and isinstance(other[name], dict):
            changed = (
                key for key, value in one[name].items() if other[name].get(key, value) != value
            )
            keys += [f"{name}.{key}" for key in changed if key not in PER_COMPUTER]
        else:
            keys += changed_keys(one[name], other[name], name)
    for name in NAMED:
        keys += changed_keys(one.get(name, {}), other.get(name, {}), name)
    before, after = one.get("sheets", {}), other.get("sheets", {})
    edited = (key for key in before if after.get(key, before[key]) != before[key])
    return keys + [f"sheet for {key}" for key in edited]
