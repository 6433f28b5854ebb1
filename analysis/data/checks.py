"""Data that can be read and yet cannot be right."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
from rapidfuzz import fuzz

from recallab.analysis.data import columns
from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.data.options import ReadOptions
from recallab.analysis.errors import DataError
from recallab.stimuli.letters import fold

#: No recall period lasts this many seconds, so such times are in another unit.
LONGEST_TYPICAL_TIME = 1_000
#: Under this share of responses that are like a studied word, the columns do not belong together.
LEAST_RECALLED = 0.1
#: How many responses it takes to say so, where the user named the columns and where not.
FEWEST_NAMED, FEWEST = 5, 20
SAMPLED_LISTS = 200
#: Two people may well give this few responses alike.
FEW_RESPONSES = 5
#: A frame's `attrs` has this key if its subject is only its file's name.
NAMED_BY_FILE = "named_by_file"


def without_copies(
    files: dict[str, list[pd.DataFrame]], options: ReadOptions
) -> list[pd.DataFrame]:
    """The files' frames. Where only a file's name says whose it is, a copy would be a new person.

    So such a file is left out if it holds another's lists and responses, or just the first ones.
    """
    frames = [frame for parts in files.values() for frame in parts]
    named = [at for at, frame in enumerate(frames) if frame.attrs.pop(NAMED_BY_FILE, False)]
    seen: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
    copies = set()
    for at in sorted(named, key=lambda at: (-len(frames[at]), len(frames[at].index[0][0]))):
        name, items = frames[at].index[0][0], list(frames[at]["item"])
        responses = np.flatnonzero(frames[at]["trial_type"] == "recall")
        start = tuple(items[: responses[0] + 1]) if len(responses) else (name,)
        for other, theirs in seen[start]:
            if theirs[: len(items)] == items and (
                len(responses) >= FEW_RESPONSES or _alike(name, other)
            ):
                options.note(f"{name} is a copy of {other}, and was left out.")
                copies.add(at)
                break
        else:
            seen[start].append((name, items))
    return [frame for at, frame in enumerate(frames) if at not in copies]


def _alike(name: str, other: str) -> bool:
    """Whether one file's name is the other's with something added, as `P1 (1)` is."""
    short, long = sorted((one.rpartition(".")[0] for one in (name, other)), key=len)
    return bool(re.search(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", long))


def check_subjects(frames: list[pd.DataFrame]) -> None:
    """A spreadsheet turns 001 into 1, and a typist P1 into p1, and so one person into two."""
    first: dict[str, tuple[str, str]] = {}
    for frame in frames if len(frames) > 1 else []:
        file = frame.index[0][0]
        for subject in map(columns.without_decimals, columns.values(frame["subject"])):
            other, other_file = first.setdefault(_loosely(subject), (subject, file))
            if other != subject and other_file != file:
                raise DataError(
                    f"{other_file} has subject {other} and {file} has subject {subject}. If they "
                    "are one person, write the ID alike in both. If they are two, give one of "
                    "them another ID."
                )


def _loosely(name: str) -> str:
    return str(int(name[:100])) if name.isdecimal() else name.casefold()


def check_plausible(dataset: Dataset, options: ReadOptions) -> None:
    events = dataset.events
    recall = (events["trial_type"] == "recall").to_numpy()
    times = events["time"][recall].dropna() if "time" in events else pd.Series([])
    if len(times) and times.median() > LONGEST_TYPICAL_TIME:
        raise DataError(
            f"A typical response's time is {times.median():g}, but time is in seconds from the "
            "start of recall. Name the column time_ms if it is in milliseconds, or else rename it."
        )
    if (highest := dataset.lists["distractor_accuracy"].max()) > 1:
        raise DataError(
            f"distractor_accuracy reaches {highest:g}, but it is the share of sums that were "
            "right, from 0 to 1. Divide percentages by 100, or rename the column."
        )
    if not recall.any():
        options.note("The data hold no responses.")
    elif "outcome" not in events:
        _check_recalled(events, options)
    for column in ("subject", "condition"):
        first: dict[str, str] = {}
        for name in dataset.lists[column].unique():
            if (other := first.setdefault(_loosely(name), name)) != name:
                options.note(
                    f"The {column}s {other} and {name} count as two. "
                    "If they are one, spell them alike."
                )


def _check_recalled(events: pd.DataFrame, options: ReadOptions) -> None:
    """Misspelt words and parts of phrases count as recalled here, since scoring comes later."""
    starts = np.flatnonzero((events["position"] == 1) & (events["trial_type"] == "study"))
    ends = np.append(starts[1:], len(events))
    step = len(starts) // SAMPLED_LISTS + 1
    rows = np.concatenate(list(map(np.arange, starts[::step], ends[::step])))
    studied: dict[tuple[object, ...], list[str]] = defaultdict(list)
    misses, total = [], 0
    for *key, kind, item in events.take(rows)[[*LIST_KEY, "trial_type", "item"]].to_numpy():
        words = studied[tuple(key)]
        if kind == "study":
            words.append(fold(item))
        elif kind == "recall":
            total += 1
            if not _is_like(fold(item), words):
                misses.append((item, words))
    enough = total >= (FEWEST_NAMED if options.studied else FEWEST)
    if enough and total - len(misses) < LEAST_RECALLED * total:
        item, words = misses[0]
        mend = (
            "Check that --studied and --recalled name the right columns."
            if options.studied
            else "Check that responses are written as the studied items are, with the same list "
            "numbers, and not as serial positions."
        )
        raise DataError(
            f"Almost nothing is recalled correctly: {total - len(misses):,} of {total:,} responses "
            f"that were checked are like a word of their list. For example, {item[:40]!r} follows "
            f"{', '.join(word[:40] for word in words[:3])}. {mend}"
        )


def _is_like(said: str, studied: list[str]) -> bool:
    if said in studied:
        return True
    parts = re.findall(r"[^\W\d_]{2,}", said[:200])
    words = [word for item in studied for word in re.findall(r"[^\W\d_]{3,}", item[:200])]
    spelt = not any(map(str.isdigit, said))
    return spelt and any(fuzz.ratio(part, word) >= 75 for part in parts for word in words)
