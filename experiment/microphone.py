"""The microphone: finding it, keeping it open, and placing its sound on the session's clock."""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from recallab.experiment.errors import SessionError
from recallab.experiment.recorder import MUTED, NO_SIGNAL, Recorder, Spares

RATE = 16_000
BLOCK = 0.02
#: Seconds without a block of sound after which the device is taken to be gone.
GONE_AFTER = 1.5
#: Peak levels, in dB below full scale.
TOO_QUIET, TOO_LOUD = -45.0, -0.1

GONE = "The microphone has stopped. Check that it is plugged in."
MAC_PERMISSION = "Allow Terminal in System Settings, under Privacy & Security, Microphone."


class Recording(NamedTuple):
    #: When the first sample was taken, on the clock given to `start`.
    start: float
    seconds: float
    #: In dB below full scale.
    peak: float
    problem: str | None


class Microphone:
    """Stays open for a session, so that recording starts at once, and keeps nothing in between."""

    def __init__(self, device: str | int | None = None) -> None:
        self._device = device
        self._stream: Any = None
        self._recorder: Recorder | None = None
        self._lock = threading.Lock()
        self.name = ""
        #: Whether noise suppression has been seen to cut the signal between words.
        self.gated = False
        self._any_signal = False

    def __enter__(self) -> "Microphone":
        self._open()
        self._spares = Spares()
        return self

    def __exit__(self, *_: object) -> None:
        if self._recorder:
            self.stop()
        self._close()
        self._spares.close()

    def await_permission(self, seconds: float = 60) -> None:
        """macOS gives zeros until it is allowed to record, and a full screen hides its question."""
        deadline = time.perf_counter() + seconds
        while not self._any_signal:
            if time.perf_counter() > deadline:
                raise SessionError(f"{MUTED} {MAC_PERMISSION}")
            time.sleep(BLOCK)

    def start(self, path: Path, clock: Callable[[], float]) -> float:
        """Record into a new WAV file, and return the time of its first sample on `clock`."""
        self.reconnect()
        recorder = Recorder(path, self._rate, self.gated)
        with self._lock:
            self._recorder = recorder
            first_sample = min(self._origins) + self._frames / self._rate
        self._start = clock() - (time.perf_counter() - first_sample)
        return self._start

    def problem(self) -> str | None:
        """What is wrong at this moment. Cheap enough to ask on every frame."""
        if self._gone():
            return GONE
        return self._recorder.problem() if self._recorder else None

    def stop(self) -> Recording:
        with self._lock:
            recorder, self._recorder = self._recorder, None
        if recorder is None:
            raise SessionError("The microphone is not recording.")
        recorder.close(self._spares)
        self.gated |= recorder.returns > 1
        problem = GONE if self._gone() else recorder.problem()
        if not problem and recorder.peak <= NO_SIGNAL:
            problem = MUTED
        return Recording(
            self._start, recorder.frames / self._rate, round(recorder.peak, 1), problem
        )

    def reconnect(self) -> None:
        """Open the device again if it went away."""
        if self._gone():
            self._close()
            # PortAudio lists the devices only when it starts.
            audio = _sounddevice()
            audio._terminate()
            audio._initialize()
            self._open()

    def _gone(self) -> bool:
        return self._stream is None or time.perf_counter() - self._heard > GONE_AFTER

    def _open(self) -> None:
        audio = _sounddevice()
        self._frames = 0
        # When the stream began, as each recent block implies. Delays only ever add to it.
        self._origins: deque[float] = deque(maxlen=round(2 / BLOCK))
        self._heard = -math.inf
        try:
            # Numbers and the default shift on replugging, so once open it is known by its name.
            device = _find(audio, self.name or self._device, exactly=bool(self.name))
            self.name, self._rate, index = device["name"], RATE, device["index"]
            try:
                audio.check_input_settings(index, 1, "int16", samplerate=RATE)
            except audio.PortAudioError:
                self._rate = round(device["default_samplerate"])
            self._stream = audio.InputStream(
                self._rate, round(BLOCK * self._rate), index, 1, "int16", callback=self._hear
            )
            self._stream.start()
        except (audio.PortAudioError, ValueError) as error:
            self._close()
            raise SessionError(_no_microphone(audio, error)) from None
        deadline = time.perf_counter() + 5
        while len(self._origins) < 10:
            if time.perf_counter() > deadline:
                self._close()
                raise SessionError(f"The microphone {self.name} sends nothing. Plug it in again.")
            time.sleep(BLOCK)

    def _close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def _hear(self, block: np.ndarray, frames: int, _times: object, status: Any) -> None:
        # PortAudio's own time stamps are on a different clock with each driver, or are zero.
        self._heard = now = time.perf_counter()
        samples = block[:, 0].copy()
        self._any_signal = self._any_signal or bool(samples.any())
        with self._lock:
            if status.input_overflow and self._origins:
                # Silence in place of what was dropped keeps later words at their true times.
                lost = round((now - min(self._origins)) * self._rate) - self._frames - frames
                samples = np.pad(samples, (max(lost, 0), 0))
            self._frames += len(samples)
            self._origins.append(now - self._frames / self._rate)
            if self._recorder:
                self._recorder.blocks.put(samples)


