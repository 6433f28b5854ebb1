import shutil
from pathlib import Path

import pytest

from recallab import Study

SMALL = "--studies", 10, "--participants", 12, "--alpha", 0.3


@pytest.mark.slow
def test_power_is_the_same_on_any_workers_and_resumes(recallab):
    alone = recallab("power", *SMALL, "--workers", 1)
    assert alone == recallab("power", *SMALL, "--workers", 2, "--out", "other")
    assert alone["simulated"]
    assert [row["alpha"] for row in alone["curves"]] == [0, 0.3]
    assert 10 <= alone["participants_needed"] <= 200
    assert 50 < alone["minutes_per_participant"] <= 60

    checkpoint = Path("results/power/checkpoint")
    lines = checkpoint.read_bytes().splitlines(keepends=True)
    checkpoint.write_bytes(b"".join(lines[:8]) + lines[8][:20])
    assert recallab("power", *SMALL, "--workers", 1) == alone
    assert Path("results/power/power.png").stat().st_size > 10_000


@pytest.mark.slow
def test_power_starts_from_pilot_data(recallab):
    drift = "--set", "model.recall_drift=0.5"
    recallab("simulate", "--rule", "td", "--participants", 10, "--out", "pilot.csv", *drift)
    model = recallab("power", "pilot.csv", *SMALL, "--workers", 1)["model"]
    assert abs(model["recall_drift"] - 0.5) < 0.1
    assert (model["alpha"], model["gamma"]) == (0.3, 0.8)


def test_a_design_without_repeats_has_no_power(recallab):
    found = recallab("power", *SMALL, "--workers", 1, "--set", "design=ABCDEFGH")
    assert found["participants_needed"] is None


@pytest.mark.slow
def test_design_writes_a_config_that_makes_lists(recallab):
    found = recallab("design", "--rounds", 1, "--studies", 10, "--longest", 14, "--workers", 2)
    assert {len(condition["pattern"]) for condition in found["design"][:-2]} == {14}
    checks = found["checks"]
    assert sum(row["td"] for row in checks if row["alpha"]) / 4 > 0.4
    assert sum(row["td"] for row in checks if not row["alpha"]) / 4 < 0.1
    worst = max(checks, key=lambda row: row["participants_needed"] or 0)
    assert worst["needed_low"] < found["participants_needed"] == worst["participants_needed"]
    shutil.copy(found["config"], "config.yaml")
    assert [c.pattern for c in Study().config.design] == [c["pattern"] for c in found["design"]]
    recallab("lists", "--participants", 2)


def test_impossible_requests_are_named(recallab):
    assert "--shortest" in recallab.error("design", "--shortest", 18)
    assert "constraints" in recallab.error("design", "--spacing", 16, "--workers", 1)
    assert "peers or lohnas" in recallab.error("power", "--people", "mice")


def test_pilot_data_that_are_all_excluded_are_refused(recallab):
    Path("pilot.csv").write_text(
        "subject,list,trial_type,position,item,interrupted\n"
        "1,1,study,1,cat,true\n1,1,study,2,dog,true\n1,1,recall,1,dog,true\n"
    )
    assert "excluded" in recallab.error("power", "pilot.csv", *SMALL, "--workers", 1)
