"""The words in a recording, with their onsets. Nothing here knows what was studied."""

from collections.abc import Collection

import numpy as np

from analysis.scoring.speech.activity import FRAMES, MARGIN, excerpt, loudness, onsets, utterances
from analysis.scoring.speech.fillers import is_filler
from analysis.scoring.speech.readings import Reading, settle
from analysis.scoring.speech.search import Search
from analysis.scoring.speech.transcripts import Word
from analysis.scoring.speech.vocabulary import Vocabulary
from analysis.scoring.speech.whisper import CAPACITY, GAP, Draft, Passage, Whisper


class Recogniser:
    """`pool` holds the words that any list might have been drawn from, or nothing."""

    def __init__(self, whisper: Whisper, pool: Collection[str]) -> None:
        self._whisper, self._language = whisper, whisper.language
        self._vocabulary = Vocabulary(self._language, pool)

    def recognise(self, audio: np.ndarray) -> list[Word]:
        level = loudness(audio)
        spans = utterances(audio, level)
        if not spans:
            return []
        read = self._read([excerpt(audio, span) for span in spans])
        words = []
        for span, readings in zip(spans, read, strict=True):
            heard = settle(readings, self._language)
            frames = onsets(level, span, [span.start - MARGIN + word.frame for word in heard])
            words += [
                Word(item=text, time=frame / FRAMES, confidence=round(share, 2), sounds_like=rivals)
                for (text, _, share, rivals), frame in zip(heard, frames, strict=True)
                if not is_filler(text, self._language)
            ]
        return words

    def _read(self, sounds: list[np.ndarray]) -> list[list[Reading]]:
        if sum(len(sound) + GAP for sound in sounds) > CAPACITY and len(sounds) > 1:
            return self._read(sounds[: len(sounds) // 2]) + self._read(sounds[len(sounds) // 2 :])
        # Whisper's mistakes depend on what came before, so the second hearing is in the other
        # order. It is also a tenth slower and lower, as if in another voice.
        order = list(range(len(sounds)))
        passages = [
            Passage(self._whisper, sounds, order, 100),
            Passage(self._whisper, sounds, order[::-1], 110),
        ]
        drafts = [_surest(*pair) for pair in zip(*(one.draft() for one in passages), strict=True)]
        return Search(self._whisper, self._vocabulary, passages, drafts).readings()


def _surest(*drafts: Draft) -> list[str]:
    """The draft with the most words that Whisper is sure of."""
    best = max(drafts, key=lambda words: sum(chance for _, chance in words))
    return [text for text, _ in best]
