"""The microphone, on a scripted sound card and on a real driver."""

import errno
import os
import subprocess
import sys
import time
import wave
from types import SimpleNamespace

import numpy as np
import pytest

from recallab.experiment import microphone as module
from recallab.experiment.errors import SessionError
from recallab.experiment.microphone import GONE, Microphone, check_microphone
from recallab.experiment.recorder import MUTED
from tests.speech_fixtures import virtual_microphone  # noqa: F401
from tests.window_fixtures import wait_until

# ruff: noqa: F811

ROOM, VOICE = 30, 8000


class Card:
    """Stands in for sounddevice and the clock: a block of 20 ms arrives whenever time passes."""

    PortAudioError = OSError

    def __init__(self):
        self.now, self.level, self.rates = 100.0, ROOM, (16_000, 48_000)
        self.default, self.plugged = SimpleNamespace(hostapi=0), [("Card", 0)]

    def query_devices(self, *which):
        same = {"default_samplerate": 48_000.0, "max_input_channels": 1}
        devices = [
            {"index": index, "name": name, "hostapi": system, **same}
            for index, (name, system) in enumerate(self.plugged)
        ]
        return devices[which[0] or 0] if which else devices

    def _terminate(self):
        pass

    _initialize = _terminate

    def check_input_settings(self, *_, samplerate):
        if samplerate not in self.rates:
            raise OSError

    def InputStream(self, _rate, size, index, *_, callback):
        self.size, self.callback, self.opened = size, callback, self.plugged[index]
        return SimpleNamespace(start=lambda: None, close=lambda: None)

    def perf_counter(self):
        return self.now

    def sleep(self, seconds, level=None, late=0.0, overflow=False):
        block = np.full((self.size, 1), self.level if level is None else level, np.int16)
        for _ in range(round(seconds / 0.02)):
            self.now += 0.02 + late
            self.callback(block, self.size, None, SimpleNamespace(input_overflow=overflow))
            self.now -= late


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setitem(sys.modules, "sounddevice", card)
    monkeypatch.setattr(module, "time", card)
    return card


def samples(path):
    with wave.open(str(path)) as wav:
        return np.frombuffer(wav.readframes(wav.getnframes()), "<i2"), wav.getframerate()


@pytest.mark.parametrize("rate", [16_000, 48_000])
def test_a_sound_is_found_at_its_time_on_the_callers_clock(card, tmp_path, rate):
    card.rates = (rate,)
    with Microphone() as microphone:
        card.sleep(1, VOICE)
        card.sleep(0.2, late=0.015)
        start = microphone.start(tmp_path / "a.wav", lambda: card.now - 60)
        card.sleep(0.5)
        spoken_at = card.now - 60
        card.sleep(0.1, VOICE)
        facts = microphone.stop()
        card.sleep(1, VOICE)
    sound, saved_rate = samples(tmp_path / "a.wav")
    assert (saved_rate, len(sound)) == (rate, 0.6 * rate)
    assert start + np.argmax(sound == VOICE) / rate == pytest.approx(spoken_at, abs=1e-6)
    assert facts == (start, 0.6, -12.2, None)


def test_dropped_sound_does_not_move_later_words(card, tmp_path):
    with Microphone() as microphone:
        microphone.start(tmp_path / "a.wav", card.perf_counter)
        card.sleep(1)
        card.now += 0.3
        card.sleep(0.02, VOICE, overflow=True)
    assert np.argmax(samples(tmp_path / "a.wav")[0] == VOICE) == 1.3 * 16_000


def test_a_recording_is_never_overwritten(card, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"earlier")
    with Microphone() as microphone, pytest.raises(SessionError, match=r"a\.wav cannot be saved"):
        microphone.start(tmp_path / "a.wav", card.perf_counter)
    assert (tmp_path / "a.wav").read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        pytest.param([(5, 0)], MUTED, id="muted from the start"),
        pytest.param([(1, 0)], MUTED, id="muted throughout a short list"),
        pytest.param([(2, ROOM), (1, VOICE), (5, 1)], MUTED, id="muted part way"),
        pytest.param([(20, ROOM)], None, id="a person who recalls nothing"),
        pytest.param([(1, 0), (1, VOICE), (20, 0)], None, id="noise suppression"),
    ],
)
def test_no_signal_is_a_problem_and_a_pause_is_not(card, tmp_path, script, problem):
    with Microphone() as microphone:
        microphone.start(tmp_path / "a.wav", card.perf_counter)
        for seconds, level in script:
            card.sleep(seconds, level)
        if problem and script[-1][0] > 4:
            assert wait_until(microphone.problem, "the problem") == problem
        assert microphone.stop().problem == problem


def test_under_noise_suppression_a_slow_first_word_is_no_problem(card, tmp_path):
    with Microphone() as microphone:
        microphone.start(tmp_path / "a.wav", card.perf_counter)
        for level in (0, VOICE, 0, VOICE):
            card.sleep(1, level)
        microphone.stop()
        microphone.start(tmp_path / "b.wav", card.perf_counter)
        card.sleep(8, 0)
        wait_until(lambda: (tmp_path / "b.wav").stat().st_size > 7 * 32_000, "the writer")
        assert microphone.problem() is None
        assert microphone.stop().problem == MUTED


