"""Maximum-likelihood fits of any model."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recallab.model.choice import FLOOR
from recallab.model.context_model import ContextModel
from recallab.model.errors import DivergenceError, ModelError
from recallab.model.interface import STOPPING, Model
from recallab.model.optimiser import TOLERANCE, Evaluation, maximise
from recallab.model.parameters import Parameters
from recallab.model.scale import Floats, Scale
from recallab.model.timing import for_timings, plain_name
from recallab.model.trials import Choices, Trials

STARTS = 8
#: The distance between the points from which a slope is taken, on the parameters' `Scale`.
STEP = 1e-7
#: Scores are worked out for this many choices at a time, so that memory stays small.
_BATCH = 50_000

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Fit:
    #: The model at its estimates.
    model: Model
    log_likelihood: float
    converged: bool
    #: The parameters that were searched.
    free: tuple[str, ...]
    #: Estimates that lie on a bound.
    at_bound: tuple[str, ...]
    #: Not fixed, but the data say nothing of them: their values in `model` are no estimates.
    unidentified: tuple[str, ...]

    @property
    def estimates(self) -> dict[str, float]:
        return {n: self.model.values[n] for n in self.free if n not in self.unidentified}


class Objective:
    """The log-likelihood of the choices, or of the `stops`, on the `Scale` of some parameters."""

    def __init__(
        self, trials: Trials, model: Model, names: Sequence[str], stops: bool = False
    ) -> None:
        self.trials, self.model, self.names, self.stops = trials, model, names, stops
        self.scale = Scale(model.parameters[name] for name in names)
        self._places = np.array([list(model.parameters).index(name) for name in names], int)
        self._rows = np.tile(model.row, (len(names) + 1, 1))
        self._nudges = np.eye(len(names) + 1, len(names), -1)

    def point(self, model: Model) -> Floats:
        return np.clip(self.scale.to_unit(model.row[self._places]), 0, 1)

    def model_at(self, point: Floats) -> Model:
        return self.model.at(
            dict(zip(self.names, self.scale.from_unit(point).tolist(), strict=True))
        )

    def scores(
        self, point: Floats, asked: Choices | None = None
    ) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
        """In batches: their places, their log probabilities, the changes in those, and the steps
        that made the changes.
        """
        steps, rows = np.where(point < 0.5, STEP, -STEP), self._rows.copy()
        rows[:, self._places] = self.scale.from_unit(point + self._nudges * steps)
        if self.stops:
            yield slice(None), *self.model.stops(self.trials, rows), steps
            return
        asked = self.trials.choices if asked is None else asked
        for first in range(0, len(asked.lists), _BATCH):
            part = slice(first, first + _BATCH)
            some = Choices(asked.lists[part], asked.steps[part], asked.targets[part])
            yield part, *self.model.choices(self.trials, some, rows), steps

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, point: Floats) -> Evaluation:
        total, gradient, information = 0.0, np.zeros(len(point)), np.zeros((len(point),) * 2)
        try:
            for _, logs, changes, steps in self.scores(point):
                total += logs.sum()
                gradient += np.ones(len(logs)) @ changes / steps
                information += changes.T @ changes / (steps[:, None] * steps)
        except DivergenceError:
            total = -math.inf
        # A wild step can make some recall so unlikely that its scores overflow.
        total = total if np.isfinite(information).all() else -math.inf
        return Evaluation(point, total, gradient, information)


def scatter(starts: int, parameters: int, seed: int) -> Floats:
    """Random starts, on the parameters' `Scale`."""
    return np.random.default_rng(seed).uniform(0.1, 0.9, (starts, parameters))


