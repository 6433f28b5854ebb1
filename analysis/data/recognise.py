"""What kind of table this is, and its rows as rows of the recall table."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data import columns, event_log, merged, names, online, per_list, wide
from recallab.analysis.data.keys import KINDS, RECALL
from recallab.analysis.data.missing import LETTERS, missing_columns
from recallab.analysis.data.options import NearlyRecallData, NotRecallData, ReadOptions
from recallab.analysis.data.table import EVENT_COLUMNS, OUTCOMES, REQUIRED
from recallab.files import sheets

SCORES = ["scored_item", "outcome", "method", "doubtful", "raw_position"]
QUICKEST_MS = 100
ROW_INSIDE = re.compile(r"\n(?:[^\n,;\t|]*[,;\t|]){4}")


def wanted_columns(options: ReadOptions) -> list[str]:
    """The titles by which a header is known. Those that are needed count twice."""
    needed = list(_given(options).values()) if options.studied else REQUIRED
    needed = [*needed, *(wide.first_titles(options.studied) if options.studied else ())]
    return [*needed, *needed, options.subject or "subject", "session", "list"]


def recall_tables(
    tables: Iterable[tuple[str, pd.DataFrame]], path: Path, name: str, options: ReadOptions
) -> list[pd.DataFrame]:
    """One frame for each of a file's tables that holds recall data."""
    frames, others = [], {}
    for label, table in tables:
        try:
            frames.append(_recall_table(table, label, path, options))
        except NotRecallData as other:
            others[label] = other
    if not frames:
        empty = NotRecallData if path.suffix.lower() == ".txt" else NearlyRecallData
        raise next(iter(others.values()), empty(f"{name} is empty."))
    for label in others:
        options.note(f"{label} holds no recall table, and was left out.")
    return frames


def _given(options: ReadOptions) -> dict[str, str]:
    given = {"studied": options.studied, "recalled": options.recalled, "subject": options.subject}
    return {name: title for name, title in given.items() if title}


def _recall_table(
    table: pd.DataFrame, label: str, path: Path, options: ReadOptions
) -> pd.DataFrame:
    table = online.from_qualtrics(wide.gathered(table, options), options)
    frame = names.renamed(table, label, _given(options))
    titles = frame.attrs.pop("titles")
    if options.studied:
        needed, to_events = list(_given(options)), per_list.to_events
    elif "position" not in frame and merged.fits(frame):
        needed, to_events = ["subject", "list", "item"], merged.to_events
    elif "position" not in frame and event_log.fits(frame):
        needed, to_events = ["list", "item", *_given(options)], event_log.to_events
    else:
        needed, to_events = REQUIRED, _long_table
    if missing := [_given(options).get(name, name) for name in needed if name not in frame]:
        raise missing_columns(table, label, missing, options)
    by_id = names.plain(titles.get("subject", "")) == "id" and not options.subject
    if by_id and "" not in columns.values(frame["subject"]):
        options.note(f"The column {titles['subject']} was read as the subject.")
    if "time_ms" in frame and "time" not in frame:
        frame["time"] = _seconds(frame.pop("time_ms").rename(titles["time_ms"]))
    if "vocalisations" in frame:
        frame["vocalisations"] = columns.number_lists(frame["vocalisations"])
    if "recording" in frame:
        codes, files = columns.distinct(frame["recording"])
        paths = [str((path.parent / file).resolve()) if file else "" for file in files]
        frame["recording"] = columns.text_array(codes, paths)
    return _checked_scores(to_events(frame, path, options), options)


def _seconds(column: pd.Series) -> NDArray[np.float64]:
    """From milliseconds. A spreadsheet's 2,345 or 2.345 would pass for about two of them."""
    times = columns.numbers(column)
    if (brief := (times > 0) & (times < QUICKEST_MS)).sum() > (times > 0).sum() / 2:
        columns.refuse(
            column.index,
            brief,
            f"{column.name} reads as {times[brief.argmax()]:g} milliseconds, which is too quick. "
            "Remove the marks between thousands or, if it is in seconds, name the column time.",
        )
    return times / 1000


def _long_table(frame: pd.DataFrame, path: Path, options: ReadOptions) -> pd.DataFrame:
    # Two stray quotes make one cell of all the rows between them.
    items = frame["item"]
    if rows := [item for item in columns.values(items) if ROW_INSIDE.search(item)]:
        columns.refuse(frame.index, columns.among(items, rows), sheets.OPEN_QUOTE)
    _check_responses_are_items(frame)
    # Numbers are read now, since a million different times take far more room as text.
    for title in frame.columns:
        if EVENT_COLUMNS.get(title) is columns.numbers:
            frame[title] = columns.numbers(frame[title])
    if "practice" in frame and (practice := columns.flags(frame.pop("practice"))).any():
        options.note("Rows that the practice column marks as practice were left out.")
        return frame[~practice]
    return frame


def _check_responses_are_items(frame: pd.DataFrame) -> None:
    """With the responses in a column of their own, everyone would seem to have recalled nothing."""
    if "" not in columns.values(frame["item"]):
        return
    kinds = [one for one in columns.values(frame["trial_type"]) if KINDS.get(one.lower()) == RECALL]
    recall = columns.among(frame["trial_type"], kinds)
    if any(columns.values(frame["item"][recall])):
        return
    studied = {item.casefold() for item in columns.values(frame["item"]) if LETTERS.search(item)}
    for title in frame.columns.difference(REQUIRED):
        if not studied.isdisjoint(map(str.casefold, columns.values(frame[title][recall]))):
            columns.refuse(
                frame.index,
                recall,
                f"item is empty, and the responses seem to be in the column {title}. "
                "Put the studied words and the responses in one column.",
            )


def _checked_scores(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Our own scores are kept. Another program's columns of the same names are set aside."""
    if "scored_item" not in frame or "outcome" not in frame:
        return frame.rename(columns={name: f"given_{name}" for name in SCORES})
    if (unknown := ~columns.among(frame["outcome"], [*OUTCOMES, "", "NA"])).any():
        columns.refuse(
            frame.index,
            unknown,
            f"outcome must be one of {', '.join(sorted(OUTCOMES))}. "
            "To score the responses afresh, delete that column.",
        )
    options.note(
        "The data hold scores, which stand except under `recallab score --rescore` or --exact."
    )
    return frame
