"""What a measure declares, so that it is averaged, plotted, compared and reported like the rest."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from recallab.analysis.errors import DataError

Function = TypeVar("Function", bound=Callable[..., pd.DataFrame])
#: Picks rows of a measure's table.
RowTest = Callable[[pd.DataFrame], Any]

#: The parameters that measures share, for `help()`.
SHARED = {
    "table": "A recall table, scored or not. Without scores, items must match exactly.",
    "by": "A column, or several, to split the result on. One that varies within a list\n"
    "splits the items, as `item_query` would for each of its values.",
    "item_query": 'Which studied items count, such as "position > 3", as for\n'
    "`DataFrame.query` on the study rows. A repeated item is judged by its first showing.",
    "test_key": "A column of the study rows whose values go to `test`.",
    "test": "Which transitions count, such as `lambda a, b: a == b`. It is given the value of\n"
    "the item just recalled and an array of others' values.",
}


@dataclass(frozen=True)
class Measure:
    function: Callable[..., pd.DataFrame]
    title: str
    #: What the value is, for an axis.
    unit: str
    #: The column that is averaged over participants, and the columns that it is averaged within.
    value: str
    within: Sequence[str] = ()
    #: The column that says how many events each value rests on.
    weight: str = "possible"
    limits: tuple[float, float] = (0, 1)
    chance: float | None = None
    #: The figure of the report that it is a panel of, and a sentence for the caption.
    figure: str = "organisation"
    note: str = ""
    #: Whether it needs only the order of recall, so that the models' recalls are measured too.
    of_models: bool = False
    #: A column of the study rows, without which the report leaves the measure out.
    needs: str | None = None
    #: The report draws it only if some row passes.
    shown_if: RowTest | None = None
    #: The numbers on which conditions are compared: each is the weighted mean of some of a
    #: participant's rows. By default there is one, of all their rows.
    scores: Mapping[str, RowTest] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.function.__name__

    def is_shown(self, table: pd.DataFrame) -> bool:
        """Whether its table, or its means, have anything for a report to show."""
        return bool(len(table) and (not self.shown_if or self.shown_if(table).any()))

    def split_by(self, table: pd.DataFrame) -> list[str]:
        """The `by` columns of one of this measure's tables, or of its means."""
        own = [*self.within, "mean" if "participants" in table else self.value]
        if missing := [name for name in own if name not in table]:
            raise DataError(
                f"This is not a table of {self.name}: it has no column {missing[0]}. "
                f"recallab.{self.name}(table) makes one from a recall table."
            )
        first = min(map(list(table).index, own))
        return [name for name in table.columns[:first] if name not in ("subject", "source")]


MEASURES: dict[str, Measure] = {}


def measure(title: str, unit: str, **facts: Any) -> Callable[[Function], Function]:
    """Declare a measure: a function of a recall table and `by`, with rows for each participant.

    Args:
        title: Its name in a figure.
        unit: The label of its value's axis.
        **facts: The other fields of `Measure`, of which only `value` is required.
    """

    def register(function: Function) -> Function:
        MEASURES[function.__name__] = Measure(function, title, unit, **facts)
        text, _, own = (inspect.getdoc(function) or "").partition("\n\nArgs:\n")
        shared = [
            f"    {name}: {SHARED[name]}".replace("\n", "\n        ")
            for name in inspect.signature(function).parameters
            if name in SHARED
        ]
        function.__doc__ = "\n".join(
            filter(None, [f"{text}\n\nArgs:", *shared[:1], own, *shared[1:]])
        )
        return function

    return register
