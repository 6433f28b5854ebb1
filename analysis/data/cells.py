"""Text files, workbooks, JSON and DataFrames as tables of cells, each under its header."""

import io
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.names import plain, spellings
from recallab.analysis.data.options import NotRecallData
from recallab.analysis.errors import DataError
from recallab.files import sheets

MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
CELLS_AT_ONCE = 200_000
TIMES = {one for name in ("time", "time_ms", "submit_time") for one in spellings(name)}
Tables = Iterator[tuple[str, pd.DataFrame]]


def sheet_tables(path: Path, name: str, wanted: Sequence[str], language: str = "en") -> Tables:
    """A text file's table, or one for each sheet of a workbook, with its name.

    The header is the first row with most of the `wanted` columns. Cells are stripped text, and
    each row is labelled with the table's name and its row number.
    """
    sought = [set(spellings(one)) for one in wanted]

    def likeness(row: list[str]) -> int:
        cells = set(map(plain, row))
        return sum(not cells.isdisjoint(names) for names in sought)

    if path.suffix.lower() in sheets.WORKBOOKS:
        workbook = sheets.read_workbook(path)
        for title, rows in workbook.items():
            label = f"{name}, sheet {title}" if len(workbook) > 1 else name
            yield label, _from_rows(rows, sheets.header_row(rows, likeness), label)
        return
    text = sheets.read_text(path, language=language)
    mark = sheets.separator(text, likeness)
    top = sheets.first_rows(text, mark)
    if not any(map(any, top)):
        return
    at = sheets.header_row(top, likeness)
    sheets.check_count(name, len(top[at]), MAX_COLUMNS, "columns")
    if not likeness(top[at]):  # prose, or a table of something else: its top will do
        yield name, _from_rows(top, at, name)
        return
    sheets.check_count(name, text.count("\n") * len(top[at]), MAX_CELLS, "cells")
    content, header = text.encode("utf-8"), top[at]
    del text
    # A million different times take far more room and time as text than as numbers.
    times = [column for column, title in enumerate(header) if plain(title) in TIMES]
    try:
        table = _assemble(_parse(content, mark, at, len(header), name, times), header, at, name)
    except DataError:
        raise
    except ValueError:  # decimal commas, NA, or a fault that is named later
        table = _assemble(_parse(content, mark, at, len(header), name, []), header, at, name)
    del content
    yield name, table


def json_tables(path: Path, name: str, language: str = "en") -> Tables:
    """A JSON file's records, which may lie under one key, or its columns of equal length."""
    try:
        document = json.loads(sheets.read_text(path, language=language).strip() or "[]")
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is damaged JSON ({error}). Copy or save it again.") from None
    lists = document.values() if isinstance(document, dict) else [document]
    lists = [one for one in lists if isinstance(one, list) and one]
    records = [one for one in lists if all(isinstance(record, dict) for record in one)]
    if lists and len(lists) == len(document) > 1 and len(set(map(len, lists))) == 1:
        yield name, from_frame(pd.DataFrame(document, dtype=object), name)
    elif records:
        longest = max(records, key=len)
        sheets.check_count(name, width := len(set().union(*longest)), MAX_COLUMNS, "columns")
        sheets.check_count(name, width * len(longest), MAX_CELLS, "cells")
        yield name, from_frame(pd.DataFrame(longest, dtype=object), name)
    else:
        raise NotRecallData(f"{name} is JSON, but holds no list of events or trials.")


