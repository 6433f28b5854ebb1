"""Matched responses, back into a recall table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.columns import category_array
from recallab.analysis.data.table import OUTCOMES
from recallab.analysis.scoring.layout import Layout
from recallab.analysis.scoring.responses import Response

#: The codes of `OUTCOMES`. A row that is no response has 0.
CORRECT, REPEAT, PRIOR_LIST, EXTRA_LIST = range(1, 5)
#: What is kept of each row of the result, as integers. `row` is the one it came from.
ROW = np.dtype(
    [
        *[(name, np.int32) for name in ("row", "last_row", "item", "scored_item")],
        *[("method", np.int16), ("doubtful", bool), ("prior", bool)],
    ]
)


class Scores:
    """Every row is an exact match of the item that it has `copied` until it is set."""

    def __init__(self, layout: Layout, copied: NDArray[np.int32]) -> None:
        self.layout = layout
        self.codes = {text: code for code, text in enumerate(layout.texts)}
        self.methods = {"": 0, "exact": 1}
        self.rows = np.zeros(len(layout.codes), ROW)
        self.rows["row"] = self.rows["last_row"] = np.arange(len(layout.codes))
        self.rows["item"] = layout.codes
        self.rows["scored_item"] = np.where(copied < 0, layout.codes, copied)
        self.rows["method"] = layout.is_recall
        self.keep = np.ones(len(layout.codes), bool)
        self.extra: list[tuple[int, ...]] = []
        self.extra_at: list[int] = []

    def cue(self, row: int, item: str) -> None:
        if item:
            self.rows["scored_item"][row] = self.codes[item]

    def set(self, rows: range, responses: Sequence[Response]) -> None:
        """Put `responses` in the place of `rows`. There may be fewer or more of them."""
        codes, methods = self.codes, self.methods
        records = [
            (
                one.row,
                one.last_row,
                codes.setdefault(one.text, len(codes)),
                codes.setdefault(one.match.item, len(codes)),
                methods.setdefault(one.match.method, len(methods)),
                one.match.doubtful,
                one.match.prior,
            )
            for one in responses
        ]
        fitting = min(len(rows), len(records))
        self.rows[rows.start : rows.start + fitting] = records[:fitting]
        self.keep[rows.start + fitting : rows.stop] = False
        self.extra += records[fitting:]
        self.extra_at += [rows.stop] * (len(records) - fitting)

    def table(self, raw_positions: NDArray[np.int32]) -> pd.DataFrame:
        """The scored events. Built a column at a time, as each may hold millions of rows."""
        events, texts = self.layout.events, list(self.codes)
        if self.extra or not self.keep.all():
            self.rows = self.rows[self.keep]
            places = self.extra_at - np.searchsorted(np.flatnonzero(~self.keep), self.extra_at)
            self.rows = np.insert(self.rows, places.astype(np.intp), np.array(self.extra, ROW))
        rows = self.rows
        columns = {name: events[name].array for name in events}
        outcomes = self._outcomes()
        if not np.array_equal(rows["row"], np.arange(len(events), dtype=np.int32)):
            for name in set(columns) - {"position", "item"}:
                last = name in ("submit_time", "unfinished")
                columns[name] = columns[name].take(rows["last_row" if last else "row"])
            columns |= {"position": self._positions(), "item": category_array(rows["item"], texts)}
        columns["scored_item"] = category_array(rows["scored_item"], texts)
        columns["outcome"] = category_array(outcomes, ["", *OUTCOMES])
        columns["method"] = category_array(rows["method"], list(self.methods))
        columns["doubtful"] = rows["doubtful"].copy()
        columns["raw_position"] = raw_positions[rows["row"]]
        return pd.DataFrame(columns, copy=False)

    def _positions(self) -> NDArray[np.int64]:
        source = self.rows["row"]
        positions = self.layout.events["position"].to_numpy(np.int64)[source]
        recall = self.layout.is_recall[source]
        lists = self.layout.list_of_row[source[recall]]
        positions[recall] = np.arange(len(lists)) - np.searchsorted(lists, lists) + 1
        return np.asarray(positions)

    def _outcomes(self) -> NDArray[np.int8]:
        source, items = self.rows["row"], self.rows["scored_item"]
        output = ~self.layout.is_study[source]
        lists = self.layout.list_of_row[source[output]].astype(np.int64)
        again = pd.Series(lists * len(self.codes) + items[output]).duplicated().to_numpy()
        outcomes = np.zeros(len(source), np.int8)
        outcomes[output] = np.where(again, REPEAT, CORRECT)
        intrusion = items == self.codes.get("", -1)
        outcomes[intrusion] = np.where(self.rows["prior"][intrusion], PRIOR_LIST, EXTRA_LIST)
        outcomes[~self.layout.is_recall[source]] = 0
        return outcomes
