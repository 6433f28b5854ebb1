from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import minimize

from recallab.model.context_model import TD, ContextModel
from recallab.model.errors import ModelError
from recallab.model.fitting import fit
from recallab.model.interface import STOPPING
from recallab.model.likelihood import log_likelihood
from recallab.model.parameters import Parameters, bounds
from recallab.model.trials import Trials

ORDERS = ["ABxCDyABzCDuvIA", "ABxCDyABzCDuvIC", "ABCDABEFABGHIA", "abcdefghijkl"]
TRUTH = Parameters(
    mechanisms=[],
    alpha=0.4,
    gamma=0.6,
    repeat_weight=0.6,
    study_retrieval=0.5,
    encoding_drift=0.7,
    distractor_drift=0,
    start_drift=0.4,
    recall_drift=0.7,
    context_mix=0.4,
    self_support=0.5,
    shared_support=0.2,
    primacy_scale=2,
    primacy_decay=0.8,
    sensitivity=2.5,
    stop_scale=0.02,
    stop_growth=0.3,
)
PLAIN = Parameters(mechanisms=[])
IMMEDIATE = PLAIN.replace(distractor_drift=0), ["distractor_drift"]
FITTED, REPETITION = (
    list(ContextModel("td", PLAIN).parameters),
    ("repeat_weight", "study_retrieval"),
)


@pytest.mark.parametrize("choice", ["power", "softmax"])
def test_known_parameters_are_recovered(simulated, choice):
    truth = TRUTH.replace(choice=choice)
    trials = simulated(ORDERS, truth, 30_000, cue=[-1, 8, 2])
    found = fit(trials, "td", PLAIN.replace(choice=choice, distractor_drift=0), IMMEDIATE[1], 1)
    assert found.converged
    assert found.unidentified == (("shared_support",) if choice == "softmax" else ())
    for name, value in found.estimates.items():
        assert value == pytest.approx(getattr(truth, name), rel=0.2), name
    assert found.log_likelihood == pytest.approx(log_likelihood(trials, found.model.settings).sum())
    assert found.log_likelihood > log_likelihood(trials, truth).sum()


def test_another_optimiser_finds_nothing_higher(simulated):
    trials = simulated(ORDERS, TRUTH, 200)
    found = fit(trials, "td", *IMMEDIATE, starts=2)

    def cost(values):
        changed = found.model.settings.replace(**dict(zip(found.free, values, strict=True)))
        return -log_likelihood(trials, changed).sum()

    start = [getattr(TRUTH, name) for name in found.free]
    other = minimize(cost, start, method="SLSQP", bounds=list(map(bounds, found.free)))
    assert found.log_likelihood > -other.fun - 0.01


@pytest.mark.parametrize("seed", range(8))
def test_td_is_never_below_hebbian(simulated, seed):
    trials = simulated(ORDERS, TRUTH.under("hebbian"), 24, seed=seed)
    hebbian, td = (fit(trials, rule, starts=2, seed=seed) for rule in ("hebbian", "td"))
    assert td.log_likelihood >= hebbian.log_likelihood - 1e-9
    assert hebbian.model.settings.alpha == 0
    assert set(REPETITION) <= set(hebbian.free)
    if td.model.settings.alpha == 0:
        assert "gamma" not in td.estimates


def test_what_needs_repeats_is_not_estimated_without_them(simulated):
    found = fit(simulated([range(12)], TRUTH, 300), "td", *IMMEDIATE, starts=1)
    assert found.unidentified == TD + REPETITION
    assert not set(TD + REPETITION) & set(found.estimates)


def test_fixed_parameters_stay_and_all_fixed_only_evaluates(simulated):
    trials = simulated(ORDERS, TRUTH, 100)
    found = fit(trials, "td", TRUTH.replace(alpha=0.3, gamma=0.8), [*TD, "stop_growth"], 2)
    assert (found.model.settings.alpha, found.model.settings.gamma) == (0.3, 0.8)
    assert found.model.settings.stop_growth == TRUTH.stop_growth
    found = fit(trials, "td", TRUTH, FITTED)
    assert (found.model.settings, found.free, found.converged) == (TRUTH, (), True)
    assert found.log_likelihood == pytest.approx(log_likelihood(trials, TRUTH).sum())


