import hashlib
from dataclasses import replace

import pytest

from recallab.analysis.data.journals import read_journals
from recallab.analysis.data.read import read
from recallab.analysis.errors import DataError
from recallab.analysis.report.procedure import procedure
from recallab.experiment.errors import SessionError
from recallab.experiment.header import read_header
from recallab.experiment.record import read_record
from recallab.experiment.simulated import simulate_session
from recallab.experiment.skim import skim_record
from recallab.stimuli.lists import StudyList

LISTS = [
    StudyList("practice", ("p", "q"), ("oak", "pen"), None, True),
    StudyList("cued", ("A", "B", "A"), ("ant", "bell", "ant"), "bell"),
    StudyList("free", ("A", "B", "A"), ("dog", "egg", "dog"), "egg"),
]
CONFIG = {"timing": {"word": 1, "gap": 0.5, "recall": 20}, "stimuli": {"language": "en"}}


@pytest.fixture
def journal(tmp_path):
    def recall(studied):
        return [("NULL", 2.0), (studied.words[0], 19.85)]

    return simulate_session(tmp_path, "007", 3, LISTS, CONFIG, recall, noticed_pattern=True)


def test_a_journal_alone_gives_the_whole_dataset(journal):
    dataset = read_journals([journal])
    columns = ["trial_type", "position", "item", "role", "time", "unfinished"]
    assert dataset.events.query("list == 1")[columns].values.tolist() == [
        ["study", 1, "ant", "A", 0.0, False],
        ["study", 2, "bell", "B", 1.5, False],
        ["study", 3, "ant", "A", 3.0, False],
        ["cue", 1, "bell", "B", 0.0, False],
        ["recall", 1, "NULL", "", 2.0, False],
        ["recall", 2, "an", "", 19.85, True],
    ]
    assert dataset.events["submit_time"].dropna().tolist() == [2.4, 20, 2.4, 20]
    assert dataset.lists[["list", "condition", "distractor_answered"]].values.tolist() == [
        [1, "cued", 3],
        [2, "free", 3],
    ]
    facts = {"subject": "007", "simulated": True, "complete": True, "noticed_pattern": True}
    facts |= {"took_notes": False, "practice_words": "oak;pen", "language": "en", "slot": 3}
    assert dataset.sessions[list(facts)].to_dict("records") == [facts]
    assert dataset.sources == {journal.name: hashlib.sha256(journal.read_bytes()).hexdigest()}


def test_an_interrupted_list_holds_only_what_was_shown(journal):
    whole = journal.read_bytes()
    journal.write_bytes(whole[: whole.index(b'"list":2,"position":3')])
    dataset = read_journals([journal])
    assert dataset.events.query("list == 2")["item"].tolist() == ["dog", "egg"]
    assert dataset.lists["interrupted"].tolist() == [False, True]
    assert not dataset.sessions["complete"].any()
    assert dataset.sessions["took_notes"].isna().all()


def test_a_session_that_stopped_in_practice_is_counted_but_has_no_lists(journal, tmp_path):
    whole = journal.read_bytes()
    journal.write_bytes(whole[: whole.index(b'"kind":"practice_done"')])
    with pytest.raises(DataError, match="nothing to analyse"):
        read_journals([journal])
    judging = CONFIG | {"session": {"judgement": True}}
    dataset = read_journals(
        [journal, simulate_session(tmp_path, "8", 4, LISTS, judging, lambda _: [])]
    )
    assert dataset.sessions["complete"].tolist() == [False, True]
    assert dataset.events["judgement_time"].dropna().tolist() == [0.5] * 6
    assert len(dataset.configs) == 2


def test_a_simulated_journal_is_reproducible(tmp_path):
    first, second = (
        simulate_session(tmp_path / name, "S1", 1, LISTS, CONFIG, lambda one: one.words)
        for name in "ab"
    )
    assert first.read_bytes() == second.read_bytes()


def test_skimming_a_journal_gives_the_record_that_reading_it_gives(journal):
    header, lines = read_header(journal), journal.read_bytes().splitlines(keepends=True)
    for end in range(1, len(lines) + 1):
        journal.write_bytes(b"".join(lines[:end]))
        skimmed, read = vars(skim_record(journal, header)), vars(read_record(journal))
        assert skimmed.pop("seconds") == pytest.approx(read.pop("seconds"))
        assert skimmed == read
    for lost in range(1, len(lines) - 1):
        journal.write_bytes(b"".join(lines[:lost] + lines[lost + 1 :]))
        with pytest.raises(SessionError, match="out of sequence"):
            skim_record(journal, header)


def test_someone_who_left_during_practice_is_in_no_export_or_count(recallab, tmp_path):
    study = tmp_path / "data"
    for slot, (who, group) in enumerate({"stayed": "x", "left": "y"}.items(), 1):
        lists = [replace(one, group=group) for one in LISTS]
        journal = simulate_session(study, who, slot, lists, CONFIG, lambda shown: shown.words[:1])
    whole = journal.read_bytes()
    journal.write_bytes(whole[: whole.index(b'"list":-1,"position":2')])
    assert list(recallab("export", study, "--out", "shared")["codes"]) == ["stayed"]
    assert read("shared").sessions["subject"].tolist() == ["P01"]
    assert procedure(read(study))["Participants"].startswith("By group, there were 1 in x. ")
