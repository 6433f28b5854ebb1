"""The prior of a hierarchy, and its posterior where each person's likelihood is a normal curve."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallab.model.scale import Floats

#: The centre's prior standard deviation, in log odds, which is about even between the bounds.
CENTRE_PRIOR = 1.8
#: Each standard deviation between people has a half-t prior of this scale and these degrees of
#: freedom (Huang & Wand, 2013).
SPREAD_PRIOR, SPREAD_DF = 0.7, 3


def prior_rates(precision: Floats) -> Floats:
    """The gamma rates of that prior's hidden scales, given the precision between people."""
    return np.asarray(SPREAD_DF * precision.diagonal() + 1 / SPREAD_PRIOR**2)


def _times(matrices: NDArray[Any], vectors: Floats) -> Floats:
    return np.asarray((matrices @ vectors[..., None])[..., 0])


class Curves(NamedTuple):
    """For each person, a point and the log-likelihood's slope and information there."""

    points: Floats
    slopes: Floats
    information: Floats

    def heights(self, points: Floats) -> Floats:
        away = points - self.points
        return np.asarray((away * (self.slopes - _times(self.information, away) / 2)).sum(axis=1))


class Approximation:
    """The posterior under the `curves`, given the `precision` between people.

    The centre and the people are then normal, so they can be written as standard scores, and can
    be integrated out of the density of the spreads (the standard deviations between people).
    """

    def __init__(self, curves: Curves, precision: Floats) -> None:
        (n, size), self.precision = curves.points.shape, precision
        shifts = curves.slopes + _times(curves.information, curves.points)
        self._people_root = np.linalg.cholesky(curves.information + precision)
        self._people_scale = np.linalg.inv(self._people_root).mT
        within = self._people_scale @ self._people_scale.mT
        # A person's mean is their own part, and a share of the centre.
        self._own, self._share = _times(within, shifts), within @ precision
        evidence = curves.information @ self._share
        self._centre_root = np.linalg.cholesky(evidence.sum(0) + np.eye(size) / CENTRE_PRIOR**2)
        self._centre_scale = np.linalg.inv(self._centre_root).T
        pull = precision @ self._own.sum(axis=0) @ self._centre_scale
        self._centre = self._centre_scale @ pull

        rates = prior_rates(precision)
        roots = np.vstack([self._people_root.diagonal(0, 1, 2), self._centre_root.diagonal()])
        self._log_density = (
            (n + SPREAD_DF + size - 1) * np.linalg.slogdet(precision)[1]
            - (SPREAD_DF + size) * np.log(rates).sum()
            + np.vdot(shifts, self._own)
            + pull @ pull
        ) / 2 - np.log(roots).sum()

        # That density's slope and information in the log spreads only guide proposals, so they may
        # be rough: the prior's information is taken as 1.5.
        apart, reliability = self._means(self._centre) - self._centre, np.eye(size) - self._share
        slope = (apart @ precision * apart).sum(axis=0) - reliability.sum(axis=0).diagonal()
        slope += 1 - (SPREAD_DF + size) / SPREAD_PRIOR**2 / rates
        each = reliability * reliability.mT
        each += evidence * (reliability @ np.linalg.inv(precision))
        information = each.sum(axis=0) + 1.5 * np.eye(size)
        self._spread_root = np.linalg.cholesky(information)
        self._uphill = np.linalg.solve(information, slope).clip(-2, 2)

    def _means(self, centre: Floats) -> Floats:
        return np.asarray(self._own + self._share @ centre)

    def scores(self, centre: Floats, people: Floats) -> Floats:
        """[person + 1, parameter] standard scores, with the centre's last."""
        own = _times(self._people_root.mT, people - self._means(centre))
        return np.vstack([own, (centre - self._centre) @ self._centre_root])

    def values(self, scores: Floats) -> tuple[Floats, Floats]:
        """The centre and the people that have these scores."""
        centre = self._centre + self._centre_scale @ scores[-1]
        return centre, self._means(centre) + _times(self._people_scale, scores[:-1])

    def growth(self, noise: Floats, stride: float) -> Floats:
        """A Langevin proposal of a change in the log spreads, from standard normal `noise`."""
        scaled = np.linalg.solve(self._spread_root.T, noise)
        return np.asarray(stride**2 / 2 * self._uphill + stride * scaled)

    def log_chance(self, growth: Floats, stride: float) -> float:
        """The log density of having these spreads and proposing this `growth`."""
        noise = (growth / stride - stride / 2 * self._uphill) @ self._spread_root
        sharpness = np.log(self._spread_root.diagonal()).sum()
        return float(self._log_density + sharpness - noise @ noise / 2)
