"""A fit of any model in which people differ, and each person's estimate borrows from the others'.

People are jointly normal in the log odds of each parameter's place on its `Scale`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from recallab.model.approximation import Curves
from recallab.model.errors import DivergenceError, ModelError
from recallab.model.fitting import Mapper, Objective, fit
from recallab.model.interface import STOPPING, Model
from recallab.model.population import from_log_odds, to_log_odds
from recallab.model.sampler import Sampler, effective_draws, summarise
from recallab.model.scale import Floats, Scale
from recallab.model.timing import plain_name
from recallab.model.trials import Trials

#: Steps of the sampler: on the approximation alone, to tune it, and to keep.
ROUGH, TUNING, DRAWS = 48, 300, 2400
FEWEST_DRAWS, MOST_DRAWS = 100, 1_000_000
#: Until the steps are kept, the approximation is refined this often.
_REFINING = 12
#: Each person's interval comes from this many of the draws, so that memory stays small.
_PERSON_DRAWS = 500


@dataclass(frozen=True)
class Hierarchy:
    #: The model at the estimates for the median person.
    model: Model
    #: The parameters that were estimated, and those of which the data say nothing.
    names: tuple[str, ...]
    unidentified: tuple[str, ...]
    #: [name, 3] the median person's estimate, and the ends of its 95% interval.
    group: Floats
    #: [person, name, 3] the same for each person, in order of `subject`.
    people: Floats
    #: The covariance between people, in log odds.
    covariance: Floats
    #: [name] how many independent draws the median person's estimate is worth.
    effective_draws: Floats

    def person(self, index: int) -> Model:
        return self.model.at(dict(zip(self.names, self.people[index, :, 0].tolist(), strict=True)))

    def middle(self) -> Floats:
        """[name, 2] the range of the middle 80% of people."""
        scale = Scale(self.model.parameters[name] for name in self.names)
        reach = np.outer([-1.2816, 1.2816], np.sqrt(self.covariance.diagonal()))
        return from_log_odds(scale, to_log_odds(scale, self.group[:, 0]) + reach).T


def fit_hierarchy(
    trials: Trials,
    model: Model,
    seed: int = 0,
    mapper: Mapper = map,
    progress: Callable[[int, int], None] = lambda done, total: None,
    draws: int = DRAWS,
) -> Hierarchy:
    """The group's parameters and each participant's, with intervals.

    Parameters
    ----------
    model
        Its values are where the search starts, and its fixed parameters are the same for everyone.
    mapper
        Runs the participants: give a thread pool's `map` to use several cores.
    progress
        Is told after each step of the sampler how many are done, and of how many.
    draws
        How many steps are kept. More of them make the result depend less on the `seed`.
    """
    if not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise ModelError(f"A hierarchical fit takes {FEWEST_DRAWS} to {MOST_DRAWS:,} draws.")
    own = [trials.take(trials.subject == who) for who in np.unique(trials.subject)]
    if len(own) < 2:
        raise ModelError("A hierarchical fit needs at least two participants.")
    pooled = fit(trials, model, starts=1, tolerance=0.5)
    everyone = _Likelihood(trials, pooled.model, pooled.free)
    # A start on a bound would have no slope in log odds.
    start = to_log_odds(everyone.scale, np.array([pooled.model.values[n] for n in pooled.free]))
    start = start.clip(-3, 3)
    informed = everyone.curve(start)[1].diagonal() > 1e-8
    names = tuple(name for name, known in zip(pooled.free, informed, strict=True) if known)
    if not names:
        raise ModelError("A hierarchical fit needs a parameter that is not fixed.")
    likelihoods = [_Likelihood(lists, pooled.model, names) for lists in own]

    scale, groups = likelihoods[0].scale, np.array_split(range(len(own)), -(-len(own) // 10))

    def curves(odds: Floats) -> Curves:
        found = mapper(lambda k: likelihoods[k].curve(odds[k]), range(len(own)))
        return Curves(odds, *map(np.array, zip(*found, strict=True)))

    def heights(odds: Floats) -> Floats:
        values = from_log_odds(scale, odds)
        found = mapper(lambda some: [likelihoods[k].height(values[k]) for k in some], groups)
        return np.concatenate(list(found))

    chain = Sampler(curves(np.tile(start[informed], (len(own), 1))), np.random.default_rng(seed))
    centres, people, covariance = [], [], np.zeros((len(names),) * 2)
    for step in range(-ROUGH, TUNING + draws):
        if step == 0:
            chain.use(heights)
        chain.step(tune=0 <= step < TUNING)
        if step >= TUNING:
            centres.append(chain.centre)
            people += [chain.people] * (step % -(-draws // _PERSON_DRAWS) == 0)
            covariance += np.linalg.inv(chain.precision) / draws
        elif step % _REFINING == 0:
            chain.refine(curves(chain.people), 1 / (3 + max(step, 0) / _REFINING / 2))
        progress(ROUGH + step + 1, ROUGH + TUNING + draws)

    def summarised(kept: Floats) -> Floats:
        return from_log_odds(scale, summarise(kept)).T

    group = summarised(np.array(centres))
    each = np.array([summarised(person) for person in np.stack(people, axis=1)])
    median = pooled.model.at(dict(zip(names, group[:, 0].tolist(), strict=True)))
    unknown = (n for n in median.parameters if n not in names and n not in median.fixed)
    effective = effective_draws(np.array(centres))
    return Hierarchy(median, names, tuple(unknown), group, each, covariance, effective)


class _Likelihood:
    """The log-likelihood as some parameters change. The stop rule's `names` come last."""

    def __init__(self, trials: Trials, model: Model, names: Sequence[str]) -> None:
        self.scale = Scale(model.parameters[name] for name in names)
        self._first = first = sum(plain_name(name) not in STOPPING for name in names)
        self._choices = Objective(trials, model, names[:first])
        self._stops = Objective(trials, model, names[first:], stops=True)
        self._trials, self._model, self._row = trials, model, model.row[None]
        self._places = np.array([list(model.parameters).index(name) for name in names], int)

    def height(self, values: Floats) -> float:
        trials, model, row = self._trials, self._model, self._row
        row[0, self._places] = values
        try:
            chosen = model.choices(trials, trials.choices, row)[0]
        except DivergenceError:
            return -np.inf
        return float(chosen.sum() + model.stops(trials, row)[0].sum())

    def curve(self, odds: Floats) -> tuple[Floats, Floats]:
        """The slope and information, in log odds."""
        point = expit(odds)
        parts = self._choices(point[: self._first]), self._stops(point[self._first :])
        # Where learning diverges there is nothing to measure.
        stretch = point * (1 - point) * np.isfinite(parts[0].log_likelihood)
        slope = np.concatenate([part.gradient for part in parts])
        information = block_diag(*(part.information for part in parts if len(part.point)))
        return slope * stretch, information * np.outer(stretch, stretch)
