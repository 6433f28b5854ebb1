import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from recallab.analysis.data.columns import without_categories
from recallab.analysis.data.export import export
from recallab.analysis.data.read import read
from recallab.loading import scored
from recallab.study import Study

TABLE = """\
subject,session,list,trial_type,position,item,spoken,interrupted,took_notes,date,computer
maria.lopez,1,1,study,1,house,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,study,2,NA,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,study,3,garden,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,cue,1,garden,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,recall,1,garden,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,recall,2,huose,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,recall,3,=1+1,,no,no,2026-03-01,LAB-PC-4
maria.lopez,1,1,recall,4,NA,,no,no,2026-03-01,LAB-PC-4
maria.lopez,2,1,study,1,river,,no,no,2026-03-02,LAB-PC-4
maria.lopez,2,1,study,2,castle,,no,no,2026-03-02,LAB-PC-4
maria.lopez,2,1,recall,1,castleriver,,no,no,2026-03-02,LAB-PC-4
tom.baker,1,1,study,1,window,,no,,2026-03-03,LAB-PC-4
tom.baker,1,1,recall,1,window,yes,no,,2026-03-03,LAB-PC-4
tom.baker,1,2,study,1,pencil,,yes,,2026-03-03,LAB-PC-4
"""


@pytest.fixture
def exported(recallab):
    Path("raw.csv").write_text(TABLE)
    return recallab("export", "raw.csv")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def rows(name):
    return list(csv.DictReader(Path("export", name).read_text("utf-8").splitlines()))


def assert_same(one, other, codes):
    """Apart from the IDs, and from columns that are not exported."""
    for name in ("events", "lists", "sessions"):
        before, after = (without_categories(getattr(data, name)) for data in (one, other))
        before = before.assign(subject=before["subject"].map(codes))
        before = before.sort_values("subject", kind="stable", ignore_index=True)
        shared = [column for column in after if column in before]
        pd.testing.assert_frame_equal(before[shared], after[shared], check_dtype=False)


def test_it_follows_psych_ds(exported):
    description = json.loads(Path("export/dataset_description.json").read_text("utf-8"))
    assert description["@context"] == "https://schema.org/"
    assert description["@type"] == "Dataset"
    assert description["name"] and description["description"]
    names = [variable["name"] for variable in description["variableMeasured"]]
    assert sorted(contents("export/data")) == ["subject-P01_data.csv", "subject-P02_data.csv"]
    for name in contents("export/data"):
        assert [list(row) for row in rows(f"data/{name}")] == [names] * len(rows(f"data/{name}"))
    described = {row["name"] for row in rows("dictionary.csv") if row["description"]}
    assert described == {
        name for file in contents("export/tables") for name in rows(f"tables/{file}")[0]
    }


def test_nothing_identifies_a_person(exported):
    assert not re.search("maria|baker|2026|LAB-PC|raw.csv", str(contents("export")))
    assert exported["codes"] == {"maria.lopez": "P01", "tom.baker": "P02"}
    assert exported["columns_left_out"] == ["date", "computer"]


def test_codes_do_not_follow_the_ids_and_dates_become_numbers(recallab):
    def codes(names):
        lines = [
            f"{name},{date},{date},study,1,w{word}{date}"
            for word, name in enumerate(names)
            for date in (20260301, 20260415)
        ]
        Path("raw.csv").write_text(
            "\n".join(["subject,session,list,trial_type,position,item", *lines])
        )
        given = recallab("export", "raw.csv")["codes"]
        return [given[name] for name in names]

    names = [f"P{number:03}" for number in range(1, 21)]
    assert codes(names) == codes(names[::-1]) != sorted(codes(names))
    assert [(row["session"], row["list"]) for row in rows("tables/lists.csv")] == [
        ("1", "1"),
        ("2", "1"),
    ] * 20


def test_a_sessions_notes_recordings_and_paths_stay_behind(exported):
    study = Study()
    dataset = scored(study, "raw.csv")
    ran = {"stimuli": {"pool": r"C:\Users\secret\pool.txt"}, "text": {"end": "Call secret"}}
    dataset = replace(
        dataset,
        lists=dataset.lists.assign(recording="secret.wav"),
        sessions=dataset.sessions.assign(notes="secret", started="secret", which_pattern="secret"),
        configs=[ran | {"speech": {"microphone": "secret's AirPods", "model": "/secret/m"}}],
    )
    nothing = dataset.lists.iloc[:0, :3].assign(rule="")
    export(dataset, nothing, study.config.model_dump(mode="json"), Path("other"))
    assert "secret" not in str(contents("other"))
    assert read("other").configs == [{"stimuli": {"pool": "pool.txt"}, "speech": {"model": "m"}}]


@pytest.mark.parametrize("place", ["export", "export/data", "export/tables/events.csv"])
def test_it_reads_back_the_same_under_any_scoring_rules(exported, place):
    again = scored(Study(".", {"scoring.typos": False}), place)
    assert_same(scored(Study(), "raw.csv"), again, exported["codes"])
    assert_same(
        scored(Study(), "raw.csv", exact=True),
        scored(Study(), place, exact=True),
        exported["codes"],
    )
    assert again.events["scored_item"][5] == "house"
    assert again.events["item"][6] == "=1+1"
    assert again.events["spoken"].sum() == 1
    assert again.lists["interrupted"].tolist() == [False, False, False, True]