def test_a_steady_chance_of_stopping_is_its_frequency():
    trials = Trials.of(["ABCDEF"] * 3, ["A", "BCA", ""])
    found = fit(trials, "td", TRUTH.replace(stop_growth=0), set(FITTED) - {"stop_scale"})
    assert found.model.settings.stop_scale == pytest.approx(3 / 7, rel=0.01)


def test_long_recalls_do_not_strand_the_stop_rule(simulated):
    truth = TRUTH.replace(stop_scale=1e-4, stop_growth=0.25)
    trials = simulated([range(50)], truth, 500)
    for free in STOPPING, ["stop_scale"]:
        found = fit(trials, "td", truth.replace(stop_scale=0.5), set(FITTED) - set(free), 1)
        assert found.log_likelihood >= log_likelihood(trials, truth).sum()


def test_an_estimate_on_a_bound_is_reported(simulated):
    trials = simulated([range(12)], TRUTH.replace(start_drift=0, primacy_scale=0), 500)
    found = fit(trials, "td", TRUTH.replace(primacy_scale=10), set(FITTED) - {"start_drift"}, 1)
    assert (found.model.settings.start_drift, found.at_bound) == (0, ("start_drift",))


def test_a_distractor_is_found_from_a_start_without_one(simulated):
    others = set(FITTED) - {"distractor_drift"}
    delayed = simulated([range(12)], TRUTH.replace(distractor_drift=0.8), 3000)
    found = fit(delayed, "td", TRUTH, others, 1)
    assert found.estimates["distractor_drift"] == pytest.approx(0.8, abs=0.05)
    immediate = simulated([range(12)], TRUTH.replace(start_drift=0.2), 3000)
    found = fit(immediate, "td", TRUTH.replace(distractor_drift=0.9), others, 1)
    assert (found.estimates, found.at_bound) == ({"distractor_drift": 0}, ("distractor_drift",))


def test_threads_change_nothing(simulated):
    trials = simulated(ORDERS, TRUTH, 40)
    with ThreadPoolExecutor(3) as pool:
        threaded = fit(trials, "td", starts=4, mapper=pool.map)
    assert threaded.estimates == fit(trials, "td", starts=4).estimates


@pytest.mark.parametrize("recalls", [[""], ["A"], ["", "BA"], ["BCA", "CAB"]])
def test_tiny_data_fit_and_identify_little(recalls):
    found = fit(Trials.of(["ABCA"] * len(recalls), recalls), "td", starts=2)
    assert -20 < found.log_likelihood <= 1e-9
    assert len(found.unidentified) >= 8


def test_a_diverging_start_is_passed_over(simulated):
    trials = simulated(["ABC" * 13 + "DEF"], TRUTH.under("hebbian"), 30)
    wild = TRUTH.replace(alpha=1, gamma=0, encoding_drift=0.1, study_retrieval=0)
    found = fit(trials, "td", wild, starts=2)
    assert found.log_likelihood == pytest.approx(log_likelihood(trials, found.model.settings).sum())
    with pytest.raises(ModelError, match="diverges"):
        fit(trials, "td", wild, FITTED)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "delta"}, "hebbian or td"),
        ({"model": "td", "fixed": ["beta"]}, "Cannot fix beta"),
        ({"model": "td", "starts": 0}, "at least one"),
        ({"model": "td", "parameters": Parameters(choice="lba")}, "only be simulated"),
    ],
)
def test_impossible_fits_are_refused(options, message):
    with pytest.raises(ModelError, match=message):
        fit(Trials.of(["AB"], ["B"]), **options)


def test_one_long_recall_does_not_leave_the_stop_rule_at_a_local_maximum():
    counts, n = np.repeat([8, 9, 10, 15], [20, 20, 2, 1]), np.arange(16)
    trials = Trials.of([range(16)] * len(counts), [range(count) for count in counts])
    found = fit(trials, "td", TRUTH, set(FITTED) - set(STOPPING), 1).model
    scale, growth = np.meshgrid(np.geomspace(1e-5, 0.1, 150), np.linspace(0, 1, 150))
    stop = np.clip(scale[..., None] * np.exp(growth[..., None] * n), 1e-6, 1 - 1e-6)
    went_on, stopped = (n[:, None] < counts).sum(axis=1), (n[:, None] == counts).sum(axis=1)
    best = (np.log1p(-stop) @ went_on + np.log(stop) @ stopped).max()
    assert found.stops(trials, found.row[None])[0].sum() >= best - 0.01
