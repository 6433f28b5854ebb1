"""The one way that a table is written."""

import gzip
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.columns import factorize
from recallab.analysis.errors import DataError
from recallab.files.sheets import shield
from recallab.files.stored import write_atomic

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx")
ROWS_AT_ONCE = 25_000
EXCEL_ROWS = 1_048_575
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def check_suffix(path: Path) -> None:
    """For a command to call before long work whose result goes to `path`."""
    if not path.name.lower().endswith(SUFFIXES):
        raise DataError(f"Cannot write {path.name}: its name must end in {', '.join(SUFFIXES)}.")


def write_table(frame: pd.DataFrame, path: Path, for_excel: bool = False) -> None:
    """Write the format that the name asks for, with no cell that a spreadsheet would run.

    `for_excel` starts a text file with the byte order mark, without which Excel garbles accents.
    """
    path = Path(path)
    check_suffix(path)
    name = path.name.lower()
    if name.endswith(".xlsx"):
        write_atomic(path, _workbook(frame))
    else:
        parts = text_parts(frame, "\t" if name.removesuffix(".gz").endswith(".tsv") else ",")
        parts = chain([BOM_UTF8] * for_excel, parts)
        if name.endswith(".gz"):
            parts = (gzip.compress(part, 6, mtime=0) for part in parts)
        write_atomic(path, parts)


def text_parts(frame: pd.DataFrame, mark: str = ",") -> Iterator[bytes]:
    """The table as UTF-8, some rows at a time, so that a large one is never held twice."""
    yield encoded([header_line(frame, mark)])
    for start in range(0, len(frame), ROWS_AT_ONCE):
        yield encoded(lines(frame.iloc[start : start + ROWS_AT_ONCE], mark))


def header_line(frame: pd.DataFrame, mark: str = ",") -> str:
    return mark.join(_texts(list(map(str, frame.columns)), mark))


def lines(frame: pd.DataFrame, mark: str = ",") -> list[str]:
    """Each row as `to_csv` writes it, but several times as fast: a value is formatted only once."""
    parts: list[tuple[Any, list[str]]] = []
    for _, column in frame.items():
        codes, texts = _cells(column, mark)
        # Neighbours with few values are joined once for each pair of values, not for each row.
        if parts and len(parts[-1][1]) * len(texts) < len(frame) / 10:
            before, heads = parts.pop()
            codes, texts = before * len(texts) + codes, [h + mark + t for h in heads for t in texts]
        parts.append((codes, texts))
    cells = (np.array(texts, object)[codes].tolist() for codes, texts in parts)
    rows = list(map(mark.join, zip(*cells, strict=True)))
    return rows if frame.shape[1] > 1 else [row or '""' for row in rows]


def _cells(column: pd.Series, mark: str) -> tuple[Any, list[str]]:
    """Each row's code, and how each code is written."""
    codes, values = factorize(column)
    if pd.api.types.is_numeric_dtype(values):
        texts = list(map(str, values.to_numpy() if column.dtype == "f4" else values.tolist()))
    else:
        texts = _texts(values.tolist(), mark)
    return (codes + 1, ["", *texts]) if (codes < 0).any() else (codes, texts)


def encoded(rows: list[str]) -> bytes:
    return "\n".join([*rows, ""]).encode()


def _texts(values: list[Any], mark: str) -> list[str]:
    special = re.compile(rf'[{mark}"\n\r]')
    with suppress(TypeError):  # not all text
        if not special.search(together := "".join(values)) and not re.search("[-+=@\t]", together):
            return values
    texts = (shield(value) if isinstance(value, str) else str(value) for value in values)
    return ['"' + text.replace('"', '""') + '"' if special.search(text) else text for text in texts]


def _workbook(frame: pd.DataFrame) -> bytes:
    if len(frame) > EXCEL_ROWS:
        raise DataError(f"{len(frame):,} rows are more than Excel holds. Write a .csv file.")
    buffer = io.BytesIO()
    safe = _safe(frame).replace(CONTROL, "\ufffd", regex=True)
    safe.to_excel(buffer, index=False, engine="openpyxl")
    return buffer.getvalue()


def _safe(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {shield(str(name)): _shielded(column) for name, column in frame.items()}, copy=False
    )


def _shielded(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column.array
    codes, values = pd.factorize(column)
    cells = [shield(value) if isinstance(value, str) else value for value in values.tolist()]
    return pd.Series([*cells, None], dtype=object).take(codes).set_axis(range(len(codes)))
