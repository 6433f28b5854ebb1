"""Tables that hold a whole study list in one cell, as PsychoPy Builder writes them."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data import columns, names, online
from recallab.analysis.data.checks import NAMED_BY_FILE
from recallab.analysis.data.columns import NO_LIST
from recallab.analysis.data.dataset import LIST_KEY, SESSION_KEY
from recallab.analysis.data.options import ReadOptions, some_of
from recallab.analysis.data.splitting import is_punctuated, split_responses, study_splitter
from recallab.analysis.data.table import LIST_FACTS, SESSION_FACTS
from recallab.analysis.data.wide import SEVERAL
from recallab.analysis.errors import DataError

#: Builder fills LOOP.thisN on the rows of that loop, so the loop's name marks practice.
PRACTICE_LOOP = re.compile(r".*(pr[aá][ckt]t?i[cksq]|[üu]bung|oefen|warm_?up).*\.thisN", re.I)
#: With one of these in its name, such a loop may be a condition of the experiment.
TECHNIQUE = re.compile(
    r"retriev|test|study|spac|mass|distrib|interleav|mental|(^|_)(no|post)", re.I
)
#: Titles of columns that may tell people apart.
PERSON = re.compile(r"subj|partic|worker|prolific|sona|user|person|uuid|(^|_|run|session)id$", re.I)
NO_PERSON = re.compile(r"list|trial|stim|word|item|node|cond|block|study|exp|\.", re.I)
FACTS = [*LIST_FACTS, *SESSION_FACTS]


def to_events(frame: pd.DataFrame, path: Path, options: ReadOptions) -> pd.DataFrame:
    """A long table from the columns `studied` and `recalled`.

    Rows that share a list number and a study list are one list, with one response on each.
    """
    texts = [name for name in (*LIST_KEY, "studied", "recalled") if name in frame]
    whole = frame = frame.assign(**{name: columns.text(frame[name]) for name in texts})
    if online.is_jspsych(frame):
        frame = online.from_jspsych(frame, path, options)
    blank = frame["studied"].isin(NO_LIST).to_numpy()
    if (orphan := blank & ~frame["recalled"].isin(NO_LIST).to_numpy()).any():
        columns.refuse(
            frame.index,
            orphan,
            "there are responses but no studied words. Each list's words and its responses "
            "must be on the same row.",
        )
    frame = frame[~blank]
    named_by_file = False
    if len(frame) and ("subject" not in frame or (frame["subject"] == "").all()):
        subject = _subject(frame, whole, path, options)
        if named_by_file := subject is None:
            options.note("Where there is no subject column, each file is one participant.")
        frame = frame.assign(subject=path.name.split(".")[0] if subject is None else subject)
    if len(frame):
        _check_copies(frame)
        frame = _without_practice(frame, options)
    if frame.empty:
        return frame
    session_key = [name for name in SESSION_KEY if name in frame]
    if "list" not in frame:
        frame = frame.assign(list=frame.groupby(session_key, observed=True).cumcount() + 1)
    split_studied = study_splitter(frame["studied"])
    by_marks = is_punctuated(frame["recalled"])
    lists = frame.groupby([*session_key, "list", "studied"], observed=True, sort=False).ngroup()

    again = lists.duplicated().to_numpy()
    if frame[~again].duplicated([*session_key, "list"]).any():
        options.note("Different lists share a list number, so lists were numbered in order.")
        order = pd.Series(~again, frame.index).groupby(
            [frame[n] for n in session_key], observed=True
        )
        frame = frame.assign(list=order.cumsum().groupby(lists).transform("first"))

    study_lists: dict[int, list[str]] = {}
    said: Counter[int] = Counter()
    counts, items = [], []
    positions: list[int] = []
    words: dict[str, str] = {}  # so that rows share their strings
    cells = (frame[name].tolist() for name in ("studied", "recalled"))
    for number, studied, recalled in zip(lists, *cells, strict=True):
        shown = [] if number in study_lists else split_studied(studied)
        responses = split_responses(recalled, study_lists.setdefault(number, shown), by_marks)
        counts += [len(shown), len(responses)]
        positions += range(1, len(shown) + 1)
        positions += range(said[number] + 1, said[number] + len(responses) + 1)
        said[number] += len(responses)
        items += [words.setdefault(word, word) for word in shown + responses]
    if again.any() and np.median([n for n in counts[1::2] if n] or [0]) > 1:
        columns.refuse(
            frame.index,
            again,
            "an earlier row has the same subject, list and words. Remove the copy or, if list "
            "numbers start again, add a session column.",
        )
    if all(len(shown) < 2 for shown in study_lists.values()):
        raise DataError(
            f"{columns.place(frame.index, 0)}: the --studied column must hold a whole list in "
            f"each cell; it holds {frame['studied'].iloc[0][:40]!r}. For columns such as Word1, "
            "Word2 and so on, give their name without the number."
        )
    if unsplit := [n for n, one in study_lists.items() if len(one) == 1 and SEVERAL.search(one[0])]:
        columns.refuse(
            frame.index,
            lists.isin(unsplit).to_numpy(),
            "the studied words are not separated as in the other rows. Use the same mark in all.",
        )
    row, recall = np.divmod(np.repeat(np.arange(len(counts)), counts), 2)
    kept = [name for name in frame if name in (*LIST_KEY, *FACTS)]
    events = (
        frame[kept]
        .take(row)
        .assign(
            trial_type=pd.Categorical.from_codes(recall, ["study", "recall"]),
            position=positions,
            item=pd.Categorical(items),
        )
    )
    if "time" in frame and again.any():
        events["time"] = np.where(recall, columns.numbers(frame["time"])[row], np.nan)
    events.attrs[NAMED_BY_FILE] = named_by_file
    return events


def _subject(frame: pd.DataFrame, whole: pd.DataFrame, path: Path, options: ReadOptions) -> Any:
    """Whose the lists are where their rows do not say, or None if the file's name must do."""
    elsewhere = set(columns.values(whole["subject"])) - {""} if "subject" in whole else set()
    if len(elsewhere) == 1:
        return elsewhere.pop()
    filled = [name for name in frame if "" not in columns.values(frame[name])]
    if not options.subject and (title := names.find(filled, "subject")):
        options.note(f"The column {title} was read as the subject.")
        return columns.text(frame[title])
    likely = [name for name in filled if PERSON.search(name) and not NO_PERSON.search(name)]
    likely = [name for name in likely if frame[name].nunique() > 1]
    if elsewhere or likely or options.subject or online.starts_again(whole):
        hint = f" The likely ones are: {some_of(likely)}." if likely else ""
        raise DataError(
            f"{path.name} seems to hold several participants, but no subject column is filled in "
            f"on the rows of their lists. Name one with --subject.{hint}"
        )
    return None


