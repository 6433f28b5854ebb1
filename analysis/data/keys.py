"""Which list each row of a recall table belongs to, and its place there."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.columns import (
    MISSING,
    WHOLE,
    distinct,
    merged,
    place,
    refuse,
    whole_numbers,
    without_decimals,
)
from recallab.analysis.errors import DataError

TRIAL_TYPES = ["study", "cue", "recall"]
STUDY, CUE, RECALL = range(3)
KINDS = {
    **dict.fromkeys(["study", "encoding", "presentation", "word"], STUDY),
    "cue": CUE,
    **dict.fromkeys(["recall", "retrieval", "rec_word"], RECALL),
}
ORDER_OF_RECALL = (
    "In a recall row, position is the order of recall (1, 2, 3, ...), not where the word was "
    "studied."
)
MAX_STUDIED = 1_000
MAX_RECALLED = 2_000
MAX_ITEM_LENGTH = 10_000


class Events:
    """A table's required columns as integer arrays, checked and in the order of a Dataset."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.notices: list[str] = []
        self._index = frame.index
        kind = _kinds(frame["trial_type"])
        item, self.items = _items(frame["item"], kind)
        subject, self.subjects = _subjects(frame["subject"])
        session = np.ones(len(frame), np.int64)
        if "session" in frame and any(distinct(frame["session"])[1]):
            session = self._counted(frame["session"], within=[])
        number = self._counted(frame["list"], within=[subject, session])

        empty = _is(item, self.items, "")
        if (unnamed := empty & (kind != RECALL)).any():
            refuse(frame.index, unnamed, "item is empty; a study or cue row needs its word.")
        position = np.zeros(len(frame), np.int64)
        position[~empty] = whole_numbers(frame["position"][~empty])
        order = np.lexsort((position, kind, number, session, subject)).astype(np.int32)
        self._has_empty = bool(empty.any())
        if self._has_empty:
            self.notices.append(f"Recall rows with an empty item were left out: {empty.sum():,}.")

        #: The row of `frame` behind each event.
        self.order = order = order[~empty[order]]
        self.subject, self.session, self.number = subject[order], session[order], number[order]
        self.kind, self.item, position = kind[order], item[order], position[order]
        del subject, session, number, item  # each may have millions of rows
        new_session = changes(self.subject) | changes(self.session)
        new_list = new_session | changes(self.number)
        self.session_starts = np.flatnonzero(new_session)
        self.list_starts = np.flatnonzero(new_list)
        self.list_index = np.cumsum(new_list, dtype=np.int32) - 1
        if (unstudied := new_list & (self.kind != STUDY)).any():
            name = self._list_name(int(unstudied.argmax()))
            refuse(self.labels, unstudied, f"{name} has no study rows. Add them, or remove it.")
        self.position = self._positions(position, new_list | changes(self.kind))

    @cached_property
    def labels(self) -> pd.Index:
        """Where each event came from."""
        return self._index[self.order]

    def _list_name(self, at: int) -> str:
        subject = self.subjects[self.subject[at]]
        return f"list {self.number[at]} of subject {subject}, session {self.session[at]},"

    def _counted(self, column: pd.Series, within: list[NDArray[Any]]) -> NDArray[np.int64]:
        """Session or list numbers, also from labels such as `L2`, `pre` or a date."""
        codes, labels = distinct(column)
        if any(WHOLE.fullmatch(label) or label.lower() in MISSING for label in labels):
            return whole_numbers(column)
        parts = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", label) for label in labels]
        numbers = [int(part[2]) for part in parts if part]
        if len(set(numbers)) == len(labels) and len({p.group(1, 3) for p in parts if p}) == 1:
            return np.array(numbers, np.int64)[codes]
        if len(labels) < 2:
            return codes.astype(np.int64) + 1
        self.notices.append(
            f"Each {column.name} has a name, such as {labels[0]!r}, in place of a number. "
            "They were numbered in the order in which they first appear."
        )
        if not within:
            return codes.astype(np.int64) + 1
        named = pd.DataFrame(dict(enumerate([*within, codes])))
        first = (~named.duplicated()).groupby(within).cumsum()
        return np.asarray(first.groupby([*within, codes]).transform("first"), np.int64)

    def _positions(self, given: NDArray[np.int64], new: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Positions from 1. A gap would make neighbours of two words that were not."""
        if (twice := ~new & ~changes(given)).any():
            at = int(twice.argmax())
            refuse(
                self.labels,
                twice,
                f"{self._list_name(at)} already has {TRIAL_TYPES[self.kind[at]]} position "
                f"{given[at]} ({place(self.labels, at - 1)}). Remove the copy or, if list numbers "
                "start again, add a session column.",
            )
        starts = np.flatnonzero(new)
        gaps = ~new & np.append(False, np.diff(given) > 1)
        late = self._late_starts(starts, given)
        moved = ~new & np.append(False, self.order[1:] < self.order[:-1])
        if gaps.any() or (given[starts] > 1).any() or moved.any():
            self._check_order_of_recall(gaps, moved, starts, given)
        if not (self._has_empty or (gaps & (self.kind == RECALL)).any()):
            self._refuse_late(late, given)
        self._refuse_late(late & (self.kind == STUDY), given)
        if (gaps := gaps | late).any():
            self._check_gaps(gaps, moved, given)
        position = np.arange(1, len(new) + 1)
        position -= np.repeat(starts, np.diff(starts, append=len(new)))
        for kind, limit in ((STUDY, MAX_STUDIED), (RECALL, MAX_RECALLED)):
            if (over := (position > limit) & (self.kind == kind)).any():
                at = int(over.argmax())
                raise DataError(
                    f"{place(self.labels, at)}: {self._list_name(at)} has more than the limit "
                    f"of {limit:,} {TRIAL_TYPES[kind]} rows. Check the list column."
                )
        return np.asarray(position)

    @cached_property
    def _file(self) -> NDArray[np.integer]:
        """A number for the file of each event."""
        if isinstance(self._index, pd.MultiIndex):
            return np.asarray(self._index.codes[0][self.order])
        return np.zeros(len(self.order), np.int8)

    def _late_starts(self, starts: NDArray[np.intp], given: NDArray[np.int64]) -> NDArray[np.bool_]:
        """First study or recall rows whose position is not the one that their file starts at."""
        late = np.zeros(len(given), bool)
        first, kind = given[starts], self.kind[starts]
        if len(np.unique(first)) < 2 and (first <= 1).all():
            return late
        group = self._file[starts].astype(np.int64) * len(TRIAL_TYPES) + kind
        lowest = pd.Series(first).groupby(group).transform("min").to_numpy()
        # Some programs count on from study to recall, or through the whole session.
        new_session = np.isin(starts, self.session_starts)
        runs_on = ~new_session & (first > given[starts - 1]) & (first > 1)
        studies = np.flatnonzero(kind == STUDY)
        last = given[np.append(starts[1:], len(given))[studies] - 1]
        runs_on[studies[1:]] = ~new_session[studies[1:]] & (first[studies[1:]] > last[:-1])
        counted_on = pd.Series(runs_on | new_session).groupby(group).transform("all").to_numpy()
        counted_on = counted_on & np.isin(group, group[runs_on])
        after_cue = (kind == RECALL) & (self.kind[starts - 1] == CUE) & runs_on
        expected = np.where(kind == STUDY, np.minimum(lowest, 1), lowest)
        late[starts] = (first > expected) & ~counted_on & ~after_cue & (kind != CUE)
        return late

    def _refuse_late(self, late: NDArray[np.bool_], given: NDArray[np.int64]) -> None:
        if late.any():
            at = int(late.argmax())
            refuse(
                self.labels,
                late,
                f"{self._list_name(at)} starts at {TRIAL_TYPES[self.kind[at]]} position "
                f"{given[at]}, so its first row is missing. Add that row, or number the "
                "positions again.",
            )

    def _check_order_of_recall(
        self,
        gaps: NDArray[np.bool_],
        moved: NDArray[np.bool_],
        starts: NDArray[np.intp],
        given: NDArray[np.int64],
    ) -> None:
        """Refuse a file whose recall rows have the positions at which their words were studied.

        That is also true of flawless serial recall, but there no position is out of turn.
        """
        study, recall = self.kind == STUDY, self.kind == RECALL
        odd = gaps | (moved & ~np.isin(self._file, self._file[moved & study]))
        odd[starts] = given[starts] > 1
        if not (odd := odd & recall).any():
            return
        word = self.list_index.astype(np.int64) * len(self.items) + self.folded[self.item]
        placed = word * (MAX_STUDIED + 2) + np.clip(given, 0, MAX_STUDIED + 1)
        studied, same = (
            np.bincount(
                self._file[recall], np.isin(one[recall], one[study]), int(self._file.max()) + 1
            )
            for one in (word, placed)
        )
        if (wrong := odd & ((same >= 3) & (same > 0.95 * studied))[self._file]).any():
            refuse(
                self.labels,
                wrong,
                f"the recall positions of {self._list_name(int(wrong.argmax()))} are the words' "
                f"study positions. {ORDER_OF_RECALL}",
            )

    @cached_property
    def folded(self) -> NDArray[np.int32]:
        """For each item's code, one that ignores letter case."""
        return merged(np.arange(len(self.items)), [item.casefold() for item in self.items])[0]

    def _check_gaps(
        self, gaps: NDArray[np.bool_], moved: NDArray[np.bool_], given: NDArray[np.int64]
    ) -> None:
        if (missing := gaps & (self.kind == STUDY)).any():
            at = int(missing.argmax())
            refuse(
                self.labels,
                missing,
                f"{self._list_name(at)} has no study position {given[at - 1] + 1}. "
                "Add that row, or number the positions again.",
            )
        if (suspect := gaps & np.isin(self.list_index, self.list_index[moved])).any():
            refuse(
                self.labels,
                suspect,
                f"{self._list_name(int(suspect.argmax()))} has recall positions that skip and are "
                f"out of order. {ORDER_OF_RECALL}",
            )
        self.notices.append(
            f"Recall positions skip a number {gaps.sum():,} times, first at "
            f"{place(self.labels, int(gaps.argmax()))}. The responses on either side count as "
            "successive. If intrusions or repeats were removed, put them back."
        )


def changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    return begins


def _is(codes: NDArray[np.int32], texts: list[str], value: str) -> NDArray[np.bool_]:
    return np.asarray(codes == (texts.index(value) if value in texts else -1))


def _kinds(column: pd.Series) -> NDArray[np.int8]:
    codes, texts = distinct(column)
    kinds = np.array([KINDS.get(text.lower(), -1) for text in texts], np.int8)[codes]
    if (unknown := kinds < 0).any():
        found = texts[codes[unknown.argmax()]][:40]
        problem = f"trial_type is {found!r}; it must be study, cue or recall."
        refuse(column.index, unknown, f"{problem} Rename it, or remove such rows.")
    return kinds


def _items(column: pd.Series, kind: NDArray[np.int8]) -> tuple[NDArray[np.int32], list[str]]:
    codes, texts = distinct(column)
    if (long := np.array([len(text) > MAX_ITEM_LENGTH for text in texts], bool)[codes]).any():
        refuse(column.index, long, f"item is longer than {MAX_ITEM_LENGTH:,} characters.")
    is_number = np.array([bool(WHOLE.fullmatch(text)) for text in texts], bool)
    if is_number[codes[kind == STUDY]].all():
        return merged(codes, [without_decimals(text) for text in texts])
    return codes, texts


def _subjects(column: pd.Series) -> tuple[NDArray[np.int32], list[str]]:
    codes, texts = distinct(column)
    if "" in texts:
        refuse(column.index, _is(codes, texts, ""), "subject is empty; fill it in on every row.")
    if all(WHOLE.fullmatch(text) for text in texts):
        codes, texts = merged(codes, [without_decimals(text) for text in texts])
    ranks = {text: rank for rank, text in enumerate(sorted(texts))}
    return np.array([ranks[text] for text in texts], np.int32)[codes], list(ranks)
