"""The real PsychoPy window, with real X key events."""

import json
import random
import shutil
import signal
import string
import subprocess
import time

import pytest

from recallab.analysis.data.journals import read_journals
from recallab.experiment.record import read_record
from recallab.launcher import write_launcher
from tests.window_fixtures import wait_until


def words_of(driver, number=1):
    return [word for word, *_ in read_record(driver.journal).lists[number].responses]


@pytest.mark.slow
def test_analyze_reports_exactly_the_transitions_that_were_typed(window, recallab):
    settings = {"design": "[ABCDABEFABGHIA]", "stimuli.fillers": 0, "timing.recall": 8}
    driver = window("run", "P1", settings=settings | {"timing.distractor": 0.3})
    # I→B is made on the first list. On the second, A→B is made after I→B was passed up.
    for number, roles in [(1, "IBAC"), (2, "IABxCD")]:
        assert "cue" not in driver.go_to("recall")
        word = dict(zip("ABCDABEFABGHIA", driver.studied(number), strict=True)) | {"x": "qqq"}
        driver.type("".join(word[role] + "\n" for role in roles))
    assert "finished with 2 of 2 lists" in driver.finish()

    results = recallab("analyze")
    assert (results["n_lists"], results["n_transitions"]) == (2, 6)
    counts = {kind: (one["made"], one["possible"]) for kind, one in results["transitions"].items()}
    assert (counts["I->B"], counts["A->B"]) == ((1, 2), (1, 1))
    assert "finished session 1" in recallab.error("run", "P1")


@pytest.mark.slow
def test_2000_brief_presses_at_30_a_second_arrive_complete_and_in_order(window, display):
    from Xlib import X
    from Xlib.display import Display
    from Xlib.ext.xtest import fake_input

    chance = random.Random(1)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(250)]
    text = "".join(word + "\n" for word in words)
    driver = window("run", "P1", settings={"timing.recall": 600})
    driver.go_to("recall")
    before = len(driver.events)

    server, start = Display(display), time.perf_counter()
    for number, character in enumerate(text):
        code = server.keysym_to_keycode(0xFF0D if character == "\n" else ord(character))
        for action, after in [(X.KeyPress, 0), (X.KeyRelease, 0.008)]:
            time.sleep(max(start + number / 30 + after - time.perf_counter(), 0))
            fake_input(server, action, code)
            server.sync()
    server.close()
    driver.press("ctrl+shift+p")
    driver.screen("paused")

    keys = [one["key"] for one in driver.events[before:] if one["event"] == "key"]
    assert len(text) == 2000
    assert keys == [key.replace("\n", "return") for key in text] + ["pause"]
    assert words_of(driver) == words


@pytest.mark.slow
def test_rollover_held_keys_layouts_and_the_experimenters_keys(window, recallab, need):
    need(shutil.which("setxkbmap"), "setxkbmap is not installed")
    driver = window("run", "P1", settings={"timing.recall": 600, "timing.word": 0.1})
    driver.go_to("fixation")
    try:
        driver.x("xdotool", "keydown", "k")
        recall = driver.screen("recall")
        while driver.wait("key", key="k", held=True)["t"] < recall["t"]:
            pass
    finally:
        driver.x("xdotool", "keyup", "k")
    overlapping = "keydown c keydown a keyup c keydown t keyup a keyup t"
    driver.x("xdotool", *overlapping.split(), "key", "Return")
    driver.press("D", "o", "o", "x", "shift+BackSpace", "Escape", "r", "asterisk", "KP_Enter")
    driver.wait("response", word="Door*")
    try:
        # The same three keys, by their place on the keyboard, and then Return.
        for layout in ("de", "fr", "ru"):
            driver.x("setxkbmap", layout)
            driver.press("24", "29", "47", "36")
            driver.wait("response")
        driver.press("ctrl+shift+F12")
        driver.screen("paused")
    finally:
        driver.x("setxkbmap", "us")
    assert words_of(driver) == ["cat", "Door*", "qzö", "aym", "йнж"]

    assert recallab("status")["sessions"][0]["state"] == "running"
    assert "another window" in recallab.error("withdraw", "P1", "--yes")
    assert "another window" in recallab.error("run", "P1")
    driver.press("2")
    driver.screen("note")
    driver.type("Door slammed, twice\n")
    driver.screen("paused")
    driver.press("3")
    assert "Start P1 again" in driver.output()
    (session,) = recallab("status")["sessions"]
    assert (session["state"], session["notes"]) == ("interrupted", ["Door slammed, twice"])
    assert session["flags"][0] == "1 list interrupted"


