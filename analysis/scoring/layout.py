"""A recall table as plain arrays, list by list."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.columns import distinct, merged
from recallab.analysis.data.dataset import LIST_KEY
from recallab.analysis.data.keys import changes
from recallab.analysis.scoring.decisions import ListId
from recallab.analysis.scoring.forms import key


class Layout:
    def __init__(self, events: pd.DataFrame) -> None:
        self.events = events
        self.codes, self.texts = distinct(events["item"])
        self._texts = np.array(self.texts, object)
        kind, kinds = distinct(events["trial_type"])
        self.is_study, self.is_recall = (
            (np.array(kinds, str) == one)[kind] for one in ("study", "recall")
        )
        subject, subjects = distinct(events["subject"])
        first = changes(subject)
        for name in LIST_KEY[1:]:
            first |= changes(events[name].to_numpy())
        self.starts = np.flatnonzero(first)
        self.ends = np.append(self.starts[1:], len(events))
        self.list_of_row = np.cumsum(first, dtype=np.int32) - 1
        self.keys: list[tuple[str, int, int]] = list(
            zip(
                [subjects[code] for code in subject[self.starts]],
                *(events[name].to_numpy()[self.starts].tolist() for name in LIST_KEY[1:]),
                strict=True,
            )
        )
        self._study_ends = self.starts + self.count(self.is_study)
        self._recall_starts = self.ends - self.count(self.is_recall)

    def count(self, rows: NDArray[np.bool_]) -> NDArray[np.intp]:
        """How many of these rows each list has."""
        return np.bincount(self.list_of_row[rows], minlength=len(self.starts))

    def items(self, rows: range) -> list[str]:
        items: list[str] = self._texts.take(self.codes[rows.start : rows.stop]).tolist()
        return items

    def studied(self, index: int) -> list[str]:
        return self.items(range(self.starts[index], self._study_ends[index]))

    def cues(self, index: int) -> range:
        return range(self._study_ends[index], self._recall_starts[index])

    def recalls(self, index: int) -> range:
        return range(self._recall_starts[index], self.ends[index])

    def copied_items(self) -> NDArray[np.int32]:
        """For each row, the code of the one studied item with the same letters, or else -1."""
        letters, keys = merged(np.arange(len(self.texts)), list(map(key, self.texts)))
        words = self.list_of_row.astype(np.int64) * len(keys) + letters[self.codes]
        order = np.argsort(words[self.is_study], kind="stable")
        studied, codes = words[self.is_study][order], self.codes[self.is_study][order]
        twins = (studied[1:] == studied[:-1]) & (codes[1:] != codes[:-1])
        codes[np.isin(studied, studied[1:][twins])] = -1
        said = words[~self.is_study]
        at = np.minimum(np.searchsorted(studied, said), len(studied) - 1)
        copied = self.codes.copy()
        copied[~self.is_study] = np.where(studied[at] == said, codes[at], -1)
        return copied

    def spans(self, marked: NDArray[np.bool_], margin: int) -> dict[int, range]:
        """For each list with marked rows, its responses from the first to the last and `margin`."""
        rows = np.flatnonzero(marked)
        lists, firsts, counts = np.unique(
            self.list_of_row[rows], return_index=True, return_counts=True
        )
        starts = np.maximum(rows[firsts] - margin, self._recall_starts[lists])
        stops = np.minimum(rows[firsts + counts - 1] + margin + 1, self.ends[lists])
        return dict(zip(lists.tolist(), map(range, starts.tolist(), stops.tolist()), strict=True))

    def list_id(self, index: int) -> ListId:
        return ListId.of(*self.keys[index], self.studied(index))

    def column(self, name: str, default: Any) -> NDArray[Any]:
        """An optional column. Where there is none, the default costs no memory."""
        if name not in self.events:
            return np.broadcast_to(np.array(default, object), len(self.events))
        if isinstance(default, str):
            codes, texts = distinct(self.events[name])
            return np.array(texts, object)[codes]
        return np.asarray(self.events[name].to_numpy(type(default), na_value=default))
