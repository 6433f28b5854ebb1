import json
import re
import shlex
import xml.etree.ElementTree as ET
from pathlib import Path

import pandas as pd
import pytest

from recallab.analysis.scoring.review.server import ReviewServer
from recallab.experiment.simulated import simulate_session
from recallab.list_store import preview
from recallab.study import Study

PAPER = "ABCDABEFABGHIA"
MARKUP = '<img src=x onerror="alert(1)">$\\frac{$'


def write_lists(path, recalls, study=PAPER, **columns):
    rows = [
        ("P1", number, kind, position, item, *(values[number - 1] for values in columns.values()))
        for number, typed in enumerate(recalls, 1)
        for kind, items in {"study": study, "recall": typed}.items()
        for position, item in enumerate(items, 1)
    ]
    names = ["subject", "list", "trial_type", "position", "item", *columns]
    pd.DataFrame(rows, columns=names).to_csv(path, index=False)
    return path


def counts(answer):
    rates = answer["transitions"]
    return [(rates[kind]["made"], rates[kind]["possible"]) for kind in ("A->B", "I->B")]


def document(folder="results"):
    return json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_a_table_is_counted_as_typed_and_a_list_without_recalls_counts(recallab):
    answer = recallab("analyze", write_lists("few.csv", ["IBAC", "ABZI", "IACB", ""]))
    assert (answer["n_subjects"], answer["n_lists"], answer["n_transitions"]) == (1, 4, 7)
    assert counts(answer) == [(1, 2), (1, 2)]
    assert answer["transitions"]["I->B"]["per_list"] == 0.25
    assert (answer["verdict"], answer["simulated"]) == ("inconclusive", False)

    saved = document()
    assert saved["transitions"] == answer["transitions"]
    assert list(saved["inputs"]) == ["few.csv"]
    assert "do not record how" in saved["methods"]["Procedure"]
    assert not any(b"SIMULATED" in content for content in contents("results").values())
    overall = pd.read_csv("results/tables/transitions.csv").query("scope == 'overall'")
    predicted = overall.set_index("kind").loc["I->B", ["hebbian", "td"]].to_dict()
    assert predicted == pytest.approx(answer["transitions"]["I->B"]["predicted"])


@pytest.mark.parametrize(("study", "recalls"), [("ABC", [""]), ("A", ["A"]), ("AA", ["Z", "A"])])
def test_the_barest_data_get_a_report(recallab, study, recalls):
    answer = recallab("analyze", write_lists("bare.csv", recalls, study))
    assert (answer["n_transitions"], answer["verdict"]) == (0, "inconclusive")
    assert answer["transitions"]["I->B"]["rate"] is None
    assert ">nan" not in Path(answer["report"]).read_text(encoding="utf-8").lower()


def test_a_short_session_is_analysed_as_it_ran_whatever_the_config_says_now(recallab):
    settings = {"design": "paper", "stimuli.fillers": 0, "session.lists": 2, "timing.word": 0.7}
    study = Study(".", settings)

    def recall(studied):
        word = dict(zip(studied.roles, studied.words, strict=True))
        return [word[role] for role in "IBAC" if role in word]

    config = study.config.model_dump(mode="json")
    simulate_session(study.data, "P1", 1, preview(study, [1])[0][0], config, recall, sum_accuracy=0)
    answer = recallab("analyze")
    assert (answer["n_lists"], answer["n_transitions"]) == (2, 6)
    assert counts(answer) == [(0, 0), (2, 2)]
    assert "shown for 0.7 s" in document()["methods"]["Procedure"]
    assert "raw data" in recallab.error("analyze", "--out", "data/out")


def test_a_lost_pool_costs_only_semantic_clustering(recallab):
    answer = recallab("analyze", write_lists("few.csv", ["AB"]), "--set", "stimuli.pool=lost.txt")
    assert answer["n_transitions"] == 1
    assert any("lost.txt" in warning for warning in answer["warnings"])


