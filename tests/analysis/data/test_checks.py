"""Files that can be read and cannot be right, beside their nearest sound neighbours."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from recallab.analysis.data.read import read
from recallab.analysis.data.table import REQUIRED
from recallab.analysis.errors import DataError

WORDS = ["lamp", "stone", "otter", "violin", "meadow"]


def table(*recalls, subject="1", starts=(1, 1, 1, 1, 1, 1)):
    """A list for each of `recalls`, which gives each response's position and word."""
    rows = []
    for number, (said, start) in enumerate(zip(recalls, starts, strict=False), 1):
        rows += [(subject, number, "study", at, word) for at, word in enumerate(WORDS, start)]
        rows += [(subject, number, "recall", at, word) for at, word in said]
    return pd.DataFrame(rows, columns=REQUIRED)


def in_turn(words):
    return list(enumerate(words.split(), 1))


@pytest.mark.parametrize("places", [[3, 1, 2], [3, 4, 5], [1, 2, 4], [5, 4, 3]])
def test_recall_positions_that_are_the_study_positions(places):
    with pytest.raises(DataError, match="are the words' study positions"):
        read(table([(at, WORDS[at - 1]) for at in places]))


def test_flawless_serial_recall_is_read_even_when_sorted_by_word():
    serial = table(*[in_turn(" ".join(WORDS))] * 2)
    assert read(serial.sort_values("item")).events["item"].tolist() == serial["item"].tolist()


@pytest.mark.parametrize("starts", [(1, 2), (0, 1), (2, 2), (1, 6, 2)])
def test_a_list_that_lacks_its_first_study_row(starts):
    with pytest.raises(DataError, match="starts at study position"):
        read(table(*[[]] * len(starts), starts=starts))


def test_a_list_that_lacks_its_first_recall_row():
    with pytest.raises(DataError, match=r"list 2 .* starts at recall position 2"):
        read(table(in_turn("otter lamp"), in_turn("otter lamp violin")[1:]))


def test_positions_may_run_on_through_a_session():
    events = read(table([(6, "otter")], [(12, "lamp")], starts=(1, 7))).events
    assert events["position"].tolist() == [1, 2, 3, 4, 5, 1] * 2


def test_almost_nothing_recalled():
    with pytest.raises(DataError, match=r"Almost nothing .* '3' follows lamp"):
        read(table(*[in_turn("3 1 2 5")] * 5))
    assert len(read(table(*[in_turn("lmap stoen voilin medow")] * 5)).lists) == 5
    rows = pd.DataFrame({"words": ["ant bee owl"], "comment": ["this was a rather long task"]})
    with pytest.raises(DataError, match="name the right columns"):
        read(rows, "words", "comment")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("trial_type", "trialtyp"),
        lambda text: text.replace("subject,list,trial_type", "a,b,c"),
        lambda text: text.partition("\n")[2],
        lambda text: "",
    ],
    ids=["one title", "three titles", "no header", "empty"],
)
def test_a_participants_file_is_never_passed_over(tmp_path, spoil):
    for subject in "123":
        text = table(in_turn("lamp"), subject=subject).to_csv(index=False)
        (tmp_path / f"p{subject}.csv").write_text(text if subject == "1" else spoil(text))
    with pytest.raises(DataError, match=r"cannot be read: p2\.csv, p3\.csv\."):
        read(tmp_path)


@pytest.mark.parametrize("header", ["words,typd\n", "a,b\n", ""])
def test_nor_is_one_with_a_row_for_each_list(tmp_path, header):
    (tmp_path / "p1.csv").write_text("words,typed\nant bee owl,bee\n")
    (tmp_path / "conditions.csv").write_text("words,condition\nant bee owl,animals\n")
    assert "conditions.csv" in read(tmp_path, "words", "typed").notices[-1]
    (tmp_path / "p2.csv").write_text(f"{header}cat dog elk,elk cat\n")
    with pytest.raises(DataError, match=r"cannot be read: p2\.csv\."):
        read(tmp_path, "words", "typed")


