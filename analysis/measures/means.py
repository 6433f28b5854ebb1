"""The measures, found by name and averaged over participants."""

from collections.abc import Mapping
from importlib import import_module

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recallab.analysis.errors import DataError
from recallab.analysis.measures.registry import MEASURES, Measure

#: The modules that declare measures, in the order in which the report shows them.
MODULES = (
    *("learning", "positions", "lags", "clustering"),
    *("intrusions", "categories", "repetition", "critical"),
)


def measures() -> dict[str, Measure]:
    """Ours, and then any that a user has declared."""
    ours = [import_module(f"{__package__}.{module}").__name__ for module in MODULES]

    def place(name: str) -> int:
        module = MEASURES[name].function.__module__
        return ours.index(module) if module in ours else len(ours)

    return {name: MEASURES[name] for name in sorted(MEASURES, key=place)}


def named(name: str) -> Measure:
    if name not in (known := measures()):
        raise DataError(f"There is no measure {name!r}. The measures are: {', '.join(known)}.")
    return known[name]


def means(measure: str, tables: Mapping[str, pd.DataFrame] | pd.DataFrame) -> pd.DataFrame:
    """Means over the participants who have a value, with 95% t intervals.

    Args:
        measure: The measure's name, such as "lag_crp".
        tables: Its table, or several by the name of their source. The matched controls of the
            source `observed`, where it has them, become the source `control`.

    >>> means("temporal_clustering", pd.DataFrame({"rank": [0.5, 0.6, 0.7]})).round(2)
         source  mean   low  high  participants
    0  observed   0.6  0.35  0.85             3
    """
    declared = named(measure)
    tables = {"observed": tables} if isinstance(tables, pd.DataFrame) else tables
    by = dict.fromkeys(name for table in tables.values() for name in declared.split_by(table))
    keys = [*by, *declared.within]
    parts = {source: (table, declared.value) for source, table in tables.items()}
    if "control" in tables.get("observed", ()) and "control" not in by:
        parts.setdefault("control", (tables["observed"], "control"))
    every = pd.concat(
        [table.reindex(columns=keys).assign(_value=table[value]) for table, value in parts.values()]
    )
    every["source"] = np.repeat(list(parts), [len(table) for table, _ in parts.values()])
    groups = every.dropna(subset="_value").groupby(["source", *keys], dropna=False, observed=True)
    mean, n, spread = (getattr(groups["_value"], name)() for name in ("mean", "count", "std"))
    margin = stdtrit(n.to_numpy() - 1, 0.975) * spread.to_numpy() / np.sqrt(n.to_numpy())
    low, high = np.clip([mean.to_numpy() - margin, mean.to_numpy() + margin], *declared.limits)
    return pd.DataFrame({"mean": mean, "low": low, "high": high, "participants": n}).reset_index()
