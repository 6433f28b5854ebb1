import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from recallab import Study
from recallab.analysis.data.table import from_table
from recallab.analysis.planning.prereg import departures
from recallab.analysis.planning.prereg_plan import load_plan
from recallab.experiment.header import Header
from recallab.list_store import preview

CONFIG = "design: twins\nsession: {lists: 5}\n"


@pytest.fixture
def frozen(recallab):
    Path("config.yaml").write_text(CONFIG, encoding="utf-8")
    return recallab("prereg", "--participants", 2)


def config(overrides=()):
    return Study(".", dict(overrides)).config.model_dump(mode="json")


def table(people=2, overrides=()):
    rows = [
        (f"P{slot}", number, kind, position, word)
        for slot, sessions in enumerate(preview(Study(".", dict(overrides)), range(1, people + 1)))
        for number, one in enumerate(sessions[0][1:], 1)
        for kind, words in (("study", one.words), ("recall", one.words[:2]))
        for position, word in enumerate(words, 1)
    ]
    return pd.DataFrame(rows, columns=["subject", "list", "trial_type", "position", "item"])


def found(dataset, overrides=()):
    return departures(load_plan(Path("prereg")), config(overrides), dataset)


def test_the_draft_states_the_real_config(recallab):
    settings = [
        "design=[{name: mine, pattern: ABCDABEFABGHIA, cues: [I, null]}]",
        "inference.level=0.01",
        "timing.distractor=0",
        "exclusions.took_notes=false",
        "scoring.accept={<b>: couch}",
    ]
    made = recallab(
        "prereg", "--participants", 37, *(w for one in settings for w in ("--set", one))
    )
    text = Path(made["draft"]).read_text(encoding="utf-8")
    row = "| mine | `A B C D A B E F A B G H I A` | 80% | I (50%), none (50%) | A→B | none | I→B |"
    for part in (row, "after 37 participants", "t tests at 0.01", made["sha256"], r"\<b\>"):
        assert part in text
    assert "arithmetic" not in text and "took notes" not in text


def test_a_plan_is_never_overwritten(recallab, frozen):
    Path(frozen["draft"]).write_text("my edits", encoding="utf-8")
    before = Path(frozen["plan"]).read_bytes()
    assert recallab("prereg") == frozen
    assert "participants was 2 and is now 3" in recallab.error("prereg", "--participants", 3)
    assert recallab("prereg", "--participants", 3, "--amend", "More power")["revision"] == 2
    assert load_plan(Path("prereg")).participants == 3
    assert Path(frozen["plan"]).read_bytes() == before
    assert Path(frozen["draft"]).read_text(encoding="utf-8") == "my edits"


def test_an_edited_or_newer_plan_is_refused_but_a_resaved_one_is_not(recallab, frozen):
    path = Path(frozen["plan"])
    document = json.loads(path.read_bytes())
    path.write_text(json.dumps(document, indent=4), encoding="utf-16")
    assert load_plan(path.parent).sha256 == frozen["sha256"]
    for change, message in (({"participants": 9}, "edited or damaged"), ({"format": 3}, "newer")):
        path.write_text(json.dumps(document | change), encoding="utf-8")
        assert message in recallab.error("prereg")


def test_looks_are_frozen_drafted_and_amended(recallab):
    made = recallab("prereg", "--participants", 40, "--look", 40, "--look", 20)
    text = Path(made["draft"]).read_text(encoding="utf-8")
    for part in ("| 1 | 20 | 0.00557 |", "| 2 | 40 | 0.0482 |", "- Chunking:", "cannot exclude"):
        assert part in text
    assert "log-likelihood by less than the number of parameters" in text
    assert recallab("prereg") == made
    assert "looks was [20] and is now []" in recallab.error("prereg", "--no-looks")


def test_a_plan_in_icloud_only_is_not_passed_over(recallab, frozen):
    Path("prereg/.plan_2.json.icloud").touch()
    assert "plan_2.json is in iCloud only" in recallab.error("prereg")


def test_a_plan_that_the_lists_contradict_is_not_frozen(recallab):
    recallab("lists", "--participants", 1)
    assert "lists --replace" in recallab.error("prereg", "--set", "seed=99")
    assert not Path("prereg").exists()


def test_without_a_plan_there_is_none(tmp_path):
    assert load_plan(tmp_path / "prereg") is None


def test_a_study_run_as_planned_has_no_departures(frozen):
    dataset = replace(from_table(table()), configs=[config({"session.rooms": 2})])
    assert found(dataset) == []


def test_each_changed_setting_is_listed(frozen):
    dataset = replace(from_table(table()), configs=[config(), config({"timing.word": 2})])
    assert found(dataset, {"timing.word": 2, "inference.level": 0.1}) == [
        "One or more sessions ran with timing.word at 2.0; the plan has 1.6.",
        "inference.level is now 0.1; the plan has 0.05.",
    ]


def test_the_data_themselves_show_departures(frozen):
    other = table(3, {"design": "paper", "session.lists": 4, "stimuli.fillers": 0})
    other["item"] = other["item"].replace(other["item"][0], "zyzzyva")
    assert found(from_table(other.assign(simulated=True))) == [
        "The data hold simulated participants; the plan is for people.",
        "The data hold 3 participants; the plan has 2.",
        "3 participants had fewer than the planned 5 lists.",
        "12 lists followed a pattern that is not in the planned design.",
        "The planned pool lacks 1 studied word, such as zyzzyva.",
    ]


def test_sessions_from_before_the_plan_are_a_departure(frozen):
    dataset = from_table(table())
    sessions = dataset.sessions.assign(started=["2001-01-01T09:00:00+01:00", ""])
    (departure,) = found(replace(dataset, sessions=sessions))
    assert "frozen on" in departure and "after 1 participant had" in departure


def test_amending_after_testing_hides_nothing(recallab, frozen):
    recallab("prereg", "--set", "inference.level=0.02", "--amend", "In good time")
    Header(subject="P1", person="a" * 12, slot=1, config={}, lists=()).create_journal(Path("data"))
    recallab("prereg", "--set", "inference.level=0.2", "--amend", "Not significant")
    (departure,) = found(from_table(table()), {"inference.level": 0.2})
    assert "inference.level was 0.02 and is now 0.2" in departure and "Not significant" in departure
