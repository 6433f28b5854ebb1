"""The recall table as integer arrays, on which every measure and model works."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from recallab.analysis.data.columns import without_categories
from recallab.analysis.data.dataset import LIST_KEY
from recallab.analysis.data.keys import STUDY, TRIAL_TYPES
from recallab.analysis.data.table import REQUIRED
from recallab.analysis.errors import DataError
from recallab.model.trials import Trials

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

PAD = -1
#: An intrusion or a repeated recall.
BREAK = -2

_N_TYPES = len(TRIAL_TYPES)
_PER_LIST = (
    *("pattern", "outputs", "cued", "times", "items"),
    *("item_rows", "output_rows", "pool", "allowed"),
)


@dataclass(frozen=True)
class Recalls:
    """One row per list. Within a list, items are numbered by first appearance."""

    #: The list's key and condition, and its group and timing where the data have them.
    lists: pd.DataFrame
    #: From 0, in order of appearance. With `by`, each participant's part of the data has a number.
    subject: Ints
    #: The distinct study orders, and each list's row among them.
    patterns: Ints
    pattern: Ints
    #: The cue, if any, then each response: an item's number at its first recall, else BREAK.
    outputs: Ints
    cued: Ints
    #: Seconds into recall for each output, NaN where unknown.
    times: Floats
    #: Each item's place in `words`.
    items: Ints
    words: NDArray[Any]
    #: The table that was encoded, and its row for each item's first showing and for each output.
    events: pd.DataFrame | None = None
    item_rows: Ints | None = None
    output_rows: Ints | None = None
    #: What `selection.select` chose: the columns of `lists` that results are split by, the
    #: [list, item] that count, and the [list, source, target] transitions that count.
    by: tuple[str, ...] = ()
    pool: Bools | None = None
    allowed: Bools | None = None

    def __len__(self) -> int:
        return len(self.pattern)

    def take(self, rows: NDArray[Any]) -> "Recalls":
        per_list = {name: getattr(self, name) for name in _PER_LIST}
        return replace(
            self,
            lists=self.lists.iloc[rows].reset_index(drop=True),
            subject=pd.factorize(self.subject[rows])[0],
            **{name: values[rows] for name, values in per_list.items() if values is not None},
        )

    @cached_property
    def output_position(self) -> Ints:
        """Where each item came among the outputs, from 0.

        It is past the end for an item that never came, and -1 for one outside the pool.
        """
        where = _output_positions(self.outputs, self.n_items)
        return where if self.pool is None else np.where(self.pool, where, -1)

    @cached_property
    def n_items(self) -> int:
        return int(self.patterns.max(initial=0)) + 1

    def trials(self) -> Trials:
        """What the model sees: first recalls only."""
        valid = self.outputs >= 0
        counts = valid.sum(axis=1)
        recalls = np.full((len(self), counts.max(initial=1)), PAD)
        recalls[np.arange(recalls.shape[1]) < counts[:, None]] = self.outputs[valid]
        used, pattern = np.unique(self.pattern, return_inverse=True)
        return Trials(self.patterns[used], pattern, recalls, self.cued, self.subject)

    @classmethod
    def of_trials(cls, trials: Trials) -> "Recalls":
        """A model's recalls, which have no words."""
        n = len(trials.pattern)
        return cls(
            lists=pd.DataFrame(
                {"subject": trials.subject, "session": 1, "list": range(1, n + 1), "condition": ""}
            ),
            subject=trials.subject.astype(np.int64),
            patterns=trials.patterns.astype(np.int64),
            pattern=trials.pattern.astype(np.int64),
            outputs=trials.recalls.astype(np.int64),
            cued=trials.cued.astype(np.int64),
            times=np.broadcast_to(np.nan, trials.recalls.shape),
            items=np.broadcast_to(PAD, (n, trials.patterns.max() + 1)),
            words=np.array([], dtype=object),
        )


def encode(events: pd.DataFrame, lists: pd.DataFrame | None = None) -> Recalls:
    """Arrays from a recall table. Without a `scored_item` column, items must match exactly.

    `lists` is the list table, from which each list's condition, group and timing are then taken.
    """
    if missing := [name for name in REQUIRED if name not in events]:
        raise DataError(
            f"The table has no column named {' or '.join(missing)}. "
            "recallab.read(table) makes a recall table from other layouts."
        )
    key = [name for name in LIST_KEY if name in events]
    kind, labels = events["trial_type"].array.factorize()
    kinds = np.array([TRIAL_TYPES.index(x) if x in TRIAL_TYPES else -1 for x in labels], np.int64)
    if min(kind.min(initial=0), kinds.min(initial=0)) < 0:
        raise DataError("trial_type must be study, cue or recall on every row.")
    position = events["position"]
    if not pd.api.types.is_numeric_dtype(position) or position.hasnans:
        raise DataError("position must be a number on every row. recallab.read(table) checks it.")
    word, words = events["scored_item" if "scored_item" in events else "item"].array.factorize()
    order, sizes = _in_order(*_runs(events, key), kinds, kind, position.to_numpy(np.int64))
    orders, items, item_rows, outputs, output_rows, cued = _fill(order, sizes, word, len(words))
    if not sizes[:, STUDY].all() or ((items == PAD) & (item_rows != PAD)).any():
        raise DataError("Every list needs study rows, and every study row an item.")

    times = np.broadcast_to(np.nan, outputs.shape)
    if "time" in events:
        times = np.append(events["time"].to_numpy(float, na_value=np.nan), np.nan)[output_rows]
    described = _described(events, key, item_rows[:, 0], lists)
    return Recalls(
        described,
        pd.factorize(described["subject"])[0],
        *_distinct(orders),
        outputs=outputs,
        cued=cued,
        times=times,
        items=items,
        words=np.asarray(words, dtype=object),
        events=events,
        item_rows=item_rows,
        output_rows=output_rows,
    )


