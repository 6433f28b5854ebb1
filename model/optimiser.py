"""Maximising a log-likelihood from one start, within the bounds 0 and 1.

Steps are damped Newton steps. Far from the maximum, curvature is the outer product of each recall's
scores (BHHH); near it, BFGS updates refine that. scipy's L-BFGS-B, which cannot use those scores,
measured 6 times slower.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recallab.model.compiled import kernel
from recallab.model.scale import Floats

#: A search has converged when a Newton step promises less log-likelihood than this.
TOLERANCE = 1e-4
MAX_STEPS = 300
#: Or when this many steps in a row have gained next to nothing, as they do along a flat ridge.
_PATIENCE = 3
_SMALL_GAIN = 0.5
_LEAST_DAMPING = 1e-3


class Evaluation(NamedTuple):
    point: Floats
    #: -inf where the model cannot be computed.
    log_likelihood: float
    gradient: Floats
    information: Floats


@kernel
def _newton_step(
    step: Floats, point: Floats, gradient: Floats, curvature: Floats, damping: float
) -> float:
    """Fill in the damped Newton step that stays within bounds, and return the gain it promises."""
    n = len(point)
    pinned, system = np.zeros(n), np.zeros((n, n + 1))
    for i in range(n):
        step[i] = 0.0
        pinned[i] = (point[i] <= 0 and gradient[i] <= 0) or (point[i] >= 1 and gradient[i] >= 0)
    while True:
        for i in range(n):
            for j in range(n):
                system[i, j] = (i == j) if pinned[i] else curvature[i, j] + damping * (i == j)
            system[i, n] = step[i] if pinned[i] else gradient[i]
        for i in range(n):
            for other in range(n):
                factor = system[other, i] / system[i, i] * (other != i)
                for j in range(i, n + 1):
                    system[other, j] -= factor * system[i, j]
        # The first parameter to meet a bound stays there, and the others are solved for again.
        first, soonest = -1, 1.0
        for i in range(n):
            step[i] = system[i, n] / system[i, i]
            share = ((step[i] > 0) - point[i]) / step[i]
            if not pinned[i] and step[i] != 0 and share < soonest:
                first, soonest = i, share
        if first < 0:
            break
        pinned[first], step[first] = 1, (step[first] > 0) - point[first]
    promise = 0.0
    for i in range(n):
        promise += gradient[i] * step[i]
        for j in range(n):
            promise -= step[i] * curvature[i, j] * step[j] / 2
    return promise


def _bfgs(curvature: Floats, step: Floats, change: Floats) -> Floats:
    """The BFGS update for a fall in the gradient, with Powell's damping to keep it positive."""
    bend = curvature @ step
    expected, found = step @ bend, step @ change
    if not expected > 0:
        return curvature
    share = 1.0 if found >= 0.2 * expected else 0.8 * expected / (expected - found)
    change = share * change + (1 - share) * bend
    gained, lost = change[:, None] * change / (step @ change), bend[:, None] * bend / expected
    return np.asarray(curvature + gained - lost)


def maximise(
    evaluate: Callable[[Floats], Evaluation], start: Floats, tolerance: float = TOLERANCE
) -> tuple[Evaluation, bool]:
    """The best point reached, and whether the search converged there."""
    here = evaluate(start)
    curvature, step, damping = here.information, np.zeros(len(start)), 10.0
    if here.log_likelihood == -math.inf:
        return here, False
    gains, reach = [math.inf] * _PATIENCE, math.inf
    for _ in range(MAX_STEPS):
        if (
            0
            <= _newton_step(step, here.point, here.gradient, curvature, _LEAST_DAMPING)
            < tolerance
        ):
            return here, True
        promise, gain = _newton_step(step, here.point, here.gradient, curvature, damping), -1.0
        while np.linalg.norm(step) > reach:
            damping *= 3
            promise = _newton_step(step, here.point, here.gradient, curvature, damping)
        if promise > 0:
            there = evaluate(np.minimum(np.maximum(here.point + step, 0), 1))
            gain = there.log_likelihood - here.log_likelihood
        if gain > _SMALL_GAIN:
            here, curvature = there, there.information
        elif gain > 0:
            here, curvature = there, _bfgs(curvature, step, here.gradient - there.gradient)
        elif 0 <= promise < tolerance / 100:
            # A corner: the floors on support and on stopping leave some in the likelihood.
            return here, True
        gains += [gain] * bool(gain > 0)
        if sum(gains[-_PATIENCE:]) < 2 * _PATIENCE * tolerance:
            return here, True
        # The damping that shortens a step grows with the data, so it is found by the step's length.
        reach = float(np.linalg.norm(step)) / 2 if gain <= 0 < promise else math.inf
        if gain < promise / 4 or gain <= 0:
            damping = max(damping * 5, 0.1)
        elif gain > promise / 2:
            damping = max(damping / 5, _LEAST_DAMPING)
    return here, False
