"""One made-up study, written in each format by this file, and measured by psifr and by us."""

import json
import random
import re
import shutil

import h5py
import hdf5storage
import numpy as np
import pandas as pd
import pytest
from psifr import fr
from scipy.io import savemat

from recallab.analysis.data import binary
from recallab.analysis.data.read import read
from recallab.analysis.errors import DataError
from recallab.analysis.measures.lags import lag_crp
from recallab.analysis.measures.positions import serial_position_curve
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.score import score

WORDS = [
    *["window", "garden", "pencil", "river", "jacket", "carpet", "forest", "bottle", "castle"],
    *["tiger", "cloud", "spoon", "ladder", "engine", "button", "meadow", "violin", "harbor"],
]
LENGTH, OUTSIDER = 6, "zebra"


def made_up_lists():
    rng = random.Random(1)
    for subject in (1, 2):
        words = rng.sample(WORDS, len(WORDS))
        for number in (1, 2, 3):
            studied = words[(number - 1) * LENGTH : number * LENGTH]
            said = rng.sample(studied, 4) + [OUTSIDER, studied[0], studied[0]][: number * subject]
            yield subject, number, studied, [] if (subject, number) == (2, 2) else said


LISTS = list(made_up_lists())
LONG = pd.DataFrame(
    [
        (subject, number, kind, position, item)
        for subject, number, studied, said in LISTS
        for kind, items in (("study", studied), ("recall", said))
        for position, item in enumerate(items, 1)
    ],
    columns=["subject", "list", "trial_type", "position", "item"],
)