def test_a_full_disk_is_noticed_and_what_was_saved_opens(card, tmp_path, monkeypatch):
    def sync(file):
        if os.fstat(file).st_size > 50_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with Microphone() as microphone:
        microphone.start(tmp_path / "a.wav", card.perf_counter)
        card.sleep(3)
        assert "No space left" in wait_until(microphone.problem, "the problem")
    assert len(samples(tmp_path / "a.wav")[0]) == 2 * 16_000


@pytest.mark.parametrize(
    ("level", "ok", "words"),
    [
        (VOICE, True, "-12 dB"),
        (ROOM, False, "quiet"),
        (-32768, False, "clips"),
        (0, False, "muted"),
    ],
)
def test_the_check_judges_the_level(card, level, ok, words):
    card.level = level
    passed, message = check_microphone()
    assert passed == ok
    assert words in message


def test_a_microphone_that_windows_lists_several_times_is_found_by_name(card):
    card.plugged = [("Webcam mic", 0), ("USB Headset mic", 1), ("USB Headset mic", 0)]
    with Microphone("headset"):
        assert card.opened == ("USB Headset mic", 0)
    with pytest.raises(SessionError, match=r"fits more than one.*Webcam mic; USB Headset mic\."):
        Microphone("mic").__enter__()


def test_after_replugging_the_same_microphone_is_used_or_none(card):
    card.plugged = [("Headset", 0), ("Built-in", 0)]
    with Microphone() as microphone:
        card.now += 5
        card.plugged = [("Built-in", 0)]
        with pytest.raises(SessionError, match="none is called Headset"):
            microphone.reconnect()
        card.plugged = [("Built-in", 0), ("Headset", 0)]
        microphone.reconnect()
        assert card.opened == ("Headset", 0)


def test_a_mac_that_refuses_the_microphone_is_named(card):
    card.level = 0
    with Microphone() as microphone:
        with pytest.raises(SessionError, match="Privacy"):
            microphone.await_permission(1)
        card.level = ROOM
        microphone.await_permission(1)


@pytest.mark.parametrize("harm", ["replaced", "overwritten", "deleted"])
def test_recordings_that_are_replaced_or_deleted_are_put_back(card, tmp_path, harm):
    paths = [tmp_path / "data" / name for name in ("a.wav", "b.wav")]
    with Microphone() as microphone:
        microphone.start(paths[0], card.perf_counter)
        card.sleep(1)
        microphone.stop()
        microphone.start(paths[1], card.perf_counter)
        card.sleep(2, VOICE)
        wait_until(lambda: paths[1].stat().st_size > 32_000, "the writer")
        for path in paths:
            early = path.read_bytes()[:1000]
            if harm != "overwritten":
                path.unlink()
            if harm != "deleted":
                path.write_bytes(early)
        if harm == "deleted":
            paths[0].parent.rmdir()
        card.sleep(1, VOICE)
        assert microphone.stop().problem is None
        assert samples(paths[0])[0].tolist() == [ROOM] * 16_000
        assert samples(paths[1])[0].tolist() == [VOICE] * 48_000


RECORDER = """
import sys, time
from pathlib import Path
from recallab.experiment.microphone import Microphone

with Microphone() as microphone:
    for name in sys.stdin:
        print(microphone.start(Path(name.strip()), time.time), flush=True)
        while not microphone.problem():
            time.sleep(0.05)
        print(microphone.stop().problem, flush=True)
"""


@pytest.fixture
def recorder(virtual_microphone):
    """Records into each file that it is told, until there is a problem."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    env = os.environ | virtual_microphone.env
    with subprocess.Popen([sys.executable, "-c", RECORDER], env=env, **pipes) as process:
        yield process
        process.kill()


def test_a_recording_survives_a_kill(virtual_microphone, recorder, tmp_path):
    print(tmp_path / "a.wav", file=recorder.stdin)
    start = float(recorder.stdout.readline())
    before = time.time()
    virtual_microphone.play(0.5 * np.sin(np.arange(8000) / 4))
    after = time.time()
    time.sleep(0.5)
    recorder.kill()
    recorder.wait()
    sound, rate = samples(tmp_path / "a.wav")
    loud = np.flatnonzero(np.abs(sound) > 8000) / rate
    assert loud[-1] - loud[0] == pytest.approx(0.5, abs=0.06)
    assert before - 0.1 < start + loud[0] < after


def test_a_vanished_device_is_noticed_and_can_return(virtual_microphone, recorder, tmp_path):
    for name in ("a.wav", "b.wav"):
        print(tmp_path / name, file=recorder.stdin)
        recorder.stdout.readline()
        virtual_microphone.play(0.5 * np.sin(np.arange(8000) / 4))
        virtual_microphone.unplug()
        assert recorder.stdout.readline().strip() == GONE
        assert samples(tmp_path / name)[0].max() > 8000
        virtual_microphone.plug_in()


@pytest.mark.parametrize(
    ("plugged", "words"), [(False, "No microphone was found"), (True, "one of: default")]
)
def test_a_missing_microphone_is_named(virtual_microphone, plugged, words):
    if not plugged:
        virtual_microphone.unplug()
    code = "from recallab.experiment.microphone import check_microphone as c; print(c('headset'))"
    env = os.environ | virtual_microphone.env
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.startswith("(False")
    assert words in printed
