"""Draws from the posterior of a hierarchy in which people are jointly normal about a centre.

Moving each person and then the group mixes badly where one person says little, since each holds
the other back. So the centre and the spreads also move under an `Approximation`, and take the
people with them. Those moves are only proposals, which the true likelihood accepts or rejects, so
the posterior is exact.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri, stdtrit

from recallab.model.approximation import (
    CENTRE_PRIOR,
    SPREAD_DF,
    Approximation,
    Curves,
    prior_rates,
)
from recallab.model.scale import Floats

_ACCEPTED = 0.25
#: Curves are made flatter by this factor, since one that is too steep traps a person in its tail.
_FLATTER = 0.8


class Sampler:
    """`centre`, `people` and their `precision` are the latest draw.

    Until `use` gives it the true log-likelihoods, it draws from the approximation.
    """

    def __init__(self, curves: Curves, rng: np.random.Generator) -> None:
        self._curves, self._rng = curves, rng
        self.centre, self.people = curves.points.mean(axis=0), curves.points.copy()
        self.precision = np.eye(len(self.centre)) / 0.3**2
        self._exact: Callable[[Floats], Floats] | None = None
        #: How far each person's proposals go, and last the group's: 1 is a fresh draw.
        self._strides = np.ones(len(self.people) + 1)

    def use(self, exact: Callable[[Floats], Floats]) -> None:
        self._exact, self._heights = exact, exact(self.people)
        self._strides /= 2

    def step(self, tune: bool) -> None:
        now = Approximation(self._curves, self.precision)
        scores = now.scores(self.centre, self.people)
        # A short stride now and then frees a person whom the curve describes badly.
        strides = self._strides[:, None].copy()
        strides[:-1][self._rng.random(len(self.people)) < 0.2] *= 0.4
        noise = self._rng.standard_normal(scores.shape)
        proposed = np.sqrt(1 - strides**2) * scores + strides * noise

        # First the group moves while the people keep their standard scores, and then the reverse.
        then = self._move_spreads(now)
        centre, people = then.values(np.vstack([scores[:-1], proposed[-1]]))
        if together := self._move_people(people, jointly=True).all():
            now, self.precision, scores[-1] = then, then.precision, proposed[-1]
            self.centre = centre
        alone = self._move_people(now.values(np.vstack([proposed[:-1], scores[-1]]))[1])
        if tune:
            accepted = np.append(alone, together)
            self._strides = np.minimum(self._strides * np.exp(0.1 * (accepted - _ACCEPTED)), 1)
        self._draw_group()

    def refine(self, new: Curves, rate: float) -> None:
        """Move each person's normal curve part of the way to a new one."""
        new = new._replace(information=_FLATTER * new.information)
        # A recall that is all but impossible at one point has a huge score, which would pin the
        # person there. An ordinary curve has a `surprise` of under 1.
        within = np.linalg.inv(self._curves.information + self.precision)
        surprise = (new.information * within).sum(axis=(1, 2)) / len(self.centre)
        rates = rate / np.maximum(surprise / 2, 1) * (surprise > 0)
        for average, one in zip(self._curves, new, strict=True):
            average += np.einsum("n,n...->n...", rates, one - average)

    def _move_spreads(self, now: Approximation) -> Approximation:
        """One Metropolis step under the curves alone. The correlations stay as they are."""
        stride = 0.8 * self._strides[-1]
        growth = now.growth(self._rng.standard_normal(len(self.centre)), stride)
        then = Approximation(self._curves, now.precision / np.exp(np.add.outer(growth, growth)))
        gain = then.log_chance(-growth, stride) - now.log_chance(growth, stride)
        return then if gain > -self._rng.exponential() else now

    def _move_people(self, people: Floats, jointly: bool = False) -> Floats:
        """Accept proposals by how much better the true likelihood finds them than the curves do."""
        accepted = np.ones(len(people), bool)
        if self._exact:
            heights, expected = self._exact(people), self._curves.heights
            with np.errstate(invalid="ignore"):
                gains = heights - self._heights - (expected(people) - expected(self.people))
                gains = gains.sum(keepdims=True) if jointly else gains
            accepted &= gains > -self._rng.exponential(size=len(gains))
            self._heights = np.where(accepted, heights, self._heights)
        self.people = np.where(accepted[:, None], people, self.people)
        return accepted.astype(float)

    def _draw_group(self) -> None:
        """Gibbs draws of the centre and the precision, given the people."""
        (n, size), precision = self.people.shape, self.precision
        covariance = np.linalg.inv(n * precision + np.eye(size) / CENTRE_PRIOR**2)
        self.centre = covariance @ precision @ self.people.sum(axis=0)
        self.centre += np.linalg.cholesky(covariance) @ self._rng.standard_normal(size)

        apart = self.people - self.centre
        prior = 2 * SPREAD_DF * self._rng.gamma((SPREAD_DF + size) / 2, 1 / prior_rates(precision))
        root = np.linalg.cholesky(np.linalg.inv(apart.T @ apart + np.diag(prior)))
        wishart = root @ self._rng.standard_normal((size, SPREAD_DF + size - 1 + n))
        self.precision = wishart @ wishart.T


def effective_draws(draws: Floats) -> Floats:
    """How many independent draws each column of a chain is worth, by Geyer's monotone sequence."""
    n = len(draws)
    power = abs(np.fft.rfft(draws - draws.mean(axis=0), 2 * n, axis=0)) ** 2
    lagged = np.fft.irfft(power, axis=0)[:n]
    pairs = np.minimum.accumulate((lagged[:-1:2] + lagged[1::2]).clip(0)) / lagged[0]
    return np.asarray(n / np.maximum(2 * pairs.sum(axis=0) - 1, 1))


def summarise(draws: Floats) -> Floats:
    """[3, column] the median and the ends of the 95% interval.

    A slow chain has seen only part of the posterior. So the ends are moved out as they would be
    for a new value, given as many independent draws as the chain is worth.
    """
    ends, n = np.quantile(draws, [0.5, 0.025, 0.975], axis=0), effective_draws(draws).clip(3)
    wider = stdtrit(n - 1, 0.975) / ndtri(0.975) * np.sqrt((n + 1) / (n - 1))
    return np.asarray(ends[0] + (ends - ends[0]) * wider)
