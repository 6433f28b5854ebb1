import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import recallab as api
from recallab import Study
from recallab.analysis.planning.prereg_log import read_log
from recallab.list_store import preview
from tests.lab_fixtures import attend, files, old_study, study_in  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def study(recallab, tmp_path):
    study = study_in(tmp_path)
    recallab("prereg", "--participants", 40, "--look", 20)
    for subject in ("Ann1", "Bob2"):
        attend(study, subject)
    return study


def uses(study):
    return [(entry.use, entry.look is not None) for entry in read_log(study.prereg)]


def test_an_unplanned_look_is_labelled_logged_and_a_departure(recallab, study):
    answer = recallab("analyze")
    assert answer["reason"].startswith("This is an unplanned look, with 2 of 40 participants.")
    assert any("2 of 40 participants, which was not planned" in one for one in answer["warnings"])
    page = Path(answer["report"]).read_text("utf-8")
    assert "Unplanned look: the data" in page and "Every logged use" in page
    [content] = files(study.prereg / "log").values()
    assert b"Ann1" not in content and json.loads(content)["format"] == 1


def test_every_way_to_the_result_is_logged_from_any_folder(recallab, study, monkeypatch):
    recallab("score")
    recallab("export", "--no-opportunities")
    api.read("export")
    monkeypatch.chdir(study.folder.parent)
    report = api.analyze(api.score(api.read(study.data)))
    assert "unplanned look" in report.reason
    looks = [name for name, is_look in uses(study) if is_look]
    assert (looks, len(uses(study))) == (["export", "analyze"], 6)


def test_other_data_are_no_look(recallab, study):
    rows = [("S", 1, kind, 1, "apple") for kind in ("study", "recall")]
    api.read(pd.DataFrame(rows, columns=["subject", "list", "trial_type", "position", "item"]))
    assert uses(study) == []
    table = api.read(".")
    table.attrs = {}
    api.score(table.assign(simulated=True))
    assert uses(study) == [("read", False)]
    api.score(table.assign(subject=table["subject"].str[:3]))
    assert uses(study) == [("read", False), ("score", False)]


def test_logs_merge_by_copying_and_a_gap_is_never_passed_over(recallab, study):
    recallab("score")
    [path] = (study.prereg / "log").iterdir()
    shutil.copy(path, path.with_name(f"{path.stem} (conflicted copy).json"))
    assert len(read_log(study.prereg)) == 1
    path.write_text("{")
    assert "is damaged" in recallab.error("analyze")
    path.rename(path.with_name(f".{path.name}.icloud"))
    assert "iCloud" in recallab.error("analyze")


def test_an_early_result_that_cannot_be_logged_is_not_shown(recallab, study):
    (study.prereg / "log").write_text("")
    assert "cannot be logged" in recallab.error("export")
    assert recallab("score")["n_lists"]


def test_the_blind_check_does_not_depend_on_the_order_of_recall(recallab, tmp_path):
    study = study_in(tmp_path)
    recallab("prereg")
    words = preview(study, [1])[0][0][-1].words
    found = []
    for recalled in (words[:4], words[3::-1]):
        rows = [
            ("P1", 1, kind, position, word)
            for kind, items in (("study", words), ("recall", recalled))
            for position, word in enumerate(items, 1)
        ]
        columns = ["subject", "list", "trial_type", "position", "item"]
        pd.DataFrame(rows, columns=columns).to_csv("one.csv", index=False)
        found.append(recallab("analyze", "one.csv", "--blind"))
    assert found[0] == found[1]
    assert found[0]["participants"][0]["correct_per_list"] == len(set(words[:4]))
    assert uses(study) == [] and not study.results.exists()


def test_a_plan_of_0_2_0_keeps_its_hash_and_its_report_names_the_new_rule(recallab, old_study):
    stored = json.loads(Path("prereg/plan_1.json").read_bytes())
    assert recallab("prereg")["sha256"] == stored["sha256"]
    warnings = recallab("analyze")["warnings"]
    assert "rule has changed" in warnings[0] and "registered primary test" in warnings[0]
    assert not [one for one in warnings if "is now" in one]
    recallab("prereg", "--amend", "The new rule is safer")
    assert "primary test was I→B" in Path("prereg/draft_2.md").read_text("utf-8")


@pytest.mark.slow
def test_the_tests_run_at_each_looks_level(recallab):
    recallab("prereg", "--participants", 24, "--look", 12)
    recallab("simulate", "--participants", 25, "--out", "all.csv")
    table = pd.read_csv("all.csv").drop(columns="simulated")
    order = pd.factorize(table["subject"])[0]
    interim = api.analyze(table[order < 12])
    assert "planned interim look" in interim.reason
    assert "t tests at 0.00557" in interim.methods["Verdict"]
    assert not [one for one in interim.answer["warnings"] if "Departure" in one]
    assert "t tests at 0.0482" in api.analyze(table[order < 24]).methods["Verdict"]
    late = api.analyze(table)
    assert late.verdict == "inconclusive" and "no verdict" in late.reason
    assert len(uses(Study())) == 3


@pytest.mark.slow
def test_power_gives_the_saving_of_the_frozen_looks(recallab):
    recallab("prereg", "--participants", 24, "--look", 12)
    small = "--studies", 10, "--participants", 10, "--alpha", 0.3, "--workers", 1
    looks = recallab("power", *small, "--set", "model.alpha=0.3")["looks"]
    assert looks["participants"] == [12, 24]
    for row in looks["outcomes"]:
        assert row["mean_participants"] == pytest.approx(24 - 12 * row["stopped"][0])
    assert looks["outcomes"][1]["saving"] > 0


def test_looks_that_cannot_be_are_refused(recallab):
    assert "--participants" in recallab.error("power", "--look", 20)
    assert "needs 10" in recallab.error("prereg", "--look", 5)
    assert "ends at 40" in recallab.error("prereg", "--participants", 40, "--look", 50)


def test_another_labs_data_in_another_language_are_read_and_not_logged(recallab):
    recallab("prereg", "--participants", 2)
    Path("otro.csv").write_text("participant,words,typed\n1,perro gato,gato\n", "utf-8")
    columns = "--studied", "words", "--recalled", "typed"
    recallab("score", "otro.csv", *columns, "--set", "stimuli.language=es")
    assert not Path("prereg/log").exists()
