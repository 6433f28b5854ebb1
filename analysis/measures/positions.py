"""Recall by serial position. A repeated item stands for all of its positions."""

import numpy as np
import pandas as pd
from numba import njit

from recallab.analysis.measures.recalls import PAD, Ints, Recalls
from recallab.analysis.measures.registry import measure
from recallab.analysis.measures.selection import By, Table, select
from recallab.analysis.measures.tables import counts, longest, n_subjects, per_subject


def _first(table: pd.DataFrame) -> pd.Series:
    return table["input"] == 1


def _last(table: pd.DataFrame) -> pd.Series:
    return table["input"] == table["input"].max()


@measure(
    "Serial position curve",
    "Probability of recall",
    value="recall",
    within=["input"],
    figure="recall",
    of_models=True,
    scores={"Recall of the first position": _first, "Recall of the last position": _last},
)
def serial_position_curve(
    table: Table, by: By = None, *, item_query: str | None = None
) -> pd.DataFrame:
    """How often the item at each position was recalled, in lists where it was not the cue."""
    return _by_position(select(table, by, item_query), "recall", first_only=False)


@measure(
    "First recall",
    "Probability of first recall",
    value="prob",
    within=["input"],
    figure="recall",
    of_models=True,
    scores={"Starting at the first position": _first, "Starting at the last position": _last},
)
def first_recall_probability(
    table: Table, by: By = None, *, item_query: str | None = None
) -> pd.DataFrame:
    """How often each position gave the first correct recall, in lists that had one."""
    return _by_position(select(table, by, item_query), "prob", first_only=True)


def _by_position(recalls: Recalls, name: str, first_only: bool) -> pd.DataFrame:
    actual, possible = np.zeros((2, n_subjects(recalls), longest(recalls)), dtype=np.int64)
    lists = recalls.patterns, recalls.pattern, recalls.subject, recalls.cued
    _tally(*lists, recalls.output_position, recalls.outputs.shape[1], first_only, actual, possible)
    positions = {"input": np.arange(1, actual.shape[1] + 1)}
    return per_subject(recalls, positions, **counts(name, actual, possible))


@njit(cache=True, nogil=True)
def _tally(
    patterns: Ints,
    pattern: Ints,
    subject: Ints,
    cued: Ints,
    output_position: Ints,
    never: int,
    first_only: bool,
    actual: Ints,
    possible: Ints,
) -> None:
    for row in range(len(pattern)):
        outputs, latest = output_position[row], never - 1
        if first_only:
            latest = never
            for output in outputs:
                if cued[row] <= output < latest:
                    latest = output
            if latest == never:
                continue
        made, open_, first = actual[subject[row]], possible[subject[row]], cued[row]
        for position, item in enumerate(patterns[pattern[row]]):
            if item != PAD and outputs[item] >= first:
                open_[position] += 1
                made[position] += outputs[item] <= latest
