"""What the methods and the warnings say about the fitted models."""

from recallab.analysis.inference import description
from recallab.analysis.inference.compare import Comparison
from recallab.analysis.wording import series
from recallab.model.parameters import MECHANISMS, USES
from recallab.model.timing import plain_name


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
