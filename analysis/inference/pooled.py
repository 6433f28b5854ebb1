"""A fit to everyone together, and how it would change with other participants."""

import math
from functools import cached_property

import numpy as np

from recallab.analysis.inference.estimate import UNKNOWN, Estimate
from recallab.analysis.inference.fit_checks import probabilities
from recallab.analysis.measures.recalls import Floats, Ints
from recallab.model.fitting import Fit, Objective, fit
from recallab.model.interface import STOPPING, Model
from recallab.model.timing import for_timings, plain_name
from recallab.model.trials import Trials

#: Stopping with this much log-likelihood left moves no estimate by over a tenth of its error.
TOLERANCE = 0.005
#: More lists than this are first fitted by a sample, which leaves only a few steps for them all.
SAMPLE = 1200


def sampled(trials: Trials) -> Trials:
    if len(trials) <= 2 * SAMPLE:
        return trials
    return trials.take(np.random.default_rng(0).permutation(len(trials))[:SAMPLE])


def scores_by_subject(objective: Objective) -> tuple[Floats, Floats]:
    """[participant, parameter] each one's slope of the log-likelihood, and the information of all.

    These are the two parts of a sandwich estimate, at the values of the objective's model.
    """
    trials, size = objective.trials, len(objective.names)
    who = trials.subject if objective.stops else trials.subject[trials.choices.lists]
    own, information = np.zeros((trials.subject.max() + 1, size)), np.zeros((size, size))
    for part, _, changes, steps in objective.scores(objective.point(objective.model)):
        scores = changes / steps
        information += scores.T @ scores
        for j, column in enumerate(scores.T):
            own[:, j] += np.bincount(who[part], column, len(own))
    return own, information


class PooledFit:
    """Its errors are sandwich estimates, with participants as the unit."""

    def __init__(self, trials: Trials, found: Fit) -> None:
        self.trials, self.fit, self.model = trials, found, found.model

    @classmethod
    def of(cls, trials: Trials, model: Model, warm: bool = False) -> "PooledFit":
        """`warm` says that the model is already a fit to much the same data."""
        if not warm and (sample := sampled(trials)) is not trials:
            model = fit(sample, for_timings(model, trials), starts=1, tolerance=0.2).model
            warm = True
        return cls(trials, fit(trials, model, starts=1, tolerance=TOLERANCE, warm=warm))

    def by_subject(self, values: Floats, rows: Ints) -> Floats:
        subject = self.trials.subject
        return np.bincount(subject[rows], values, subject.max() + 1).astype(float)

    def probabilities(self, rows: Ints, steps: Ints, targets: Ints) -> Floats:
        return probabilities(self.model, self.trials, rows, steps, targets)

    def _linearised(self, stops: bool) -> tuple[Objective, Floats]:
        """The objective, and [participant, parameter] each one's part in the estimates' errors."""
        names = [name for name in self.fit.free if (plain_name(name) in STOPPING) == stops]
        objective = Objective(self.trials, self.model, names, stops)
        own, information = scores_by_subject(objective)
        # A parameter that the data say nothing of would make the matrix singular.
        return objective, own @ np.linalg.inv(information + 0.01 * np.eye(len(names)))

    @cached_property
    def _choices(self) -> tuple[Objective, Floats]:
        return self._linearised(stops=False)

    @cached_property
    def _stops(self) -> tuple[Objective, Floats]:
        return self._linearised(stops=True)

    def estimate(self, name: str) -> Estimate:
        """Of one of TD's terms."""
        if name not in self.fit.estimates:
            return UNKNOWN
        (objective, influence), one = self._choices, self.model.parameters[name]
        own = influence[:, objective.names.index(name)] * (one.high - one.low)
        # Only those who saw a repeat say anything of TD, so only they count as degrees of freedom.
        informed = np.unique(self.trials.subject[self.trials.has_repeats])
        return Estimate(self.model.values[name], own[informed])

    def interval(self, name: str) -> tuple[float, float]:
        """The 95% interval, made on the parameter's own scale and cut at its bounds."""
        objective, influence = self._stops if plain_name(name) in STOPPING else self._choices
        j, point = objective.names.index(name), objective.point(self.model)
        ends = np.tile(point, (2, 1))
        ends[:, j] = np.clip(Estimate(point[j], influence[:, j]).interval(), 0, 1)
        low, high = objective.scale.from_unit(ends)[:, j].tolist()
        return (math.nan, math.nan) if math.isnan(low) else (low, high)

    def prediction(
        self, rows: Ints, steps: Ints, targets: Ints, weights: Floats
    ) -> tuple[Floats, Floats]:
        """The chance of each output, and each participant's part in the error of their weighted
        sum that comes from the fit.
        """
        (objective, influence), (asked, back) = self._choices, self.trials.ask(rows, steps, targets)
        chances, slope = np.empty(len(rows)), np.zeros(len(objective.names))
        ordered = weights[np.argsort(back)]
        for part, logs, changes, sizes in objective.scores(objective.point(self.model), asked):
            chances[part] = np.exp(logs)
            slope += (ordered[part] * chances[part]) @ changes / sizes
        return chances[back], influence @ slope
