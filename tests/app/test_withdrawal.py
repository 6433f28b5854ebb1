import json
import os
import re
import shutil
from pathlib import Path

import pytest

from recallab.analysis.data.journals import read_journals
from recallab.analysis.report.folder import write_folder
from recallab.experiment.header import read_header
from recallab.files.stored import digest, write_atomic
from recallab.roster import Roster
from tests.lab_fixtures import analysed, attend, files, study, study_in  # noqa: F401

# ruff: noqa: F811


def test_withdraw_erases_one_person_and_frees_their_lists(study, recallab):
    path, other = attend(study, "P001"), attend(study, "P0011")
    (study.data / "stick").mkdir()
    shutil.copy(path, study.data / "stick" / "renamed.jsonl")
    theirs = [path.with_name(f"{path.stem}_list01.wav"), study.transcripts / "P001" / "1.json"]
    others = [other.with_name(f"{other.stem}_list01.wav"), study.transcripts / "P0011" / "1.json"]
    for file in [*theirs, *others, study.results / "report.html"]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("P001" if file not in others else "", "utf-8")
    before = files(study.folder)

    assert recallab.run("withdraw", "P001", input="n\n").exit_code == 1
    assert "Did you mean P001" in recallab.error("withdraw", "p001", "--yes")
    assert "no journal of P7" in recallab.error("withdraw", "P7", "--yes")
    assert files(study.folder) == before

    assert recallab.run("withdraw", "P001", input="y\n").exit_code == 0
    after = files(study.folder)
    assert all(after[file] == before[file] for file in [other, *others])
    for file, content in after.items():
        left = f"{file.relative_to(study.folder)} {content}".lower()
        assert "p001" not in left.replace("p0011", "")
    assert re.fullmatch("P001-[A-Z]{3}-2", Roster(study).next_id())
    assert read_header(attend(study, "P001-2")).slot == 1


def test_withdraw_erases_every_analysis_and_no_other_result(study, recallab):
    attend(study, "P1")
    recallab("score")
    for folder in (study.results, study.results / "strict"):
        write_folder(folder, {"report.html": b"P1", "tables/people.csv": b"P1"}, {})
    mine = [study.results / name for name in ("notes.txt", "power/results.json", "tables/my.csv")]
    for path in mine:
        write_atomic(path, "mine")
    assert recallab("withdraw", "P1", "--yes")["kept"] == ["notes.txt", "power", "tables"]
    assert sorted(files(study.results)) == mine


def test_a_copy_that_brings_a_withdrawn_person_back_is_never_analysed(study, recallab):
    path = attend(study, "P1")
    old = path.read_bytes()
    recallab("withdraw", "P1", "--yes")
    newcomer = attend(study, "P1")
    returned = study.data / "room2" / path.name
    returned.parent.mkdir()
    returned.write_bytes(old)

    dataset = analysed(study)
    assert list(dataset.sources) == [newcomer.name]
    assert "withdrew" in dataset.notices[0]
    recallab("withdraw", "P1", "--yes")
    assert list(study.data.rglob("*.jsonl")) == [newcomer]


def test_a_journal_without_its_first_line_stops_only_its_own_person(study, recallab):
    path = attend(study, "P1")
    path.write_bytes(path.read_bytes()[50:])
    assert "line 1" in recallab.error("run", "P1")
    assert Roster(study).book("P2").path is None
    recallab("withdraw", "P1", "--yes")
    assert not path.exists()


def decisions(*responses):
    return json.dumps(
        {
            "format": 1,
            "responses": [
                {"of": [subject, 1, 1, "0"], "position": 1, "text": text, "items": []}
                for subject, text in responses
            ],
        }
    )


def test_of_two_people_with_one_id_only_the_one_that_is_named_is_erased(study, tmp_path, recallab):
    attend(other := study_in(tmp_path / ".other"), "P0")
    paths = [attend(study, "P1"), Path(shutil.copy(attend(other, "P1"), study.data))]
    headers = [read_header(path) for path in paths]
    words = [header.numbered_lists()[1].words[0] for header in headers]
    write_atomic(study.review / "decisions.json", decisions(*(("P1", word) for word in words)))
    for number, path in enumerate(paths):
        write_atomic(wav := path.with_name(f"{path.stem}_list01.wav"), path.name)
        write_atomic(
            study.transcripts / "P1" / f"{number}.json", json.dumps({"sha256": digest(wav)})
        )
    before = files(study.folder)

    refusal = recallab.error("withdraw", "P1", "--yes")
    assert all(re.search(rf"{one.person}, tested 20\d\d-", refusal) for one in headers)
    assert "someone else" in recallab.error("withdraw", "P1", "--yes", "--person", "0" * 12)
    assert files(study.folder) == before

    said = recallab.run("withdraw", "P1", "--person", headers[0].person, input="y\n")
    assert re.search(r"tested 20\d\d-\d\d-\d\d \d\d:\d\d", said.stderr)
    assert f"withdraw P1 --person {headers[0].person}" in said.stdout
    assert list(analysed(study).sources) == [paths[1].name]
    assert [path.name for path in files(study.transcripts)] == ["1.json"]
    left = json.loads((study.review / "decisions.json").read_bytes())["responses"]
    assert [one["text"] for one in left] == [words[1]]


