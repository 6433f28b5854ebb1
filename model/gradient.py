"""How each choice's log probability changes with the parameters.

Study is differenced: it is run under each nearby vector, once for all the lists of a pattern, so a
mechanism needs no derivative of its own. Recall, where the time goes, is differentiated exactly.
A tangent is a quantity's change under each nearby vector that can change it, as one row of lanes.
"""

from typing import NamedTuple

import numpy as np

from recallab.model.choice import ADVANTAGE, BIAS, FLOOR, LIKENESS, POWER, WEIGHTS
from recallab.model.compiled import inline, routine, variable
from recallab.model.encoding import retention
from recallab.model.lanes import load, maximum, onward, store
from recallab.model.mechanisms.cue import cue_weight
from recallab.model.memory import NOW, OUTSET, Memory, changed, look_up, support_from
from recallab.model.parameters import CONTEXTS, ODDS, SUPPORT
from recallab.model.rows import assign, blend, clear, dot, project, zeros
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT

#: The rows of `scalars` that are over all nearby vectors, those over the `moving` ones, and room.
SENSITIVITY, SEMANTIC, CUE, WEIGHT, RECALL_DRIFT, CUE_DRIFT, DRIFT, KEEP, SPARE, SCALARS = range(10)


class Tangents(NamedTuple):
    """The tangents of the arrays of `Memory`, and of the numbers that recall uses."""

    contexts: Floats
    supports: Floats
    bias: Floats
    following: Floats
    scalars: Floats
    #: The nearby vectors that change support. The first of them change context too.
    moving: Integers
    #: Those that change `bias` or `following`.
    biasing: Integers


@inline
def _difference(out: Floats, table: Floats, row: int, nearby: Integers) -> None:
    here = table[0, row]
    for lane in range(min(len(nearby), out.shape[1])):
        there = table[nearby[lane] + 1, row]
        for j in range(len(out)):
            out[j, lane] = there[j] - here[j]


@routine
def _difference_row(tangents: Tangents, memory: Memory, row: int) -> None:
    _difference(tangents.contexts[row], memory.contexts, row, tangents.moving)
    _difference(tangents.bias[row], memory.bias, row, tangents.biasing)
    if len(memory.following):
        _difference(tangents.following[row], memory.following, row, tangents.biasing)
    here, there, out = memory.supports[row], tangents.scalars[SPARE], tangents.supports[row]
    for lane, k in enumerate(tangents.moving):
        support_from(there, memory, k + 1, row)
        for j in range(len(out)):
            out[j, lane] = there[j] - here[j]


@routine
def new_tangents(memory: Memory, vectors: Floats) -> Tangents:
    n, traces, nearby = len(memory.known), len(memory.owner), len(vectors) - 1
    scalars = zeros(variable(1), variable(SCALARS), max(nearby, traces))[0]
    places, here, drifting, moving, biasing = np.zeros((2, nearby), np.int64), vectors[0], 0, 0, 0
    for k, there in enumerate(vectors[1:]):
        scalars[SENSITIVITY, k] = there[AT.sensitivity] - here[AT.sensitivity]
        scalars[SEMANTIC, k] = there[AT.semantic_weight] - here[AT.semantic_weight]
        scalars[CUE, k] = cue_weight(there, False) - cue_weight(here, False)
        parts = changed(vectors, k + 1)
        if parts & CONTEXTS:
            scalars[RECALL_DRIFT, drifting] = there[AT.recall_drift] - here[AT.recall_drift]
            scalars[CUE_DRIFT, drifting] = scalars[CUE, k] * here[AT.recall_drift]
            places[0, moving], places[0, drifting] = places[0, drifting], k
            drifting, moving = drifting + 1, moving + 1
        elif parts & SUPPORT:
            places[0, moving], moving = k, moving + 1
        if parts & ODDS:
            places[1, biasing], biasing = k, biasing + 1
    odds = zeros((n + 2) * (1 + bool(len(memory.following))), traces, biasing)
    tangents = Tangents(
        zeros(n + 2, n + 1, drifting),
        zeros(n + 2, traces, moving),
        odds[: n + 2],
        odds[n + 2 :],
        scalars,
        places[0, :moving],
        places[1, :biasing],
    )
    _difference_row(tangents, memory, variable(OUTSET))
    _difference(tangents.bias[NOW], memory.bias, NOW, tangents.biasing)
    return tangents


@inline
def begin_tangents(tangents: Tangents) -> None:
    for table in (tangents.contexts, tangents.supports):
        for j in range(table.shape[1]):
            assign(table[NOW, j], table[OUTSET, j], 1.0)
    clear(tangents.scalars[WEIGHT])


