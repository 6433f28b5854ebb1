"""Whether recall goes on, and which item comes next."""

import math
from typing import NamedTuple

import numpy as np

from recallab.model.compiled import inline
from recallab.model.errors import ModelError
from recallab.model.lanes import exp, fill, largest, load, log, maximum, onward, store
from recallab.model.mechanisms.semantic import likeness
from recallab.model.memory import ANY, Memory
from recallab.model.retrieval import Retrieval
from recallab.model.rows import mix, summed
from recallab.model.scale import Floats
from recallab.model.trials import Meanings
from recallab.model.vectors import AT

POWER, SOFTMAX, LBA = range(3)
_CODES = {"power": POWER, "softmax": SOFTMAX, "lba": LBA}

#: The least support under the power rule, and the least chance of stopping or of going on.
FLOOR = 1e-6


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
    memory: Memory,
    state: Retrieval,
    p: Floats,
    step: int,
    last: int,
    weight: float,
    meanings: Meanings,
    row: int,
) -> Options:
    """After the output `last` (OUTSET if there is none) of a list, which counts for `weight`."""
    bias = memory.bias[0, last]
    if len(meanings.similarity) and last >= 0:
        likeness(state.likeness[step], meanings.similarity, meanings.words[row], last, memory.owner)
        mix(state.spare, bias, 1.0, state.likeness[step], p[AT.semantic_weight])
        bias = state.spare
    if weight != 1:
        mix(state.spare, bias, weight, memory.bias[0, ANY], 1 - weight)
        bias = state.spare
    return Options(state.supports[step], state.remaining[step], bias)


@inline
def compare(state: Retrieval, step: int, choice: int) -> None:
    """Fill in a step's `strengths`, and leave the best that remains for `weigh`, in `weights`."""
    best, j = fill(-1e300), 0
    while j < len(state.owner):
        strength = load(state.supports[step], j)
        if choice == POWER:
            strength = log(maximum(strength, FLOOR))
        store(state.strengths[step], j, strength)
        best = maximum(best, strength + (load(state.remaining[step], j) - 1.0) * 1e300)
        j = onward(j)
    state.weights[step, 0] = largest(best)


@inline
def weigh(state: Retrieval, step: int, bias: Floats, sensitivity: float) -> None:
    """Fill in a step's `weights`, after `compare`."""
    best, j = state.weights[step, 0], 0
    while j < len(state.owner):
        odds = sensitivity * (load(state.strengths[step], j) - best) + load(bias, j)
        store(state.weights[step], j, exp(odds) * load(state.remaining[step], j))
        j = onward(j)


@inline
def pick(weights: Floats) -> int:
    """Draw a trace in proportion to its weight."""
    # The margin keeps rounding from carrying the draw past the last trace.
    draw = np.random.random() * summed(weights) * (1 - 1e-12)  # noqa: NPY002
    trace, passed = 0, 0.0
    for weight in weights:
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