@pytest.mark.slow
def test_a_stolen_keyboard_is_taken_back_and_a_freeze_is_noticed(window, display):
    from Xlib import X
    from Xlib.display import Display

    driver = window("run", "P1", settings={"session.lists": 3, "timing.recall": 3})
    driver.go_to("recall")
    server = Display(display)
    thief = server.screen().root.create_window(0, 0, 9, 9, 0, X.CopyFromParent)
    thief.map()
    thief.set_input_focus(X.RevertToParent, X.CurrentTime)
    server.sync()
    driver.wait("focus", gained=True)
    driver.type("back\n")
    server.close()

    driver.go_to("recall")
    driver.process.send_signal(signal.SIGSTOP)
    driver.type("frozen\n")
    time.sleep(4)
    driver.process.send_signal(signal.SIGCONT)

    driver.screen("ready")
    driver.x("xdotool", "keydown", "Return")
    try:
        driver.screen("questions")
        for _ in range(20):
            driver.wait("key", key="return", held=True)
        assert not driver.has("screen", kind="noticed_pattern")
    finally:
        driver.x("xdotool", "keyup", "Return")
    lists = read_record(driver.journal).lists
    assert [lists[number].disturbance for number in (1, 2, 3)] == ["lost focus", "stall", ""]
    assert [words_of(driver, number) for number in (1, 2, 3)] == [["back"], ["frozen"], []]


@pytest.mark.slow
def test_nothing_is_kept_of_someone_who_declines(window, tmp_path):
    driver = window("run", "P1")
    driver.screen("consent")
    driver.press("space", "Return", "n")
    wait_until(lambda: driver.press("space") or driver.process.poll() is not None, "the end")
    assert "nothing was kept" in driver.output()
    assert [
        path.name for path in (tmp_path / "data").rglob("*.*") if "p1" in path.name.lower()
    ] == []


def test_a_missing_monitor_is_refused(window):
    said = window("run", "P1", settings={"session.monitor": 2}).output(code=1)
    assert "session.monitor is 2, but this computer has 1" in said


@pytest.mark.slow
def test_the_launcher_asks_for_an_id_and_offers_the_next(window, tmp_path):
    folder = tmp_path / "my study's $folder"
    folder.mkdir()
    (folder / "config.yaml").write_text("session: {rooms: 2, room: 2}", "utf-8")
    driver = window(folder=folder, program=[write_launcher(folder)], stdin=subprocess.DEVNULL)
    driver.focus()
    wait_until(lambda: driver.picture().convert("L").getextrema()[1] > 200, "the question")
    # A key that beats the flip is dropped.
    wait_until(lambda: driver.press("Return") or driver.has("start"), "the session")
    driver.screen("consent")
    driver.press("ctrl+shift+p")
    driver.screen("paused")
    driver.press("3")
    assert "P002, session 1: stopped" in driver.process.communicate()[0]


@pytest.mark.slow
def test_a_pilot_is_short_and_never_counts(window, recallab, tmp_path):
    driver = window("run", "--pilot", settings={"session.lists": 30, "timing.recall": 0.1})
    assert "finished with 2 of 2 lists" in driver.finish()
    assert not (tmp_path / "lists").exists()
    status = recallab("status")
    assert (status["participants"], status["pilots"]) == (0, 1)
    assert "Pilot sessions never count" in recallab.error("analyze")


@pytest.mark.slow
def test_a_full_disk_stops_the_session_and_what_was_written_opens(window):
    resource = pytest.importorskip("resource")
    driver = window("run", "P1", settings={"timing.recall": 600})
    driver.go_to("recall")
    driver.type("kept\n")
    driver.wait("response")
    # As on a full disk, the system writes part of a line and refuses the rest.
    limit = driver.journal.stat().st_size + 500
    resource.prlimit(driver.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    driver.type("x" * 30)
    said = driver.output(code=1)
    assert "cannot be saved" in said
    assert "free some space" in said
    assert "Traceback" not in said
    dataset = read_journals([driver.journal])
    assert dataset.events.query("trial_type == 'recall'")["item"].tolist() == ["kept"]
    assert dataset.lists["interrupted"].tolist() == [True]


@pytest.mark.slow
def test_check_measures_the_display_and_tries_the_keyboard(window, tmp_path):
    driver = window("check", "--json")
    driver.focus()
    wait_until(lambda: driver.type("wrong\n") or driver.process.poll() is not None, "the end")
    found = {one["name"]: one for one in json.loads(driver.process.communicate()[0])["checks"]}
    assert driver.process.returncode == 1
    assert found.pop("timing")["state"] in ("ok", "warning")
    assert {name: one["state"] for name, one in found.items()} == {
        **dict.fromkeys(["write access", "disk space", "lists", "glyphs", "display"], "ok"),
        "consent": "warning",
        "vsync": "warning",
        "keyboard": "FAILED",
    }
    assert not list(tmp_path.iterdir())


def test_without_a_display_nothing_is_written(window, tmp_path):
    said = window("run", "P1", env={"DISPLAY": ""}).output(code=1)
    assert "A window cannot be opened: this terminal has no display" in said
    assert "Traceback" not in said
    assert not list(tmp_path.iterdir())