def saved(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(path, index=False, **options)
    return path


def log(subject, first):
    """A session's events, with a practice list and a cough in every recall period."""
    practice = (subject, 0, ["apple", "stone"], ["stone"])
    events = [("SESS_START", -999, "n/a", -999)]
    for _, number, studied, said in [practice, *(one for one in LISTS if one[0] == subject)]:
        events += [("WORD", number, word, at) for at, word in enumerate(studied, first)]
        events += [("REC_START", number, "n/a", -999), ("REC_WORD_VV", number, "<>", -999)]
        events += [("REC_WORD", number, word, -999) for word in ["VV", *said]]
        events += [("REC_END", number, "n/a", -999)]
    return pd.DataFrame(events, columns=["type", "list", "item_name", "serialpos"])


def bids(folder):
    (root := folder / "study").mkdir()
    (root / "dataset_description.json").write_text("{}")
    saved(root / "participants.tsv", {"participant_id": ["sub-1", "sub-2"]}, sep="\t")
    for subject in (1, 2):
        events = log(subject, first=subject - 1).rename(columns={"type": "trial_type"})
        events.insert(0, "onset", events.index * 1.5)
        for kind, ending in (("beh", "beh"), ("ieeg", "events")):
            name = f"sub-{subject}/ses-1/{kind}/sub-{subject}_ses-1_task-FR_{ending}.tsv"
            saved(root / name, events, sep="\t").with_suffix(".json").write_text("{}")
    stopped = events.head(1)
    saved(root / "sub-2/ses-2/beh/sub-2_ses-2_task-FR_beh.tsv", stopped, sep="\t")
    return root


def archive(kind):
    return lambda folder: shutil.make_archive(folder / "study", kind, folder, bids(folder).name)


def penn_events():
    return pd.concat(log(subject, 1).assign(subject=subject) for subject in (1, 2))


def penn_json(folder):
    penn_events().assign(stim_params=None).to_json(folder / "events.json", orient="records")
    return folder / "events.json"


def penn_mat(folder):
    savemat(folder / "events.mat", {"events": penn_events().to_records(index=False)})
    return folder / "events.mat"


def merged(folder):
    return saved(folder / "merged.csv", fr.merge_free_recall(LONG))


def matrices(lists=LISTS):
    def padded(rows, blank, width):
        return [[*row, *[blank] * (width - len(row))] for row in rows]

    studied, said = [one[2] for one in lists], [one[3] for one in lists]
    positions = [
        [words.index(word) + 1 if word in words else -1 for word in responses]
        for words, responses in zip(studied, said, strict=True)
    ]
    return {
        "subject": np.array([[one[0]] for one in lists], float),
        "pres_itemnos": np.array([[WORDS.index(word) + 1 for word in row] for row in studied]),
        "recalls": np.array(padded(positions, 0, 8), float),
        "pres_items": np.array(studied, object),
        "rec_items": np.array(padded(said, "", 8), object),
    }


def mat_7(folder):
    savemat(folder / "a.mat", {"data": matrices()}, do_compression=True)
    return folder / "a.mat"


def mat_7_3(folder):
    hdf5storage.savemat(str(folder / "a.mat"), {"data": matrices()}, store_python_metadata=False)
    return folder / "a.mat"


def mat_nested(folder):
    parts = {"young": matrices(LISTS[:3]), "old": matrices(LISTS[3:])}
    savemat(folder / "a.mat", {"data": {"groups": parts}})
    return folder / "a.mat"


def jaxcmr(folder, ids=True):
    fields = matrices()
    with h5py.File(folder / "a.h5", "w") as file:
        file["data/subject"] = fields["subject"].T
        file["data/listLength"] = np.full((1, len(LISTS)), LENGTH)
        file["data/recalls"] = fields["recalls"].T
        file["data/pres_itemnos"] = np.tile(np.arange(1, LENGTH + 1), (len(LISTS), 1)).T
        if ids:
            file["data/pres_itemids"] = fields["pres_itemnos"].T
    return folder / "a.h5"


def jspsych_trials(word_rows):
    for subject in (1, 2):
        trials = [{"trial_type": "html-keyboard-response", "words": None, "response": "f"}]
        for _, _, studied, said in (one for one in LISTS if one[0] == subject):
            shown = ["<b>+</b>", *(f"<p>{word}</p>" for word in studied)] * word_rows
            trials += [{"trial_type": "html-keyboard-response", "words": one} for one in shown]
            trials += [{"trial_type": "survey-text", "response": {"Q0": "12"}}]
            trials += [{"trial_type": "survey-text", "response": {"Q0": "\n".join(said)}}]
            trials[-1] |= {} if word_rows else {"words": studied}
        trials += [{"trial_type": "survey-text", "response": {"comments": "good fun"}}]
        yield from (one | {"trial_index": at, "run_id": subject} for at, one in enumerate(trials))


def jspsych_csv(folder, word_rows=False):
    rows = [
        {key: json.dumps(cell) if isinstance(cell, list | dict) else cell for key, cell in row}
        for row in map(dict.items, jspsych_trials(word_rows))
    ]
    return saved(folder / "a.csv", rows), "words", "response", "run_id"


def jspsych_json(folder):
    (folder / "a.json").write_text(json.dumps({"trials": list(jspsych_trials(False))}))
    return folder / "a.json", "words", "response", "run_id"


def qualtrics(folder, header_rows=2):
    boxes = [f"Q1_{box}" for box in range(1, 9)]
    titles = ["StartDate", "Status", "ResponseId", "code", "words", *boxes]
    labels = ["Start Date", "Response Type", "Response ID", "code", "words", *["Type a word"] * 8]
    rows = [labels, [json.dumps({"ImportId": title}) for title in titles]][:header_rows]
    rows.append(["2020", "Survey Preview", "R_0", "9", "ant,bee", "ant"])
    rows += [["2020", "IP", f"R_{s}{n}", s, ",".join(words), *said] for s, n, words, said in LISTS]
    rows = [dict(zip(titles, row, strict=False)) for row in rows]
    return saved(folder / "a.csv", rows), "words", "Q1", "code"


def frame_of_lists(folder):
    return pd.DataFrame(LISTS, columns=["who", "list", "shown", "said"]), "shown", "said", "who"


FORMATS = {
    "BIDS": bids,
    "BIDS in a folder": lambda folder: bids(folder).parent,
    "BIDS as zip": archive("zip"),
    "BIDS as tar.gz": archive("gztar"),
    "Penn JSON": penn_json,
    "Penn events in MATLAB": penn_mat,
    "psifr merged": merged,
    "MATLAB 7": mat_7,
    "MATLAB 7.3": mat_7_3,
    "MATLAB nested": mat_nested,
    "jaxcmr": jaxcmr,
    "jaxcmr without IDs": lambda folder: jaxcmr(folder, ids=False),
    "jsPsych": jspsych_csv,
    "jsPsych with a row for each word": lambda folder: jspsych_csv(folder, word_rows=True),
    "jsPsych JSON": jspsych_json,
    "Qualtrics": qualtrics,
    "Qualtrics with two header rows": lambda folder: qualtrics(folder, header_rows=1),
    "DataFrame": lambda folder: LONG.rename(columns={"item": "Word"}).set_index("subject"),
    "DataFrame merged": lambda folder: fr.merge_free_recall(LONG),
    "DataFrame of lists": frame_of_lists,
    "DataFrame of events": lambda folder: penn_events(),
}


@pytest.fixture(scope="module")
def psifrs():
    data = fr.merge_free_recall(LONG)
    return fr.lag_crp(data).reset_index(), fr.spc(data).reset_index()


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_psifrs_measures(tmp_path, name, psifrs):
    source = FORMATS[name](tmp_path)
    dataset = read(*source) if isinstance(source, tuple) else read(source)
    assert dataset.lists[["subject", "list"]].values.tolist() == [[str(s), n] for s, n, *_ in LISTS]
    assert not dataset.lists["interrupted"].any()
    assert len(dataset.events) == len(LONG)
    if "jaxcmr" not in name:
        assert dataset.events["item"].tolist() == LONG["item"].tolist()
    events = score(dataset, Scoring()).events
    theirs, curve = psifrs
    theirs = theirs[theirs["possible"] > 0]
    ours = lag_crp(events).query("possible > 0")
    assert ours[["lag", "actual", "possible"]].values.tolist() == (
        theirs[["lag", "actual", "possible"]].values.tolist()
    )
    assert serial_position_curve(events)["recall"].tolist() == pytest.approx(
        curve["recall"].tolist()
    )


def test_a_merged_table_with_a_word_shown_twice():
    rows = [("study", 1, "a"), ("study", 2, "b"), ("study", 3, "a")]
    rows += [("recall", 1, "a"), ("recall", 2, "x"), ("recall", 3, "a")]
    table = pd.DataFrame([(1, 1, *row) for row in rows], columns=LONG.columns)
    assert "".join(read(fr.merge_free_recall(table)).events["item"]) == "abaaxa"


def test_broken_lists_of_a_log_are_kept_marked_and_named(tmp_path):
    events = log(1, first=0).assign(subject="A")
    begun = events.query("list == 1 and type == 'WORD'").head(2).assign(item_name="ant")
    events = pd.concat([begun, events]).query("not (list == 2 and serialpos == 0)")
    events = events.query("list != 3 or type == 'WORD'")
    dataset = read(pd.concat([events, log(2, first=0).assign(subject="B")]))
    assert dataset.lists["interrupted"].tolist() == [True] * 3 + [False] * 3
    assert dataset.events["item"].tolist()[:LENGTH] == LISTS[0][2]
    assert dataset.sessions["practice_words"].tolist() == ["apple;stone"] * 2
    assert dataset.notices == [
        "These lists were left out as practice: A session 1 list 0, B session 1 list 0.",
        "Lists that were begun again are marked as interrupted: A session 1 list 1.",
        "Lists that lack some of their words are marked as interrupted: A session 1 list 2.",
        "Lists that stop before the end of recall are marked as interrupted: A session 1 list 3.",
    ]


def test_list_0_is_real_where_a_log_marks_practice_otherwise():
    events = log(1, first=1).assign(subject="A")
    assert read(events.assign(practice=False)).lists["list"].tolist() == [0, 1, 2, 3]
    assert read(events.assign(list=events["list"] - 1)).lists["list"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("clock", [{}, {"onset": np.arange(len(log(1, 1)))}])
def test_a_log_that_is_pasted_twice_is_refused(clock):
    events = log(1, first=1).assign(subject="A", **clock)
    with pytest.raises(DataError, match=r"Remove the cop"):
        read(pd.concat([events, events]))


def test_structs_side_by_side_are_conditions_and_their_union_counts_once(tmp_path):
    assert read(mat_nested(tmp_path)).lists["condition"].unique().tolist() == [
        "data.groups.young",
        "data.groups.old",
    ]
    savemat(tmp_path / "a.mat", {"data": {"young": matrices(LISTS[:3]), "full": matrices()}})
    dataset = read(tmp_path / "a.mat")
    assert len(dataset.lists) == len(LISTS)
    assert "data.young was left out" in dataset.notices[0]


def test_a_struct_array_of_version_7_3(tmp_path):
    parts = [matrices(LISTS[:3]), matrices(LISTS[3:])]
    array = np.array([tuple(part.values()) for part in parts], [(key, object) for key in parts[0]])
    hdf5storage.savemat(str(tmp_path / "a.mat"), {"data": array}, store_python_metadata=False)
    assert read(tmp_path / "a.mat").events["item"].tolist() == LONG["item"].tolist()


def test_many_people_in_one_jspsych_file_never_become_one(tmp_path):
    path, *names = jspsych_csv(tmp_path)
    with pytest.raises(DataError, match=r"--subject\. The likely ones are: run_id"):
        read(path, *names[:2])
    saved(path, pd.read_csv(path).drop(columns="run_id"))
    with pytest.raises(DataError, match="several participants"):
        read(path, *names[:2])


def workbook(folder):
    LONG.to_excel(folder / "a.xlsx", index=False)
    return folder / "a.xlsx"


BINARY = {
    **{name: FORMATS[name] for name in ("MATLAB 7", "MATLAB 7.3", "MATLAB nested", "jaxcmr")},
    **{name: FORMATS[name] for name in ("BIDS as zip", "BIDS as tar.gz")},
    "workbook": workbook,
    "gzip": lambda folder: saved(folder / "a.csv.gz", LONG),
}


@pytest.mark.parametrize("count", [3, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", BINARY)
def test_a_mutated_file_gives_a_result_or_a_refusal_that_names_it(
    tmp_path, monkeypatch, name, count
):
    monkeypatch.setattr(binary, "SECONDS", 2)
    path = tmp_path / BINARY[name](tmp_path)
    whole, rng = path.read_bytes(), random.Random(name)
    for _ in range(count):
        content = bytearray(whole[: rng.randrange(len(whole)) if rng.random() < 0.1 else None])
        for _ in range(rng.randint(1, 8) if content else 0):
            content[rng.randrange(len(content))] = rng.randrange(256)
        path.write_bytes(content)
        try:
            assert len(read(path).lists)
        except DataError as refusal:
            assert re.search(r"a\.(mat|h5|xlsx|csv)|study|sub-|tsv|Almost nothing", str(refusal))