def numbered(columns: Iterable[Any]) -> Ints:
    """A number for each distinct combination of the columns' values, in order of appearance."""
    number: Any = 0
    for column in columns:
        codes, labels = pd.factorize(column, use_na_sentinel=False)
        number = pd.factorize(number * len(labels) + codes)[0]
    return np.asarray(number)


def _runs(events: pd.DataFrame, key: list[str]) -> tuple[Ints, Ints]:
    """The runs of rows that belong to one list: where each ends, and its list's number."""
    columns = [events[name] for name in key]
    values = [c.to_numpy() if c.dtype in (int, float) else c.array.factorize()[0] for c in columns]
    last = np.zeros(len(events), dtype=bool)
    last[-1:] = True
    for value in values:
        last[:-1] |= value[1:] != value[:-1]
    ends = np.flatnonzero(last)
    return ends + 1, numbered(value[ends] for value in values)


@njit(cache=True, nogil=True)
def _in_order(
    ends: Ints, lists: Ints, kinds: Ints, kind: Ints, position: Ints
) -> tuple[Ints, Ints]:
    """The rows by list, type and position, and how many each [list, type] has."""
    sizes = np.zeros((lists.max() + 1 if len(lists) else 0, _N_TYPES), dtype=np.int64)
    for run, end in enumerate(ends):
        for event in range(ends[run - 1] if run else 0, end):
            sizes[lists[run], kinds[kind[event]]] += 1
    starts = (np.cumsum(sizes) - sizes.ravel()).reshape(sizes.shape)
    free, order = starts.copy(), np.empty(len(kind), dtype=np.int32)
    for run, end in enumerate(ends):
        for event in range(ends[run - 1] if run else 0, end):
            part = lists[run], kinds[kind[event]]
            # An insertion sort, as a list is short and its rows are nearly always in order.
            at = free[part]
            while at > starts[part] and position[order[at - 1]] > position[event]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = event
            free[part] += 1
    return order, sizes


def _distinct(orders: Ints) -> tuple[Ints, Ints]:
    """The distinct study orders, and each list's row among them."""
    new = np.arange(len(orders)) == 0
    new[1:] = (orders[1:] != orders[:-1]).any(axis=1)
    runs = orders[new]
    seen: dict[bytes, int] = {}
    number = np.array([seen.setdefault(run.tobytes(), len(seen)) for run in runs], dtype=np.int64)
    return runs[np.unique(number, return_index=True)[1]], number[new.cumsum() - 1]


def _described(
    events: pd.DataFrame, key: list[str], first_rows: Ints, lists: pd.DataFrame | None
) -> pd.DataFrame:
    def facts(table: pd.DataFrame) -> list[str]:
        return [name for name in table if re.fullmatch("condition|group|timing_.*", str(name))]

    columns = {name: events[name].array.take(first_rows) for name in key + facts(events)}
    if lists is not None:
        plain = without_categories(pd.DataFrame(columns))
        columns = dict(plain) | dict(plain[key].merge(lists[key + facts(lists)], how="left"))
    columns.setdefault("session", np.ones(len(first_rows), dtype=np.int64))
    columns.setdefault("condition", pd.array([""], dtype="str").repeat(len(first_rows)))
    return pd.DataFrame(columns, copy=False)


@njit(cache=True, nogil=True)
def _fill(
    order: Ints, sizes: Ints, word: Ints, n_words: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    longest = most_outputs = 1
    for row in range(len(sizes)):
        longest = max(longest, sizes[row, 0])
        most_outputs = max(most_outputs, sizes[row, 1] + sizes[row, 2])
    orders, items = np.full((len(sizes), longest), PAD), np.full((len(sizes), longest), PAD)
    outputs = np.full((len(sizes), most_outputs), PAD)
    item_rows = np.full(items.shape, PAD, np.int32)
    output_rows = np.full(outputs.shape, PAD, np.int32)
    cued = np.zeros(len(sizes), dtype=np.int64)
    number = np.full(n_words + 1, BREAK)  # the spare last entry serves a missing word, -1
    start = 0
    for row in range(len(sizes)):
        n_items = n_outputs = 0
        for at in range(sizes[row, 0]):
            event = order[start + at]
            w = word[event]
            if number[w] == BREAK:
                number[w], items[row, n_items], item_rows[row, n_items] = n_items, w, event
                n_items += 1
            orders[row, at] = number[w]
        start += sizes[row, 0]
        cue = -2
        for at in range(sizes[row, 1] + sizes[row, 2]):
            event = order[start + at]
            w = word[event]
            if at < sizes[row, 1]:
                if number[w] == BREAK or cued[row]:
                    continue
                cue, cued[row] = w, 1
            elif w == cue:
                continue
            outputs[row, n_outputs], output_rows[row, n_outputs] = number[w], event
            number[w] = BREAK
            n_outputs += 1
        start += sizes[row, 1] + sizes[row, 2]
        for item in range(n_items):
            number[items[row, item]] = BREAK
    return orders, items, item_rows, outputs, output_rows, cued


@njit(cache=True, nogil=True)
def _output_positions(outputs: Ints, n_items: int) -> Ints:
    where = np.full((len(outputs), n_items), outputs.shape[1])
    for row in range(len(outputs)):
        for position in range(outputs.shape[1]):
            if outputs[row, position] >= 0:
                where[row, outputs[row, position]] = position
    return where