@inline
def _drift(
    tangent: Floats, value: Floats, item: int, keep: float, drift: float, scalars: Floats
) -> None:
    """The product rule for value[NOW] ← keep·value[NOW] + drift·value[item]."""
    now, evoked, here, there = tangent[NOW], tangent[item], value[NOW], value[item]
    k = 0
    while k < now.shape[1]:
        keeps, drifts = load(scalars[KEEP], k), load(scalars[DRIFT], k)
        for j in range(len(now)):
            moved = keep * load(now[j], k) + drift * load(evoked[j], k)
            store(now[j], k, moved + here[j] * keeps + there[j] * drifts)
        k = onward(k)


@inline
def _add(out: Floats, nearby: Integers, weight: float, x: Floats, of: Floats, room: Floats) -> None:
    """out[nearby] += weight · x · of, for a row and a table of tangents."""
    project(room, x, of)
    for lane, k in enumerate(nearby):
        out[k] += weight * room[lane]


@inline
def follow(
    tangents: Tangents, memory: Memory, p: Floats, item: int, weight: float, is_cue: bool
) -> None:
    """Move the tangents as `recall` is about to move context and support."""
    if look_up(memory, item):
        _difference_row(tangents, memory, item)
    contexts, scalars, drift = memory.contexts[0], tangents.scalars, weight * p[AT.recall_drift]
    now, evoked = tangents.contexts[NOW], tangents.contexts[item]
    keeps, drifts = scalars[KEEP, : now.shape[1]], scalars[DRIFT, : now.shape[1]]
    assign(scalars[WEIGHT], scalars[CUE], 1.0 * is_cue)
    assign(drifts, scalars[RECALL_DRIFT], weight)
    blend(drifts, 1.0, scalars[CUE_DRIFT], 1.0 * is_cue)

    overlap = dot(contexts[NOW], contexts[item])
    keep = retention(overlap, drift)
    root = max(keep + drift * overlap, 1e-6)
    by_overlap, by_drift = -drift * keep / root, drift * (overlap**2 - 1) / root - overlap
    project(keeps, contexts[item], now)
    project(scalars[SPARE], contexts[NOW], evoked)
    blend(keeps, by_overlap, scalars[SPARE], by_overlap)
    blend(keeps, 1.0, drifts, by_drift)
    _drift(tangents.contexts, contexts, item, keep, drift, scalars)
    _drift(tangents.supports, memory.supports, item, keep, drift, scalars)


@inline
def score(
    out: Floats,
    tangents: Tangents,
    memory: Memory,
    p: Floats,
    room: Floats,
    last: int,
    weight: float,
    target: int,
    chosen: float,
    summed: float,
    choice: int,
) -> None:
    """The tangent of log(chosen / summed), from the weights that are in `room`."""
    surprise, by_support, scalars = room[WEIGHTS], room[BIAS], tangents.scalars
    own = surprise[target]
    for trace in range(len(memory.known), len(memory.owner)):
        surprise[trace] *= 1 - summed / chosen * (memory.owner[trace] == target)
    assign(surprise, surprise, -1 / summed)
    surprise[target] += own / chosen
    advantage, likeness = (
        dot(surprise, room[ADVANTAGE]),
        dot(surprise, room[LIKENESS]) * (last >= 0),
    )
    biased = dot(surprise, memory.bias[0, last]) - dot(surprise, memory.bias[0, NOW])
    biased += likeness * p[AT.semantic_weight]

    assign(by_support, surprise, p[AT.sensitivity])
    if choice == POWER:
        j = 0
        while j < len(surprise):
            support = load(memory.supports[NOW], j)
            above = maximum(support, FLOOR)
            # The last factor is 1 above the floor, and 0 below it, where support has no effect.
            free = 1.0 - maximum(1.0 - (above - FLOOR) * 1e300, 0.0)
            store(by_support, j, load(by_support, j) / above * free)
            j = onward(j)
    assign(out, scalars[SENSITIVITY], advantage)
    blend(out, 1.0, scalars[SEMANTIC], likeness * weight)
    blend(out, 1.0, scalars[WEIGHT], biased)
    _add(out, tangents.moving, 1.0, by_support, tangents.supports[NOW], scalars[SPARE])
    _add(out, tangents.biasing, weight, surprise, tangents.bias[last], scalars[SPARE])
    if weight != 1:
        _add(out, tangents.biasing, 1 - weight, surprise, tangents.bias[NOW], scalars[SPARE])


@inline
def score_following(
    out: Floats,
    tangents: Tangents,
    memory: Memory,
    room: Floats,
    last: int,
    weight: float,
    target: int,
    free: float,
    by_context: float,
    chance: float,
) -> None:
    """From the tangent of log(by_context) to that of log(chance), where links may be followed."""
    links, surprise = memory.following[0, last], room[WEIGHTS]
    assign(surprise, memory.remaining, -by_context / chance)
    surprise[target] += 1 / chance
    blend(out, free * by_context / chance, tangents.scalars[WEIGHT], dot(surprise, links))
    _add(out, tangents.biasing, weight, surprise, tangents.following[last], tangents.scalars[SPARE])
