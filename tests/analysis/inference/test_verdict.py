import numpy as np
import pytest
from scipy import stats

from recallab.analysis.inference import explanation
from recallab.analysis.inference.compare import compare
from recallab.analysis.inference.config import Inference
from recallab.analysis.inference.estimate import UNKNOWN, Estimate
from recallab.analysis.inference.evidence import Evidence, Method
from recallab.analysis.inference.hypotheses import terms
from recallab.analysis.inference.verdict import Ground, judge, weigh
from recallab.model.parameters import Parameters


class Estimated:
    """Evidence whose terms have these values, and this standard error from 40 people."""

    config = Inference()

    def __init__(self, alpha, lookahead, error):
        spread = np.resize([1, -1], 40) * (error or 0) * np.sqrt(39) / 40
        self.full, self.values = self, {"alpha": alpha, "lookahead": lookahead}
        self.estimate = lambda name: Estimate(self.values[name], spread) if error else UNKNOWN


@pytest.mark.parametrize(
    ("alpha", "lookahead", "error", "ground"),
    [
        # One-sided 5% with 39 degrees of freedom is 1.685 errors. The bars are 0.06 and 0.225.
        (0.3, 0.24, 0.05, Ground.BOTH_TERMS),
        (0.146, 0.086, 0.05, Ground.BOTH_TERMS),
        (0.3, 0.083, 0.05, Ground.NO_LOOKAHEAD),
        (0.143, 0.24, 0.05, Ground.IMPRECISE),
        (0.139, 0.24, 0.05, Ground.WEAK_ERROR_TERM),
        (0.05, 0.05, 0.01, Ground.SMALL_ERROR_TERM),
        (0.055, 0, 0.1, Ground.SMALL_ERROR_TERM),
        (0.058, 0, 0.1, Ground.IMPRECISE),
        (0, 0, None, Ground.IMPRECISE),
    ],
)
def test_the_rule_at_its_bars(alpha, lookahead, error, ground):
    assert weigh(terms(Estimated(alpha, lookahead, error)), 0.05) == ground


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        ("realistic", "hebbian"),
        ("anticipation", "hebbian"),
        ("chunking", "hebbian"),
        ("spreading", "hebbian"),
        ("td_realistic", "td"),
        ("td_rehearsal", "td"),
        ("td_end_update", "td"),
    ],
)
def test_a_large_study_of_the_second_simulator_finds_the_rule(simulated, world, expected):
    assert judge(simulated(120, world=world)).verdict == expected


@pytest.mark.parametrize("mechanism", ["anticipation", "chunking"])
def test_what_else_explains_a_high_i_b_is_named(simulated, mechanism):
    found = compare(simulated(200, world=mechanism).recalls, Inference(), Parameters(), 1)
    assert found.verdict == "hebbian"
    assert found.tests.set_index("name").loc["I->B", "p"] < 0.05
    assert f"other than TD explains that: {mechanism}" in found.reason


def test_the_i_b_excess_is_centred_under_hebbian_learning(simulated):
    evidence = simulated(100, patterns=["ABCDABEFABGHIA"], alpha=0)
    raw = evidence.contrast.weights @ evidence.contrast.chances.made
    assert abs(evidence.excess.value) < 3 * evidence.excess.error < raw


def test_error_driven_learning_without_look_ahead_is_not_called_td(simulated):
    assert judge(simulated(100, gamma=0)).ground == Ground.NO_LOOKAHEAD


def test_simple_unlearning_is_never_said_to_be_ruled_out(simulated):
    unlearning = {"mechanisms": ["link", "unlearning"], "unlearning": 0.4, "alpha": 0}
    found = compare(simulated(80, **unlearning).recalls, Inference(), Parameters(), 1)
    assert found.verdict != "td" or "cannot tell TD from simple unlearning" in found.reason


