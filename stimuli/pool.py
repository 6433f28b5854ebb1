"""The words that lists are made of: the English pool, or a lab's own."""

import csv
import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recallab.files.code_pages import language_code
from recallab.stimuli.letters import fold
from recallab.stimuli.pool_file import read_pool_file

ENGLISH = Path(__file__).with_name("english")


@dataclass(frozen=True, eq=False)
class Pool:
    words: tuple[str, ...]
    #: Whole numbers, with the mean taken out. A word without a vector has a row of zeros.
    vectors: NDArray[np.int16] | None
    #: ARPAbet phonemes; empty where they are not known.
    pronunciations: tuple[str, ...]
    #: What the user should know of how the file was read and how far it can be screened.
    notices: tuple[str, ...] = ()

    def digest(self) -> str:
        """Changes with anything that could change a list."""
        digest = hashlib.sha256(json.dumps([self.words, self.pronunciations]).encode())
        if self.vectors is not None:
            digest.update(self.vectors.astype("<i2").tobytes())
        return digest.hexdigest()


def load_pool(path: Path | None = None, language: str = "en") -> Pool:
    """The pool in a file, or the English one. English words borrow what that one knows of them."""
    english = _english()
    if path is None:
        return english
    words, own_vectors, notices = read_pool_file(path, language)
    known = {word: row for row, word in enumerate(english.words) if is_english(language)}
    rows = np.array([known.get(fold(word), -1) for word in words])
    found = rows >= 0

    vectors = None
    if own_vectors is not None:
        unit = own_vectors / np.linalg.norm(own_vectors, axis=1, keepdims=True)
        vectors = _centred(np.rint(unit * 1000).astype(np.int16))
    elif found.any() and english.vectors is not None:
        vectors = english.vectors[rows] * found[:, None]
    if own_vectors is None and not found.all():
        notices.append(
            f"{len(words) - found.sum():,} of the {len(words):,} words in {path.name} have no "
            "vector, so their meaning is NOT screened and related words may share a list. "
            "To screen it, add vectors in columns v1, v2 and so on."
        )
    if not is_english(language):
        notices.append(
            "Sound is judged by English spelling rules, which fit other languages loosely."
        )
    pronunciations = tuple(english.pronunciations[row] if row >= 0 else "" for row in rows)
    return Pool(tuple(words), vectors, pronunciations, tuple(notices))


def is_english(language: str) -> bool:
    return language_code(language) == "en"


@cache
def _english() -> Pool:
    _, *rows = csv.reader((ENGLISH / "words.csv").read_text(encoding="utf-8").splitlines())
    words, _frequency, pronunciations = zip(*rows, strict=True)
    vectors = _centred(np.load(ENGLISH / "vectors.npy").astype(np.int16))
    return Pool(words, vectors, pronunciations)


def _centred(vectors: NDArray[np.int16]) -> NDArray[np.int16]:
    """All of a model's vectors share a direction, which would make every pair look related."""
    mean: NDArray[np.int16] = np.rint(vectors.mean(axis=0)).astype(np.int16)
    return vectors - mean