def fit(
    trials: Trials,
    model: str | Model,
    parameters: Parameters | None = None,
    fixed: Collection[str] = (),
    starts: int = STARTS,
    seed: int = 0,
    mapper: Mapper = map,
    tolerance: float = TOLERANCE,
    warm: bool = False,
) -> Fit:
    """One set of parameters for all the trials.

    Parameters
    ----------
    model
        A `Model`, whose values are the first start; or `hebbian` or `td`, for the built-in model
        with these `parameters`, of which those named in `fixed` are held.
    starts, seed
        How many starts there are. Those after the first are random.
    mapper
        Runs the starts: give a thread pool's `map` to use several cores.
    tolerance
        The gain in log-likelihood that is too small to go on for.
    warm
        The model is a fit to much the same data, so its `further_starts` are not needed.
    """
    if unknown := set(fixed) - set(Parameters.model_fields):
        raise ModelError(f"Cannot fix {min(unknown)}: the model has no such parameter.")
    if starts < 1:
        raise ModelError("A fit needs at least one start.")
    model = ContextModel(model, parameters, fixed) if isinstance(model, str) else model
    model = for_timings(model, trials)
    identified = model.identified(trials)
    idle = tuple(n for n in model.parameters if n not in model.fixed and n not in identified)

    def search(given: Sequence[Model], stops: bool = False) -> Fit:
        free = (n for n in given[0].parameters if n not in given[0].fixed and n in identified)
        names = [name for name in free if (plain_name(name) in STOPPING) == stops]
        objective = Objective(trials, given[0], names, stops)
        points = [
            *map(objective.point, given),
            *scatter(0 if stops else starts - 1, len(names), seed),
        ]
        found = (map if stops else mapper)(lambda x: maximise(objective, x, tolerance), points)
        return _describe(objective, *max(found, key=lambda one: one[0].log_likelihood))

    held = model.at({}, hold=idle)
    further = [] if warm else held.further_starts(lambda simpler: search([simpler]).model)
    choosing = search([model, *further])
    # The stop rule shares no parameter with the choices, so it is fitted on its own.
    stopping = search([_steady_stopping(choosing.model, trials)], stops=True)
    if (slower := _slower_stopping(stopping.model, trials)).values != stopping.model.values:
        stopping = search([stopping.model, slower], stops=True)
    return Fit(
        stopping.model,
        choosing.log_likelihood + stopping.log_likelihood,
        choosing.converged and stopping.converged,
        choosing.free + stopping.free,
        choosing.at_bound + stopping.at_bound,
        idle + choosing.unidentified + stopping.unidentified,
    )


def _steady_stopping(model: Model, trials: Trials) -> Model:
    """A start that leaves some lists at the floor would have no slope to follow."""
    growths = [
        x for n, x in model.values.items() if plain_name(n) == "stop_growth" and n in model.fixed
    ]
    rise = max([0, *growths]) * trials.layout.outputs.max(initial=0)
    chance = len(trials) / (1 + len(trials) + len(trials.choices.lists))
    steady = {"stop_scale": chance * math.exp(-rise), "stop_growth": 0.0}
    free = (name for name in model.parameters if name not in model.fixed)
    return model.at({n: steady[plain_name(n)] for n in free if plain_name(n) in steady})


def _slower_stopping(model: Model, trials: Trials) -> Model:
    """A rule that is sure to stop before the longest recall gets no slope from that recall, and
    may be a local maximum. This is the same rule, grown no further than a chance of 0.9 by then.
    """
    longest, growths = trials.layout.outputs.max(initial=1), {}
    for name, growth in model.values.items():
        if plain_name(name) == "stop_growth" and name not in model.fixed:
            scale = max(model.values[name.replace("growth", "scale", 1)], FLOOR)
            most = math.log(0.9 / scale) / longest
            growths[name] = min(growth, max(most, model.parameters[name].low))
    return model.at(growths)


def _describe(objective: Objective, best: Evaluation, converged: bool) -> Fit:
    if best.log_likelihood == -math.inf:
        raise DivergenceError
    bound, same = (best.point < 1e-9) | (best.point > 1 - 1e-9), np.eye(len(best.point))
    coupled = best.information * np.maximum(np.outer(~bound, ~bound), same)
    # A parameter is not identified if its standard error is over 100 times its whole range.
    flat = np.linalg.inv(coupled + same * (1e-6 + 1e-13 * coupled)).diagonal() > 1e4
    names = tuple(objective.names)
    return Fit(
        objective.model_at(best.point),
        float(best.log_likelihood),
        converged,
        names,
        tuple(names[i] for i in np.flatnonzero(bound & ~flat)),
        tuple(names[i] for i in np.flatnonzero(flat)),
    )
