import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from recallab.analysis.scoring.decisions import (
    Decision,
    ListId,
    changing,
    erase_decisions,
    read_decisions,
)
from recallab.loading import review_command

STUDIED = ["window", "house", "horse", "NULL"]
TYPED = ["hoase", "widnow", "=1+1", "null"]


def table(path):
    return pd.read_csv(path, keep_default_na=False).query("trial_type == 'recall'")


def decide(subject="P1", studied=STUDIED, position=1, text="hoase", **answer):
    of = ListId.of(subject, 1, 1, studied)
    with changing(Path("review")) as stored:
        stored.responses.append(Decision(of=of, position=position, text=text, **answer))


@pytest.fixture
def typed(recallab, recall_table):
    recall_table((STUDIED, TYPED), time=[1.5, 2.0, 3.0, 4.25]).to_csv("typed.csv", index=False)


def test_score_writes_the_table_and_counts(recallab, typed):
    result = recallab("score", "typed.csv", "--out", "scored.csv")
    assert result["outcomes"] == {"correct": 2, "repeat": 0, "prior_list": 0, "extra_list": 2}
    assert result["doubtful"] == 1
    assert table("scored.csv")["scored_item"].tolist() == ["", "window", "", "NULL"]


def test_mistakes(recallab, typed):
    raw = Path("typed.csv").read_bytes()
    assert "raw data" in recallab.error("score", "typed.csv", "--out", "./typed.csv")
    assert Path("typed.csv").read_bytes() == raw
    assert "no sessions" in recallab.error("score")


def test_decisions_apply_and_travel_with_the_scored_table(recallab, typed):
    decide(items=["horse"])
    decide(position=3, text="=1+1", items=[], joined=True)
    recallab("score", "typed.csv", "--out", "scored.csv")
    rows = table("scored.csv")
    assert rows["item"].tolist() == ["hoase", "widnow =1+1", "null"]
    assert rows["scored_item"].tolist() == ["horse", "window", "NULL"]
    assert (rows["method"].iloc[0], rows["doubtful"].any()) == ("review", False)
    assert erase_decisions(Path("review"), lambda one: one.of.subject == "P1") == 2
    recallab("score", "scored.csv", "--out", "again.csv")
    assert Path("again.csv").read_bytes() == Path("scored.csv").read_bytes()


@pytest.mark.parametrize(
    "other", [{"subject": "P2"}, {"studied": STUDIED[::-1]}, {"position": 2}, {"text": "hoose"}]
)
def test_a_decision_cannot_land_elsewhere(recallab, typed, other):
    decide(items=["horse"], **other)
    assert "review" not in recallab("score", "typed.csv")["methods"]


def test_erasing_leaves_other_participants(recallab):
    assert erase_decisions(Path("review"), lambda one: one.of.subject == "P1") == 0
    assert not Path("review").exists()
    decide("P1", items=[""])
    decide("P10", items=[""])
    assert erase_decisions(Path("review"), lambda one: one.of.subject == "P1") == 1
    assert [one.of.subject for one in read_decisions(Path("review")).responses] == ["P10"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 2}), "newer"), ("{", "damaged"), ("[]", "damaged")],
)
def test_unreadable_decisions_are_refused(recallab, typed, content, message):
    Path("review").mkdir()
    Path("review/decisions.json").write_text(content, encoding="utf-8")
    assert message in recallab.error("score", "typed.csv")


def test_annotations_read_back(recallab, typed):
    for _ in range(2):
        before = recallab("score", "typed.csv", "--ann", "ann")["outcomes"]
    fields = Path("ann/P1/session_1/1.ann").read_text("utf-8").split("\n\n")[1].split()
    assert list(map(float, fields[::3])) == [1500, 2000, 3000, 4250]
    assert fields[2::3] == ["HOASE", "WINDOW", "=1+1", "NULL"]
    assert recallab("score", "ann")["outcomes"] == before


def test_annotations_never_replace_a_persons(recallab, typed):
    theirs = Path("ann/P1/session_1/1.ann")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("100\t1\tHOUSE\n", encoding="utf-8")
    assert "empty folder" in recallab.error("score", "typed.csv", "--ann", "ann")
    assert theirs.read_text("utf-8") == "100\t1\tHOUSE\n"


def test_annotations_that_were_corrected_by_hand_are_not_replaced(recallab, typed):
    recallab("score", "typed.csv", "--ann", "ann")
    path = Path("ann/P1/session_1/1.ann")
    path.write_bytes(corrected := path.read_bytes().replace(b"HOASE", b"HORSE"))
    assert "1.ann" in recallab.error("score", "typed.csv", "--ann", "ann")
    assert path.read_bytes() == corrected


def test_review_with_nothing_doubtful_ends_at_once(recallab, recall_table):
    recall_table((STUDIED, "house")).to_csv("clean.csv", index=False)
    assert recallab("review", "clean.csv") == {"total": 0, "left": 0}


def test_an_export_carries_the_decisions(recallab, typed):
    decide(items=["horse", "house"])
    recallab("export", "typed.csv", "--out", "shared")
    erase_decisions(Path("review"), lambda one: one.of.subject == "P1")
    recallab("score", "shared", "--out", "back.csv")
    assert table("back.csv")["scored_item"].tolist() == ["horse", "house", "window", "", "NULL"]


def test_score_says_what_it_read_and_how_to_review_the_same_data(recallab):
    Path("lab 2.csv").write_text("who,words,typed\nP1,window house horse,hoase window\n")
    options = "--studied words --recalled typed --subject who"
    said = " ".join(recallab.run("score", "lab 2.csv", *options.split()).stdout.split())
    assert said.startswith("Scored 1 list of 1 participant.")
    assert f'`recallab review "lab 2.csv" {options}`' in said


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("title", ["two words", "cost $HOME", 'say "it"', "`pwd`", "a&b"])
def test_a_column_title_stays_text_in_the_review_command(title):
    options = review_command(None, studied=title).removeprefix("recallab review")
    printed = subprocess.check_output(["sh", "-c", f"printf '%s|' {options}"], text=True)
    assert printed == f"--studied|{title}|"
