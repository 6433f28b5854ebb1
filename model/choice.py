"""Whether recall goes on, and which item comes next."""

import math
from typing import NamedTuple

import numpy as np

from recallab.model.compiled import inline
from recallab.model.errors import ModelError
from recallab.model.lanes import exp, fill, largest, load, log, maximum, onward, store, total
from recallab.model.mechanisms.semantic import likeness
from recallab.model.memory import NOW, Memory
from recallab.model.rows import assign, blend
from recallab.model.scale import Floats
from recallab.model.trials import Meanings
from recallab.model.vectors import AT

POWER, SOFTMAX, LBA = range(3)
_CODES = {"power": POWER, "softmax": SOFTMAX, "lba": LBA}

#: The least support under the power rule, and the least chance of stopping or of going on.
FLOOR = 1e-6

#: The rows of `room`, the working space of one choice.
WEIGHTS, ADVANTAGE, BIAS, LIKENESS, ROOM = range(5)


def code(choice: str, likelihood: bool = False) -> int:
    if choice not in _CODES:
        raise ModelError(f"model.choice is power, softmax or lba, not {choice!r}.")
    if likelihood and choice == "lba":
        raise ModelError(
            "The lba race can only be simulated. Set model.choice to power or softmax."
        )
    return _CODES[choice]


@inline
def stop_chance(scale: float, growth: float, outputs: int) -> float:
    return min(max(scale * math.exp(min(growth * outputs, 700.0)), FLOOR), 1 - FLOOR)


class Options(NamedTuple):
    """The traces that recall may go to next, as rows over traces."""

    support: Floats
    remaining: Floats
    #: Added to the log odds.
    bias: Floats


@inline
def options(
    memory: Memory, p: Floats, last: int, weight: float, meanings: Meanings, row: int, room: Floats
) -> Options:
    """After the output `last` (OUTSET if there is none) of a list, which counts for `weight`."""
    bias = memory.bias[0, last]
    if len(meanings.similarity) and last >= 0:
        likeness(room[LIKENESS], meanings.similarity, meanings.words[row], last, memory.owner)
        assign(room[BIAS], room[LIKENESS], p[AT.semantic_weight])
        blend(room[BIAS], weight, bias, weight)
        bias = room[BIAS]
    elif weight != 1:
        assign(room[BIAS], bias, weight)
        bias = room[BIAS]
    if weight != 1:
        blend(bias, 1.0, memory.bias[0, NOW], 1 - weight)
    return Options(memory.supports[NOW], memory.remaining, bias)


@inline
def weigh(room: Floats, now: Options, reference: float, sensitivity: float, choice: int) -> float:
    """Fill in the ADVANTAGE of each support over `reference`, and the WEIGHTS. Return their sum."""
    summed, per_reference = fill(0.0), 1 / max(reference, FLOOR)
    j = 0
    while j < len(now.support):
        if choice == POWER:
            advantage = log(maximum(load(now.support, j), FLOOR) * per_reference)
        else:
            advantage = load(now.support, j) - reference
        store(room[ADVANTAGE], j, advantage)
        j = onward(j)
    # In a loop of its own, no exp has to wait for its log.
    j = 0
    while j < len(now.support):
        odds = sensitivity * load(room[ADVANTAGE], j) + load(now.bias, j)
        weight = exp(odds) * load(now.remaining, j)
        store(room[WEIGHTS], j, weight)
        summed = summed + weight
        j = onward(j)
    result: float = total(summed)
    return result


@inline
def pick(room: Floats, now: Options, sensitivity: float, choice: int) -> int:
    """Draw one of the remaining traces under the power or softmax rule."""
    best = fill(-1e300)
    j = 0
    while j < len(now.support):
        best = maximum(best, load(now.support, j) + (load(now.remaining, j) - 1.0) * 1e300)
        j = onward(j)
    summed = weigh(room, now, largest(best), sensitivity, choice)
    # The margin keeps rounding from carrying the draw past the last trace.
    draw = np.random.random() * summed * (1 - 1e-12)  # noqa: NPY002
    trace, passed = 0, 0.0
    for weight in room[WEIGHTS]:
        passed += weight
        trace += passed <= draw
    return trace


@inline
def race(
    now: Options, gain: float, noise: float, start: float, threshold: float
) -> tuple[int, float]:
    """The first linear ballistic accumulator to cross, and when: (-1, inf) if none rises."""
    winner, soonest = -1, math.inf
    for trace in range(len(now.support)):
        if now.remaining[trace]:
            slope = gain * now.support[trace] + now.bias[trace]
            slope += noise * np.random.standard_normal()  # noqa: NPY002
            distance = threshold * (1 - start * np.random.random())  # noqa: NPY002
            if slope > 0 and distance < soonest * slope:
                winner, soonest = trace, distance / slope
    return winner, soonest


def stream(seed: int) -> int:
    """Any seed as one for numba's generator, which takes 32 bits and is private to a thread."""
    return int(seed) % 4_294_967_291
