"""A lab's own word pool, from a word per line or a table."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recallab.files.sheets import HEADER_ROWS, header_row, read_rows
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.letters import fold

MAX_WORDS = 50_000
MAX_LETTERS = 40
HEADERS = ("word", "words", "item", "items")
#: What a spreadsheet's last rows are called when they sum up the others.
SUMMARY = re.compile(r"(grand |sub)?totals?|sum|mean|average|count|gesamt|summe|totaal|totale")
VECTOR_COLUMN = re.compile(r"(v|vec|vector|dim)[ _]?\d+")
NOT_IN_WORDS = re.compile(r'[(),;:/\\|<>\[\]{}"=*#\x00-\x1f\ufffd]')

NumberedRows = list[tuple[int, list[str]]]


def read_pool_file(
    path: Path, language: str
) -> tuple[list[str], NDArray[np.float64] | None, list[str]]:
    """The words in alphabetical order, their vectors if the table has any, and notices."""
    if not path.is_file():
        raise StimulusError(
            f"stimuli.pool: there is no file {path}. Give a file in the study folder."
        )
    header, rows = _table(path, language)
    column = next(header.index(name) for name in HEADERS if name in header)
    dimensions = [k for k, name in enumerate(header) if VECTOR_COLUMN.fullmatch(name)]

    entries: dict[str, tuple[str, list[float]]] = {}
    left_out: dict[str, list[str]] = {}
    words = ["".join(cells[column : column + 1]) for _, cells in rows]
    while _is_summary(words, len(header) > 1):
        left_out.setdefault("sums up the table", []).append(f"row {rows.pop()[0]}: {words.pop()!r}")
    for number, cells in rows:
        cells = cells + [""] * (len(header) - len(cells))
        word, place = " ".join(cells[column].split()), f"{path.name}, row {number}"
        if problem := _problem(word):
            left_out.setdefault(problem, []).append(f"row {number}: {word[:MAX_LETTERS]!r}")
        elif fold(word) in entries:
            problem = "repeats a word, apart from case and accents"
            left_out.setdefault(problem, []).append(f"row {number}: {word!r}")
        else:
            entries[fold(word)] = word, _vector([cells[k] for k in dimensions], place)
    if not entries:
        raise StimulusError(f"{path.name} holds no words. Write one word on each line.")

    kept = [entries[key] for key in sorted(entries)]
    notices = [
        f"Left out {len(found):,} {'row' if len(found) == 1 else 'rows'} of {path.name} whose "
        f"entry {problem} ({found[0]})."
        for problem, found in left_out.items()
    ]
    vectors = np.array([vector for _, vector in kept]) if dimensions else None
    return [word for word, _ in kept], vectors, notices


def _table(path: Path, language: str) -> tuple[list[str], NumberedRows]:
    every_row = enumerate(read_rows(path, language=language), 1)
    rows = [(number, cells) for number, cells in every_row if cells]
    if len(rows) > MAX_WORDS + HEADER_ROWS:
        raise StimulusError(
            f"{path.name} has {len(rows):,} rows; the limit is {MAX_WORDS:,} words."
        )
    wide = [number for number, cells in rows if any(cells[1:])]
    place = header_row([cells for _, cells in rows], _names_words) if rows else 0
    # Further down a plain list, `item` is one of its words.
    on_top = all(_problem(above[0]) or " " in above[0] for _, above in rows[:place])
    if rows and _names_words(rows[place][1]) and (wide or on_top):
        return [fold(cell) for cell in rows[place][1]], rows[place + 1 :]
    if wide:
        raise StimulusError(
            f"{path.name}, row {wide[0]} has several columns, but none is headed `word`. "
            "Add that header above the words, or keep one word on each line."
        )
    titled = [" " in cells[0] for _, cells in rows] == [True] + [False] * (len(rows) - 1)
    return ["word"], rows[titled:]


def _names_words(row: list[str]) -> bool:
    return any(fold(cell) in HEADERS for cell in row)


def _is_summary(words: list[str], has_columns: bool) -> bool:
    """Whether the last row is a total. In a plain list it must be written unlike the first word."""
    if len(words) < 2 or not SUMMARY.fullmatch(fold(words[-1])):
        return False
    first, last = ((word.islower(), word.isupper()) for word in (words[0], words[-1]))
    return has_columns or first != last


def _problem(word: str) -> str | None:
    """Why a participant could not study this and type it back."""
    if not word:
        return "is empty"
    if len(word) > MAX_LETTERS or word.count(" ") > 1:
        return f"is more than two words or {MAX_LETTERS} letters"
    if not word[0].isalpha() or NOT_IN_WORDS.search(word):
        return "is not a plain word"
    return None


def _vector(cells: list[str], place: str) -> list[float]:
    try:
        vector = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        vector = [math.nan]
    if cells and not 0 < math.hypot(*vector) < 1e100:
        raise StimulusError(f"{place}: every vector column needs a number, and not all may be 0.")
    return vector
