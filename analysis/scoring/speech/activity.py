"""When someone speaks in a recording, and where each word begins."""

from typing import NamedTuple

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from recallab.analysis.scoring.speech.audio import RATE

#: Samples in a frame of 5 ms, the unit of time here.
HOP = 80
FRAMES = RATE // HOP
MARGIN = FRAMES // 5
WINDOW, VOICE_WINDOW = 256, 512
#: Levels in dB above the room's noise: of any sound, and at the peak of the faintest word.
AUDIBLE, FAINTEST = 3.0, 4.5
#: A word begins this many dB below its peak, if the noise allows.
RANGE = 32.0
#: In seconds: a pause that ends an utterance, the shortest utterance and the longest.
PAUSE, SHORTEST, LONGEST = 0.25, 0.1, 8.0
#: Sound counts as speech within `REACH` seconds of where a voice has a chance above `VOICED`.
REACH, VOICED = 0.4, 0.3
#: In nearly every word, the chance of a voice is above `SURELY_VOICED` for `SHORT_WORD` seconds.
SURELY_VOICED, SHORT_WORD = 0.8, 0.25


class Span(NamedTuple):
    start: int
    end: int


def loudness(audio: np.ndarray) -> np.ndarray:
    """Each frame's level in dB above the room, which shows a faint hiss as well as a vowel."""
    frames = sliding_window_view(np.pad(audio, WINDOW // 2), WINDOW)[::HOP]
    taper = np.hanning(WINDOW).astype(np.float32)
    power = np.abs(np.fft.rfft(frames * taper)[:, 2:-8]) ** 2
    # Dead stretches say nothing of the room, nor do the words that noise suppression lets through.
    room = power[minimum_filter1d(power.any(axis=1), 4 * FRAMES)]
    # Noise power is exponential in each band, so its lowest fifth gives its mean.
    noise = np.quantile(room, 0.2, axis=0) / -np.log(0.8) if len(room) else 0
    noise = np.maximum(noise, power.mean(axis=1).max() * 1e-6 + 1e-20)
    level: np.ndarray = 10 * np.log10(np.maximum((power / noise).mean(axis=1), 1))
    return level


def utterances(audio: np.ndarray, level: np.ndarray) -> list[Span]:
    """The stretches of sound that hold a voice."""
    audible = level > AUDIBLE
    voiced = np.zeros_like(audible)
    for sound in _runs(audible, level):
        voiced[sound.start : sound.end] = _near_voice(audio, sound)
    return _runs(audible & voiced, level)


def is_surely_speech(audio: np.ndarray, span: Span) -> bool:
    """A cough or a sigh can pass for a voice, but seldom as surely and for as long as a word."""
    sure = np.count_nonzero(_voice_chances(audio, span) > SURELY_VOICED)
    return bool(sure * VOICE_WINDOW / RATE >= SHORT_WORD)


def excerpt(audio: np.ndarray, span: Span) -> np.ndarray:
    """The span with a margin on each side, at a standard level however quietly it was said."""
    start, end = (span.start - MARGIN) * HOP, (span.end + MARGIN) * HOP
    sound = np.pad(audio[max(start, 0) : end], (max(-start, 0), max(end - len(audio), 0)))
    # Noise that began abruptly would be heard as a consonant.
    ramp = np.minimum(np.arange(len(sound), dtype=np.float32) / (0.6 * MARGIN * HOP), 1)
    sound = (sound - sound.mean()) * (ramp * ramp[::-1]) ** 2
    # A soft word beside a loud one would be passed over, so it is raised by up to 12 dB.
    peaks = maximum_filter1d(np.abs(sound), RATE // 4)
    envelope = uniform_filter1d(np.maximum(peaks, peaks.max() / 4 + 1e-9), RATE // 8)
    scaled: np.ndarray = 0.5 * sound / envelope
    return scaled


def onsets(level: np.ndarray, span: Span, guesses: list[int]) -> list[int]:
    """The first frames of an utterance's words, from the recogniser's rough guesses."""
    peak = level[span.start : span.start + FRAMES // 2].max()
    found = [span.start + int(np.argmax(level[span.start : span.end] > peak - RANGE))]
    for guess in guesses[1:]:
        low = max(guess - round(0.3 * FRAMES), found[-1] + round(0.12 * FRAMES))
        high = min(guess + round(0.3 * FRAMES), span.end - round(SHORTEST * FRAMES))
        if low >= high:
            found.append(max(min(guess, span.end), found[-1] + 1))
            continue
        # The deepest dip near the guess, which tends to be early; then the rise out of it.
        distance = np.abs((np.arange(low, high) - guess) / FRAMES - 0.07)
        dip = low + int(np.argmin(level[low:high] + 30 * distance))
        found.append(dip + int(np.argmax(level[dip:high] > level[dip] + AUDIBLE)))
    return found


def _runs(frames: np.ndarray, level: np.ndarray) -> list[Span]:
    marked = np.flatnonzero(frames)
    runs = np.split(marked, np.flatnonzero(np.diff(marked) > PAUSE * FRAMES) + 1)
    return [
        part
        for run in runs
        if len(run) > SHORTEST * FRAMES and level[run].max() > FAINTEST
        for part in _divide(Span(int(run[0]), int(run[-1]) + 1), level)
    ]


def _near_voice(audio: np.ndarray, span: Span) -> np.ndarray:
    """For each frame of the span, whether Silero's detector hears a voice near it."""
    voice = (
        np.flatnonzero(_voice_chances(audio, span) > VOICED) + 0.5
    ) * VOICE_WINDOW / HOP - MARGIN
    frames = np.arange(span.end - span.start)
    return np.asarray((np.abs(frames[:, None] - voice) < REACH * FRAMES).any(axis=1))


def _voice_chances(audio: np.ndarray, span: Span) -> np.ndarray:
    sound = excerpt(audio, span)
    return np.ravel(get_vad_model()(np.pad(sound, (0, -len(sound) % VOICE_WINDOW))))


def _divide(span: Span, level: np.ndarray) -> list[Span]:
    """Cut a long stretch at its quietest moments."""
    length = span.end - span.start
    if length <= LONGEST * FRAMES:
        return [span]
    low, high = span.start + length // 4, span.end - length // 4
    cut = low + int(np.argmin(np.convolve(level[low:high], np.ones(9), "valid"))) + 4
    return _divide(Span(span.start, cut), level) + _divide(Span(cut, span.end), level)
