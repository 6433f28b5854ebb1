"""Matched responses, back into a recall table."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.columns import category_array
from recallab.analysis.data.table import OUTCOMES
from recallab.analysis.scoring.layout import Layout
from recallab.analysis.scoring.responses import Response

#: The codes of `OUTCOMES`. A row that is no response has 0.
CORRECT, REPEAT, PRIOR_LIST, EXTRA_LIST = range(1, 5)
#: What is kept of each response that is set, as integers. It goes in before the row `place`.
FIELDS = ("place", "row", "last_row", "item", "scored_item", "method", "doubtful", "prior")


class Scores:
    """Every row is an exact match of the item that it has `copied` until it is set."""

    def __init__(self, layout: Layout, copied: NDArray[np.int32]) -> None:
        self.layout = layout
        self.codes = {text: code for code, text in enumerate(layout.texts)}
        self.methods = {"": 0, "exact": 1}
        self.credited = np.where(copied < 0, layout.codes, copied)
        self.keep = np.ones(len(layout.codes), bool)
        self.records = array("i")

    def cue(self, row: int, item: str) -> None:
        if item:
            self.credited[row] = self.codes[item]

    def set(self, rows: range, responses: Sequence[Response]) -> None:
        """Put `responses` in the place of `rows`. There may be fewer or more of them."""
        codes, methods = self.codes, self.methods
        self.keep[rows.start : rows.stop] = False
        for one in responses:
            item, method, doubtful, prior = one.match
            words = codes.setdefault(one.text, len(codes)), codes.setdefault(item, len(codes))
            how = methods.setdefault(method, len(methods)), doubtful, prior
            self.records.extend((rows.stop, one.row, one.last_row, *words, *how))

    def table(self, raw_positions: NDArray[np.integer]) -> pd.DataFrame:
        """The scored events. Built a column at a time, as each may hold millions of rows."""
        layout, events, texts = self.layout, self.layout.events, list(self.codes)
        records = dict(
            zip(FIELDS, np.asarray(self.records).reshape(-1, len(FIELDS)).T, strict=True)
        )
        places = records["place"] - np.searchsorted(np.flatnonzero(~self.keep), records["place"])

        def field(name: str, unset: NDArray[Any]) -> NDArray[Any]:
            return np.insert(unset[self.keep], places, records[name])

        every, no = np.arange(len(events), dtype=np.int32), np.zeros(len(events), bool)
        source, credited = field("row", every), field("scored_item", self.credited)
        outcomes = self._outcomes(source, credited, field("prior", no))
        columns = {name: events[name].array for name in events}
        if not np.array_equal(source, every):
            for name in set(columns) - {"position", "item"}:
                last = name in ("submit_time", "unfinished")
                columns[name] = columns[name].take(field("last_row", every) if last else source)
            columns["position"] = self._positions(source)
        methods = field("method", layout.is_recall.astype(np.int16))
        # With the same categories, the two can be compared.
        columns["item"] = category_array(field("item", layout.codes), texts)
        columns["scored_item"] = category_array(credited, texts)
        columns["outcome"] = category_array(outcomes, ["", *OUTCOMES])
        columns["method"] = category_array(methods, list(self.methods))
        columns["doubtful"] = field("doubtful", no)
        columns["raw_position"] = raw_positions.astype(np.int32)[source]
        return pd.DataFrame(columns, copy=False)

    def _positions(self, source: NDArray[np.int32]) -> NDArray[np.int64]:
        positions = self.layout.events["position"].to_numpy(np.int64)[source]
        recall = self.layout.is_recall[source]
        lists = self.layout.list_of_row[source[recall]]
        positions[recall] = np.arange(len(lists)) - np.searchsorted(lists, lists) + 1
        return np.asarray(positions)

    def _outcomes(
        self, source: NDArray[np.int32], items: NDArray[np.int32], prior: NDArray[np.bool_]
    ) -> NDArray[np.int8]:
        output = ~self.layout.is_study[source]
        words = self.layout.list_of_row[source[output]] * np.int64(len(self.codes)) + items[output]
        outcomes = np.zeros(len(source), np.int8)
        outcomes[output] = np.where(pd.Index(words).duplicated(), REPEAT, CORRECT)
        intrusion = items == self.codes.get("", -1)
        outcomes[intrusion] = np.where(prior[intrusion], PRIOR_LIST, EXTRA_LIST)
        outcomes[~self.layout.is_recall[source]] = 0
        return outcomes
