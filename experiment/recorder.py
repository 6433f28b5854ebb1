"""Writing recordings so that neither a crash nor a sync program loses them."""

import io
import math
import os
import queue
import tempfile
import threading
import wave
from pathlib import Path
from typing import IO

import numpy as np

from recallab.experiment.errors import SessionError
from recallab.files.stored import sync_file, write_atomic

#: A peak at or under this many dB of full scale is no signal, not even a room's noise.
NO_SIGNAL = -84.0
#: Seconds of no signal after which the microphone is taken to be muted.
MUTED_AFTER = 4.0
MUTED = "The microphone gives no signal. Check that it is not muted or switched off."


class Spares:
    """Copies of a sitting's recordings, to put back any that is replaced or deleted meanwhile.

    They are in a temporary file, which the system deletes when the program ends or dies.
    """

    def __init__(self) -> None:
        self._store = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[Path, tuple[int, int]] = {}

    def keep(self, path: Path, content: bytes) -> None:
        """`content` is what `path` should hold, and is written there if it does not."""
        if not path.is_file() or path.read_bytes() != content:
            write_atomic(path, content)
        self._places[path] = self._store.seek(0, os.SEEK_END), len(content)
        self._store.write(content)

    def restore(self) -> None:
        for path, (start, size) in self._places.items():
            if not path.is_file() or path.stat().st_size != size:
                self._store.seek(start)
                write_atomic(path, self._store.read(size))

    def close(self) -> None:
        with self._store:
            self.restore()


class Recorder:
    """A WAV file that is whole after every block, written away from the sound card's thread."""

    def __init__(self, path: Path, rate: int, gated: bool) -> None:
        self.blocks: queue.SimpleQueue[np.ndarray | None] = queue.SimpleQueue()
        self.frames = 0
        self.peak = _level(np.zeros(1))
        self._path, self._rate = path, rate
        self._failure: str | None = None
        self._sound = bytearray()
        self._dead_frames = 0
        self._gated = gated
        #: How many times the signal came back after a stretch of none.
        self.returns = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise SessionError(self._cannot_write(error)) from None
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def problem(self) -> str | None:
        # Noise suppression gives no signal between words, so under it a pause proves nothing.
        muted = self._dead_frames > MUTED_AFTER * self._rate and not (self._gated or self.returns)
        return self._failure or (MUTED if muted else None)

    def close(self, spares: Spares) -> None:
        self.blocks.put(None)
        self._writer.join()
        whole = io.BytesIO()
        with self._wav(whole) as wav:
            wav.writeframes(self._sound)
        try:
            spares.keep(self._path, whole.getvalue())
            spares.restore()
        except OSError as error:
            self._failure = self._cannot_write(error)

    def _wav(self, file: IO[bytes]) -> wave.Wave_write:
        wav = wave.open(file, "wb")  # noqa: SIM115
        wav.setparams((1, 2, self._rate, 0, "NONE", ""))
        return wav

    def _write(self) -> None:
        try:
            with self._file, self._wav(self._file) as wav:
                wav.writeframes(b"")
                self._sync()
                while (block := self.blocks.get()) is not None:
                    self._sound += block.tobytes()
                    wav.writeframes(block.tobytes())  # also brings the header up to date
                    self._measure(block)
                    if self.frames % self._rate < len(block):
                        self._sync()
                self._sync()
        except OSError as error:
            self._failure = self._cannot_write(error)

    def _sync(self) -> None:
        self._file.flush()
        sync_file(self._file.fileno())

    def _measure(self, block: np.ndarray) -> None:
        level = _level(block)
        self.frames += len(block)
        self.peak = max(self.peak, level)
        if level <= NO_SIGNAL:
            self._dead_frames += len(block)
        else:
            self.returns += self._dead_frames > 0.2 * self._rate
            self._dead_frames = 0

    def _cannot_write(self, error: OSError) -> str:
        return f"The recording {self._path} cannot be saved: {error.strerror}."


def _level(samples: np.ndarray) -> float:
    return 20 * math.log10(max(int(samples.max()), -int(samples.min()), 1) / 32768)
