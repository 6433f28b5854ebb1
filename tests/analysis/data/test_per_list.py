import pandas as pd
import pytest

from recallab.analysis.data.read import read
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.score import score


@pytest.fixture
def lists(tmp_path):
    def read_columns(name="P7.csv", **columns):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return read(tmp_path / name, "words", "box.text")

    return read_columns


def items(dataset, kind, column="item"):
    return dataset.events.query("trial_type == @kind")[column].tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "niño,bay leaves,NA",
        "niño; bay leaves; NA;",
        "niño\nbay leaves\nNA",
        "['niño', 'bay leaves', 'NA']",
        "['niño' 'bay leaves' 'NA']",
        '["ni\\u00f1o","bay leaves","NA"]',
        "[niño, bay leaves, NA]",
    ],
)
def test_each_way_of_writing_a_list(lists, cell):
    dataset = lists(**{"words": [cell], "box.text": [cell]})
    assert items(dataset, "study") == items(dataset, "recall") == ["niño", "bay leaves", "NA"]
    assert dataset.sessions["subject"].tolist() == ["P7"]


def test_spaces_split_and_the_scorer_joins_again(lists):
    dataset = lists(
        **{"words": ["sol;secador de pelo;mar"], "box.text": ["mar secador de pelo sol"]}
    )
    assert items(dataset, "recall") == ["mar", "secador", "de", "pelo", "sol"]
    assert items(score(dataset, Scoring()), "recall", "scored_item") == [
        "mar",
        "secador de pelo",
        "sol",
    ]


def test_builder_rows_without_a_list_and_practice_are_left_out(lists):
    dataset = lists(
        **{
            "words": ["", "ant bee", "cat dog", "elk fox", ""],
            "box.text": ["", "bee", "dog.cat.", "", ""],
            "practice_loop.thisN": ["", 0, "", "", ""],
            "participant": "007",
            "session": "001",
        }
    )
    assert dataset.lists.iloc[:, :3].values.tolist() == [["007", 1, 1], ["007", 1, 2]]
    assert items(dataset, "study") == ["cat", "dog", "elk", "fox"]
    assert items(dataset, "recall") == ["dog", "cat"]
    assert dataset.sessions["practice_words"].tolist() == ["ant;bee"]


def test_a_row_for_each_response_gives_times(lists):
    dataset = lists(
        **{"list": 4, "words": "cat dog", "box.text": ["dog", "cat"], "rt_ms": [1500, 2500]}
    )
    assert items(dataset, "study") == ["cat", "dog"]
    assert items(dataset, "recall", "position") == [1, 2]
    assert items(dataset, "recall", "time") == [1.5, 2.5]


def test_a_list_that_is_shown_again_is_another_list(lists):
    dataset = lists(**{"words": "cat dog", "box.text": ["dog", "cat dog"]})
    assert items(dataset, "recall", "list") == [1, 2, 2]


def test_trial_numbers_that_start_again_in_each_block(lists):
    dataset = lists(**{"trial": [1, 2, 1], "words": ["a b", "c d", "e f"], "box.text": "a"})
    assert items(dataset, "study", "list") == [1, 1, 2, 2, 3, 3]
    assert "numbered in order" in dataset.notices[-1]


def test_a_copied_row_is_not_taken_for_more_responses(lists):
    with pytest.raises(DataError, match=r"row 3: .*session column"):
        lists(**{"list": 1, "words": "cat dog owl", "box.text": ["dog cat", "dog cat"]})


def test_responses_need_their_words(lists):
    with pytest.raises(DataError, match=r"P7\.csv, row 3: there are responses but no studied"):
        lists(**{"words": ["cat dog", ""], "box.text": ["", "cat"]})
    with pytest.raises(DataError, match="must hold a whole list"):
        lists(**{"words": ["cat", "dog"], "box.text": ["", "cat"]})


