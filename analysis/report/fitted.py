"""What the report says about the models, their tests and the verdict."""

import math

import numpy as np

from recallab.analysis.inference import description, explanation
from recallab.analysis.inference.compare import Comparison
from recallab.analysis.inference.fit_checks import TOLERANCE
from recallab.analysis.measures.recalls import Recalls
from recallab.analysis.measures.tables import n_subjects
from recallab.analysis.wording import series
from recallab.model.parameters import MECHANISMS, USES
from recallab.model.timing import plain_name
from recallab.stimuli.pairs import I_B

#: A model's curves rest on about this many simulated lists.
SIMULATED_LISTS = 10_000


def methods(comparison: Comparison) -> dict[str, str]:
    if not comparison.fitted:
        return {}
    evidence = comparison.evidence
    fit = description.describe_models(_used(comparison, "hebbian"), evidence.trials.repeats)
    if own := list(evidence.method.own):
        fit += f" So {'were' if own[1:] else 'was'} {series(own)}."
    if held := _held(comparison):
        fit += f" {held}"
    if not comparison.tested:
        return {"Models": fit}
    tests = description.describe_transition_tests(evidence.contrast.matched)
    verdict = description.describe(evidence.config, _used(comparison, "rival"))
    return {"Models and tests": f"{fit} {tests}", "Verdict": verdict}


def _used(comparison: Comparison, name: str) -> list[str]:
    """The mechanisms that these data gave a fit something to estimate."""
    used = {USES[plain_name(one)].mechanism for one in comparison.fits[name].fit.free}
    return [mechanism for mechanism in MECHANISMS if mechanism in used]


def _held(comparison: Comparison) -> str:
    method = comparison.evidence.method
    values = method.parameters.model_dump(include=set(method.fixed) - {"mechanisms"})
    held = [f"{name} at {value}" for name, value in values.items()]
    if not held:
        return ""
    but = comparison.tested and {"alpha", "gamma", "choice"} & set(values)
    exception = " The verdict's own fit always estimates TD's terms, with the power choice rule."
    return f"As asked, the fits held {series(held)}." + exception * bool(but)


def notes(comparison: Comparison) -> dict[str, str]:
    """The sentences under a table or figure, by its name."""
    rival = " The best account without TD has every rival mechanism free." * comparison.tested
    return {
        "result": f"Each model is fitted with its own parameters.{rival}"
        if comparison.fitted
        else "The models are not fitted here, and have the config's parameters.",
        "tests": "A small p supports the hypothesis; it is one-sided unless marked. The primary "
        "tests decide the verdict, and come from one fit with TD and every rival mechanism free.",
        "rivals": "These come from the best fit without TD. The last column is how much lower its "
        "I→B prediction is with that mechanism switched off.",
        "fit_checks": "A rate is marked as a misfit if the model misses it by reliably more "
        f"than {TOLERANCE}.",
        "parameters": "This TD model lacks some of the rival mechanisms and cannot go below zero, "
        "so its alpha can differ from the error-driven term of the tests." * comparison.tested,
    }


def warnings(comparison: Comparison) -> list[str]:
    if not comparison.fitted:
        return ["There are too few recalls for a fit, so predictions use the config's parameters."]
    found, checks = [], comparison.fit_checks
    for name, label in comparison.labels.items():
        if wrong := [row.label for row in checks[checks[f"{name}_ok"].eq(False)].itertuples()]:
            whose = {"Model": "The model", "Best without TD": "The best account without TD"}.get(
                label, f"The {label} model"
            )
            found.append(f"{whose} is clearly wrong about: {'; '.join(wrong)}.")
    if "td" not in comparison.fits:
        found.append("TD learning diverges on these lists with these parameters, so it has no fit.")
    if stuck := [
        comparison.labels[n] for n in comparison.labels if not comparison.fits[n].fit.converged
    ]:
        found.append(f"These fits stopped before they converged: {series(stuck)}.")
    if held := _held(comparison):
        unchecked = comparison.tested and comparison.evidence.method.held
        found.append(
            held + " The verdict's error rates were not measured that way." * bool(unchecked)
        )
    return found


def retested(comparison: Comparison, recalls: Recalls, same: bool) -> dict[str, object]:
    """The verdict on other lists, with its error-driven term, and the I→B test with its counts."""
    decision = comparison.decision if same else comparison.again(recalls)
    evidence = decision.evidence
    made = evidence.contrast.chances.made[evidence.contrast.chances.kind == I_B]
    row: dict[str, object] = {
        "made": int(made.sum()),
        "possible": len(made),
        "verdict": decision.verdict,
    }
    if decision.terms:
        excess, error = evidence.excess, decision.terms.error.estimate
        row |= dict(
            zip(("estimate", "low", "high"), (excess.value, *excess.interval()), strict=True)
        )
        row |= {"p": excess.p_above(), "error_term": error.value}
    return row | {"reason": explanation.reason(decision)}


def resampled(recalls: Recalls, seed: int) -> Recalls:
    """About `SIMULATED_LISTS` lists: each many times over, or those of a sample of participants."""
    share = SIMULATED_LISTS / len(recalls)
    drawn = np.random.default_rng(seed).permutation(n_subjects(recalls))[recalls.subject]
    rows = np.flatnonzero(drawn < share * n_subjects(recalls))
    return recalls.take(np.repeat(rows, math.ceil(share)))
