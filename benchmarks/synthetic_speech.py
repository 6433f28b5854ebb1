"""Recall periods put together from single words and sentences, with every true onset.

Needs the `flite` program, and the piper-tts package. Kokoro's voices need KOKORO_VOICES to name the
folder of their .bin files. A recorded person needs the folder that `PEOPLE` describes.
"""

import functools
import json
import os
import subprocess
import tempfile
import wave
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from piper.phonemize_espeak import EspeakPhonemizer
from scipy import signal

from recallab.analysis.scoring.speech.audio import RATE, read_audio

CACHE = Path(tempfile.gettempdir()) / "recallab-synthetic-words"
PIPER = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
}
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
#: By the start of a Kokoro voice's name.
ACCENTS = {"af_": "en-us", "am_": "en-us", "bf_": "en", "bm_": "en"}
#: With no random variation, Piper says a word the same way on every run.
STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)
FILLERS = ["um", "uh", "um", "uh", "hmm", "okay", "let me see"]
SECONDS = 45
QUICK, QUIET, FILLED, COUGHS, BROKEN = 0.35, 0.2, 0.25, 2, 0.04
#: Words that people recorded for two games, and the files that hold them. The environment variable
#: KTUBERLING must name the first game's sounds/en folder, and TUXPAINT the second's stamps folder.
PEOPLE = {"ktuberling": "*.ogg", "tuxpaint": "**/*_desc.ogg"}
#: The recorded words whose files are not named as they are spelled.
RESPELLED = {
    "broccolli": "broccoli",
    "chimp": "chimpanzee",
    "fallingstar": "falling star",
    "mountaingoat": "mountain goat",
    "palmtree": "palm tree",
    "sphynx": "sphinx",
    "tucan": "toucan",
    "wildboar": "wild boar",
}


class Period(NamedTuple):
    voice: str
    studied: list[str]
    #: Each response, with its onset.
    said: list[tuple[str, float]]
    #: Each sentence of talk, with its start and end.
    talk: list[tuple[str, float, float]]
    audio: np.ndarray


@functools.cache
def recorded_words(person):
    files = sorted(Path(os.environ[person.upper()]).glob(PEOPLE[person]))
    names = (file.stem.removesuffix("_desc").split("_")[-1] for file in files)
    return {RESPELLED.get(name, name): file for name, file in zip(names, files, strict=True)}


def _network(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


@functools.cache
def _piper(voice):
    hf_hub_download("rhasspy/piper-voices", PIPER[voice] + ".json")
    path = hf_hub_download("rhasspy/piper-voices", PIPER[voice])
    speaker = PiperVoice.load(path)
    speaker.session = _network(path)
    return speaker


@functools.cache
def _kokoro():
    tokenizer = json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_bytes())
    network = _network(hf_hub_download(KOKORO, "onnx/model.onnx"))
    return network, tokenizer["model"]["vocab"], EspeakPhonemizer()


def _say_with_kokoro(voice, text, path):
    network, codes, phonemizer = _kokoro()
    phonemes = " ".join(map("".join, phonemizer.phonemize(ACCENTS[voice[:3]], _ended(text))))
    tokens = [codes[phoneme] for phoneme in phonemes if phoneme in codes]
    # A voice has a style for each length of text.
    styles = np.fromfile(Path(os.environ["KOKORO_VOICES"]) / f"{voice}.bin", "f4").reshape(-1, 256)
    inputs = {"input_ids": [[0, *tokens, 0]], "style": styles[[len(tokens)]], "speed": [1.0]}
    soundfile.write(path, network.run(None, inputs)[0][0], 24_000, "FLOAT")


def _ended(text):
    return text if text[-1] in ".?" else f"{text}."


