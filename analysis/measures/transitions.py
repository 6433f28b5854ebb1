"""Transitions, and the chances that they gave to go from one item to another."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.measures.recalls import PAD, Bools, Ints, Recalls
from recallab.stimuli.pairs import Pair, critical_pairs

__all__ = ["Bools", "Chances", "chances", "is_transition"]

PairFinder = Callable[[tuple[int, ...]], Iterable[Pair[int]]]


def is_transition(recalls: Recalls) -> Bools:
    """Whether outputs r and r + 1 of each list are both first recalls (or the cue and one)."""
    valid = recalls.outputs >= 0
    if recalls.pool is not None:
        valid &= np.take_along_axis(recalls.pool, recalls.outputs * valid, axis=1)
    both = valid[:, :-1] & valid[:, 1:]
    if recalls.allowed is not None:
        items, row = recalls.outputs * valid, np.arange(len(recalls))[:, None]
        both &= recalls.allowed[row, items[:, :-1], items[:, 1:]]
    return both


@dataclass(frozen=True)
class Chances:
    """One entry for each pair in each list that holds it."""

    row: Ints
    kind: pd.Categorical
    source: Ints
    target: Ints
    backward: Bools
    #: A transition left the source while the target had not been output.
    possible: Bools
    #: And it went to the target.
    made: Bools
    #: How many first recalls, the cue included, came before that transition's end.
    step: Ints

    def __getitem__(self, which: NDArray[Any]) -> "Chances":
        return Chances(*(getattr(self, field.name)[which] for field in fields(self)))


def chances(recalls: Recalls, find: PairFinder = critical_pairs) -> Chances:
    """What became of the pairs that `find` sees in each study order."""
    patterns = recalls.patterns.astype(np.int32)
    per_pattern, kinds, pairs = _pairs(find, patterns.tobytes(), patterns.shape[1])
    per_list = per_pattern[recalls.pattern]
    row = np.repeat(np.arange(len(recalls), dtype=np.int32), per_list)
    offset = _starts(per_pattern)[recalls.pattern] - _starts(per_list)
    pair = np.arange(len(row)) + offset[row]
    source, target = pairs[0][pair], pairs[1][pair]
    left, reached = recalls.output_position[row, source], recalls.output_position[row, target]
    goes_on = np.pad(is_transition(recalls), ((0, 0), (0, 2)))
    possible = goes_on[row, left] & (reached > left)
    if recalls.allowed is not None:
        possible &= recalls.allowed[row, source, target]
    outputs_so_far = np.pad(recalls.outputs >= 0, ((0, 0), (0, 1))).cumsum(axis=1, dtype=np.int32)
    return Chances(
        row=row,
        kind=kinds.take(pair),
        source=source,
        target=target,
        backward=pairs[2].astype(bool)[pair],
        possible=possible,
        made=possible & (reached == left + 1),
        step=outputs_so_far[row, left],
    )


@lru_cache(maxsize=8)
def _pairs(find: PairFinder, patterns: bytes, width: int) -> tuple[Ints, pd.Categorical, Ints]:
    """How many pairs each pattern has; then their kinds; then rows of source, target, backward.

    The patterns come as bytes, so that all the parts of one study share one answer.
    """
    sizes, kinds, pairs = [], [], array("i")
    for order in np.frombuffer(patterns, np.int32).reshape(-1, width):
        found = list(find(tuple(order[order != PAD].tolist())))
        sizes.append(len(found))
        kinds += [pair.kind for pair in found]
        pairs.extend(x for pair in found for x in (pair.source, pair.target, pair.backward))
    rows = np.asarray(pairs).reshape(-1, 3).T
    return np.array(sizes, np.int64), pd.Categorical(np.array(kinds, object)), rows


def _starts(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes
