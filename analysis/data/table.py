"""The recall table: checks any long table and makes a Dataset of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data import columns
from recallab.analysis.data.columns import answers, categories, flags, numbers, refuse, text
from recallab.analysis.data.dataset import LIST_KEY, SESSION_KEY, Dataset
from recallab.analysis.data.keys import CUE, STUDY, TRIAL_TYPES, Events, changes
from recallab.analysis.errors import DataError

REQUIRED = ["subject", "list", "trial_type", "position", "item"]
OUTCOMES = ["correct", "repeat", "prior_list", "extra_list"]
Reader = Callable[[pd.Series], Any]
Facts = dict[str, tuple[Reader, Any]]

TIMING_COLUMNS = [f"timing_{name}" for name in ("word", "gap", "jitter", "distractor", "recall")]
EVENT_COLUMNS: dict[str, Reader] = {
    "condition": categories,
    "role": categories,
    "time": numbers,
    "submit_time": numbers,
    "unfinished": flags,
    "spoken": flags,
    "confidence": numbers,
    "sounds_like": categories,
    "checked": flags,
    "judgement": categories,
    "judgement_time": numbers,
    "scored_item": categories,
    "outcome": categories,
    "method": categories,
    "doubtful": flags,
    "raw_position": columns.whole_numbers,
    "simulated": flags,
    **dict.fromkeys(TIMING_COLUMNS, numbers),
}
#: How each fact is read, and what holds where the data are silent.
LIST_FACTS: Facts = {
    "condition": (text, ""),
    "interrupted": (answers, False),
    "distractor_accuracy": (numbers, np.nan),
    "distractor_answered": (numbers, np.nan),
    "onset_error": (numbers, np.nan),
    "recording": (text, ""),
    "recording_start": (numbers, 0.0),
    # The onsets of talk and other sounds, in seconds of recall, with semicolons between them.
    "vocalisations": (text, ""),
}
#: Facts of a list that a table need not have. Each row of a flat table carries them.
RUN_WITH = [*TIMING_COLUMNS, "group", "orienting_task"]
SESSION_FACTS: Facts = {
    "simulated": (answers, False),
    "complete": (answers, True),
    "noticed_pattern": (answers, pd.NA),
    "took_notes": (answers, pd.NA),
    "practice_words": (text, ""),
    "language": (text, ""),
}


def from_table(
    frame: pd.DataFrame, lists: pd.DataFrame | None = None, sessions: pd.DataFrame | None = None
) -> Dataset:
    """Check and sort a recall table, and fill in the facts of its lists and sessions.

    A fact comes from `lists` or `sessions`, else from a column of that name in `frame`.

    >>> rows = [("007", 1, "recall", 1, "NULL"), ("007", 1, "study", 1, "NULL")]
    >>> from_table(pd.DataFrame(rows, columns=REQUIRED)).events.values.tolist()
    [['007', 1, 1, 'study', 1, 'NULL'], ['007', 1, 1, 'recall', 1, 'NULL']]
    """
    if missing := [name for name in REQUIRED if name not in frame]:
        raise DataError(f"The table has no column named {' or '.join(missing)}.")
    rows = Events(frame)
    _check_cues(rows)
    table = {
        "subject": columns.category_array(rows.subject, rows.subjects),
        "session": rows.session,
        "list": rows.number,
        "trial_type": columns.category_array(rows.kind, TRIAL_TYPES),
        "position": rows.position,
        "item": columns.category_array(rows.item, rows.items),
    }
    facts_only = (LIST_FACTS.keys() | SESSION_FACTS.keys()) - EVENT_COLUMNS.keys()
    for name in frame.columns:
        if name not in table and name not in facts_only:
            table[name] = EVENT_COLUMNS.get(name, _as_given)(frame[name])[rows.order]
    events = pd.DataFrame(table, copy=False)
    starts = rows.list_starts
    run_with = [name for name in RUN_WITH if name in events and _same_within(events[name], starts)]
    firsts = columns.without_categories(events.loc[starts, LIST_KEY + run_with])
    of_lists = _facts(firsts[LIST_KEY], frame, rows, lists, LIST_FACTS)
    return Dataset(
        events,
        of_lists.assign(**{name: firsts[name].array for name in run_with}),
        _facts(firsts.loc[rows.session_starts, SESSION_KEY], frame, rows, sessions, SESSION_FACTS),
        notices=rows.notices,
    )


def flat(dataset: Dataset) -> pd.DataFrame:
    """The events with the facts of their lists and sessions: one table that reads back whole.

    Facts that are at their defaults throughout, and the paths of recordings, are left out.
    """
    return columns.without_categories(flat_categories(dataset))


def flat_categories(dataset: Dataset) -> pd.DataFrame:
    """As `flat`, with its text and its facts as categoricals: a fraction of the room."""
    events = dataset.events
    added: dict[str, Any] = {}
    for table, key, facts in (
        (dataset.lists, LIST_KEY, LIST_FACTS),
        (dataset.sessions, SESSION_KEY, SESSION_FACTS),
    ):
        names = [
            name
            for name, (_, default) in facts.items()
            if name in table
            and name not in events
            and not name.startswith("recording")
            and (table[name].notna() if pd.isna(default) else table[name] != default).any()
        ]
        if key == LIST_KEY:
            held = (name for name in RUN_WITH if name in table and name not in events)
            names += [name for name in held if (table[name] != "").any()]
        if names:
            at = rows_in(table, events, key)
            added |= {name: pd.Categorical(table[name]).take(at) for name in names}
    return events.assign(**added)


def rows_in(table: pd.DataFrame, events: pd.DataFrame, key: list[str]) -> NDArray[np.intp]:
    """For each event, the row of its list or its session in a table of them."""
    first = np.zeros(len(events), bool)
    for name in key:
        first |= changes(columns.factorize(events[name])[0])
    starts = np.flatnonzero(first)
    found = pd.MultiIndex.from_frame(events[key].take(starts))
    at = pd.MultiIndex.from_frame(table[key]).get_indexer(found)
    return np.repeat(at, np.diff(starts, append=len(events)))


def _same_within(column: pd.Series, starts: NDArray[np.intp]) -> bool:
    return bool(np.isin(np.flatnonzero(changes(columns.factorize(column)[0])), starts).all())


def _as_given(column: pd.Series) -> Any:
    return categories(column) if isinstance(column.dtype, pd.CategoricalDtype) else column.array


def _check_cues(rows: Events) -> None:
    cues = rows.kind == CUE
    if not cues.any():
        return
    if (extra := cues & (rows.position > 1)).any():
        refuse(rows.labels, extra, "this list has a second cue; a list may have only one.")
    item = rows.folded[rows.item]
    cue_of_list = np.full(len(rows.list_starts), -1)
    cue_of_list[rows.list_index[cues]] = item[cues]
    shown = rows.list_index[(rows.kind == STUDY) & (item == cue_of_list[rows.list_index])]
    if (unstudied := cues & ~np.isin(rows.list_index, shown)).any():
        word = rows.items[rows.item[unstudied.argmax()]]
        refuse(rows.labels, unstudied, f"the cue {word!r} is not among its list's study rows.")


def _facts(
    keys: pd.DataFrame, frame: pd.DataFrame, rows: Events, given: pd.DataFrame | None, facts: Facts
) -> pd.DataFrame:
    """One row for each of `keys`, whose index says where their events begin."""
    table, starts = keys.reset_index(drop=True), keys.index.to_numpy()
    key = list(keys.columns)
    for name, (read, _) in facts.items():
        if name in frame and (given is None or name not in given):
            table[name] = _one_each(frame[name], categories if read is text else read, starts, rows)
    if given is not None and len(given):
        table = _join(table, given, key)
    for name, (read, default) in facts.items():
        values = pd.Series(read(table[name] if name in table else pd.Series(None, table.index)))
        if not pd.isna(default):
            values = values.fillna(default)
        table[name] = values.astype(bool) if isinstance(default, bool) else values
    return table[list(dict.fromkeys([*key, *facts, *table.columns]))]


def _one_each(column: pd.Series, read: Reader, starts: NDArray[np.intp], rows: Events) -> Any:
    """The value that a list's or a session's rows agree on. Some of them may leave it empty."""
    codes, values = columns.factorize(pd.Series(read(column)))
    filled = np.append(np.where(values.isin([""]), -1, np.arange(len(values))), -1)
    codes = filled.astype(np.int32)[codes][rows.order]
    if not len(codes):
        return values.array
    highest = np.maximum.reduceat(codes, starts)
    differs = (codes >= 0) & (codes != np.repeat(highest, np.diff(starts, append=len(codes))))
    if differs.any():
        if column.name != "condition":
            refuse(rows.labels, differs, f"{column.name} differs within one list or session.")
        mixed = np.logical_or.reduceat(differs, starts)
        highest[mixed] = -1
        rows.notices.append(
            f"Lists whose rows differ in condition count as having none: {mixed.sum():,}."
        )
    return values.array.take(highest, allow_fill=True)


def _join(table: pd.DataFrame, given: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    given = given.assign(session=given.get("session", 1), subject=text(given["subject"]))
    given = given.assign(**{name: columns.whole_numbers(given[name]) for name in key[1:]})
    if (twice := given.duplicated(key).to_numpy()).any():
        refuse(given.index, twice, f"this {key[-1]} is described twice.")
    # A session may have stopped before its first list. A list with no study rows is no list.
    how = "outer" if key == SESSION_KEY else "left"
    return table.merge(given, on=key, how=how).sort_values(key, ignore_index=True)
