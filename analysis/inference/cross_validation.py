"""How well each model predicts participants that it was not fitted to."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recallab.analysis.errors import DataError
from recallab.analysis.inference.estimate import Estimate
from recallab.analysis.inference.fit_checks import probabilities
from recallab.analysis.measures.recalls import Floats, Ints
from recallab.model.fitting import Mapper, fit
from recallab.model.interface import Model
from recallab.model.trials import Trials

FOLDS = 5
COLUMNS = ["rule", "folds", "log_likelihood", "gain", "low", "high"]
#: A refit starts where everyone's data led, so it must go on until it has forgotten that.
_TOLERANCE = 0.005


@dataclass(frozen=True)
class HeldOut:
    trials: Trials
    #: Each list's fold, and each model as fitted without each fold.
    fold: Ints
    fits: Mapping[str, list[Model]]
    #: A row for each participant, by their number in `trials`, and a column for each model.
    log_likelihoods: pd.DataFrame

    def gain(self, name: str, over: str) -> Estimate:
        # Smaller differences are only where each search happened to stop.
        gains = (self.log_likelihoods[name] - self.log_likelihoods[over]).to_numpy().round(2)
        return Estimate(float(gains.sum()), gains)

    def table(self, over: str | None = None) -> pd.DataFrame:
        """Each model's total, and its gain over one of them (the first), with a 95% interval."""
        rows = []
        for name, own in self.log_likelihoods.items():
            gain = self.gain(name, over or next(iter(self.fits)))
            rows.append((name, len(self.fits[name]), own.sum(), gain.value, *gain.interval()))
        return pd.DataFrame(rows, columns=COLUMNS)

    def probabilities(self, name: str, lists: Ints, steps: Ints, targets: Ints) -> Floats:
        """As `fit_checks.probabilities`, each from the fit that had not seen that list."""
        found = np.zeros(len(lists))
        for k, model in enumerate(self.fits[name]):
            own = self.fold[lists] == k
            found[own] = probabilities(model, self.trials, lists[own], steps[own], targets[own])
        return found


def cross_validate(
    trials: Trials, models: Mapping[str, Model], seed: int, folds: int = FOLDS, mapper: Mapper = map
) -> HeldOut:
    """Refit each model without each fold of participants, and score it on that fold.

    Parameters
    ----------
    models
        Pooled fits to all the trials (`Fit.model`), from which the refits start.
    folds
        How many there are, unless there are fewer participants.
    mapper
        Runs the refits: give a thread pool's `map` to use several cores.
    """
    people, who = np.unique(trials.subject, return_inverse=True)
    if len(people) < 2:
        raise DataError("Models are compared on held-out participants, so at least two are needed.")
    if folds < 2:
        raise DataError(f"Holding participants out needs at least 2 folds, not {folds}.")
    folds = min(folds, len(people))
    fold = (_shuffled(trials, who, seed) % folds)[who]

    def refit(task: tuple[str, int]) -> tuple[Model, Floats]:
        name, k = task
        seen, unseen = trials.take(fold != k), trials.take(fold == k)
        model = fit(seen, models[name], starts=1, tolerance=_TOLERANCE, warm=True).model
        scores = np.bincount(who[fold == k], model.log_likelihood(unseen), len(people))
        return model, scores.astype(float)

    tasks = [(name, k) for name in models for k in range(folds)]
    fits: dict[str, list[Model]] = {name: [] for name in models}
    totals = {name: np.zeros(len(people)) for name in models}
    for (model, scores), (name, _) in zip(mapper(refit, tasks), tasks, strict=True):
        fits[name].append(model)
        totals[name] += scores
    return HeldOut(trials, fold, fits, pd.DataFrame(totals, index=people))


def _shuffled(trials: Trials, who: Ints, seed: int) -> Ints:
    """Each participant's place in a random order that depends on the seed and their recalls alone,
    since an export changes participants' names and order.
    """
    own: list[list[bytes]] = [[] for _ in range(who.max() + 1)]
    for person, recalls in zip(who, trials.layout.recalls, strict=True):
        own[person].append(recalls[recalls >= 0].astype("<i2").tobytes())
    keys = [hashlib.sha256(repr((seed, sorted(lists))).encode()).hexdigest() for lists in own]
    return np.argsort(np.argsort(keys))
