"""The verdict in words. Each sentence says only what was done to these data."""

import math

import pandas as pd

from recallab.analysis.inference.estimate import Estimate
from recallab.analysis.inference.hypotheses import beyond_unlearning
from recallab.analysis.inference.rivals import explains_excess
from recallab.analysis.inference.verdict import (
    HEBBIAN,
    TD,
    Ground,
    Judgement,
    opportunities,
    participants,
)
from recallab.analysis.wording import counted, interval, number, p_value
from recallab.model.parameters import MECHANISMS

HEADLINES = {TD: "The data favour TD learning", HEBBIAN: "The data favour Hebbian learning"}
UNDECIDED = "The data do not decide between TD and Hebbian learning"


def headline(decision: Judgement) -> str:
    return HEADLINES.get(decision.verdict, UNDECIDED)


def reason(decision: Judgement) -> str:
    evidence, config = decision.evidence, decision.evidence.config
    if decision.terms is None:
        return {
            Ground.NO_REPEATS: "No word repeats in these lists, so TD and Hebbian learning "
            "predict the same.",
            Ground.FEW_PARTICIPANTS: "Too few participants: a verdict needs "
            f"{config.min_participants} who recalled lists with repeats, and these data have "
            f"{participants(evidence)}.",
            Ground.NO_PAIRS: "These lists hold no I→B pair (other than a B shown just before its "
            "I), so their design cannot separate the models.",
            Ground.FEW_OPPORTUNITIES: "Too few opportunities: I→B was possible "
            f"{counted(opportunities(evidence), 'time')}, and a verdict needs "
            f"{config.min_opportunities}.",
            Ground.NO_CONTEXT: "The order of recall shows too little of temporal context to say "
            "how it was learned.",
            Ground.DIVERGENCE: "TD learning diverges on lists with this many repeats.",
        }[decision.ground]
    if decision.ground == Ground.MISFIT:
        wrong = "; ".join(evidence.misfits(evidence.full))
        return (
            "No model fits these data, so none can be credited. Even with TD and every rival "
            f"mechanism, the model is clearly wrong about: {wrong}."
        )
    error, lookahead, small = decision.terms
    smallest = f"the smallest effect of interest (α = {config.smallest_alpha:g})"
    if math.isnan(error.p + lookahead.p):
        return "These lists and recalls say too little about TD's terms to estimate them."
    conclusion = {
        Ground.BOTH_TERMS: f"By one-sided tests the first is above {error.null:g} "
        f"({_p(error.p)}) and the second above 0 ({_p(lookahead.p)}), so "
        "those rivals are not enough.",
        Ground.NO_LOOKAHEAD: "Learning seems to be driven by errors, but the look-ahead that sets "
        "TD apart from a delta rule is not shown.",
        Ground.WEAK_ERROR_TERM: f"The error-driven term is reliably below {smallest}, but also "
        "reliably above zero. A weak TD effect would look like this, and so might a small misfit.",
        Ground.SMALL_ERROR_TERM: f"The error-driven term is reliably below {smallest}. A weaker TD "
        "effect is not ruled out.",
        Ground.IMPRECISE: f"The error-driven term is neither reliably above {error.null:g} nor "
        f"reliably below {small.null:g}, so more data, or other lists, are needed.",
    }[decision.ground]
    return (
        f"With the rival mechanisms free, TD's error-driven term is {_weight(error.estimate)} and "
        f"its look-ahead term is {_weight(lookahead.estimate)}. {conclusion}"
    )


def finding(decision: Judgement, rivals: pd.DataFrame) -> str:
    """What I→B shows, and what other than TD explains it."""
    evidence, excess = decision.evidence, decision.evidence.excess
    points = round(100 * excess.value, 1)
    side = f"{abs(points):.1f} percentage points {'above' if points > 0 else 'below'}"
    found = (
        f"The I→B {evidence.contrast.measure} was {side if points else 'level with'} the Hebbian "
        f"model's prediction (one-sided {_p(excess.p_above())})."
    )
    if decision.verdict == TD:
        if beyond_unlearning(evidence).p < evidence.config.level:
            return f"{found} Simple unlearning does not account for the data either."
        return (
            f"{found} These data cannot tell TD from simple unlearning, in which a word that comes "
            "back loses its earlier associations."
        )
    if decision.ground == Ground.MISFIT or not excess.p_above() < evidence.config.level:
        return found
    if mechanism := explains_excess(evidence, rivals):
        named = f"{mechanism}, or {MECHANISMS[mechanism]}"
        if decision.verdict == HEBBIAN:
            return f"{found} A mechanism other than TD explains that: {named}."
        return f"{found} TD could explain that, and so could another mechanism: {named}."
    return f"{found} That shows a link from I to B, but not what made it."


def _p(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def _weight(estimate: Estimate) -> str:
    return f"{number(estimate.value, 2)} (95% interval {interval(*estimate.interval(), 2)})"
