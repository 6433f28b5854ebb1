import pandas as pd
import pytest

from recallab.analysis.data.table import REQUIRED, from_table
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.speech import transcripts
from recallab.analysis.scoring.speech.transcripts import Transcript, Word, attach


@pytest.fixture
def dataset(tmp_path):
    """One list, whose recording began a quarter of a second into recall."""
    (tmp_path / "a.wav").write_bytes(b"sound")
    study = pd.DataFrame([("P1", 1, "study", 1, "oak")], columns=REQUIRED)
    dataset = from_table(study.assign(recording=str(tmp_path / "a.wav"), recording_start=0.25))
    Transcript(
        sha256=transcripts.fingerprint(tmp_path / "a.wav"),
        stamp=transcripts.stamp(tmp_path / "a.wav"),
        model="any",
        language="en",
        words=[Word(item="oak", time=1.0, confidence=0.9)],
    ).save(tmp_path / "P1" / "session1-list1.json")
    return dataset


@pytest.mark.parametrize("destroyed", [False, True])
def test_words_are_timed_from_the_start_of_recall(dataset, tmp_path, destroyed):
    if destroyed:
        (tmp_path / "a.wav").unlink()
    said = attach(dataset, tmp_path).events.iloc[-1]
    assert said[["trial_type", "item", "time", "spoken"]].tolist() == ["recall", "oak", 1.25, True]


def test_a_filler_counts_only_if_it_was_studied_and_is_then_unsure():
    words = [Word(item=item, time=1, confidence=0.9, filler=True) for item in ("um", "sorry")]
    (row,) = transcripts.recall_rows({}, words, ["OAK", "SORRY"])
    assert (row["position"], row["item"], row["confidence"]) == (1, "sorry", 0)


def test_a_small_word_on_its_own_may_be_a_misheard_studied_one():
    def kept(item, lone):
        word = Word(item=item, time=1, confidence=0.9, filler=True, lone=lone)
        return bool(transcripts.recall_rows({}, [word], ["EYE", "TOE", "ICE CREAM", "LEMON"]))

    assert all([kept("i", True), kept("so", True), kept("cream", False), kept("lemons", False)])
    assert not any([kept("i", False), kept("so", False), kept("thanks", True)])


@pytest.mark.parametrize(
    ("talk", "kept"),
    [
        ("did i say male", ["male"]),
        ("let me see", []),
        ("catch up", ["catch up"]),
        ("i caught it", []),
    ],
)
def test_talk_that_sounds_like_a_studied_word_is_kept_for_review(talk, kept):
    words = [Word(item=item, time=1, confidence=0.9, filler=True) for item in talk.split()]
    rows = transcripts.recall_rows({}, words, ["MAIL", "SEA", "KETCHUP"])
    assert [(row["item"], row["confidence"]) for row in rows] == [(item, 0) for item in kept]


@pytest.mark.parametrize(("restart", "times"), [(2, [2]), (5, [1, 5])])
def test_a_false_start_is_no_second_recall(restart, times):
    start = Word(item="mole", time=1, confidence=0.9, filler=True, lone=True)
    words = [start, Word(item="mole", time=restart, confidence=0.9)]
    assert [row["time"] for row in transcripts.recall_rows({}, words, ["MOLE"])] == times


def test_a_transcript_in_the_first_format_opens(dataset, tmp_path):
    (tmp_path / "a.wav").unlink()
    (tmp_path / "P1" / "session1-list1.json").write_text(
        """{"format": 1, "sha256": "00", "stamp": "5 1", "model": "openai/whisper-small",
        "language": "en", "pool": "", "words": [{"item": "elm", "time": 2, "confidence": 0.4}],
        "problem": null}"""
    )
    said = attach(dataset, tmp_path).events.iloc[-1]
    assert said[["item", "time", "confidence", "sounds_like"]].tolist() == ["elm", 2.25, 0.4, ""]


def test_a_transcript_in_the_second_format_opens(dataset, tmp_path):
    (tmp_path / "a.wav").unlink()
    (tmp_path / "P1" / "session1-list1.json").write_text(
        """{"format": 2, "sha256": "00", "stamp": "5 1", "model": "m", "language": "en",
        "pool": "ab12", "problem": null, "words": [
        {"item": "um", "time": 1, "confidence": 0.9, "sounds_like": [], "filler": true},
        {"item": "yolk", "time": 2, "confidence": 0.4, "sounds_like": ["oak"], "filler": false}]}"""
    )
    whole = attach(dataset, tmp_path)
    assert whole.events[["item", "sounds_like"]].to_numpy().tolist()[1:] == [["yolk", "oak"]]
    assert whole.lists["vocalisations"].tolist() == ["1.25"]


def test_a_transcript_of_other_audio_is_not_used(dataset, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"another sound")
    with pytest.raises(DataError, match="recallab transcribe"):
        attach(dataset, tmp_path)


def test_an_interrupted_list_needs_no_transcript(dataset, tmp_path):
    dataset.lists["interrupted"] = True
    assert attach(dataset, tmp_path / "none").events["trial_type"].tolist() == ["study"]


@pytest.mark.parametrize(("text", "message"), [('{"format": 4}', "newer"), ('{"form', "damaged")])
def test_an_unreadable_transcript_is_refused(dataset, tmp_path, text, message):
    (tmp_path / "P1" / "session1-list1.json").write_text(text)
    with pytest.raises(DataError, match=message):
        attach(dataset, tmp_path)