def test_the_likely_columns_are_suggested(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,key,words,typed\n1,space,ant bee cat dog,cat dog bee\n1,up,a1 b1 c1,\n")
    with pytest.raises(DataError, match=r"--studied and --recalled.*: words, typed\."):
        read(path)
    with pytest.raises(DataError, match="no column named type_d2"):
        read(path, "words", "type_d2")
    with pytest.raises(DataError, match="go together"):
        read(path, "words")


def test_the_real_builder_file(real_data):
    path = real_data / "formats" / "builder_free_recall.csv"
    dataset = score(read(path, "words", "completion_textbox.text"), Scoring())
    raw = pd.read_csv(path).dropna(subset="trials.thisN")
    assert len(dataset.lists) == len(raw) == 18
    assert items(dataset, "study") == ",".join(raw["words"]).split(",")
    typed = [word for cell in raw["completion_textbox.text"] for word in cell.split(".") if word]
    assert items(dataset, "recall") == typed
    correct = dataset.events.query("outcome == 'correct'")
    verbatim = sum(
        len(set(words.split(",")) & set(cell.split(".")))
        for words, cell in zip(raw["words"], raw["completion_textbox.text"], strict=True)
    )
    assert (correct["item"] == correct["scored_item"]).sum() == verbatim
    assert (correct["item"] != correct["scored_item"]).sum() == 1  # a country, misspelt
    assert "secador de pelo" in correct["scored_item"].tolist()


@pytest.mark.parametrize("number", ["{}", "_{}", " {}", ".{:02}"])
def test_a_column_for_each_word(tmp_path, number):
    shown = [*["ant", "bee", "cat", "dog", "elk", "fox", "gnu", "hen", "owl", "pig"], "ice cream"]
    said = ["ice cream", "", "ant", "NA", "0"]
    header = [f"Word{number.format(n)}" for n in range(1, 12)]
    header += [f"Recall{number.format(n)}" for n in range(1, 6)]
    rows = [shown + said, [*shown[:9], "NA", "", *[""] * 5]] * 40
    table = pd.DataFrame(rows, columns=header).sort_index(axis="columns").assign(n=range(80))
    table.to_csv(path := tmp_path / "P7.csv", index=False)
    with pytest.raises(DataError, match=r"Recall \(numbered columns\), Word \(numbered"):
        read(path)
    dataset = score(read(path, "word", "recall"), Scoring())
    assert items(dataset, "study") == (shown + shown[:9]) * 40
    assert items(dataset, "recall", "scored_item") == ["ice cream", "ant"] * 40


@pytest.mark.parametrize("cells", [["ant", "", "cat"], [2, 0, 1]])
def test_a_gap_among_the_word_columns_is_refused(cells):
    table = pd.DataFrame([[*cells, cells[0]]], columns=["w1", "w2", "w3", "r1"])
    with pytest.raises(DataError, match="row 1: a w column is empty or 0"):
        read(table, "w", "r")


def test_numbered_columns_of_whole_lists_are_not_taken_for_words():
    table = pd.DataFrame({"w1": ["ant, bee"], "w2": "cat, dog", "r1": "bee", "r2": "dog"})
    with pytest.raises(DataError, match="Give each list a row"):
        read(table, "w", "r")


def test_another_question_is_no_box_of_the_one_that_was_named():
    table = pd.DataFrame({"words": ["ant bee"], "Q1_4": "bee", "Q1_5": "ant", "Q13": "yes"})
    assert items(read(table, "words", "Q1"), "recall") == ["bee", "ant"]


@pytest.mark.parametrize("odd", ["oak;pen;rug;cup", "oak pen rug cup"])
def test_a_list_with_another_mark_is_not_one_long_item(lists, odd):
    with pytest.raises(DataError, match="row 3: the studied words are not separated"):
        lists(**{"words": ["ant,bell,dog,egg,fig", odd], "box.text": ["dog ant", "pen"]})


def test_a_faulty_row_counts_once_however_many_words_it_holds(lists):
    with pytest.raises(DataError, match=r"row 3: list is 'x'; it must be a whole number\.$"):
        lists(**{"list": [1, "x"], "words": ["ant,bell", "oak,pen"], "box.text": ["ant", "pen"]})
