"""How Whisper's tokens spell a list of words."""

from collections.abc import Iterable, Sequence

import numpy as np
import regex
from tokenizers import Tokenizer

#: U+FFFD stands for a token that holds only some of a letter's bytes.
LETTERS = r"[\p{L}\p{M}'\ufffd]+"
#: Scripts that put no space before a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\ufffd]+"


class Spelling:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        tokens = tokenizer.get_vocab()
        self.comma, self.end = tokens[","], tokens["<|endoftext|>"]
        pieces = tokenizer.decode_batch([[token] for token in range(self.end)])

        def those(pattern: str) -> np.ndarray:
            return np.flatnonzero(list(map(bool, map(regex.compile(pattern).fullmatch, pieces))))

        #: The tokens that begin a word, that carry one on, and that show that one is over.
        self.first, self.further = those(f" {LETTERS}|{UNSPACED}"), those(LETTERS)
        self.after = np.append(those(r" .*|[^\P{P}']+"), self.end)
        self.either = np.union1d(self.first, self.further)
        self.digits: list[int] = those(r"(?s).*[0-9].*").tolist()

    def tokens(self, words: Iterable[str]) -> list[int]:
        """The comma tells "bee" from the start of "beetle"."""
        text = "".join(f" {word}," for word in words)
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens)).strip().lower()