def _check_copies(frame: pd.DataFrame) -> None:
    """A list may be studied again, but its row then differs in its number, time or responses."""
    copies = frame.duplicated().to_numpy() & ~frame["recalled"].isin(NO_LIST).to_numpy()
    if "list" in frame and "time" not in frame:
        # Where each response has a row, a word that is said twice makes two rows alike.
        key = frame[[name for name in (*LIST_KEY, "studied") if name in frame]]
        copies &= np.logical_or.accumulate(key.duplicated() & (key != key.shift()).any(axis=1))
    if copies.any():
        columns.refuse(
            frame.index,
            copies,
            "this is a copy of an earlier row. Remove it or, if the list was really given twice, "
            "tell the two apart in a list or session column.",
        )


def _practice_rows(frame: pd.DataFrame, options: ReadOptions) -> NDArray[np.bool_]:
    marked = {"practice": columns.flags(frame["practice"])} if "practice" in frame else {}
    loops = {n: ~columns.among(frame[n], NO_LIST) for n in frame if PRACTICE_LOOP.fullmatch(n)}
    marked |= {name: rows for name, rows in loops.items() if not TECHNIQUE.search(name)}
    practice = np.logical_or.reduce([np.zeros(len(frame), bool), *marked.values()])
    for name, rows in loops.items():
        if name not in marked and "practice" not in frame and (rows := rows & ~practice).any():
            real = pd.Series(~rows & ~practice).groupby(frame["subject"].to_numpy())
            if not (rows & (real.cumsum() > 0)).any() and (~rows & ~practice).any():
                columns.refuse(
                    frame.index,
                    rows,
                    f"is the loop of {name} a warm-up, or a part of the experiment? Say so in a "
                    "column named practice, which is true on the rows to leave out.",
                )
            options.note(f"The rows of {name} were kept as a part of the experiment.")
    for name in [name for name, rows in marked.items() if rows.any()][:1]:
        options.note(f"Rows that {name} marks as practice were left out.")
    return np.asarray(practice)


def _without_practice(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if not (practice := _practice_rows(frame, options)).any():
        return frame
    split = study_splitter(frame["studied"])
    shown: dict[str, dict[str, None]] = {}
    for subject, cell in frame.loc[practice, ["subject", "studied"]].itertuples(index=False):
        shown.setdefault(subject, {}).update(dict.fromkeys(split(cell)))
    frame = frame[~practice]
    words = {subject: ";".join(words) for subject, words in shown.items()}
    return frame.assign(practice_words=[words.get(subject, "") for subject in frame["subject"]])
