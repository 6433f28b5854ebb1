import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import logsumexp
from scipy.stats import norm, t

from recallab.model.approximation import CENTRE_PRIOR, SPREAD_DF, SPREAD_PRIOR, Curves
from recallab.model.sampler import Sampler, effective_draws, summarise


@pytest.mark.slow
def test_draws_follow_the_posterior_on_a_grid():
    hits, tries = np.array([0, 0, 1, 1, 2, 4])[:, None], 6

    def heights(odds):
        return hits * odds - tries * np.logaddexp(0, odds)

    odds, centres, spreads = (
        np.linspace(-9, 7, 801),
        np.linspace(-5, 3, 81),
        np.arange(0.025, 5, 0.05),
    )
    people = norm.pdf(odds, centres[:, None, None], spreads[:, None]) @ np.exp(heights(odds)).T
    logs = np.log(people).sum(axis=2) + norm.logpdf(centres, 0, CENTRE_PRIOR)[:, None]
    logs += t.logpdf(spreads, SPREAD_DF, 0, SPREAD_PRIOR)
    posterior = np.exp(logs - logsumexp(logs))

    # These curves know nothing of the data. Too steep ones would reach the tails only slowly.
    curves = Curves(0.0 * hits, 0.0 * hits, np.full((6, 1, 1), 0.1))
    chain = Sampler(curves, np.random.default_rng(0))
    chain.use(lambda odds: heights(odds)[:, 0])
    draws = []
    for step in range(6000):
        chain.step(tune=step < 300)
        draws.append((chain.centre[0], chain.precision[0, 0] ** -0.5))
    for grid, chances, drawn in zip(
        (centres, spreads),
        (posterior.sum(1), posterior.sum(0)),
        np.transpose(draws[300:]),
        strict=True,
    ):
        assert drawn.mean() == pytest.approx(grid @ chances, abs=0.1)
        assert drawn.var() == pytest.approx(grid**2 @ chances - (grid @ chances) ** 2, rel=0.2)


def test_without_data_the_draws_follow_the_prior_and_the_spreads_mix():
    # These curves claim some knowledge, which the true, flat likelihood has to overrule.
    information = np.tile(0.003 * (1 + np.eye(3)), (20, 1, 1))
    curves = Curves(np.zeros((20, 3)), np.full((20, 3), 0.005), information)
    chain = Sampler(curves, np.random.default_rng(0))
    chain.use(lambda odds: np.zeros(len(odds)))
    centres, covariances = [], []
    for step in range(2500):
        chain.step(tune=step < 100)
        centres.append(chain.centre)
        covariances.append(np.linalg.inv(chain.precision))
    spreads = np.sqrt(np.diagonal(covariances, 0, 1, 2))
    quartiles = 2 * t.cdf(np.quantile(spreads, [0.25, 0.5, 0.75]), SPREAD_DF, 0, SPREAD_PRIOR) - 1
    assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.06)
    assert np.mean(centres) == pytest.approx(0, abs=0.15)
    assert np.std(centres) == pytest.approx(CENTRE_PRIOR, rel=0.06)
    # Gibbs draws alone are worth under 25 here.
    assert effective_draws(np.log(spreads)).min() > 40


@pytest.mark.parametrize("carried", [0, 0.5, 0.95])
def test_effective_draws_of_an_autoregressive_chain(carried):
    chains = lfilter([1], [1, -carried], np.random.default_rng(0).normal(size=(20_001, 8)), axis=0)
    expected = len(chains) * (1 - carried) / (1 + carried)
    assert effective_draws(chains).mean() == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("carried", [0, 0.98])
def test_an_interval_holds_95_percent_of_a_normal_however_slow_the_chain(carried):
    noise = np.random.default_rng(0).normal(0, np.sqrt(1 - carried**2), (2000, 300))
    _, low, high = summarise(lfilter([1], [1, -carried], noise, axis=0)[1000:])
    assert np.mean(norm.cdf(high) - norm.cdf(low)) == pytest.approx(0.95, abs=0.015)
