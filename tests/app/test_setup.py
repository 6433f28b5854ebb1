import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recallab import Study
from recallab.errors import StudyError
from recallab.experiment.header import Header
from recallab.list_store import ListStore, preview
from recallab.stimuli.pool import load_pool


def list_set(study, slot):
    return ListStore(study).write([slot])[slot]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def start_session(slot):
    lists = list_set(Study(), slot)[0]
    who = {"subject": f"P{slot}", "person": f"{slot:012}", "slot": slot}
    header = Header(**who, config={"format": 2}, lists=lists)
    header.create_journal(Path("data"))
    return lists


def words(lists):
    return {word for one in lists for word in one.words}


def test_init_writes_a_study_with_the_given_settings(recallab):
    design = "design=[{name: mine, pattern: ABCAB, cues: [C, null], weight: 2}, ABA]"
    made = recallab("init", "a/b", "--set", design, "--set", "text.goodbye=Adiós")
    assert [Path(name).stem for name in made["written"]] == [
        "Start session",
        "config",
        "questions",
        "text",
    ]
    config = Study("a/b").config
    assert config.design[0].cues == ("C", None) and config.text.goodbye == "Adiós"


def test_init_never_overwrites(recallab):
    Path("config.yaml").write_text("seed: 5\n", encoding="utf-8")
    assert recallab("init")["kept"] == ["config.yaml"]
    before = files()
    assert recallab("init")["written"] == []
    assert "never overwrites" in recallab.error("init", "--set", "seed=6")
    assert "seed" in recallab.error("init", "new", "--set", "seed=-1")
    assert files() == before and Study().config.seed == 5 and not Path("new").exists()


def test_init_leaves_screen_text_in_a_config_that_holds_it(recallab):
    Path("config.yaml").write_text("text: {goodbye: Bye}\n", encoding="utf-8")
    recallab("init")
    assert Study().config.text.goodbye == "Bye"
    assert "config.yaml exists" in recallab.error("init", "--set", "text.goodbye=Farewell")


def test_the_sheet_shows_the_lists_that_people_get(recallab):
    assert recallab("lists", "--participants", 2)["participants"] == 2
    rows = list(csv.reader(Path("lists/all_lists.csv").read_text("utf-8-sig").splitlines()))
    first = list_set(Study(), 2)[0][1]
    assert len(rows) == 1 + 2 * 31
    assert rows[33][:4] == ["2", "1", "1", first.condition] and tuple(rows[33][6:]) == first.words


def test_adding_participants_and_sessions_keeps_what_is_there(recallab):
    recallab("lists", "--participants", 2)
    before = preview(Study(), [1, 2])
    recallab("lists", "--participants", 5, "--set", "session.sessions=2")
    assert recallab("lists", "--participants", 1)["participants"] == 5
    after = preview(Study(".", {"session.sessions": 2}), [1, 2])
    assert [sessions[:1] for sessions in after] == before and len(after[0]) == 2


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("seed", 1, "seed was 2012 and is now 1"),
        ("design", "ABCA", "and is now ABCA"),
        ("session.lists", 5, "session.lists was"),
        ("stimuli.fillers", 0.5, "stimuli.fillers was"),
    ],
)
def test_changed_settings_are_refused_by_name(recallab, key, value, message):
    recallab("lists", "--participants", 1)
    before = files()
    assert message in recallab.error("lists", "--set", f"{key}={value}")
    for slot in (1, 2):
        with pytest.raises(StudyError, match="--replace"):
            list_set(Study(".", {key: value}), slot)
    assert preview(Study(".", {key: value}), [1]) != preview(Study(), [1])
    assert files() == before
    assert list_set(Study(".", {"timing.word": 3}), 1) == list_set(Study(), 1)


def test_an_edited_pool_is_refused_but_a_resaved_one_is_not(recallab):
    pool = load_pool().words[:900]
    Path("pool.txt").write_text("\n".join(pool), encoding="utf-8")
    recallab("init", "--set", "stimuli.pool=pool.txt")
    recallab("lists", "--participants", 1)
    Path("pool.txt").write_text("\n\n".join(reversed(pool)), encoding="utf-16")
    recallab("lists", "--participants", 1)
    Path("pool.txt").write_text("\n".join([*pool[1:], "zebra"]), encoding="utf-8")
    assert "stimuli.pool has lost abbey and has gained zebra" in recallab.error("lists")


def test_replace_keeps_the_lists_that_someone_was_run_on(recallab):
    recallab("lists", "--participants", 3)
    seen, unused = start_session(2), list_set(Study(), 1)
    Path("config.yaml").write_text("seed: 9\nsession: {sessions: 2}\n", encoding="utf-8")
    assert recallab("lists", "--participants", 1, "--replace")["kept"] == [2]
    first, second = list_set(Study(), 2)
    assert first == seen and not words(first) & words(second)
    assert list_set(Study(), 1)[0] != unused[0]
    assert not Path("lists/set_003.json").exists()
    Path("lists/set_002.json").unlink()
    assert "set_002.json is missing" in recallab.error("lists")


def test_deleting_the_lists_does_not_hide_a_change(recallab):
    seen = start_session(1)
    shutil.rmtree("lists")
    assert "no longer make the lists of set 1" in recallab.error("lists", "--set", "seed=1")
    assert list_set(Study(), 1) == [seen]


def test_a_newer_or_damaged_file_is_refused(recallab):
    list_set(Study(), 1)
    Path("lists/set_001.json").write_text(json.dumps({"format": 2}), encoding="utf-8")
    assert "newer recallab" in recallab.error("lists")
    Path("lists/set_001.json").write_text('{"format": 1, "sess', encoding="utf-8")
    assert "set_001.json is damaged" in recallab.error("lists")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("session.sessions=9", "too small"),
        ("stimuli.pool=absent.txt", "stimuli.pool: there is no file"),
        ("stimuli.language=es", "built-in pool is English"),
        ("stimuli.language=Spanish", "stimuli.language: give a language's code"),
    ],
)
def test_a_refusal_writes_nothing(recallab, setting, message):
    assert message in recallab.error("lists", "--set", setting)
    assert list(Path().iterdir()) == []


def test_lists_loads_no_heavy_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "recallab", "lists", "--participants", "1"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in loaded and not loaded & {"pandas", "scipy", "wordfreq", "numba", "matplotlib"}
