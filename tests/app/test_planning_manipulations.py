"""`power` and `prereg` on conditions, groups and sheets."""

from collections import Counter

import pytest

from recallab import scenarios
from recallab.analysis.planning.prereg import departures
from recallab.analysis.planning.prereg_plan import load_plan
from recallab.analysis.planning.scenario import Scenario
from tests.lab_fixtures import analysed, attend, study_of

CONFIG = """
design: paper
stimuli: {fillers: 0}
session: {lists: 4, practice: 0}
timing: {gap: 0}
conditions: {fast: {timing: {word: 1}}, slow: {timing: {word: 3}}}
groups: {now: {timing: {distractor: 0}}, later: {design: ABCABDA}}
"""
SHEET = "list,position,word\n1,1,oak\n1,2,elm\n2,1,elm\n2,2,oak\n2,3,ash\n"


def test_power_simulates_each_groups_lists_and_timing(tmp_path):
    study = study_of(tmp_path, CONFIG)
    scenario = Scenario.model_validate(scenarios.planned(study).model_dump(mode="json"))
    trials = scenario.evidence(30, seed=1).trials
    lengths = (trials.orders >= 0).sum(axis=1)
    assert Counter(zip(lengths, *trials.timing.T[:2], strict=True)) == {
        (14, 1, 0): 30,
        (14, 3, 0): 30,
        (7, 1, 12): 30,
        (7, 3, 12): 30,
    }
    # The allowances of 210 s, and four lists of 50 s besides their words and sums.
    by_hand = [210 + 4 * (50 + 2 * words + sums) for words, sums in ((14, 0), (7, 12))]
    minutes = scenarios.minutes_per_participant(study, scenario.design)
    assert minutes == pytest.approx(sum(by_hand) / 2 / 60)


def departed(study):
    plan, config = load_plan(study.prereg), study.config.model_dump(mode="json")
    return departures(plan, config, analysed(study))


def test_a_plan_holds_conditions_and_groups(tmp_path, recallab):
    study = study_of(tmp_path, CONFIG)
    recallab("prereg", "--participants", 2)
    draft = (study.prereg / "draft_1.md").read_text("utf-8")
    assert "there are 2 groups: now, later" in draft
    assert "| now | slow | 3 | 0.0 | 0 | 45 | none |" in draft
    assert "| fast | `A B C A B D A` | 50% |" in draft
    for name in ("P1", "P2"):
        attend(study, name)
    assert departed(study) == []
    changed = study_of(tmp_path, CONFIG.replace("distractor: 0", "distractor: 0, recall: 9"))
    assert departed(changed) == ["groups.now.timing.recall is now 9.0; the plan has null."]


def test_a_plan_holds_a_sheet_and_claims_no_hypothesis_that_it_cannot_test(tmp_path, recallab):
    (tmp_path / "own.csv").write_text(SHEET, "utf-8")
    study = study_of(tmp_path, "design: own.csv")
    recallab("prereg", "--participants", 1)
    draft = (study.prereg / "draft_1.md").read_text("utf-8")
    assert "The lists are those of own.csv: 2 in a session, with 3 different words" in draft
    assert "Hebbian" not in draft
    assert len(scenarios.planned(study).recalls(5, seed=1)) == 10
    (tmp_path / "own.csv").write_text(SHEET.replace("ash", "yew"), "utf-8")
    assert "has lost ash and has gained yew" in recallab.error("prereg")
    attend(study, "P1")
    sheet, words = departed(study)
    assert sheet.endswith("is not the planned one.")
    assert words == "The planned sheet lacks 1 studied word, such as yew."
