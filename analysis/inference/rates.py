"""Observed and predicted rates of the critical transitions and their controls."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from recallab.analysis.inference.estimate import rate_interval
from recallab.analysis.measures.recalls import Floats, Recalls
from recallab.analysis.measures.transitions import Chances
from recallab.stimuli.pairs import KINDS

COLUMNS = ["lists", "made", "possible", "rate", "low", "high", "per_list", "backward"]


def rates(recalls: Recalls, found: Chances, predicted: Mapping[str, Floats]) -> pd.DataFrame:
    """Overall, by condition and by subject. `predicted` is each model's chance of each pair.

    A prediction is the mean over the opportunities that were observed, so intrusions, which no
    model makes, cannot bias it. `per_list` counts the lists that hold such a pair.
    """
    rows = []
    for scope in ("overall", "condition", "subject"):
        labels = recalls.lists[scope] if scope != "overall" else np.full(len(recalls), "")
        group, names = pd.factorize(labels)
        members = pd.DataFrame({"group": group[found.row], "kind": found.kind})
        cells = members.groupby(["group", "kind"], observed=True).indices
        for number, name in enumerate(names):
            for kind in KINDS:
                cell = cells.get((number, kind), np.empty(0, dtype=int))
                possible = cell[found.possible[cell]]
                means = [
                    p[possible].mean() if len(possible) else math.nan for p in predicted.values()
                ]
                rows.append([scope, str(name), kind, *_observed(recalls, found[cell]), *means])
    return pd.DataFrame(rows, columns=["scope", "group", "kind", *COLUMNS, *predicted])


def _observed(recalls: Recalls, found: Chances) -> list[float]:
    subject = np.unique(recalls.subject[found.row], return_inverse=True)[1]
    made, possible, lists = found.made.sum(), found.possible.sum(), len(np.unique(found.row))
    return [
        lists,
        made,
        possible,
        made / possible if possible else math.nan,
        *rate_interval(
            *(np.bincount(subject, x).astype(float) for x in (found.made, found.possible))
        ),
        made / lists if lists else math.nan,
        (found.made & found.backward).sum(),
    ]
