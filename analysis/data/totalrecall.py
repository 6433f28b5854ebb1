"""Penn TotalRecall's files: a list's studied words (.lst) and its annotated recalls (.ann)."""

import math
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recallab.analysis.data.options import ReadOptions
from recallab.analysis.errors import DataError
from recallab.files.sheets import read_text
from recallab.files.stored import write_atomic

HEADER = (
    "#Begin Header. [Do not edit before this line. "
    "Never edit with an instance of the program open.]\n#Annotator: recallab\n#Checksum: {}\n\n"
)
#: What annotators write for a sound that is no word.
VOCALISATIONS = {"<>", "VV", "!"}
LINE = re.compile(r"(\d+(?:[.,]\d*)?(?:[eE]\d+)?)\s+-?\d+\s+(.+)")
SESSION = re.compile(r"(?:session|sess|ses)[-_ ]?(\d{1,9})", re.IGNORECASE)
LIMIT = 1_000_000


def read_lst(path: Path, language: str = "en") -> list[str]:
    return [word for _, word in _studied(path, path.name, language)]


def session_of(path: Path) -> tuple[str, int]:
    """The subject and session of a file in SUBJECT/session_K/ or in SUBJECT/."""
    folder = path.absolute().parent.resolve()
    session = SESSION.fullmatch(folder.name)
    return (folder.parent.name, int(session[1])) if session else (folder.name, 1)


def write_ann(path: Path, words: Sequence[tuple[float, str]], pool: Sequence[str]) -> None:
    """Write (onset in seconds, word) pairs, each with its line in the word pool or else -1."""
    lines = {word.upper(): line for line, word in enumerate(pool, 1)}
    rows = []
    for seconds, word in sorted(words, key=lambda pair: pair[0]):
        word = " ".join(word.upper().split()).replace("#", "\uff03")  # "#" would begin a comment
        if not word or not 0 <= seconds < math.inf:
            raise DataError(f"Cannot write {path.name}: each word needs its text and its onset.")
        rows.append(f"{seconds * 1000:.3f}\t{lines.get(word, -1)}\t{word}\n")
    write_atomic(path, _with_header("".join(rows).encode()))


def is_as_written(path: Path) -> bool:
    """Whether `write_ann` wrote this file, and nobody has corrected it since."""
    content = path.read_bytes()
    return content == _with_header(content.partition(b"\n\n")[2])


def _with_header(rows: bytes) -> bytes:
    return HEADER.format(zlib.crc32(rows)).encode() + rows


def read_list(path: Path, name: str, options: ReadOptions) -> list[pd.DataFrame]:
    """The list of an .ann file and the .lst file beside it, kept as SUBJECT/session_K/N.ann."""
    stem = path.with_suffix("")
    lst, ann = beside(stem, ".lst"), beside(stem, ".ann")
    if ann is None:
        options.note(f"{name} has no .ann file, and was left out.")
    if ann is None or path.suffix.lower() == ".lst":
        return []
    if lst is None:
        if stem.name.isdecimal():
            raise DataError(
                f"{name} needs its studied words beside it, one on each line of {stem.name}.lst."
            )
        options.note(f"{name} has no .lst file, and was left out.")
        return []
    if not ann.stat().st_size:
        options.note(f"{name} is empty, and counts as a list with nothing recalled.")
    lst_name = name[:-4] + lst.suffix
    studied = [(math.nan, *line) for line in _studied(lst, lst_name, options.language)]
    said = _annotations(ann, name, options.language)
    key, recording = (*session_of(stem), stem.name), beside(stem, ".wav")
    rows, labels = [], []
    for kind, file, words in (("study", lst_name, studied), ("recall", name, said)):
        for position, (seconds, line, word) in enumerate(words, 1):
            rows.append((*key, kind, position, word, seconds, kind == "recall", recording))
            labels.append((file, line))
    header = "subject session list trial_type position item time spoken recording"
    return [pd.DataFrame(rows, pd.MultiIndex.from_tuples(labels), header.split())]


def beside(stem: Path, suffix: str) -> Path | None:
    paths = (stem.with_name(stem.name + ending) for ending in (suffix, suffix.upper()))
    return next((path.resolve() for path in paths if path.is_file()), None)


def _studied(path: Path, name: str, language: str) -> list[tuple[int, str]]:
    lines = enumerate(read_text(path, LIMIT, language).split("\n"), 1)
    if not (words := [(number, line.strip()) for number, line in lines if line.strip()]):
        raise DataError(f"{name} holds no words.")
    return words


def _annotations(path: Path, name: str, language: str) -> list[tuple[float, int, str]]:
    found = []
    for number, written in enumerate(read_text(path, LIMIT, language).split("\n"), 1):
        if line := written.partition("#")[0].strip():
            if not (match := LINE.fullmatch(line)):
                raise DataError(
                    f"{name}, row {number}: expected an onset in milliseconds, a word number "
                    f"and a word; found {line[:40]!r}."
                )
            if match[2].upper() not in VOCALISATIONS:
                found.append((float(match[1].replace(",", ".")) / 1000, number, match[2]))
    return sorted(found)