@pytest.mark.parametrize(
    ("study", "reason"),
    [
        (
            {"people": 2},
            "a verdict needs 10 who recalled lists with repeats, and these data have 2",
        ),
        ({"patterns": ["ABCDEFGHIJ"]}, "No word repeats"),
        ({"patterns": ["ABIAxyzw"]}, "cannot separate"),
        ({"patterns": ["ABxyIzABuvwA"], "people": 10, "stop_scale": 1}, "Too few"),
    ],
)
def test_weak_studies_are_inconclusive(simulated, study, reason):
    decision = judge(simulated(**study))
    assert decision.verdict == "inconclusive"
    assert reason in explanation.reason(decision)


def test_a_model_that_misfits_gives_no_verdict(simulated):
    evidence = simulated(20)
    evidence.misfits = lambda fit: ["A→B"] if fit is evidence.full else []
    decision = judge(evidence)
    assert decision.verdict == "inconclusive"
    assert "clearly wrong about: A→B" in explanation.reason(decision)


def test_recall_in_random_order_supports_nothing(simulated):
    for seed in range(6):
        assert judge(simulated(seed=seed, mechanisms=[], sensitivity=0)).ground == Ground.NO_CONTEXT
    assert judge(simulated(100, mechanisms=[], sensitivity=0)).ground == Ground.NO_CONTEXT


def test_the_config_s_model_cannot_change_the_verdict(simulated):
    evidence = simulated(15)
    other = Method(parameters=Parameters(choice="softmax", end_update=True, mechanisms=[]))
    assert Evidence(evidence.recalls, other).full.model.values == evidence.full.model.values


def test_a_parameter_that_was_set_is_held_in_every_fit(simulated):
    method = Method(parameters=Parameters(recall_drift=0.55), fixed=frozenset({"recall_drift"}))
    found = compare(simulated(15).recalls, seed=1, **vars(method))
    fits = [*found.fits.values(), found.evidence.full]
    assert [fit.model.values["recall_drift"] for fit in fits] == [0.55] * 4
    assert "recall_drift" not in set(found.parameters["name"])


def test_comparison_recovers_td(simulated):
    found = compare(simulated(100).recalls, Inference(), Parameters(), 1)
    fitted = found.parameters.set_index(["rule", "name"])
    for name, truth in {"alpha": 0.3, "gamma": 0.8}.items():
        low, high = fitted.loc[("td", name), ["low", "high"]]
        assert low - 0.05 < truth < high + 0.05 < truth + 0.35
    overall = found.transitions.query("scope == 'overall'").set_index("kind")
    tested = found.opportunities.query("kind.str.startswith('I->B')")
    assert tested["weight"] @ tested["td"] > tested["weight"] @ tested["hebbian"]
    tests = found.tests.set_index("name")
    assert (tests.loc[["error_term", "lookahead_term"], "p"] < 0.001).all()
    assert tests.loc["error_term", "estimate"] == tests.loc["error_term_small", "estimate"]
    assert tests.loc["A->B", "p"] == pytest.approx(2 * stats.t.sf(abs(tests.loc["A->B", "t"]), 99))
    assert found.cross_validation.set_index("rule").loc["td", "low"] > 0
    per_subject = found.transitions.query("scope == 'subject'").groupby("kind")["made"].sum()
    assert per_subject.to_dict() == overall["made"].to_dict()


def test_alpha_at_zero_keeps_an_interval(simulated):
    found = compare(simulated(alpha=0).recalls, Inference(), Parameters(), 1)
    alpha = found.parameters.query("name == 'alpha'").iloc[0]
    assert alpha["low"] == 0 < alpha["high"] < 0.3


@pytest.mark.parametrize(
    ("pattern", "drift"), [("AB" * 6 + "xyIA", 0.15), ("ABC" * 8 + "xIA", 0.4)]
)
def test_lists_on_which_td_can_diverge_are_analysed(simulated, pattern, drift):
    found = compare(
        simulated(12, patterns=[pattern], alpha=0, encoding_drift=drift).recalls,
        Inference(),
        Parameters(),
        1,
    )
    assert found.verdict != "td"
    assert found.reason and len(found.parameters) and len(found.transitions)


def test_td_at_half_the_effect_is_seldom_called_hebbian(simulated):
    assert [judge(simulated(60, seed, alpha=0.15)).verdict for seed in range(4)].count(
        "hebbian"
    ) == 0
