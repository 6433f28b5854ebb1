"""The rules of the verdict. `explanation` puts them into words."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from recallab.analysis.inference.evidence import Evidence
from recallab.analysis.inference.hypotheses import Terms, terms
from recallab.model.errors import DivergenceError
from recallab.stimuli.pairs import I_B

TD, HEBBIAN, INCONCLUSIVE = VERDICTS = ("td", "hebbian", "inconclusive")


class Ground(Enum):
    """Why a verdict was reached."""

    NO_REPEATS = auto()
    FEW_PARTICIPANTS = auto()
    NO_PAIRS = auto()
    FEW_OPPORTUNITIES = auto()
    DIVERGENCE = auto()
    NO_CONTEXT = auto()
    MISFIT = auto()
    BOTH_TERMS = auto()
    NO_LOOKAHEAD = auto()
    WEAK_ERROR_TERM = auto()
    SMALL_ERROR_TERM = auto()
    IMPRECISE = auto()


@dataclass(frozen=True)
class Judgement:
    ground: Ground
    evidence: Evidence
    #: None where the data allow no test.
    terms: Terms | None = None

    @cached_property
    def verdict(self) -> str:
        decisive = {Ground.BOTH_TERMS: TD, Ground.SMALL_ERROR_TERM: HEBBIAN}
        return decisive.get(self.ground, INCONCLUSIVE)


def judge(evidence: Evidence) -> Judgement:
    if ground := _untestable(evidence):
        return Judgement(ground, evidence)
    try:
        tests = terms(evidence)
    except DivergenceError:
        return Judgement(Ground.DIVERGENCE, evidence)
    if not _context_matters(evidence):
        return Judgement(Ground.NO_CONTEXT, evidence)
    misfit = evidence.misfits(evidence.full)
    return Judgement(
        Ground.MISFIT if misfit else weigh(tests, evidence.config.level), evidence, tests
    )


def weigh(tests: Terms, level: float) -> Ground:
    """Rivals can imitate either of TD's terms, so TD needs both."""
    if tests.error.p < level:
        return Ground.BOTH_TERMS if tests.lookahead.p < level else Ground.NO_LOOKAHEAD
    if not tests.error_small.p < level:
        return Ground.IMPRECISE
    # A term that is probably there, though small, is no evidence for Hebbian learning.
    present = tests.error.estimate.p_above() < level and tests.error.t > 0
    return Ground.WEAK_ERROR_TERM if present else Ground.SMALL_ERROR_TERM


def participants(evidence: Evidence) -> int:
    """Those who recalled anything from a list with repeats."""
    trials = evidence.trials
    lists = trials.choices.lists
    return len(np.unique(trials.subject[lists[trials.has_repeats[lists]]]))


def opportunities(evidence: Evidence) -> int:
    found = evidence.chances
    return int((found.possible & ~found.backward & (found.kind == I_B)).sum())


def _context_matters(evidence: Evidence) -> bool:
    """TD acts through context. Where that does not guide recall, its terms only fit noise."""
    return evidence.context_gain > len(evidence.full.fit.free)


def _untestable(evidence: Evidence) -> Ground | None:
    config, contrast = evidence.config, evidence.contrast
    if not evidence.trials.repeats:
        return Ground.NO_REPEATS
    if participants(evidence) < config.min_participants:
        return Ground.FEW_PARTICIPANTS
    if not contrast.in_design:
        return Ground.NO_PAIRS
    return Ground.FEW_OPPORTUNITIES if opportunities(evidence) < config.min_opportunities else None