def say(voice, text):
    """The clean sound at unit power, and the first and last samples within 30 dB of its peak."""
    path = recorded_words(voice)[text] if voice in PEOPLE else CACHE / voice / f"{quote(text)}.wav"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if voice in PIPER:
            with wave.open(str(path), "wb") as wav:
                _piper(voice).synthesize_wav(_ended(text), wav, STEADY)
        elif voice[:3] in ACCENTS:
            _say_with_kokoro(voice, text, path)
        else:
            # flite would spell "hmm" out, letter by letter.
            source = ["-p", "pau m m m pau"] if text == "hmm" else ["-t", text]
            subprocess.run(["flite", "-voice", voice, *source, "-o", path], check=True)
    sound, step = read_audio(path), RATE // 200
    power = (sound[: len(sound) // step * step].reshape(-1, step) ** 2).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 1000)
    onset, end = loud[0] * step, (loud[-1] + 1) * step
    return sound / sound[onset:end].std(), onset, end


def _cough(rng):
    time = np.arange(int(rng.uniform(0.25, 0.45) * RATE)) / RATE
    band = signal.butter(2, [rng.uniform(200, 400), rng.uniform(1500, 3500)], "band", fs=RATE)
    burst = signal.lfilter(*band, rng.normal(size=len(time)))
    burst *= np.minimum(time / 0.01, 1) * np.exp(-time / 0.09)
    return burst / burst.std(), 0, len(burst)


def _room(clean, rng):
    """Reverberation of 0.2 to 0.4 s, and pink noise with hum 20 to 35 dB below ordinary speech."""
    time = np.arange(RATE // 2) / RATE
    echo = rng.normal(size=len(time)) * 10 ** (-3 * time / rng.uniform(0.2, 0.4)) * (time > 0.005)
    echo *= 10 ** (-12 / 20) / np.linalg.norm(echo)
    echo[0] = 1
    frequency = np.fft.rfftfreq(len(clean), 1 / RATE)
    pink = np.fft.irfft(np.fft.rfft(rng.normal(size=len(clean))) / np.maximum(frequency, 50) ** 0.5)
    noise = pink / pink.std() + 0.4 * np.sin(2 * np.pi * 120 * np.arange(len(clean)) / RATE)
    noise *= 10 ** (-rng.uniform(20, 35) / 20) / noise.std()
    return (signal.fftconvolve(clean, echo)[: len(clean)] + noise) * 10 ** (
        -rng.uniform(25, 45) / 20
    )


def _broken_off(sound, onset, end):
    """The first two fifths of a word."""
    cut = onset + (end - onset) * 2 // 5
    return sound[:cut] * np.minimum(np.arange(cut, 0, -1) / (0.02 * RATE), 1), onset, cut


def recall_period(voice, studied, responses, sentences, rng):
    """`sentences` are (voice, text) pairs, each said in one of the pauses between `responses`."""
    clean, said, talk, now = np.zeros(4 * SECONDS * RATE), [], [], rng.uniform(0.6, 1.5)

    def add(sound, onset, end, gain, gap):
        nonlocal now
        clean[round(now * RATE) - onset :][: len(sound)] += sound * 10 ** (gain / 20)
        now += (end - onset) / RATE + gap

    coughs = rng.choice(len(responses), COUGHS)
    places = rng.choice(len(responses), len(sentences))
    for position, word in enumerate(responses):
        quick = rng.random() < QUICK and position not in places
        # Pauses lengthen as recall goes on.
        gap = rng.uniform(0.02, 0.15) if quick else 0.3 + rng.exponential(0.5 * 1.22**position)
        gain = rng.uniform(-3, 3) - 12 * (rng.random() < QUIET)
        if rng.random() < BROKEN:
            add(*_broken_off(*say(voice, word)), gain, rng.uniform(0.3, 1))
        said.append((word, now))
        add(*say(voice, word), gain, min(gap, 8))
        for speaker, text in (sentences[at] for at in np.flatnonzero(places == position)):
            start, pause = now, rng.uniform(0.3, 1.5)
            # Someone else is further from the microphone.
            add(*say(speaker, text), 0 if speaker == voice else -6, pause)
            talk.append((text, start, now - pause))
        if not quick and voice not in PEOPLE and rng.random() < FILLED:
            add(*say(voice, str(rng.choice(FILLERS))), -4, rng.uniform(0.1, 1.5))
        if not quick and position in coughs:
            add(*_cough(rng), 3, rng.uniform(0.3, 1.5))
    audio = _room(clean[: int(max(now + 1, SECONDS)) * RATE], rng).astype(np.float32)
    return Period(voice, studied, said, talk, audio)
