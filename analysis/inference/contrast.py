"""A critical transition against its matched control, beyond what a model predicts."""

from dataclasses import dataclass

import numpy as np

from recallab.analysis.inference.estimate import UNKNOWN, Estimate
from recallab.analysis.inference.pooled import PooledFit
from recallab.analysis.measures.recalls import Floats, Ints
from recallab.analysis.measures.transitions import Chances
from recallab.stimuli.pairs import CONTROLS

#: Controls are used if half of the pairs have one, or all the pairs in this share of the lists.
#: Fewer arise by chance, in lists that were not built for them.
MATCHED_SHARE = 0.2


@dataclass(frozen=True)
class Contrast:
    """Chances weighted so that their sum is the critical rate minus the control rate."""

    chances: Chances
    #: Their places among all the chances.
    places: Ints
    weights: Floats
    #: How many of the chances are critical ones.
    size: int
    matched: bool
    #: Whether any list holds such a pair, possible or not.
    in_design: bool

    @classmethod
    def of(cls, found: Chances, kind: str) -> "Contrast":
        """The pairs that have a control, if there are enough; otherwise all, uncontrolled."""
        places = np.flatnonzero(found.kind.isin([kind, CONTROLS[kind]]) & ~found.backward)
        found = found[places]
        critical = found.kind == kind
        sources = found.row * (found.source.max(initial=0) + 1) + found.source
        start = np.unique(sources, return_inverse=True)[1]
        criticals, controls = (np.bincount(start, side)[start] for side in (critical, ~critical))
        lists, lacking = (
            len(np.unique(found.row[x])) for x in (critical, critical & (controls == 0))
        )
        most = (controls[critical] > 0).sum() * 2 >= max(critical.sum(), 1)
        matched = bool(most or lists - lacking >= MATCHED_SHARE * max(lists, 1))
        used = found.possible & (controls > 0 if matched else critical)
        weights = np.where(critical, 1, -criticals / np.maximum(controls, 1))[used]
        size = int((critical & used).sum())
        return cls(
            found[used], places[used], weights / max(size, 1), size, matched, bool(critical.any())
        )

    @property
    def measure(self) -> str:
        return "rate less its control" if self.matched else "rate"

    def predicted(self, fit: PooledFit) -> float:
        c = self.chances
        return float(self.weights @ fit.probabilities(c.row, c.step, c.target))

    def excess(self, fit: PooledFit) -> Estimate:
        """Observed minus predicted, with the uncertainty of the fit allowed for."""
        if not self.size:
            return UNKNOWN
        c = self.chances
        predicted, pull = fit.prediction(c.row, c.step, c.target, self.weights)
        residual = self.weights * (c.made - predicted)
        return Estimate(float(residual.sum()), fit.by_subject(residual, c.row) - pull)
