"""Text files and workbooks, as people save them, turned into text and rows."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from recallab.files.code_pages import code_page, garbled_word
from recallab.files.errors import FileError

MAX_BYTES = 500_000_000
#: For `read_rows` and workbooks, which hold each row as a list.
MAX_ROWS = 1_048_576
MAX_CELLS = 20_000_000
OTHER_WORKBOOKS = {".xls": "an Excel 97-2003 workbook", ".ods": "an OpenDocument spreadsheet"}
WORKBOOKS = (".xlsx", ".xlsm", *OTHER_WORKBOOKS)
RESAVE = "Save the file again as UTF-8 (in Excel, as CSV UTF-8)."
OPEN_QUOTE = 'a quote (") is never closed. Remove it, or close it.'
END = "end"
SEPARATORS = "\t;,|"
#: Characters that show a table's form. Fewer than the longest cell that `csv` reads.
SAMPLE = 100_000

HEADER_ROWS = 50
Rows = list[list[str]]
#: How much a row looks like the header that a reader expects; 0 is not at all.
Likeness = Callable[[list[str]], int]

_FORMULA = re.compile(r"'*(?![-+]?\d+(\.\d+)?\Z)[-+=@\t\r]")


def shield(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula. `unshield` undoes it.

    >>> shield("=1+1"), shield("-1"), unshield(shield("'=1+1"))
    ("'=1+1", '-1', "'=1+1")
    """
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unshield(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    size = path.stat().st_size
    if path.suffix.lower() == ".gz":
        try:
            with gzip.open(path) as file:
                # Measured before it is held, so that a small file cannot fill the memory.
                size = file.seek(limit + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise FileError(f"{path.name} is not a whole gzip file. Copy it again.") from None
    check_size(path, size, limit)
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix.lower() == ".gz" else data


def read_text(path: Path, limit: int = MAX_BYTES, language: str = "en") -> str:
    """A file's text, with one form of line end, of space and of each accent.

    It is in Unicode, or else in the Windows code page of `language`.
    """
    path = Path(path)
    content = read_bytes(path, limit)
    if content.isascii() and b"\0" not in content:
        return _one_form(content.decode())  # spares most files the import below
    from bs4 import UnicodeDammit

    page = code_page(language)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", page])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    usual = encoding in ("utf-8", page, decoded.detector.sniffed_encoding)
    if text and (not usual or decoded.contains_replacement_characters or "\0" in text):
        raise FileError(f"{path.name} is not text in UTF-8, UTF-16 or {page.title()}. {RESAVE}")
    text = _one_form(text)
    if encoding == page and (word := garbled_word(text, language)):
        raise FileError(
            f"{path.name} is not in UTF-8, and in {page.title()}, which goes with the language "
            f"{language!r}, it holds {word[:40]!r}. {RESAVE} If the words are in another "
            "language, you may set stimuli.language instead."
        )
    return text


def separator(text: str, likeness: Likeness = lambda row: 0) -> str:
    r"""The mark under which a header shows best, or else that splits the rows most evenly.

    >>> separator("Norms, 2020\nword;rating\ncat;1,5\ndog;2\n")
    ';'
    """

    def fit(mark: str) -> tuple[int, int, int]:
        rows = [row for row in first_rows(text, mark) if len(row) > 1]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        return max(map(likeness, rows), default=0), len(rows) + count, width

    marks = [mark for mark in SEPARATORS if mark in text[:SAMPLE]] or [SEPARATORS[0]]
    return marks[0] if len(marks) == 1 else max(marks, key=fit)


def header_row(rows: Rows, likeness: Likeness) -> int:
    """The first row that is most like a header. A title above it fills only one cell."""
    fits = [(likeness(row), sum(map(bool, row)) > 1) for row in rows[:HEADER_ROWS]]
    return fits.index(max(fits))


def first_rows(text: str, mark: str) -> Rows:
    return list(islice(split_rows(text[:SAMPLE], mark), HEADER_ROWS))


def split_rows(text: str, mark: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)


def read_rows(path: Path, limit: int = MAX_BYTES // 10, language: str = "en") -> Rows:
    """Every row of a text table or workbook, so that `rows[n - 1]` is the file's row n.

    Cells are stripped. Rows may differ in length, and an empty row is `[]`.
    """
    path = Path(path)
    if path.suffix.lower() in WORKBOOKS:
        sheets = read_workbook(path, limit)
        if len(sheets) > 1:
            raise FileError(
                f"{path.name} has several sheets ({', '.join(sheets)}). "
                "Save the one that you mean as a file of its own."
            )
        rows = next(iter(sheets.values()), [])
    else:
        text = read_text(path, limit, language)
        check_count(path.name, text.count("\n"), MAX_ROWS, "rows")
        rows = []
        try:
            # An open quote swallows this last row, where it would otherwise pass unseen.
            for row in split_rows(f"{text.rstrip()}\n{END}", separator(text)):
                rows.append(row)
        except csv.Error:
            rows.append([])
        if rows.pop() != [END]:
            raise FileError(f"{path.name}, row {len(rows) + 1}: {OPEN_QUOTE}")
    cleaned = ([unshield(cell.strip()) for cell in row] for row in rows)
    return [row if any(row) else [] for row in cleaned]


def read_workbook(path: Path, limit: int = MAX_BYTES) -> dict[str, Rows]:
    """The rows of each visible sheet that holds anything, by the sheet's name."""
    import warnings
    import zipfile

    import openpyxl

    if kind := OTHER_WORKBOOKS.get(path.suffix.lower()):
        raise FileError(f"{path.name} is {kind}. Save it as .xlsx or as CSV UTF-8.")
    content = io.BytesIO(read_bytes(path, limit))
    sheets: dict[str, Rows] = {}
    cells = 0
    try:
        with zipfile.ZipFile(content) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()), limit)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other things that hold no data
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs record them wrongly
                    rows = sheets[sheet.title] = []
                    for row in sheet.values:
                        check_count(path.name, cells := cells + len(row), MAX_CELLS, "cells")
                        check_count(path.name, len(rows) + 1, MAX_ROWS, "rows")
                        rows.append(list(map(_cell_text, row)))
    except FileError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise FileError(
            f"{path.name} is damaged, has a password, or is not an .xlsx workbook. "
            "Save it again as .xlsx or as CSV UTF-8."
        ) from None
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def _one_form(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # what Excel makes of the words TRUE and FALSE
        return str(value).upper()
    return "" if value is None else _one_form(str(value))


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise FileError(
            f"{path.name} holds more than the limit of {limit / 1e6:g} MB. Use a part of it."
        )


def check_count(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise FileError(f"{name} has more than the limit of {limit:,} {what}. Use a part of it.")
