"""How each choice's log probability changes with the parameters.

Study is differenced: it is run under each nearby vector, once for all the lists of a pattern, so a
mechanism needs no derivative of its own. Recall, where the time goes, is differentiated exactly.
A tangent is a quantity's change under each nearby vector that can change it, as one row of lanes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallab.model.choice import FLOOR, POWER
from recallab.model.compiled import inline, routine, variable
from recallab.model.encoding import retention
from recallab.model.lanes import load, maximum, onward, store
from recallab.model.mechanisms.cue import cue_weight
from recallab.model.memory import ANY, OUTSET, Memory, changed, support_from
from recallab.model.parameters import CONTEXTS, ODDS, SUPPORT
from recallab.model.retrieval import Retrieval, traces_of
from recallab.model.rows import assign, blend, clear, dot, mix, project, zeros
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT

#: The rows of `scalars`: over all nearby vectors, over the `moving` ones, and to work in.
SENSITIVITY, SEMANTIC, CUE, WEIGHT = range(4)
RECALL_DRIFT, CUE_DRIFT, DRIFT, KEEP = range(4, 8)
BY_SUPPORT, SPARE, SCALARS = range(8, 11)
#: The row of `contexts` and of `supports` that is for the present step.
NOW = -1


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
    #: Whether an item's rows have been worked out yet.
    known: NDArray[np.bool_]


class Moment(NamedTuple):
    """A choice of `target` at some step, after the output `last`, which counts for `weight`."""

    step: int
    last: int
    weight: float
    target: int


@inline
def _difference(out: Floats, table: Floats, row: int, nearby: Integers) -> None:
    here = table[0, row]
    for lane in range(min(len(nearby), out.shape[1])):
        there = table[nearby[lane] + 1, row]
        for j in range(len(out)):
            out[j, lane] = there[j] - here[j]


@routine
def _difference_row(tangents: Tangents, memory: Memory, here: Floats, row: int) -> None:
    """`here` is the support from that row's context, under the first vector."""
    _difference(tangents.contexts[row], memory.contexts, row, tangents.moving)
    _difference(tangents.bias[row], memory.bias, row, tangents.biasing)
    if len(memory.following):
        _difference(tangents.following[row], memory.following, row, tangents.biasing)
    there, out = tangents.scalars[SPARE], tangents.supports[row]
    for lane, k in enumerate(tangents.moving):
        support_from(there, memory, k + 1, row)
        for j in range(len(out)):
            out[j, lane] = there[j] - here[j]


@routine
def new_tangents(memory: Memory, state: Retrieval, vectors: Floats) -> Tangents:
    n, traces, nearby = memory.items, len(memory.owner), len(vectors) - 1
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
        np.zeros(n, np.bool_),
    )
    if nearby:
        _difference_row(tangents, memory, state.supports[0], variable(OUTSET))
        _difference(tangents.bias[ANY], memory.bias, ANY, tangents.biasing)
    return tangents


@inline
def begin_tangents(tangents: Tangents) -> None:
    for table in (tangents.contexts, tangents.supports):
        for j in range(table.shape[1]):
            assign(table[NOW, j], table[OUTSET, j], 1.0)
    clear(tangents.scalars[WEIGHT])


@inline
def _drift(
    tangent: Floats,
    item: int,
    here: Floats,
    keep: float,
    there: Floats,
    drift: float,
    scalars: Floats,
) -> None:
    """The product rule for keep·here + drift·there, where `there` is what `item` evokes."""
    now, evoked = tangent[NOW], tangent[item]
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
    tangents: Tangents,
    memory: Memory,
    state: Retrieval,
    p: Floats,
    step: int,
    item: int,
    weight: float,
    is_cue: bool,
) -> None:
    """Move the tangents as `recall` moved context and support."""
    if not tangents.known[item]:
        tangents.known[item] = True
        _difference_row(tangents, memory, state.evoked[item], item)
    scalars, drift = tangents.scalars, weight * p[AT.recall_drift]
    now, evoked = tangents.contexts[NOW], tangents.contexts[item]
    keeps, drifts = scalars[KEEP, : now.shape[1]], scalars[DRIFT, : now.shape[1]]
    assign(scalars[WEIGHT], scalars[CUE], 1.0 * is_cue)
    mix(drifts, scalars[RECALL_DRIFT], weight, scalars[CUE_DRIFT], 1.0 * is_cue)

    context, incoming = state.contexts[step], memory.contexts[0, item]
    overlap = dot(context, incoming)
    keep = retention(overlap, drift)
    root = max(keep + drift * overlap, 1e-6)
    by_overlap, by_drift = -drift * keep / root, drift * (overlap**2 - 1) / root - overlap
    project(keeps, incoming, now)
    project(scalars[SPARE], context, evoked)
    blend(keeps, by_overlap, scalars[SPARE], by_overlap)
    blend(keeps, 1.0, drifts, by_drift)
    _drift(tangents.contexts, item, context, keep, incoming, drift, scalars)
    _drift(tangents.supports, item, state.supports[step], keep, state.evoked[item], drift, scalars)


@inline
def score(
    out: Floats,
    tangents: Tangents,
    memory: Memory,
    state: Retrieval,
    moment: Moment,
    p: Floats,
    chosen: float,
    total: float,
    choice: int,
    alike: bool,
) -> None:
    """The tangent of log(chosen / total). `alike` says whether meanings had a part."""
    step, last, weight, target = moment
    weights, surprise, scalars = state.weights[step], state.spare, tangents.scalars
    by_support = scalars[BY_SUPPORT]
    j = 0
    while j < len(weights):
        slope = load(weights, j) * (traces_of(state, target, j) * (1 / chosen) - 1 / total)
        store(surprise, j, slope)
        if choice == POWER:
            above = maximum(load(state.supports[step], j), FLOOR)
            # The last factor is 1 above the floor, and 0 below it, where support has no effect.
            slope = slope / above * (1.0 - maximum(1.0 - (above - FLOOR) * 1e300, 0.0))
        store(by_support, j, slope)
        j = onward(j)
    likeness = dot(surprise, state.likeness[step]) if alike else 0.0
    biased = dot(surprise, memory.bias[0, last]) - dot(surprise, memory.bias[0, ANY])
    mix(
        out,
        scalars[SENSITIVITY],
        dot(surprise, state.strengths[step]),
        scalars[SEMANTIC],
        likeness * weight,
    )
    blend(out, 1.0, scalars[WEIGHT], biased + likeness * p[AT.semantic_weight])
    _add(
        out, tangents.moving, p[AT.sensitivity], by_support, tangents.supports[NOW], scalars[SPARE]
    )
    _add(out, tangents.biasing, weight, surprise, tangents.bias[last], scalars[SPARE])
    if weight != 1:
        _add(out, tangents.biasing, 1 - weight, surprise, tangents.bias[ANY], scalars[SPARE])


@inline
def score_following(
    out: Floats,
    tangents: Tangents,
    memory: Memory,
    state: Retrieval,
    moment: Moment,
    free: float,
    by_context: float,
    chance: float,
) -> None:
    """From the tangent of log(by_context) to that of log(chance), where links may be followed."""
    step, last, weight, target = moment
    links, surprise = memory.following[0, last], state.spare
    assign(surprise, state.remaining[step], -by_context / chance)
    surprise[target] += 1 / chance
    blend(out, free * by_context / chance, tangents.scalars[WEIGHT], dot(surprise, links))
    _add(out, tangents.biasing, weight, surprise, tangents.following[last], tangents.scalars[SPARE])
