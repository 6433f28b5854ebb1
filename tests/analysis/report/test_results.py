import numpy as np
import pytest

import recallab
from recallab.analysis.errors import DataError
from recallab.analysis.inference.compare import compare
from recallab.analysis.inference.config import Inference
from recallab.analysis.measures.recalls import encode
from recallab.analysis.report.results import resampled
from recallab.model.parameters import Parameters

PAPER = "ABCDABEFABGHIA"


@pytest.fixture(autouse=True)
def _outside_any_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_model_recalls_each_person_s_own_lists_from_their_own_cues(table_of):
    recalls = encode(table_of([("P", "abcab", "c", "a"), ("Q", "abcdefg", "", "g")]))
    again = compare(recalls, Inference(), Parameters(), 1).simulate(resampled(recalls, seed=1))[
        "hebbian"
    ]
    of_p = (again.lists["subject"] == "P").to_numpy()
    assert of_p.mean() == 0.5
    assert set(again.outputs[of_p, 0]) == {2}
    assert again.outputs[of_p].max() == 2
    assert set(again.outputs[~of_p, 0]) >= set(range(7))


def test_of_a_large_study_the_models_recall_whole_participants(table_of):
    recalls = encode(table_of([(who, "ab", "", "") for who in range(40)]))
    sample = resampled(recalls.take(np.repeat(np.arange(40), 1000)), seed=1)
    assert sample.lists["subject"].value_counts().tolist() == [1000] * 10


def test_each_half_of_the_session_is_in_its_own_row_of_the_robustness_table(table_of):
    """I→B is made only early on. The halves are of the session as run, before exclusions."""
    early, late = ["IBAG", "IBHC", "ICAB"], ["ICAB", "IHGD", "IEFA"]
    lists = [
        (f"P{who}", PAPER, "", recalled, {"interrupted": who == 0 and number == 0})
        for who in range(12)
        for number, recalled in enumerate(early * 2 + late * 2)
    ]
    rows = recallab.analyze(table_of(lists)).tables["robustness"].set_index("label")
    counts = rows[["lists", "made", "possible"]].apply(tuple, axis=1)
    assert counts["First half of each session"] == (71, 47, 71)
    assert counts["Second half of each session"] == (72, 0, 72)


def test_by_adds_its_columns_to_the_measures_tables(table_of):
    lists = [
        (who, "abcd", "", recalled, {"rate": rate, "age": age})
        for who, age in {"P": "young", "Q": "young", "R": "old"}.items()
        for rate, recalled in {2.0: "a", 10.0: "abc" if who == "P" else "ab"}.items()
    ]
    tables = recallab.analyze(table_of(lists), by=["rate", "age"]).tables
    cells = tables["recall_probability_by_subject"].astype({"rate": float})
    assert cells.query("rate == 10 and age == 'young'")["recall"].tolist() == [0.75, 0.5]
    assert {"rate", "age"} <= set(tables["lag_crp"])
    test = tables["comparisons_by_rate"].set_index("measure").loc["Items recalled"]
    assert (test["first"], test["second"], test["test"]) == ("2", "10", "Paired t")
    assert test["difference"] == pytest.approx(-1 / 3)


def test_a_split_by_items_compares_the_items(table_of):
    table = table_of([(who, "abcd", "", typed) for who, typed in {"P": "abc", "Q": "ab"}.items()])
    table["category"] = table["item"].map({"a": "x", "b": "x", "c": "y", "d": "y"})
    report = recallab.analyze(table, by="category")
    means = report.tables["means_by_category"].query("measure == 'Items recalled'")
    assert means["mean"].tolist() == [1, 0.25]
    assert "measures_by_category" in report.figures


@pytest.mark.parametrize(
    ("by", "cause"),
    [("pace", "no column named pace.*item"), ("subject", "already"), ("list", "201 different")],
)
def test_a_column_that_cannot_split_is_refused(table_of, by, cause):
    with pytest.raises(DataError, match=cause):
        recallab.analyze(table_of([("P", "ab", "", "a")] * 201), by=by)


def test_an_excluded_trial_still_counts_in_the_numbering_of_later_ones(table_of):
    lists = [
        ("P", "abcd", "", typed, {"interrupted": typed == "ab"}) for typed in ("a", "ab", "abc")
    ]
    curve = recallab.analyze(table_of(lists)).tables["learning_curve"]
    assert dict(zip(curve["trial"], curve["mean"], strict=True)) == {1: 0.25, 3: 0.75}


def test_the_methods_claim_only_the_scoring_that_was_done(table_of):
    numbered = recallab.analyze(table_of([("P", ["11", "12"], "", ["12", "13"])]))
    assert numbered.methods["Scoring"].startswith("Items were given as numbers")
    assert "spel" not in numbered.methods["Scoring"]
    typed = recallab.analyze(table_of([("P", ["elephant", "wolf"], "", ["elehpant", "wolves"])]))
    assert "1 as misspelt and 1 as a plural" in typed.methods["Scoring"]


def test_a_list_without_a_distractor_is_not_one_whose_sums_went_unanswered(table_of):
    lists = [
        ("P", "abc", "", "a", {"timing_distractor": seconds, "distractor_answered": answered})
        for seconds, answered in [(0, 0), (12, 0), (12, 3)]
    ]
    facts = recallab.analyze(table_of(lists).assign(distractor_accuracy=1)).tables["quality"]
    assert facts.set_index("name").loc["no_sums", ["count", "total"]].tolist() == [1, 2]


def test_sums_whose_accuracy_is_unknown_do_not_count_as_wrong(table_of):
    lists = [
        ("P", "abc", "", "a", {"distractor_answered": 4, "distractor_accuracy": accuracy})
        for accuracy in (0.75, None)
    ]
    facts = recallab.analyze(table_of(lists)).tables["quality"]
    assert facts.set_index("name").loc["sums_right", ["count", "total"]].tolist() == [3, 4]
