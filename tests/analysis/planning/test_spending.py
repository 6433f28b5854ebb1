import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from recallab.analysis.data.table import REQUIRED, from_table
from recallab.analysis.planning.prereg_log import LogEntry
from recallab.analysis.planning.prereg_looks import (
    describe_look,
    look_at,
    look_departures,
    sample_size,
)
from recallab.analysis.planning.prereg_plan import Plan
from recallab.analysis.planning.spending import nominal_levels


def plan(participants=40, looks=()):
    return Plan.model_construct(participants=participants, looks=looks)


def logged(*steps):
    """The log after a look at each (size, plan, verdict)."""
    log = []
    for size, planned, verdict in steps:
        look = look_at(size, planned, log, 0.05)
        counts = {"revision": 1, "participants": size, "lists": size}
        log.append(LogEntry(use="analyze", look=look, verdict=verdict, **counts))
    return log


def levels(sizes, planned):
    return [entry.look.level for entry in logged(*((n, planned, "") for n in sizes))]


@pytest.mark.parametrize(
    "bounds",
    [[1.96], [2.9626, 1.9686], [3.7103, 2.5114, 1.9930], [4.8769, 3.3569, 2.6803, 2.2898, 2.0310]],
)
def test_the_bounds_are_those_of_ldbounds_and_gsdesign(bounds):
    found = stats.norm.isf(nominal_levels(range(1, len(bounds) + 1), 0.025))
    assert found == pytest.approx(bounds, abs=2e-4)


@pytest.mark.parametrize(
    ("sizes", "looks"),
    [([20, 30, 40], (20, 30)), ([13, 21, 39, 42, 50], (20,)), (range(10, 41, 2), ())],
)
def test_planned_or_not_the_looks_together_keep_the_error_rate(sizes, looks):
    sums = np.random.default_rng(0).standard_normal((100_000, sizes[-1])).cumsum(axis=1)
    p = stats.norm.sf(sums[:, np.array(sizes) - 1] / np.sqrt(sizes))
    assert (p < 0.05).any(axis=1).mean() > 0.08
    assert 0.044 < (p < levels(sizes, plan(40, looks))).any(axis=1).mean() < 0.052


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4))
def test_analysing_again_never_changes_a_level(sizes):
    found = levels(sizes * 2, plan(40, (20,)))
    assert found[: len(sizes)] == found[len(sizes) :]
    assert all(0 <= level <= 0.05 for level in found)


def test_a_finished_study_keeps_its_level_after_a_withdrawal_and_has_none_for_more_people():
    assert levels([40, 40, 39, 42, 40], plan()) == [0.05, 0.05, 0.05, 0, 0.05]
    assert levels([42], plan()) == [0.05]


def test_amending_the_sample_after_a_look_wins_no_error_rate():
    cut = logged((13, plan(), ""), (13, plan(13), ""), (14, plan(14), ""))
    assert max(entry.look.level for entry in cut) < 0.001
    assert logged((40, plan(), ""), (60, plan(60), ""))[-1].look.level == 0


def test_going_on_after_a_verdict_is_a_departure():
    planned = plan(40, (20,))
    assert not list(look_departures(logged((20, planned, "inconclusive"), (40, planned, "td"))))
    assert list(look_departures(logged((20, planned, "hebbian"), (40, planned, "td")))) == [
        "Testing went on after the verdict `hebbian` with 20 of 40 participants."
    ]


def test_a_larger_plan_does_not_tell_a_finished_study_to_go_on():
    larger = plan(60, (50,))
    look = logged((40, plan(), "inconclusive"), (50, larger, ""))[-1].look
    assert describe_look(look, larger, "inconclusive", 0.05).startswith("These data get no verdict")


def test_two_sessions_that_were_cut_short_were_both_begun():
    rows = [("P", session, 1, "study", 1, "oak") for session in (1, 2)]
    table = pd.DataFrame(rows, columns=["subject", "session", *REQUIRED[1:]])
    two = Plan.model_construct(config={"session": {"lists": 30, "sessions": 2}})
    assert [sample_size(two, from_table(part)) for part in (table, table[:1])] == [1, 0.5]