def test_an_id_that_has_lost_its_zeros(tmp_path):
    table([], subject="001").to_csv(tmp_path / "a.csv", index=False)
    table([], subject="1").assign(session=2).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(DataError, match=r"a\.csv has subject 001 and b\.csv has subject 1\."):
        read(tmp_path)


def test_rows_that_are_pasted_twice_and_a_list_that_is_learnt_over_trials():
    rows = pd.DataFrame({"words": "ant bee owl", "typed": ["ant", "ant bee", "", ""]})
    assert len(read(rows, "words", "typed").lists) == 4
    twice = pd.concat([rows, rows])
    with pytest.raises(DataError, match="row 5: this is a copy"):
        read(twice, "words", "typed")
    assert len(read(twice.assign(trial=range(8)), "words", "typed").lists) == 8
    one_each = pd.DataFrame({"list": [1, 1, 2], "words": ["a b", "a b", "c d"], "typed": [*"aac"]})
    assert len(read(one_each, "words", "typed").events) == 7
    with pytest.raises(DataError, match="row 4: this is a copy"):
        read(pd.concat([one_each, one_each]), "words", "typed")


@pytest.mark.parametrize(
    ("name", "lists", "people"),
    [("P1 (1).csv", 1, 1), ("Copy of P1.tsv", 2, 1), ("P2.tsv", 2, 1), ("P2.csv", 1, 2)],
)
def test_a_copy_of_a_file_is_no_new_participant(tmp_path, name, lists, people):
    rows = pd.DataFrame(
        {"words": ["ant bee owl", "cat dog elk"], "typed": ["bee ant", "elk cat dog"]}
    )
    rows.to_csv(tmp_path / "P1.csv", index=False)
    rows[:lists].to_csv(tmp_path / name, sep="\t", index=False)
    dataset = read(tmp_path, "words", "typed")
    assert dataset.sessions["subject"].tolist() == ["P1", "P2"][:people]
    assert (f"{name} is a copy of P1.csv, and was left out." in dataset.notices) == (people == 1)


def test_an_id_column_that_is_empty_on_the_rows_of_lists():
    rows = pd.DataFrame(
        {"code": [*"aabb"], "words": ["x y", "", "z w", ""], "typed": "", "id": ["", "a", "", "b"]}
    )
    with pytest.raises(DataError, match="--subject"):
        read(rows, "words", "typed")
    assert read(rows, "words", "typed", "code").lists["subject"].tolist() == ["a", "b"]
    assert read(rows[:2], "words", "typed").lists["subject"].tolist() == ["a"]
    with pytest.raises(DataError, match="no column named kode"):
        read(rows, "words", "typed", "kode")


def test_the_subject_column_of_a_long_table_can_be_named():
    rows = table(in_turn("lamp")).assign(person="Ann")
    assert read(rows, subject="person").lists["subject"].tolist() == ["Ann"]


def test_a_loop_of_retrieval_practice_is_not_taken_for_a_warm_up():
    rows = pd.DataFrame({"words": ["a b", "c d", "e f"], "typed": ""})
    assert (
        len(read(rows.assign(**{"retrieval_practice.thisN": ["", 0, 1]}), "words", "typed").lists)
        == 3
    )
    first = rows.assign(**{"retrieval_practice.thisN": [0, "", ""]})
    with pytest.raises(DataError, match="a warm-up, or a part of the experiment"):
        read(first, "words", "typed")
    assert len(read(first.assign(practice=False), "words", "typed").lists) == 3


def test_a_cell_with_no_value_is_no_response_unless_it_was_studied():
    rows = pd.DataFrame({"words": ["a b", "c d", "none e"], "typed": ["NA", "undefined", "None"]})
    events = read(rows, "words", "typed").events
    assert events.query("trial_type == 'recall'")["item"].tolist() == ["None"]