def check_microphone(device: str | int | None = None, seconds: float = 3.0) -> tuple[bool, str]:
    """Listen while someone speaks: whether the microphone will do, and what was found."""
    try:
        with TemporaryDirectory() as folder, Microphone(device) as microphone:
            microphone.start(Path(folder) / "check.wav", time.perf_counter)
            time.sleep(seconds)
            heard = microphone.stop()
    except SessionError as error:
        return False, str(error)
    found = f"{microphone.name}, peak level {heard.peak:.0f} dB"
    if heard.problem:
        permission = f" {MAC_PERMISSION}" if sys.platform == "darwin" else ""
        return False, f"{microphone.name}: {heard.problem}{permission}"
    if heard.peak < TOO_QUIET:
        return False, f"{found}: too quiet. Speak during the check, or raise the input volume."
    if heard.peak > TOO_LOUD:
        return False, f"{found}: it clips. Lower the input volume."
    if microphone.gated:
        found += ". Turn off the system's noise suppression, which cuts into words."
    return True, found


def _sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError:
        raise SessionError('Spoken recall needs, in the clone: pip install ".[lab]"') from None
    except OSError:
        raise SessionError("Spoken recall needs PortAudio: apt install libportaudio2") from None
    return sounddevice


def _find(audio: Any, wanted: str | int | None, exactly: bool) -> dict[str, Any]:
    """Windows lists a microphone once for each of its audio systems. The default one's is taken."""
    if not isinstance(wanted, str):
        return dict(audio.query_devices(wanted, "input"))
    inputs = [dict(one) for one in audio.query_devices() if one["max_input_channels"]]
    found = [one for one in inputs if one["name"] == wanted]
    if not found and not exactly:
        parts = wanted.casefold().split()
        found = [one for one in inputs if all(part in one["name"].casefold() for part in parts)]
    if not found:
        raise ValueError(f"none is called {wanted}")
    system = min((one["hostapi"] for one in found), key=lambda n: n != audio.default.hostapi)
    found = [one for one in found if one["hostapi"] == system]
    if len({one["name"] for one in found}) > 1:
        raise ValueError(f"{wanted} fits more than one")
    return found[0]


def _no_microphone(audio: Any, error: Exception) -> str:
    names = []
    with suppress(audio.PortAudioError):
        devices = audio.query_devices()
        names = [one["name"] for one in devices if one["max_input_channels"]]
    if not names:
        return "No microphone was found. Plug one in, and let this program use it."
    choices = "; ".join(dict.fromkeys(names))
    return f"The microphone cannot be opened: {error}. Set speech.microphone to one of: {choices}."
