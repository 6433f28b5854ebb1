"""Columns of any type, read as text, numbers or yes/no, with errors that name the row.

Tables repeat a few values millions of times, so each distinct value is read once.
"""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.errors import DataError

MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-", "."}
#: What R, Python and JavaScript write where a cell has no value.
NO_LIST = {"", "NA", "None", "nan", "NaN", "null", "undefined", "[]"}
YES = {"true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"}
NO = {"false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"}
OR_RENAME = ". If the column means something else, rename it"
WHOLE = re.compile(r"([-+]?\d{1,18})([.,]0+)?")


def place(rows: pd.Index, at: int) -> str:
    """Where a row came from. Readers label each row with its file and its number there."""
    label = rows[at]
    return f"{label[0]}, row {label[1]}" if isinstance(label, tuple) else f"Row {label}"


def refuse(rows: pd.Index, bad: NDArray[np.bool_], problem: str) -> NoReturn:
    count = len(rows[bad].unique())  # one row of a file may hold a whole list
    more = f" ({count:,} rows have this fault.)" if count > 1 else ""
    raise DataError(f"{place(rows, int(bad.argmax()))}: {problem}{more}")


def factorize(column: pd.Series) -> tuple[NDArray[np.intp], pd.Index]:
    """As `pd.factorize`, but the values of a categorical come as themselves."""
    codes, values = pd.factorize(column)
    if isinstance(values, pd.CategoricalIndex):
        return codes, values.categories.take(values.codes)
    return codes, values


def distinct(column: pd.Series) -> tuple[NDArray[np.int32], list[str]]:
    """Each row's code, and the stripped text of each code. A missing value is ""."""
    codes, values = factorize(column)
    values = values.tolist()
    texts = [str(value).strip() for value in values] + [""] * bool((codes < 0).any())
    return (codes.astype(np.int32), texts) if texts == values else merged(codes, texts)


def values(column: pd.Series) -> list[str]:
    """The texts that occur in a column."""
    return distinct(pd.Series(column.unique()))[1]


def among(column: pd.Series, wanted: Collection[str]) -> NDArray[np.bool_]:
    codes, texts = distinct(column)
    return np.asarray(np.array([text in wanted for text in texts], bool)[codes])


def merged(codes: NDArray[Any], texts: list[str]) -> tuple[NDArray[np.int32], list[str]]:
    """The same column, with one code for each text."""
    numbers: dict[str, int] = {}
    recode = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int32)
    return recode[codes], list(numbers)


def text_array(codes: NDArray[Any], texts: list[str]) -> Any:
    return pd.Series(texts, dtype=str).array.take(codes)


def text(column: pd.Series) -> Any:
    return text_array(*distinct(column))


def category_array(codes: NDArray[Any], texts: list[str]) -> Any:
    """Text as a categorical, in which a row costs a byte or two. It sorts as text does."""
    names = pd.Categorical(pd.Series(texts, dtype=str))
    return pd.Categorical.from_codes(names.codes[codes], dtype=names.dtype)


def categories(column: pd.Series) -> Any:
    return category_array(*distinct(column))


def without_categories(table: pd.DataFrame) -> pd.DataFrame:
    """With the values themselves in place of each categorical column."""
    plain = {
        name: column.cat.categories.array.take(column.array.codes, allow_fill=True)
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column
        for name, column in table.items()
    }
    return pd.DataFrame(plain, table.index, copy=False)


def without_decimals(value: str) -> str:
    """A spreadsheet's 12.0 as 12. Anything else, such as 007, stays as it is."""
    match = WHOLE.fullmatch(value)
    return match[1] if match else value


def _read(column: pd.Series, parse: Callable[[str], Any], dtype: Any, wanted: str) -> NDArray[Any]:
    codes, texts = distinct(column)
    values = []
    for code, value in enumerate(texts):
        try:
            values.append(parse(value))
        except (ValueError, OverflowError):
            found = repr(value[:40]) if value else "empty"
            refuse(column.index, codes == code, f"{column.name} is {found}; it must be {wanted}.")
    return np.array(values, dtype)[codes]


def _whole(value: str) -> int:
    if not WHOLE.fullmatch(value):
        raise ValueError(value)
    return int(without_decimals(value))


def _number(value: str) -> float:
    return math.nan if value.lower() in MISSING else float(value.replace(",", "."))


def _flag(value: str) -> float:
    value = value.lower()
    if value not in YES | NO | MISSING:
        raise ValueError(value)
    return math.nan if value in MISSING else value in YES


def whole_numbers(column: pd.Series) -> NDArray[np.int64]:
    return _read(column, _whole, np.int64, "a whole number")


def numbers(column: pd.Series) -> NDArray[np.float64]:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    codes, values = factorize(column)
    with suppress(TypeError, ValueError):  # most columns hold plain numbers, which is quick
        plain = [float(value) if value != "" else math.nan for value in values.tolist()]
        return np.array([*plain, math.nan])[codes]
    return _read(column, _number, float, f"a number or empty{OR_RENAME}")


def _number_list(value: str) -> str:
    found = (_number(part.strip()) for part in value.split(";"))
    return ";".join(str(number) for number in found if math.isfinite(number))


def number_lists(column: pd.Series) -> Any:
    """Cells such as `1,5; 2`, as text that `float` reads once it is split at each semicolon."""
    cells = _read(column, _number_list, object, f"numbers parted by ; or empty{OR_RENAME}")
    return pd.Categorical(cells)


def flags(column: pd.Series) -> NDArray[np.bool_]:
    """Yes or no, where empty means no."""
    if column.dtype == bool:
        return np.asarray(column.to_numpy())
    return np.asarray(_read(column, _flag, float, f"true, false or empty{OR_RENAME}") == 1)


def answers(column: pd.Series) -> Any:
    """Yes, no or not known."""
    return pd.array(
        _read(column, _flag, float, f"true, false or empty{OR_RENAME}"), dtype="boolean"
    )