def test_a_formula_stays_text_in_every_table(exported):
    holding = [text for text in contents("export").values() if "=1+1" in text]
    assert len(holding) == 3
    assert all(text.count("'=1+1") == text.count("=1+1") for text in holding)


def test_the_tables_for_psifr_and_r(exported):
    recalls = [row for row in rows("tables/psifr.csv") if row["trial_type"] == "recall"]
    assert [",".join(list(row.values())[:5]) for row in recalls] == [
        "P01,1,recall,1,house",
        "P01,1,recall,2,'=1+1",
        "P01,1,recall,3,NA",
        "P01,2,recall,1,castle",
        "P01,2,recall,2,river",
        "P02,1,recall,1,window",
    ]
    assert "pencil" not in str(rows("tables/psifr.csv"))
    events = rows("tables/events.csv")
    assert [row["serial_position"] for row in events[:8]] == [*"123331", "", "2"]
    assert [row["excluded"] for row in events[-2:]] == ["", "interrupted"]


def test_simulated_data_is_marked_everywhere(recallab):
    Path("sim.csv").write_text("subject,list,trial_type,position,item,simulated\n1,1,study,1,a,1\n")
    assert recallab("export", "sim.csv")["simulated"]
    for name, text in contents("export").items():
        if name.startswith(("data/", "tables/")):
            assert rows(name)[0]["simulated"] == "True"
        elif name in ("README.md", "dataset_description.json"):
            assert "SIMULATED" in text


def test_exporting_again_removes_someone_who_withdrew(exported, recallab):
    Path("export/LICENSE").write_text("mine")
    Path("raw.csv").write_text(TABLE[: TABLE.index("tom")])
    recallab("export", "raw.csv")
    assert "window" not in str(contents("export"))
    assert contents("export")["LICENSE"] == "mine"


@pytest.mark.parametrize("name", ["export/README.md", "mine/README.md", "mine/thesis.txt"])
def test_a_users_file_is_never_overwritten(exported, recallab, name):
    Path("mine").mkdir()
    Path(name).write_text("mine")
    before = contents(".")
    assert Path(name).name in recallab.error("export", "raw.csv", "--out", Path(name).parent)
    assert "raw data" in recallab.error("export", "raw.csv", "--out", "data/shared")
    assert contents(".") == before


def test_a_changed_incomplete_or_newer_export_is_not_read_silently(exported, recallab):
    path = Path("export/data/subject-P02_data.csv")
    path.write_text(path.read_text().replace("pencil", "pen"))
    assert "P02_data.csv has been changed" in read("export").notices[0]
    path.unlink()
    assert "is missing" in recallab.error("export", "export", "--out", "again")
    Path("export/recallab_export.json").write_text('{"version": 2}')
    assert "newer recallab" in recallab.error("export", "export", "--out", "again")


@pytest.mark.slow
def test_sessions_and_their_export_give_the_same_analysis(recallab, monkeypatch):
    before = recallab("demo", "--participants", 3)
    monkeypatch.chdir("demo")
    recallab("export")
    monkeypatch.chdir("export")
    after = recallab("analyze")
    assert before["n_transitions"] > 100
    # People come in another order, so a fit stops at a slightly different point.
    for kind, one in before["transitions"].items():
        predicted = after["transitions"][kind].pop("predicted")
        assert predicted == pytest.approx(one.pop("predicted"), abs=1e-3)
    for key in ("n_subjects", "n_lists", "n_transitions", "transitions", "verdict", "simulated"):
        assert after[key] == before[key]


def test_real_typed_data_read_back(recallab, real_data):
    path = real_data / "typed" / "huff_scored.csv"
    codes = recallab("export", path, "--studied", "studied", "--recalled", "typed")["codes"]
    assert_same(scored(Study(), path, "studied", "typed"), scored(Study(), "export"), codes)
    # Under exact matching, a misspelt phrase that was joined is one intrusion where it was two.
    before, after = (
        scored(Study(), *source, exact=True).events.query("outcome == 'correct'")
        for source in ([path, "studied", "typed"], ["export"])
    )
    assert sorted(before["scored_item"]) == sorted(after["scored_item"])


def test_the_opportunities_are_exported_under_the_codes(recallab):
    recallab("simulate", "--participants", 2, "--out", "sim.csv", "--set", "session.lists=8")
    codes = recallab("export", "sim.csv")["codes"]
    table = pd.read_csv("export/tables/opportunities.csv")
    assert set(table["subject"]) == set(codes.values())
    assert {"kind", "source", "target", "made", "hebbian", "td", "simulated"} <= set(table)
    assert set(table) <= {row["name"] for row in rows("dictionary.csv")}
    studied = pd.read_csv("export/tables/events.csv")[["subject", "list", "item"]]
    assert len(table.merge(studied.drop_duplicates().rename(columns={"item": "target"}))) == len(
        table
    )
    recallab("export", "sim.csv", "--no-opportunities")
    assert not Path("export/tables/opportunities.csv").exists()
