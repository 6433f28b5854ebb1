"""Everything that a report shows, computed once."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.errors import DataError
from recallab.analysis.inference.compare import Comparison, compare
from recallab.analysis.inference.config import Inference
from recallab.analysis.inference.evidence import Method
from recallab.analysis.measures.config import Exclusions
from recallab.analysis.measures.exclusions import Screening, exclude
from recallab.analysis.measures.learning import with_trials
from recallab.analysis.measures.means import means, measures
from recallab.analysis.measures.recalls import Recalls, encode
from recallab.analysis.measures.registry import Measure
from recallab.analysis.measures.selection import select
from recallab.analysis.measures.tables import has_repeats, n_subjects
from recallab.analysis.measures.transitions import chances
from recallab.analysis.report.opportunities import opportunities
from recallab.analysis.report.preregistration import Preregistration
from recallab.analysis.report.quality import participants, quality
from recallab.analysis.report.splits import REPEATS, Split, Tables, own_columns, split, with_columns
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.threads import one_blas_thread
from recallab.model.parameters import Parameters

#: A model's curves rest on about this many simulated lists.
SIMULATED_LISTS = 10_000


class AnalysisSettings(BaseModel, frozen=True):
    """The part of a whole config that an analysis runs on."""

    seed: int = 0
    scoring: Scoring = Scoring()
    exclusions: Exclusions = Exclusions()
    inference: Inference = Inference()
    model: Parameters = Parameters()


@dataclass(frozen=True)
class Request:
    """What to analyse, and how."""

    #: All the data, scored.
    dataset: Dataset
    #: Gives the same data under exact-match scoring.
    score_exactly: Callable[[], Dataset]
    settings: AnalysisSettings
    method: Method = field(default_factory=Method)
    #: Columns to split by, in place of the study's own conditions and groups.
    by: Sequence[str] = ()
    vectors: Mapping[str, ArrayLike] = field(default_factory=dict)
    preregistration: Preregistration | None = None
    #: Whether the data came with scores of their own.
    scored_before: bool = False
    #: A sentence on how these data's doubtful responses are settled.
    how_to_review: str = ""


@dataclass(frozen=True)
class Results:
    request: Request
    screening: Screening
    quality: pd.DataFrame
    participants: pd.DataFrame
    #: The lists that were kept. Everything below is of these.
    recalls: Recalls
    comparison: Comparison
    #: Each measure's means for the data and the models: over all lists, and for the lists
    #: with and without repeats where there are both.
    means: Tables
    means_by_repeats: Tables
    #: Each measure for each participant, and its means, split by the request's `by`.
    measures: Tables
    asked_means: Tables
    splits: list[Split]

    @property
    def dataset(self) -> Dataset:
        return self.request.dataset

    @cached_property
    def repeats(self) -> bool:
        """Without repeats, TD and Hebbian learning are the same, and the report is on recall."""
        return bool(has_repeats(self.recalls).any())

    @property
    def reason(self) -> str:
        plan = self.request.preregistration
        return plan.reason(self.comparison) if plan else self.comparison.reason

    @property
    def models(self) -> dict[str, str]:
        return self.comparison.labels

    @cached_property
    def opportunities(self) -> pd.DataFrame:
        return opportunities(self.comparison, self.recalls)


def analyse(request: Request) -> Results:
    dataset, settings = request.dataset, request.settings
    screening = exclude(dataset, settings.exclusions)
    everything = with_trials(encode(dataset.events, dataset.lists))
    recalls = with_columns(kept(everything, screening), dataset, request.by)

    every = [one for one in measures().values() if one.needs in (None, *dataset.events)]
    observe = partial(_measured, every, vectors=request.vectors, controls=0)
    splits = [split(recalls, column, observe) for column in request.by or own_columns(recalls)]
    comparison = compare(recalls, seed=settings.seed, **vars(request.method))
    simulated = comparison.simulate(resampled(recalls, settings.seed))

    def with_models(chosen: list[Measure], by: Sequence[str]) -> tuple[Tables, Tables]:
        observed = _measured(chosen, select(recalls, by), vectors=request.vectors)
        of_order = [measure for measure in chosen if measure.of_models]
        sources = {"observed": observed} | {
            name: _measured(of_order, select(own, by), controls=0)
            for name, own in simulated.items()
        }
        return observed, {
            name: means(name, {source: of[name] for source, of in sources.items() if name in of})
            for name in observed
        }

    pooled = with_models(every, [])
    asked = with_models(every, request.by) if request.by else pooled
    curves = [measure for measure in every if measure.figure == "recall"]
    mixed = recalls.lists[REPEATS].nunique() > 1
    return Results(
        request=request,
        screening=screening,
        quality=quality(dataset),
        participants=participants(dataset, everything, screening),
        recalls=recalls,
        comparison=comparison,
        means=pooled[1],
        means_by_repeats=with_models(curves, [REPEATS])[1] if mixed else {},
        measures=asked[0],
        asked_means=asked[1],
        splits=splits,
    )


@one_blas_thread()
def opportunities_in(
    dataset: Dataset, settings: AnalysisSettings, method: Method
) -> pd.DataFrame | None:
    """The table of opportunities of scored data, as `analyse` gives it. None if it has no rows."""
    screening = exclude(dataset, settings.exclusions)
    if len(screening.excluded) == len(dataset.lists):
        return None
    recalls = kept(encode(dataset.events, dataset.lists), screening)
    if not chances(recalls).possible.any():
        return None
    return opportunities(compare(recalls, seed=settings.seed, **vars(method)), recalls)


def kept(recalls: Recalls, screening: Screening) -> Recalls:
    """Without the lists that are excluded."""
    if screening.excluded.empty:
        return recalls
    rule = recalls.lists[LIST_KEY].merge(screening.excluded, how="left")["rule"]
    if rule.isna().any():
        return recalls.take(np.flatnonzero(rule.isna()))
    counts = screening.counts[screening.counts["lists"] > 0]
    lines = [
        "Every list is excluded, so there is nothing to analyse. Lists left out, by rule:",
        *(f"  {rule.lists:,}: {rule.description}" for rule in counts.itertuples()),
        "The rules are under `exclusions` in config.yaml, and --set changes one for a run.",
    ]
    raise DataError("\n".join(lines))


def resampled(recalls: Recalls, seed: int) -> Recalls:
    """About `SIMULATED_LISTS` lists: each many times over, or those of a sample of participants."""
    share = SIMULATED_LISTS / len(recalls)
    drawn = np.random.default_rng(seed).permutation(n_subjects(recalls))[recalls.subject]
    rows = np.flatnonzero(drawn < share * n_subjects(recalls))
    return recalls.take(np.repeat(rows, math.ceil(share)))


def _measured(chosen: list[Measure], recalls: Recalls, **offered: Any) -> Tables:
    """Each measure's table. It is given those of the `offered` arguments that it takes."""
    tables = {}
    for measure in chosen:
        takes = inspect.signature(measure.function).parameters
        if recalls.pool is None or "item_query" in takes:
            options = {name: value for name, value in offered.items() if name in takes}
            tables[measure.name] = measure.function(recalls, **options)
    return tables
