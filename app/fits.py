"""Fits of each participant, of all together or of both at once, as records and as a table."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.inference.pooled import scores_by_subject
from recallab.analysis.measures.exclusions import refuse_mixture
from recallab.analysis.measures.recalls import Recalls, encode
from recallab.analysis.threads import one_blas_thread
from recallab.errors import StudyError
from recallab.model.fitting import Fit, Mapper, Objective, fit
from recallab.model.hierarchy import DRAWS, Hierarchy, fit_hierarchy
from recallab.model.interface import STOPPING, Model
from recallab.model.timing import plain_name
from recallab.model.trials import Trials

Entry = dict[str, Any]
Progress = Callable[[int, int], None]

#: With fewer effective draws, an interval is widened by over a tenth.
MIXED = 20


@dataclass(frozen=True)
class Fits:
    """Each participant's entry, and the pooled fit's or the median person's."""

    subjects: list[Entry]
    pooled: Entry | None = None
    group: Entry | None = None

    @property
    def made(self) -> list[Entry]:
        """The entries that have estimates."""
        return [self.pooled] if self.pooled else [*filter(None, [self.group]), *self.subjects]

    @property
    def log_likelihood(self) -> float:
        return sum(one["log_likelihood"] for one in self.subjects)

    def frame(self) -> pd.DataFrame:
        """One row per fit, with the intervals last. What was not estimated is empty."""
        facts = pd.DataFrame(self.made)
        for name in facts.columns.intersection(["at_bound", "unidentified"]):
            facts[name] = facts[name].map(" ".join)
        ends = [
            {
                f"{name}_{end}": x
                for name, interval in one.items()
                for end, x in zip(("low", "high"), interval, strict=True)
            }
            for one in facts.pop("intervals")
        ]
        estimates = pd.DataFrame(list(facts.pop("parameters")))
        facts = facts.drop(columns=["middle", "effective_draws"], errors="ignore")
        return pd.concat([facts, estimates, pd.DataFrame(ends)], axis=1)


def finished(dataset: Dataset) -> Recalls:
    """The lists that a model is fitted to: all but the interrupted ones."""
    refuse_mixture(dataset.sessions)
    whole = ~dataset.lists["interrupted"].to_numpy(bool)
    if not whole.any():
        raise StudyError("There is no finished list to fit.")
    return encode(dataset.events, dataset.lists).take(whole)


@contextmanager
def cores(workers: int | None, progress: Progress | None = None) -> Iterator[Mapper]:
    """A `map` that runs on several cores, in order."""
    with one_blas_thread(), ThreadPoolExecutor(workers or os.cpu_count()) as pool:

        def mapper(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
            tasks = list(tasks)
            for done, result in enumerate(pool.map(function, tasks), 1):
                if progress:
                    progress(done, len(tasks))
                yield result

        yield mapper


def fit_people(
    recalls: Recalls,
    trials: Trials,
    model: Model,
    pooled: bool,
    hierarchical: bool,
    starts: int,
    seed: int,
    workers: int | None = None,
    progress: Progress = lambda done, total: None,
    draws: int | None = None,
) -> Fits:
    if pooled and hierarchical:
        raise StudyError("A fit is pooled or hierarchical, not both.")
    if draws is not None and not hierarchical:
        raise StudyError("Only a hierarchical fit has draws: add --hierarchical, or drop --draws.")
    names, sizes = recalls.lists["subject"].unique().tolist(), np.bincount(trials.subject).tolist()
    rows = np.split(np.argsort(trials.subject, kind="stable"), np.cumsum(sizes)[:-1])
    own = [trials.take(lists) for lists in rows]

    def labelled(entries: Iterable[Entry]) -> list[Entry]:
        each = zip(names, sizes, entries, strict=True)
        return [{"subject": name, "n_lists": n, **entry} for name, n, entry in each]

    with cores(workers, None if hierarchical else progress) as mapper:
        if hierarchical:
            draws = DRAWS if draws is None else draws
            hierarchy = fit_hierarchy(trials, model, seed, mapper, progress, draws)
            group, people = _hierarchical(trials, own, hierarchy, draws)
            return Fits(labelled(people), group=group)
        if not pooled:
            found = mapper(lambda one: _entry(one, fit(one, model, starts=starts, seed=seed)), own)
            return Fits(labelled(found))
        best = fit(trials, model, starts=starts, seed=seed, mapper=mapper)
    totals = np.bincount(trials.subject, best.model.log_likelihood(trials)).tolist()
    together = {"subject": "pooled", "n_lists": len(trials), **_entry(trials, best)}
    return Fits(labelled({"log_likelihood": total} for total in totals), together)


def _hierarchical(
    trials: Trials, own: list[Trials], found: Hierarchy, draws: int
) -> tuple[Entry, list[Entry]]:
    def entry(lists: Trials, fitted: Model, estimates: Any) -> Entry:
        return {
            "log_likelihood": float(fitted.log_likelihood(lists).sum()),
            "parameters": dict(zip(found.names, estimates[:, 0].tolist(), strict=True)),
            "intervals": dict(zip(found.names, estimates[:, 1:].tolist(), strict=True)),
            "unidentified": list(found.unidentified),
        }

    group = {"subject": "group", "n_lists": len(trials), **entry(trials, found.model, found.group)}
    group["middle"] = dict(zip(found.names, found.middle().tolist(), strict=True))
    group["effective_draws"] = dict(zip(found.names, found.effective_draws.tolist(), strict=True))
    group |= {"draws": draws, "converged": bool(found.effective_draws.min() >= MIXED)}
    return group, [entry(lists, found.person(i), found.people[i]) for i, lists in enumerate(own)]


def _entry(trials: Trials, found: Fit) -> Entry:
    return {
        "log_likelihood": found.log_likelihood,
        "converged": found.converged,
        "parameters": found.estimates,
        "intervals": _intervals(trials, found),
        "at_bound": list(found.at_bound),
        "unidentified": list(found.unidentified),
    }


def _intervals(trials: Trials, found: Fit) -> dict[str, list[float]]:
    """Rough 95% intervals, from the curvature at the maximum. Several participants' intervals are
    widened by how much they disagree (a sandwich estimate).
    """
    intervals: dict[str, list[float]] = {}
    people = np.unique(trials.subject)
    for stops in False, True:
        names = [name for name in found.estimates if (plain_name(name) in STOPPING) == stops]
        objective = Objective(trials, found.model, names, stops)
        slopes, information = scores_by_subject(objective)
        # Without data a parameter could be anywhere between its bounds, with a variance of 1/12.
        covariance = np.linalg.inv(information + 12 * np.eye(len(names)))
        variance = covariance.diagonal()
        if len(people) > 1:
            between = len(people) * (slopes[people] @ covariance).var(axis=0, ddof=1)
            variance = np.maximum(variance, between)
        point = objective.point(found.model)
        ends = (point + np.outer([-1.96, 1.96], np.sqrt(variance))).clip(0, 1)
        intervals |= dict(zip(names, objective.scale.from_unit(ends).T.tolist(), strict=True))
    return intervals
