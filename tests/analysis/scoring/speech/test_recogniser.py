"""From what Whisper writes to the words of a transcript, with the model's output given."""

from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("faster_whisper")

from recallab.analysis.scoring.speech import recogniser


@pytest.fixture
def recalls(speak, monkeypatch):
    """The recalls in two spoken words, if Whisper writes these pieces, each with its start."""

    def heard(*pieces):
        words = [
            SimpleNamespace(word=text, start=start, end=start + 0.4, probability=0.9)
            for text, start in pieces
        ]
        model = SimpleNamespace(
            supported_languages=["en"],
            hf_tokenizer=SimpleNamespace(get_vocab=dict),
            transcribe=lambda *_, **__: ([SimpleNamespace(words=words, avg_logprob=0)], None),
        )
        monkeypatch.setattr(recogniser, "WhisperModel", lambda *_, **__: model)
        audio = speak({1: "lemon", 3: "umbrella"}, 5).astype(np.float32)
        found = recogniser.Recogniser("any", "en", 1).recognise(audio)
        return [(word.item, round(word.time)) for word in found if not word.filler]

    return heard


def test_clear_speech_that_is_not_written_is_kept_for_review(recalls):
    assert recalls((" Lemon.", 0.2)) == [("lemon", 1), ("?", 3)]


def test_a_dash_marks_a_word_as_broken_off(recalls):
    assert recalls((" Lemon", 0.2), ("-", 0.6), (" umbrella.", 1.4)) == [("umbrella", 3)]