def from_frame(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """A DataFrame in the form of a file's table. A cell that holds a list becomes JSON."""
    named = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(named) if named else frame
    cells = {at: _flat_cells(column) for at, (_, column) in enumerate(frame.items())}
    table = pd.DataFrame(cells, row_labels(name, np.arange(1, len(frame) + 1)), copy=False)
    return table.set_axis([str(title).strip() for title in frame.columns], axis="columns")


def _flat_cells(column: pd.Series) -> Any:
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        return column.array

    def flat(cell: Any) -> Any:
        cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
        nested = isinstance(cell, list | tuple | dict)
        return json.dumps(cell, ensure_ascii=False, default=str) if nested else cell

    return pd.array([flat(cell) for cell in column], dtype=object)


def row_labels(name: str, rows: NDArray[np.integer]) -> pd.MultiIndex:
    levels = [[name], pd.RangeIndex(rows.max(initial=0) + 1)]
    return pd.MultiIndex(levels, [np.zeros(len(rows), np.int8), rows], verify_integrity=False)


def _from_rows(rows: sheets.Rows, header_row: int, name: str) -> pd.DataFrame:
    width = len(rows[header_row])
    sheets.check_count(name, width, MAX_COLUMNS, "columns")
    sheets.check_count(name, len(rows) * width, sheets.MAX_CELLS, "cells")
    body = [(row + [""] * width)[:width] for row in rows[header_row + 1 :]]
    cells = pd.DataFrame(np.array(body, object).reshape(len(body), width), dtype=object)
    return _assemble([cells], rows[header_row], header_row, name)


def _parse(
    content: bytes, mark: str, header_row: int, width: int, name: str, numeric: list[int]
) -> Iterator[pd.DataFrame]:
    """The cells under the header, some rows at a time."""

    def too_wide(row: int) -> DataError:
        return DataError(
            f"{name}, row {row}: there are more cells than the header has. "
            f"Put quotes around a cell that holds {mark!r}."
        )

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            for part in pd.read_csv(
                io.BytesIO(content),
                sep=mark,
                header=None,
                names=range(width + 1),  # the spare one shows a row that a stray mark has shifted
                index_col=False,
                skiprows=header_row + 1,
                dtype={at: float if at in numeric else object for at in range(width + 1)},
                na_values={at: [""] for at in numeric},
                keep_default_na=False,
                na_filter=bool(numeric),
                skip_blank_lines=False,
                skipinitialspace=True,
                chunksize=CELLS_AT_ONCE // width,
            ):
                if (shifted := part[width].to_numpy() != "").any():
                    raise too_wide(part.index[shifted.argmax()] + header_row + 2)
                yield part
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        if quote := re.search(r"string starting at row (\d+)", str(error)):
            raise DataError(f"{name}, row {int(quote[1]) + 1}: {sheets.OPEN_QUOTE}") from None
        line = re.search(r"in line (\d+)", str(error))
        raise too_wide(int(line[1]) if line else header_row + 2) from None


def _assemble(
    parts: Iterable[pd.DataFrame], header: list[str], header_row: int, name: str
) -> pd.DataFrame:
    """Without empty rows, and without the header where it comes again, as in joined files."""
    header = [title.strip() for title in header]
    texts: list[dict[str, int]] = [{"": 0} for _ in header]
    coded = [[np.zeros(0, np.int8)] for _ in header]
    kept = [np.zeros(0, bool)]
    for cells in parts:
        filled, differs = np.zeros((2, len(cells)), bool)
        for at, known in enumerate(texts):
            if cells[at].dtype == float:
                coded[at].append(column := cells[at].to_numpy())
                filled |= ~np.isnan(column)
                continue
            codes, values = pd.factorize(cells[at].to_numpy())
            recode = [known.setdefault(value, len(known)) for value in _cleaned(values.tolist())]
            coded[at].append(column := np.array(recode, np.min_scalar_type(-len(known)))[codes])
            filled |= column != 0
            differs |= column != known.get(header[at], -1)
        kept.append(filled & differs)
    rows = np.concatenate(kept)
    frame = pd.DataFrame(
        {at: _column(coded[at], rows, known) for at, known in enumerate(texts)}, copy=False
    )
    frame.columns = pd.Index(header)
    frame.index = row_labels(name, np.flatnonzero(rows) + header_row + 2)
    return frame


def _cleaned(cells: list[str]) -> Iterable[str]:
    stripped = map(str.strip, cells)
    if not re.search("['\ufeff]", "".join(cells)):
        return stripped
    return (sheets.unshield(cell.lstrip("\ufeff").strip()) for cell in stripped)


def _column(parts: list[NDArray[Any]], rows: NDArray[Any], texts: dict[str, int]) -> Any:
    """Numbers, or the codes of `texts`. The parts are let go."""
    values = np.concatenate(parts)[rows]
    parts.clear()
    if values.dtype == float:
        return values
    return pd.Categorical.from_codes(values, pd.Index(list(texts), dtype=object))