@pytest.mark.parametrize(
    "fields",
    [
        {"pres_itemnos": [[0, 1, 2], [3, 4, 5]], "rec_itemnos": [[1, 2], [3, 4]]},
        {"pres_itemnos": [[2, 1, 0], [3, 4, 5]], "rec_itemnos": [[1, 2], [3, 4]], "listLength": 3},
        {"pres_itemnos": [[1, 2, 3], [4, 5, 6]], "recalls": [[0, 2], [1, -1]]},
    ],
)
def test_matrices_that_count_from_0(tmp_path, fields):
    savemat(tmp_path / "a.mat", {"data": fields | {"subject": np.ones((2, 1))}})
    with pytest.raises(DataError, match=r"row 1: .* must count from 1"):
        read(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sav", b"$FL2", "an SPSS file"),
        ("a.xls", b"\xd0\xcf", "an Excel 97-2003 workbook"),
        ("a.json", b'{"Name": "x"}', "is JSON, but holds no list"),
        ("a.json", b'[{"a": ', "damaged JSON"),
        ("a.h5", b"\x89HDF\r\n\x1a\n" + bytes(600), "damaged, or is not an HDF5 file"),
    ],
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(DataError, match=message):
            read(source)


def test_words_that_were_encoded_twice_are_restored():
    dataset = read(table(in_turn("NIÃ‘O")).replace("lamp", "NIÑO"))
    assert dataset.events["item"].tolist()[::5] == ["NIÑO", "NIÑO"]


def test_a_comment_in_an_annotation_is_no_part_of_the_word(tmp_path):
    (tmp_path / "0.lst").write_text("CAT\nDOG\n")
    (tmp_path / "0.ann").write_text("100\t1\tCAT\t#faint\n200\t-1\t<> # cough\n300\t2\tDOG#x\n")
    assert read(tmp_path).events["item"].tolist() == ["CAT", "DOG"] * 2


def test_settings_and_eye_tracking_beside_tables_do_not_stop_the_reading(tmp_path):
    table(in_turn("lamp")).to_csv(tmp_path / "p1.csv", index=False)
    (tmp_path / "p1.hdf5").write_bytes(b"cut short")
    (tmp_path / "settings.json").write_text("{ // not strict JSON")
    assert read(tmp_path).notices == [
        "Files in other formats than the data's were left out: settings.json, p1.hdf5."
    ]


def test_score_takes_the_subject_column(recallab):
    table(in_turn("lamp")).rename(columns={"subject": "who"}).to_csv("a.csv", index=False)
    assert "--subject" in recallab.error("score", "a.csv")
    assert recallab("score", "a.csv", "--subject", "who")["outcomes"]["correct"] == 1


@pytest.mark.parametrize("mark", [",", "."])
def test_milliseconds_with_a_mark_between_thousands(mark):
    said = table(in_turn("otter lamp stone"))
    times = [""] * 5 + ["950", f"2{mark}345", f"12{mark}000"]
    with pytest.raises(DataError, match=r"row 7: rt_ms reads as 2\.345 milliseconds"):
        read(said.assign(rt_ms=times))
    exact = [""] * 5 + [f"950{mark}125", f"2345{mark}500", "12000"]
    assert read(said.assign(rt_ms=exact)).events["time"][5:].tolist() == [0.950125, 2.3455, 12]


def test_distractor_accuracy_in_percent():
    with pytest.raises(DataError, match="distractor_accuracy reaches 45, but"):
        read(table(in_turn("otter")).assign(distractor_accuracy=45))


def test_vocalisations_as_r_and_spreadsheets_write_them():
    two = table(in_turn("otter"), in_turn("lamp"))
    found = read(two.assign(vocalisations=two["list"].map({1: "NA", 2: "1,5; 2.25"})))
    assert found.lists["vocalisations"].tolist() == ["", "1.5;2.25"]
    with pytest.raises(DataError, match="row 1: vocalisations is 'cough'"):
        read(two.assign(vocalisations="cough"))
