"""The recall table as integer arrays, on which every measure and model works."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from recallab.analysis.data.columns import without_categories
from recallab.analysis.data.dataset import LIST_KEY
from recallab.analysis.data.keys import STUDY, TRIAL_TYPES, changes
from recallab.analysis.data.table import REQUIRED
from recallab.analysis.errors import DataError
from recallab.model.trials import Trials

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

PAD = -1
#: An intrusion or a repeated recall.
BREAK = -2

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
            patterns=trials.patterns.astype(np.int32),
            pattern=trials.pattern.astype(np.int64),
            outputs=trials.recalls.astype(np.int32),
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
    kind, position = _kinds(events["trial_type"]), events["position"].to_numpy()
    if position.dtype.kind not in "biuf" or np.isnan(position.sum()):
        raise DataError("position must be a number on every row. recallab.read(table) checks it.")
    key = {name: _values(events[name]) for name in LIST_KEY if name in events}
    codes = list(map(_codes, key.values()))
    order, sizes = _in_order(codes, kind, position)
    word, words = events["scored_item" if "scored_item" in events else "item"].array.factorize()
    orders, items, item_rows, outputs, output_rows, cued = _fill(order, sizes, word, len(words))
    if not sizes[:, STUDY].all() or ((items == PAD) & (item_rows != PAD)).any():
        raise DataError("Every list needs study rows, and every study row an item.")

    times = np.broadcast_to(np.nan, outputs.shape)
    if "time" in events:
        times = np.append(events["time"].to_numpy(float, na_value=np.nan), np.nan)[output_rows]
    first_rows = item_rows[:, 0]
    return Recalls(
        _described(events, key, first_rows, lists),
        numbered([codes[0][first_rows]]),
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
    codes = list(map(_codes, columns))
    order = np.lexsort(codes[::-1])
    number = np.empty_like(order)
    number[order] = np.cumsum(reduce(or_, (changes(one[order]) for one in codes)))
    return np.asarray(number - 1 if (np.diff(order) == 1).all() else pd.factorize(number)[0])


def _codes(values: Any) -> Ints:
    """Whole numbers that are equal where the values are."""
    whole = values.dtype == np.int64
    return np.asarray(values if whole else pd.factorize(values, use_na_sentinel=False)[0])


def _kinds(column: pd.Series) -> Ints:
    codes, labels = column.array.factorize()
    kinds = [TRIAL_TYPES.index(x) if x in TRIAL_TYPES else -1 for x in labels.tolist()]
    if min([codes.min(initial=0), *kinds]) < 0:
        raise DataError("trial_type must be study, cue or recall on every row.")
    return np.asarray(np.array(kinds, np.int8).take(codes))


def _in_order(key: list[Ints], kind: Ints, position: NDArray[Any]) -> tuple[Ints, Ints]:
    """The rows by list, type and position, and how many each [list, type] has."""
    # Rows come in runs of one list and type, which are far fewer than the rows.
    begins = reduce(or_, map(changes, [*key, kind]))
    starts = np.flatnonzero(begins)
    lengths, lists = np.diff(starts, append=len(kind)), numbered(one[starts] for one in key)
    part = lists * len(TRIAL_TYPES) + kind[starts]
    sizes = np.bincount(part, lengths, (lists.max(initial=-1) + 1) * len(TRIAL_TYPES))
    if (part[1:] > part[:-1]).all() and (begins[1:] | (position[1:] >= position[:-1])).all():
        order = np.arange(len(kind), dtype=np.int32)
    else:
        order = np.lexsort((position, np.repeat(part, lengths))).astype(np.int32)
    return order, sizes.astype(np.int64).reshape(-1, len(TRIAL_TYPES))


def _distinct(orders: Ints) -> tuple[Ints, Ints]:
    """The distinct study orders, and each list's row among them."""
    new = np.arange(len(orders)) == 0
    new[1:] = (orders[1:] != orders[:-1]).any(axis=1)
    runs = orders[new]
    seen: dict[bytes, int] = {}
    number = np.array([seen.setdefault(run.tobytes(), len(seen)) for run in runs], dtype=np.int64)
    return runs[np.unique(number, return_index=True)[1]], number[new.cumsum() - 1]


def _described(
    events: pd.DataFrame, key: dict[str, Any], first_rows: Ints, lists: pd.DataFrame | None
) -> pd.DataFrame:
    def facts(table: pd.DataFrame) -> list[str]:
        return [name for name in table if re.fullmatch("condition|group|timing_.*", str(name))]

    columns = key | {name: _values(events[name]) for name in facts(events)}
    columns = {name: values.take(first_rows) for name, values in columns.items()}
    if lists is not None:
        plain = without_categories(pd.DataFrame(columns))
        columns = dict(plain) | dict(plain[[*key]].merge(lists[[*key, *facts(lists)]], how="left"))
    columns.setdefault("session", np.ones(len(first_rows), dtype=np.int64))
    columns.setdefault("condition", pd.array([""], dtype="str").take(0 * first_rows))
    return pd.DataFrame(columns, copy=False)


def _values(column: pd.Series) -> Any:
    """A plain array where that loses nothing, as pandas' own is slower to work on."""
    return column.to_numpy() if column.dtype == np.int64 else column.array


@njit(cache=True, nogil=True)
def _fill(
    order: Ints, sizes: Ints, word: Ints, n_words: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    longest = most_outputs = 1
    for row in range(len(sizes)):
        longest = max(longest, sizes[row, 0])
        most_outputs = max(most_outputs, sizes[row, 1] + sizes[row, 2])
    orders = np.full((len(sizes), longest), PAD, np.int32)
    outputs = np.full((len(sizes), most_outputs), PAD, np.int32)
    items, item_rows, output_rows = orders.copy(), orders.copy(), outputs.copy()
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
    where = np.full((len(outputs), n_items), outputs.shape[1], np.int32)
    for row in range(len(outputs)):
        for position in range(outputs.shape[1]):
            if outputs[row, position] >= 0:
                where[row, outputs[row, position]] = position
    return where
