from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from recallab.model import Model, Parameter
from recallab.model.context_model import ContextModel
from recallab.model.errors import ModelError
from recallab.model.fitting import fit
from recallab.model.hierarchy import fit_hierarchy
from recallab.model.parameters import Parameters
from recallab.model.timing import ByTiming, for_timings
from recallab.model.trials import Trials


class Onward(Model):
    """The item after the last one recalled has `odds` times any other's chance."""

    parameters = {"odds": Parameter(3, 0, 100, "log", timed=True)}  # noqa: RUF012

    def study(self, trials, p):
        return np.zeros((len(trials), trials.orders.max() + 1), bool)

    def weights(self, state, p):
        return np.where(state, p["odds"], 1.0)

    def retrieve(self, state, item, p):
        return np.arange(state.shape[1]) == item[:, None] + 1


def lists(people, each, order=range(8)):
    blank = Trials.of([order], [[]]).take(np.zeros(people * each, int))
    return replace(blank, subject=np.repeat(np.arange(people), each))


def test_a_users_likelihood_is_that_worked_by_hand():
    model = Onward(odds=4, stop_scale=0.1, stop_growth=0)
    found = model.log_likelihood(Trials.of(["ABCD", "AB"], ["ABD", "BA"]))
    assert np.exp(found) == pytest.approx([0.9**3 * 0.1 / 4 * 4 / 6 / 5, 0.9**2 / 2])
    assert np.exp(model.log_likelihood(Trials.of(["ABCD"], ["AB"], cued=True))) == pytest.approx(
        [0.9 * 4 / 6 * 0.1]
    )


@pytest.mark.parametrize("cued", [False, True])
def test_a_users_model_simulates_as_its_likelihood_says(cued):
    model, n = Onward(stop_scale=0.2), 20_000
    every = [s for k in range(4) for s in permutations(range(3), k) if s[:1] == (1,) or not cued]
    chances = np.exp(model.log_likelihood(Trials.of([range(3)] * len(every), every, cued)))
    made = model.simulate(Trials.of([range(3)], [[1]], cued).take(np.zeros(n, int)), 0)
    seen = Counter(map(tuple, made.recalls.tolist()))
    assert chisquare([seen[(*s, -1, -1, -1)[:3]] for s in every], n * chances).pvalue > 0.001


def test_a_users_parameter_is_fitted_unless_it_is_fixed():
    trials = Onward(odds=10).simulate(lists(1, 1000), 0)
    assert fit(trials, Onward(), starts=1).estimates["odds"] == pytest.approx(10, rel=0.1)
    assert list(fit(trials, Onward(odds=2), starts=1).estimates) == ["stop_scale", "stop_growth"]


def test_mistakes_in_a_model_are_named():
    class Negative(Onward):
        def weights(self, state, p):
            return state - 1.0

    for wrong, message in [
        (lambda: Onward(ods=1), "no parameter ods"),
        (lambda: Onward(odds=101), "from 0 to 100"),
        (lambda: Parameter(2, 0, 1), "default between"),
        (lambda: Negative().simulate(lists(1, 1), 0), "0 or more"),
        (lambda: fit(Trials.of(["AB"], ["A"]), Model()), "no likelihood"),
    ]:
        with pytest.raises(ModelError, match=message):
            wrong()


def two_paces(trials, distractor=(5, 5)):
    return replace(trials, timing=np.resize(np.c_[[1, 3], distractor, [30, 30]], (len(trials), 3)))


def test_each_timing_has_its_own_timed_parameters():
    blank = two_paces(lists(1, 2000))
    truth = for_timings(Onward(), blank).at({"odds (word 1 s)": 2, "odds (word 3 s)": 12})
    trials, fast = truth.simulate(blank, 0), blank.timing[:, 0] == 1
    assert truth.log_likelihood(trials)[fast] == pytest.approx(
        Onward(odds=2).log_likelihood(trials.take(fast))
    )
    found = fit(trials, Onward(), starts=1).estimates
    for name in "odds (word 1 s)", "odds (word 3 s)":
        assert found[name] == pytest.approx(truth.values[name], rel=0.1)


def test_only_lists_with_a_distractor_have_its_drift():
    blank = two_paces(lists(1, 600), distractor=(0, 10))
    model = ContextModel("hebbian", Parameters(mechanisms=[], distractor_drift=0.9))
    trials = model.simulate(blank, 0)
    last = trials.recalls[:, 0] == 7
    assert last[::2].mean() > last[1::2].mean() + 0.05
    found = fit(trials, model, starts=1)
    assert isinstance(found.model, ByTiming)
    assert [name for name in found.free if "distractor_drift" in name or "recall_" in name] == [
        "recall_drift",
        "distractor_drift (word 3 s, distractor 10 s)",
    ]
    assert "distractor_drift" not in fit(trials.take(blank.timing[:, 1] == 0), model, starts=1).free


def hierarchy(odds, each):
    model = ContextModel("hebbian", Parameters(mechanisms=["link"], stop_scale=0.01))
    model = model.at({}, hold=set(model.parameters) - {"link_forward", "link_growth"})
    people = [model.at({"link_forward": x}).row for x in odds]
    trials = model.simulate(lists(len(odds), each), 0, np.array(people))
    alone = [fit(trials.take(trials.subject == k), model, starts=1) for k in range(len(odds))]
    found = fit_hierarchy(trials, model, draws=300)
    return found, np.array([f.estimates["link_forward"] for f in alone])


def test_people_who_are_alike_are_drawn_together():
    found, alone = hierarchy([2] * 10, 8)
    assert (found.names, found.unidentified) == (("link_forward",), ("link_growth",))
    assert found.people[:, 0, 0].std() < alone.std() / 2
    assert found.group[0, 1] < 2 < found.group[0, 2]
    assert ((found.people[:, 0, 1] < 2) & (found.people[:, 0, 2] > 2)).all()


def test_people_who_differ_are_kept_apart():
    odds = np.geomspace(0.5, 20, 10)
    found, _ = hierarchy(odds, 60)
    assert np.corrcoef(np.log(odds), np.log(found.people[:, 0, 0]))[0, 1] > 0.95
    assert found.middle()[0, 0] < 1.2 < 8 < found.middle()[0, 1]
    assert found.person(9).values["link_forward"] == pytest.approx(20, rel=0.4)