def test_copies_are_erased_and_what_cannot_be_is_named(study, recallab):
    path, _ = attend(study, "P1"), attend(study, "P1-2")
    recallab("score")
    recallab("export")
    recallab("export", "--out", "shared")
    shutil.copytree(study.export, "export (conflicted copy)")
    shutil.copy("export/tables/events.csv", "export/tables/events-LABPC.csv")
    shutil.copy("results/scored.csv", "results/scored 2.csv")
    for name in ("review/decisions (1).json", "review 2/decisions.json"):
        write_atomic(Path(name), decisions(("P1", "theirs"), ("P1-2", "kept")))
    for name in ("P1/a (1).json", "P1 (conflicted copy)/a.json", "P1-2/a.json", "P1-PC/a.json"):
        write_atomic(study.transcripts / name, "{}")
    for name in (f"data/.stversions/{path.name}~1", f"data 2/{path.name}", f"old/{path.name}"):
        write_atomic(Path(name), path.read_bytes())
    shutil.move(shutil.make_archive("day1", "zip", study.data), study.data)

    said = recallab("withdraw", "P1", "--yes")
    named = {Path(one).as_posix() for one in said["remaining"]}
    assert named == {"data/day1.zip", f"old/{path.name}", "shared", "transcripts/P1-PC"}
    for file, content in files(".").items():
        if not file.as_posix().startswith(tuple(named)):
            assert not re.search(r"P1(?!-2)|,recall,|theirs", f"{file} {content}"), file
    assert (study.transcripts / "P1-2" / "a.json").exists()
    assert b"kept" in Path("review 2/decisions.json").read_bytes()
    assert "who withdrew" in recallab("status")["notices"][0]
    assert recallab("export")["n_subjects"] == 1


def test_a_mark_in_one_room_holds_for_a_copy_in_another(study, recallab):
    path, other = attend(study, "P1"), attend(study, "P2")
    shutil.copytree(study.data, ".room2")
    recallab("withdraw", "P1", "--yes")
    (study.data / "room1").mkdir()
    shutil.move(next(study.data.glob("*.withdrawn")), study.data / "room1")
    shutil.move(".room2", study.data / "room2")
    for data in (study.data, study.data / "room2"):
        assert list(read_journals(data).sources) == [other.name]
    assert list(recallab("export")["codes"]) == ["P2"]
    assert "withdrew" in recallab.error("score", study.data / "room2" / path.name, "--out", "x.csv")


@pytest.mark.skipif(os.name == "nt", reason="making links needs special rights")
def test_a_linked_room_is_seen_by_every_command(tmp_path, recallab):
    office, room = study_in(tmp_path), study_in(tmp_path / ".room")
    attend(office, "P1")
    path = attend(room, "P2")
    (office.data / "room").symlink_to(room.data)
    assert recallab("status")["participants"] == recallab("export")["n_subjects"] == 2
    recallab("withdraw", "P2", "--yes")
    assert not path.exists()
    assert list(room.data.glob("*.withdrawn"))


def test_an_id_in_other_letter_case_still_erases_all_that_is_filed_under_it(study, recallab):
    person = read_header(attend(study, "P1")).person
    write_atomic(study.review / "decisions.json", decisions(("P1", "theirs"), ("P2", "kept")))
    write_atomic(study.transcripts / "P1" / "1.json", "{}")
    recallab("withdraw", "p1", "--person", person, "--yes")
    left = json.loads((study.review / "decisions.json").read_bytes())["responses"]
    assert [one["text"] for one in left] == ["kept"]
    assert not files(study.transcripts)


def test_an_analysis_outside_results_is_named(study, recallab):
    attend(study, "P1")
    write_folder(Path("strict"), {"report.html": b"P1"}, {})
    write_folder(Path("rehearsal"), {"report.html": b"sim001"}, {"simulated": True})
    write_atomic(Path("mine/results.json"), "mine")
    assert recallab("withdraw", "P1", "--yes")["remaining"] == ["strict"]