def test_exclusions_and_departures_from_the_plan_are_reported(recallab):
    recallab("init", "--set", "session.lists=2")
    recallab("prereg", "--participants", 12)
    study = Study(".")
    config = study.config.model_dump(mode="json")
    for slot in (1, 2):
        lists = preview(study, [slot])[0][0]
        visit = study.data, f"P{slot}", slot, lists, config, lambda studied: studied.words[:3]
        simulate_session(*visit, took_notes=slot == 2)
    answer = recallab("analyze", "--set", "inference.level=0.1")
    assert (answer["n_subjects"], answer["n_lists"], answer["n_lists_excluded"]) == (1, 2, 2)
    assert "took notes removed 2 lists from 1 participant." in document()["methods"]["Data"]
    departure = next(d for d in document()["preregistration"]["departures"] if "level" in d)
    assert f"Departure from the plan: {departure}" in answer["warnings"]
    assert "inference.level" in Path(answer["report"]).read_text(encoding="utf-8")


def test_when_every_list_is_excluded_the_message_says_why(recallab):
    message = recallab.error("analyze", write_lists("none.csv", ["Z"] * 6))
    assert "6: Session with mean correct recalls per list under 1" in message
    assert not Path("results").exists()


def test_users_text_stays_text(recallab):
    recallab("analyze", write_lists("odd.csv", ["IB", "AB", "IC"], condition=[MARKUP, "=1+1", "x"]))
    assert "<img" not in Path("results/report.html").read_text(encoding="utf-8")
    assert MARKUP[:10] in "".join(ET.parse("results/figures/conditions.svg").getroot().itertext())
    assert ",=1+1" not in Path("results/tables/transitions.csv").read_text(encoding="utf-8")


def test_a_second_run_gives_the_same_bytes_and_removes_only_its_own_stale_files(recallab):
    write_lists("repeats.csv", ["IBAC", "AB"])
    for out in ("one", "two"):
        recallab("analyze", "repeats.csv", "--out", out)
    assert contents("one") == contents("two")

    Path("one/figures/mine.pdf").write_text("mine")
    Path("one/figures/repetition.svg").write_text("edited")
    recallab("analyze", write_lists("plain.csv", ["CAB"], "ABC"), "--out", "one")
    assert not Path("one/figures/repetition.pdf").exists()
    assert Path("one/figures/mine.pdf").read_text() == "mine"
    assert Path("one/figures/repetition.svg").read_text() == "edited"


@pytest.mark.parametrize(
    ("content", "cause"), [('{"mine": 1}', "not as recallab"), ('{"format": 9}', "newer")]
)
def test_results_that_are_not_ours_are_never_overwritten(recallab, content, cause):
    Path("out").mkdir()
    Path("out/results.json").write_text(content)
    assert cause in recallab.error("analyze", write_lists("few.csv", ["AB"]), "--out", "out")
    assert contents("out") == {Path("results.json"): content.encode()}


def test_peers_is_inconclusive_as_nothing_repeats(recallab, real_data):
    answer = recallab("analyze", real_data / "recall" / "PEERS_notask.csv.gz")
    assert (answer["n_subjects"], answer["n_lists"]) == (126, 3528)
    assert (answer["verdict"], counts(answer)) == ("inconclusive", [(0, 0), (0, 0)])


def test_captions_claim_no_fit_and_no_intervals_that_are_not_there(recallab):
    assert not recallab("analyze", write_lists("few.csv", ["IBAC", "ABZI"]))["fitted"]
    page = Path("results/report.html").read_text(encoding="utf-8")
    assert "The models are not fitted here" in page
    assert "One participant, so there are no intervals" in page
    assert "Each model is fitted" not in page
    assert "Means over participants" not in page


def test_the_command_that_the_report_suggests_works_as_it_is_given(recallab, monkeypatch):
    rows = {"id": ["P1"], "shown words": ["house horse"], "typed": ["hoase"]}
    pd.DataFrame(rows).to_csv("my data.csv", index=False)
    answer = recallab("analyze", "my data.csv", "--studied", "shown words", "--recalled", "typed")
    (command,) = re.findall("`recallab (.*)`", " ".join(answer["warnings"]))
    monkeypatch.setattr(ReviewServer, "serve_forever", lambda *_, **__: None)
    assert recallab(*shlex.split(command), "--no-browser")["total"] == 1
