"""The words in a recording, with their onsets. Nothing here knows what was studied."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faster_whisper import WhisperModel

from recallab.analysis.errors import DataError
from recallab.analysis.scoring.speech.activity import (
    FRAMES,
    HOP,
    MARGIN,
    Span,
    excerpt,
    is_surely_speech,
    loudness,
    onsets,
    utterances,
)
from recallab.analysis.scoring.speech.audio import RATE
from recallab.analysis.scoring.speech.talk import UNWRITTEN, Heard, transcript_words
from recallab.analysis.scoring.speech.transcripts import Word

#: In seconds: the silence put after each utterance, and the most sound that Whisper takes at once.
GAP, CAPACITY = 0.2, 29.5
#: Whisper can fall into a loop. Nobody says more tokens in a second, or a word again this soon.
MOST_TOKENS, QUICKEST_REPEAT = 12, 0.3 * FRAMES
#: Shows Whisper that it hears unrelated words among talk, so that it makes no sentences of them.
STYLE = {"en": "Um, thimble, uh, trowel, walrus. I can't think of the rest. Hmm, kettle,"}


class Written(NamedTuple):
    text: str
    mark: str
    #: Roughly where it begins, in frames from the start of its utterance.
    frame: int
    confidence: float


class Recogniser:
    """It can hear `at_once` recordings at the same time, with `threads` for each."""

    def __init__(self, folder: Path, language: str, threads: int, at_once: int = 1) -> None:
        try:
            self._model = WhisperModel(
                str(folder), "cpu", compute_type="int8", cpu_threads=threads, num_workers=at_once
            )
        except Exception as error:  # tokenizers raises nothing narrower
            raise DataError(
                f"The model in {folder} is damaged. Fetch it again. ({error})"
            ) from None
        if language not in self._model.supported_languages:
            raise DataError(
                f"This speech.model does not know the language {language!r} (stimuli.language). "
                f"It knows: {', '.join(sorted(self._model.supported_languages))}."
            )
        self._language = language
        tokens = self._model.hf_tokenizer.get_vocab()
        self._digits = [tokens[text] for text in tokens if re.fullmatch(r"Ġ?[0-9]+", text)]

    def recognise(self, audio: np.ndarray) -> list[Word]:
        level = loudness(audio)
        spans = utterances(audio, level)
        written = [
            words
            for passage in _passages(spans)
            for words in self._write([excerpt(audio, span) for span in passage])
        ]
        heard: list[Heard] = []
        for span, following, words in zip(spans, [*spans[1:], *spans[-1:]], written, strict=True):
            # Speech that was not written down goes to review. Any other sound is a vocalisation.
            words = words or [Written(UNWRITTEN * is_surely_speech(audio, span), "", 0, 0)]
            frames = onsets(level, span, [span.start + word.frame for word in words])
            pauses = [0] * (len(words) - 1) + [(following.start - span.end) / FRAMES]
            lengths = (np.diff([*frames, span.end]) / FRAMES).tolist()
            heard += [
                Heard(word.text, word.mark, pause, seconds, frame / FRAMES, word.confidence)
                for word, frame, pause, seconds in zip(words, frames, pauses, lengths, strict=True)
            ]
        return transcript_words(heard, self._language)

    def _write(self, sounds: list[np.ndarray]) -> list[list[Written]]:
        """The words of each sound. They are heard together, with no silence to imagine words in."""
        sounds = [np.pad(sound, (0, round(GAP * RATE))) for sound in sounds]
        edges = np.cumsum([0, *map(len, sounds)]) / RATE
        segments, _ = self._model.transcribe(
            np.concatenate(sounds),
            self._language,
            initial_prompt=STYLE.get(self._language),
            temperature=0,
            no_speech_threshold=None,
            without_timestamps=True,
            word_timestamps=True,
            # A word such as "ate" must not come out as 8. The -1 stands for the model's own list.
            suppress_tokens=[-1, *self._digits],
            max_new_tokens=round(MOST_TOKENS * (edges[-1] + 1)),
        )
        written: list[list[Written]] = [[] for _ in sounds]
        # A second segment would only be of the silence after the last word.
        segment = next(iter(segments), None)
        if not (segment and segment.words):
            return written
        # Words are rated without the prompt, which leaves the first looking unlikely in any case.
        first = segment.words[0]
        first.probability = max(first.probability, np.exp(segment.avg_logprob))
        for word, after in zip(segment.words, [*segment.words[1:], None], strict=True):
            # Whisper's times take in whatever it skipped before a word, so the end says more.
            start = max(word.start, word.end - 0.7)
            place = np.argmax(np.minimum(edges[1:] - GAP, word.end) - np.maximum(edges[:-1], start))
            frame = round((word.start - edges[place]) * FRAMES) - MARGIN
            recent = [one.text for one in written[place] if frame - one.frame < QUICKEST_REPEAT]
            parts = re.fullmatch(r"\W*(\w.*?)(\W*)", word.word.lower())
            if parts and parts[1] not in recent:
                # The dash of a word that stops short comes as a word of its own.
                dash = after.word if after and re.fullmatch(r"-\W*", after.word) else ""
                written[place].append(Written(parts[1], parts[2] + dash, frame, word.probability))
        return written


def _passages(spans: list[Span]) -> Iterator[list[Span]]:
    """The utterances in as few groups as Whisper can take."""
    passage: list[Span] = []
    seconds = 0.0
    for span in spans:
        length = (span.end - span.start + 2 * MARGIN) * HOP / RATE + GAP
        if (seconds := seconds + length) > CAPACITY:
            yield passage
            passage, seconds = [], length
        passage.append(span)
    if passage:
        yield passage
