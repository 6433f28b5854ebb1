"""IDs, rooms and status, with simulated people in place of the window."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from recallab import Study, readiness
from recallab.analysis.errors import DataError
from recallab.errors import StudyError
from recallab.experiment.header import read_header
from recallab.experiment.session import run_session
from recallab.experiment.simulated import SimulatedParticipant
from recallab.launcher import write_launcher
from recallab.locks import hold_person
from recallab.roster import Roster
from tests.lab_fixtures import analysed, attend, crash, files, study, study_in  # noqa: F401

# ruff: noqa: F811


def test_each_person_gets_the_next_free_lists_and_keeps_them(tmp_path):
    study = study_in(tmp_path, ", sessions: 2")
    headers = [read_header(attend(study, subject)) for subject in ("ann", "P002", "ann")]
    assert [(one.slot, one.session) for one in headers] == [(1, 1), (2, 1), (1, 2)]
    assert headers[0].person == headers[2].person != headers[1].person
    assert Roster(study).next_id().startswith("P003-")


def test_a_slot_taken_while_the_window_opened_is_not_given_twice(study):
    roster = Roster(study)
    booking = roster.book("slow")
    attend(study, "quick")
    assert (booking.header.slot, read_header(roster.open_journal(booking)).slot) == (1, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["P1"], "never overwritten"),
        (["P1", "--session", 1], "never overwritten"),
        (["p1"], "differs from P1 only in letter case"),
        (["../P2"], "cannot be an ID"),
        (["P1", "--session", 2], "session.sessions is 1"),
        (["P2", "--session", 2, "--set", "session.sessions=2"], "P2 has no session 1"),
        (["P2", "--set", "seed=1"], "made from other settings"),
        (["P2", "--set", "session.font=Nonesuch"], "no font named"),
    ],
)
def test_a_refusal_changes_nothing(study, recallab, words, message):
    attend(study, "P1")
    before = files(study.folder)
    assert message in recallab.error("run", *words)
    assert files(study.folder) == before


def test_resuming_needs_neither_the_old_config_nor_the_lists(study):
    path = crash(attend(study, "P1"))
    shutil.rmtree(study.lists)
    edited = Study(study.folder, {"seed": 9, "timing.word": 5, "stimuli.pool": "gone.txt"})
    assert attend(edited, "P1") == path
    dataset = analysed(study)
    assert dataset.lists["interrupted"].tolist() == [False, True, False, False]
    assert dataset.events.query("trial_type == 'study' and position == 2")["time"].max() <= 2.8


def test_a_later_session_is_refused_in_a_room_with_other_lists(tmp_path):
    first, other = (study_in(tmp_path / name, ", sessions: 2") for name in "ab")
    other = Study(other.folder, {"seed": 1})
    attend(other, "P9")
    shutil.copy(attend(first, "P1"), other.data)
    with pytest.raises(StudyError, match="had other lists"):
        Roster(other).book("P1")


def test_rooms_that_cannot_see_each_other_never_collide(tmp_path, recallab):
    office = study_in(tmp_path)
    for number in (1, 2):
        room = study_in(tmp_path / f"room{number}", f", rooms: 2, room: {number}")
        for _ in range(2):
            attend(room, Roster(room).next_id())
        shutil.copytree(room.data, office.data, dirs_exist_ok=True)
    dataset = analysed(office)
    assert dataset.sessions[["subject", "slot"]].values.tolist() == [
        [f"P00{slot}", slot] for slot in (1, 2, 3, 4)
    ]
    assert (dataset.notices, len(dataset.configs)) == ([], 1)
    assert recallab("status")["conditions"] == {"filler": 4, "paper": 12}


def test_an_id_typed_without_its_letters_starts_no_new_person(study, recallab):
    crash(attend(study, subject := Roster(study).next_id()))
    assert f"start of the ID {subject}" in recallab.error("run", "P001")


def test_computers_without_room_numbers_offer_different_ids(tmp_path, monkeypatch):
    offered = set()
    for name in ("LAB-1", "LAB-2", "LAB-3"):
        monkeypatch.setattr("platform.node", lambda name=name: name)
        monkeypatch.setattr(Path, "resolve", lambda _: Path("study"))
        offered.add(Roster(study_in(tmp_path)).next_id())
    assert len(offered) == 3


@pytest.mark.parametrize("hiding", ["icloud", "zip"])
def test_a_person_whose_journal_is_out_of_reach_is_not_forgotten(study, recallab, hiding):
    attend(study, "P1")
    subject = Roster(study).next_id()
    path = attend(study, subject)
    if hiding == "zip":
        shutil.move(shutil.make_archive("room", "zip", study.data), study.data)
    else:
        path.with_name(f".{path.name}.icloud").touch()
    path.unlink()
    assert Roster(study).next_id().startswith("P003")
    (problem,) = recallab("status")["problems"]
    assert subject in problem
    assert problem in recallab.error("run", subject)
    assert problem in recallab.error("score")


def test_a_running_list_is_not_flagged_and_its_person_is_held(study, recallab):
    crash(attend(study, "P1"))
    with hold_person(study, "P1"):
        (session,) = recallab("status")["sessions"]
        assert (session["state"], session["flags"]) == ("running", [])
        assert "another window" in recallab.error("withdraw", "P1", "--yes")
        assert "another window" in recallab.error("run", "P1")


def test_pilots_are_scored_when_they_are_named(study, recallab):
    roster = Roster(study)
    for _ in range(2):
        path = roster.open_journal(roster.book_pilot("pilot"))
        run_session(path, SimulatedParticipant(read_header(path), lambda one: one.words[:3]))
    assert "only pilots" in recallab.error("score")
    recallab("score", "data/pilot", "--out", "pilots.csv")
    assert Path("pilots.csv").read_text("utf-8").count(",recall,") == 2 * 2 * 3


def test_real_and_simulated_sessions_are_never_pooled(study, recallab):
    attend(study, "P1")
    path = attend(study, "S1")
    path.write_bytes(path.read_bytes().replace(b'"simulated":false', b'"simulated":true', 1))
    assert "mixed" in recallab("status")["problems"][0]
    for command in ("analyze", "export"):
        assert "never pooled" in recallab.error(command)


def test_a_setting_that_is_unknown_stops_a_resume_and_nothing_else(study, recallab):
    path = crash(attend(study, "P1"))
    path.write_bytes(path.read_bytes().replace(b'"timing":{', b'"timing":{"mask":1,', 1))
    assert "timing.mask" in recallab.error("run", "P1")
    attend(study, "P2")
    assert analysed(study).notices == []
    attend(Study(study.folder, {"timing.word": 1}), "P3")
    assert analysed(study).notices[0].endswith("the same timing.word.")


def test_an_earlier_copy_counts_once_and_is_named(study):
    path = attend(study, "P1")
    early = crash(Path(shutil.copy(path, study.data / "early.jsonl")))
    (study.data / f"._{path.name}").write_bytes(b"\0\5")
    dataset = analysed(study)
    assert dataset.lists["interrupted"].tolist() == [False] * 4
    assert dataset.notices == [f"{early} is a duplicate of {path}, and counts once."]


def test_a_session_resumed_on_two_computers_is_a_clash(study, tmp_path):
    path = crash(attend(study, "P1"))
    other = study_in(tmp_path / "other")
    shutil.copytree(study.data, other.data)
    attend(study, "P1"), attend(other, "P1", took_notes=True)
    shutil.copytree(other.data, study.data / "other")
    with pytest.raises(DataError, match=f"{path.name}.*they differ"):
        analysed(study)


@pytest.mark.parametrize("twin", ["P1", "p1"])
def test_one_id_given_in_two_rooms_is_named_and_can_be_mended(study, tmp_path, recallab, twin):
    attend(study, "P1")
    copy = Path(shutil.copy(attend(study_in(tmp_path / "other"), twin), study.data))
    with pytest.raises(DataError, match="started twice"):
        analysed(study)
    assert copy.name in recallab("status")["problems"][0]
    assert "Nothing was erased" in recallab.error("withdraw", "P1", "--yes")
    copy.write_bytes(copy.read_bytes().replace(f'"subject":"{twin}"'.encode(), b'"subject":"Q1"'))
    assert "P1 and Q1 were given the same lists" in analysed(study).notices[0]


def test_status_says_who_is_done_interrupted_or_flagged(study, recallab):
    assert "No sessions yet" in recallab.run("status").stdout
    attend(study, "P1")
    crash(attend(study, "P2"))
    attend(study, "P3", took_notes=True, sum_accuracy=0)
    damaged = crash(attend(study, "P4"))
    damaged.write_bytes(damaged.read_bytes().replace(b'"n":9,', b""))
    status = recallab("status", "--set", "exclusions.min_problems_judged=5")
    assert [(one["state"], one["lists"], one["flags"]) for one in status["sessions"]] == [
        ("done", 4, []),
        ("interrupted", 1, ["1 list interrupted"]),
        ("done", 4, ["took notes", "0% of sums right"]),
    ]
    assert f"{damaged.name}, line 10," in status["problems"][0]
    assert "2 done, 1 interrupted" in recallab.run("status").stdout
    assert read_header(attend(study, "P5")).slot == 5


def test_check_names_what_is_wrong(study, recallab, monkeypatch):
    def no_window(*_):
        raise readiness.SessionError("No window.")

    monkeypatch.setattr(readiness, "open_window", no_window)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5 * 10**6))
    settings = ["session.font=DejaVu Sans", "text.time_up=時間", "stimuli.pool=gone.txt"]
    result = recallab.run("check", *(word for one in settings for word in ("--set", one)))
    failed = "\n".join(line for line in result.stdout.splitlines() if line.startswith("FAILED"))
    assert result.exit_code == 1
    assert all(cause in failed for cause in ["5 MB free", "gone.txt", "'時間'", "No window."])


@pytest.mark.parametrize(
    ("platform", "name"), [("win32", "Start session.bat"), ("darwin", "Start session.command")]
)
def test_each_system_gets_its_launcher_and_an_edited_one_stays(
    tmp_path, monkeypatch, platform, name
):
    pretend = SimpleNamespace(platform=platform, executable=sys.executable)
    monkeypatch.setattr("recallab.launcher.sys", pretend)
    path = write_launcher(tmp_path)
    assert path.name == name
    assert (b"\r\n" in path.read_bytes()) == (platform == "win32")
    path.write_text("mine", "utf-8")
    assert write_launcher(tmp_path).read_text("utf-8") == "mine"


def test_check_warns_of_sample_consent_and_untranslated_text(study, recallab, monkeypatch):
    def no_window(*_):
        raise readiness.SessionError("No window.")

    def warnings(*settings):
        result = recallab.run("check", "--json", *(f"--set={one}" for one in settings))
        checks = json.loads(result.stdout)["checks"]
        return {one["name"]: one["detail"] for one in checks if one["state"] == "warning"}

    monkeypatch.setattr(readiness, "open_window", no_window)
    assert list(warnings()) == ["consent"]
    spanish = warnings("stimuli.language=es", "text.consent=Acepto")
    assert list(spanish) == ["text"]
    assert "debriefing" in spanish["text"]
    assert "consent" not in spanish["text"]
