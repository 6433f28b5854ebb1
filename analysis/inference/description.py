"""The verdict's method in words, for a paper or a preregistration."""

from collections.abc import Iterable

from recallab.analysis.inference.config import MARGIN, NEGLIGIBLE, RIVALS, Inference
from recallab.model.parameters import MECHANISMS

LIMITS = (
    "The verdict cannot exclude a TD effect below the smallest of interest, or another mechanism "
    "that imitates both of TD's terms. Simple unlearning of a repeated word's associations is one, "
    "and has a secondary test. The verdict's error rates were measured by simulation for the "
    "design “decisive”, and can be higher with other lists."
)


def describe_models(mechanisms: Iterable[str], repeats: bool = True) -> str:
    subject = (
        "Hebbian and TD temporal context models were" if repeats else "A temporal context model was"
    )
    added = _listed(mechanisms) or "no added mechanism"
    return f"{subject} fitted to all participants together by maximum likelihood, with {added}."


def describe_transition_tests(matched: bool | None = None) -> str:
    """`matched` says whether I→B had a control, and is None for the tests as they are planned."""
    controls = {
        None: "minus its matched control where the lists were built with one",
        True: "minus its matched control",
        False: "with no control",
    }[matched]
    return (
        f"The I→B rate, {controls}, was compared with the fitted Hebbian model's prediction for "
        "the same opportunities, leaving out pairs whose B was shown just before I (one-sided t "
        "test, clustered by participant and allowing for the fit's uncertainty). A→B was tested "
        "likewise, on both sides. These tests do not decide the verdict, since other mechanisms "
        "than TD can link I to B."
    )


def describe(config: Inference, mechanisms: Iterable[str] = RIVALS) -> str:
    return (
        "The verdict came from one pooled fit, with the power choice rule, in which TD's "
        "error-driven term (α), its look-ahead term (αγ) and its update at the list's end were "
        "free, as were study-phase retrieval, a weight on repeats and these rivals: "
        f"{_listed(mechanisms)}. The terms were tested by "
        f"one-sided t tests at {config.level:.3g}, with errors clustered by participant. TD was "
        f"concluded if the error-driven term was significantly above {NEGLIGIBLE:.0%} of the "
        f"smallest effect of interest (α = {config.smallest_alpha:g}) and the look-ahead term "
        "significantly above zero. Hebbian learning was concluded if the error-driven term was "
        f"significantly below {MARGIN:.0%} of that effect, unless it was both significantly above "
        f"zero and estimated at over {NEGLIGIBLE:.0%}. Neither was concluded if the model clearly "
        "misfitted a checked rate, or if temporal context improved the log-likelihood by less than "
        f"the number of parameters. {LIMITS}"
    )


def _listed(mechanisms: Iterable[str]) -> str:
    return "; ".join(MECHANISMS[name] for name in mechanisms)
