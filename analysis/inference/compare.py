"""Everything that the report says about TD against Hebbian learning."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.inference import explanation, fit_checks, hypotheses
from recallab.analysis.inference.config import Inference
from recallab.analysis.inference.contrast import Contrast
from recallab.analysis.inference.cross_validation import COLUMNS, cross_validate
from recallab.analysis.inference.evidence import Evidence, Method
from recallab.analysis.inference.pooled import PooledFit
from recallab.analysis.inference.rates import rates
from recallab.analysis.inference.rivals import rivals
from recallab.analysis.inference.verdict import Judgement, judge
from recallab.analysis.measures.recalls import Floats, Recalls
from recallab.model.errors import DivergenceError
from recallab.model.interface import Model
from recallab.model.parameters import Parameters
from recallab.model.timing import for_timings
from recallab.stimuli.pairs import CONTROLS

LABELS = {"hebbian": "Hebbian", "td": "TD", "rival": "Best without TD"}
#: With fewer recalls than this, a fit of a dozen parameters would only describe noise.
FEWEST_RECALLS = 100


@dataclass(frozen=True)
class Comparison:
    decision: Judgement
    #: Each model that could be fitted, by its column's name. Empty if there were too few recalls.
    fits: dict[str, PooledFit]
    seed: int

    @property
    def evidence(self) -> Evidence:
        return self.decision.evidence

    @property
    def verdict(self) -> str:
        return self.decision.verdict

    @property
    def fitted(self) -> bool:
        return bool(self.fits)

    @property
    def tested(self) -> bool:
        return self.decision.terms is not None

    @cached_property
    def reason(self) -> str:
        finding = f" {explanation.finding(self.decision, self.rivals)}" if self.tested else ""
        return explanation.reason(self.decision) + finding

    @cached_property
    def models(self) -> dict[str, Model]:
        """The fits, or else the config's models as they are."""
        method, trials = self.evidence.method, self.evidence.trials
        given = {"hebbian": method.model("hebbian"), "td": method.model("td"), **method.own}
        unfitted = {name: for_timings(model, trials) for name, model in given.items()}
        return {name: fit.model for name, fit in self.fits.items()} or unfitted

    @property
    def labels(self) -> dict[str, str]:
        """The models to show. Without repeats, TD and Hebbian learning are one model."""
        labels = {name: LABELS.get(name, name) for name in self.models}
        if self.evidence.trials.repeats:
            return labels
        return {name: text for name, text in labels.items() if name != "td"} | {"hebbian": "Model"}

    @cached_property
    def tests(self) -> pd.DataFrame:
        return hypotheses.table(self.evidence if self.tested else None)

    @cached_property
    def rivals(self) -> pd.DataFrame:
        return rivals(self.evidence) if self.tested else pd.DataFrame()

    @cached_property
    def _predicted(self) -> dict[str, Floats]:
        found, trials = self.evidence.chances, self.evidence.trials
        open_, names = found[found.possible], dict.fromkeys(["hebbian", "td", *self.models])
        predicted = {name: np.full(len(found.row), math.nan) for name in names}
        for name, model in self.models.items():
            with suppress(DivergenceError):
                asked = open_.row, open_.step, open_.target
                predicted[name][found.possible] = fit_checks.probabilities(model, trials, *asked)
        return predicted

    @cached_property
    def transitions(self) -> pd.DataFrame:
        return rates(self.evidence.recalls, self.evidence.chances, self._predicted)

    @cached_property
    def opportunities(self) -> pd.DataFrame:
        """Each possible critical or control transition: its `row` of the recalls, its `kind`, its
        `source` and `target` as item numbers, its `weight` in the test (0 if the test left it
        out), and each model's probability. A test's estimate is Σ weight × (made − hebbian).
        """
        found = self.evidence.chances
        weight = np.zeros(len(found.row))
        for kind in CONTROLS:
            contrast = Contrast.of(found, kind)
            weight[contrast.places] = contrast.weights
        columns = ("row", "kind", "source", "target", "backward", "made")
        table = {name: getattr(found, name) for name in columns} | {"weight": weight}
        return pd.DataFrame(table | self._predicted)[found.possible].reset_index(drop=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """What the data identify. `rivals` has the parameters of the best account without TD."""
        rows = [
            (rule, name, value, *fit.interval(name), name in fit.fit.at_bound)
            for rule, fit in self._shown_fits()
            for name, value in fit.fit.estimates.items()
        ]
        return pd.DataFrame(rows, columns=["rule", "name", "estimate", "low", "high", "at_bound"])

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        models = {name: fit.model for name, fit in self._shown_fits()}
        wanted = self.tested or (self.evidence.method.own and self.evidence.trials.subject.any())
        if wanted and len(models) > 1:
            with ThreadPoolExecutor(os.cpu_count()) as threads, suppress(DivergenceError):
                trials = self.evidence.trials
                return cross_validate(trials, models, self.seed, mapper=threads.map).table()
        return pd.DataFrame(columns=COLUMNS)

    @cached_property
    def fit_checks(self) -> pd.DataFrame:
        rows: dict[str, dict[str, object]] = {}
        for name, fit in self.fits.items():
            for check in fit_checks.check(fit.model, fit.trials, self.evidence.questions):
                row = rows.setdefault(check.name, {"name": check.name, "label": check.label})
                row |= {"observed": check.observed, name: check.predicted, f"{name}_ok": check.ok}
                row["ok"] = row.get("ok") or check.ok
        names = list(self._predicted)
        columns = ["name", "label", "observed", *names, *(f"{name}_ok" for name in names), "ok"]
        return pd.DataFrame(rows.values(), columns=columns)

    def _shown_fits(self) -> Iterator[tuple[str, PooledFit]]:
        return (
            (name, fit) for name, fit in self.fits.items() if name in self.labels.keys() - {"rival"}
        )

    def again(self, recalls: Recalls) -> Judgement:
        """The verdict on other lists of the same study."""
        return judge(Evidence(recalls, self.evidence.method, self.evidence))

    def simulate(self, recalls: Recalls) -> dict[str, Recalls]:
        """Each model's recalls of these lists, from the same cues."""
        trials, simulated = self.evidence.trials_of(recalls), {}
        for name in self.labels.keys() - {"rival"}:
            with suppress(DivergenceError):
                outputs = self.models[name].simulate(trials, self.seed).recalls.astype(np.int64)
                times = np.broadcast_to(np.nan, outputs.shape)
                simulated[name] = replace(recalls, outputs=outputs, times=times)
        return {name: simulated[name] for name in self.labels if name in simulated}


def compare(
    recalls: Recalls, inference: Inference, parameters: Parameters, seed: int, **others: Any
) -> Comparison:
    """Fit every model to these recalls, and reach the verdict. `others` go to `Method`."""
    method = Method(inference, parameters, **others)
    evidence = Evidence(recalls, method)
    with ThreadPoolExecutor(1) as thread:  # the kernels release the interpreter
        judged, fits = thread.submit(judge, evidence), {}
        if len(evidence.trials.choices.lists) >= FEWEST_RECALLS:
            fits["hebbian"] = evidence.hebbian
            with suppress(DivergenceError):
                fits["td"] = evidence.td if evidence.trials.repeats else evidence.hebbian
        decision = judged.result()
    if decision.terms:
        fits |= {"hebbian": evidence.hebbian, "rival": evidence.rival}
    if fits:
        fits |= {name: PooledFit.of(evidence.trials, model) for name, model in method.own.items()}
    return Comparison(decision, fits, seed)
