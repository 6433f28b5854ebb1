"""What was heard in each recording, kept as a file, and its place in the recall table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from pydantic import BaseModel
from rapidfuzz.distance import OSA, Levenshtein

from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.data.table import from_table
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.decisions import review_folders
from recallab.analysis.scoring.layout import Layout
from recallab.analysis.scoring.lexicon import lexicon
from recallab.analysis.scoring.pronunciation import phonemes_apart, pronunciations
from recallab.files.stored import digest, read_versioned, write_atomic
from recallab.stimuli.letters import fold

FORMAT = 3
#: Fillers whose onsets are fewer seconds apart than this are one vocalisation.
SAME_VOCALISATION = 1.5
#: A word this frequent, as a Zipf value, is taken as written in talk: "see" is not SEA.
EVERYDAY = 5.0
#: Two words of talk come close to a shorter item than this, in phonemes, by chance.
LONG_ITEM = 5


class Word(BaseModel, frozen=True, allow_inf_nan=False):
    item: str
    #: Seconds from the recording's first sample to the word's onset.
    time: float
    confidence: float
    #: Only in format 2: other words that the sound fits nearly as well.
    sounds_like: tuple[str, ...] = ()
    #: Not a recall: talk, an aside, a hesitation, or some other sound.
    filler: bool = False
    #: A filler outside talk, such as "so" or a false start, which might be a misheard word.
    lone: bool = False


class Transcript(BaseModel, frozen=True):
    format: int = FORMAT
    #: Of the recording's bytes; empty if there was no such file.
    sha256: str
    #: The recording's size and time of change, which spare reading it while they stay the same.
    stamp: str
    model: str
    #: The model's commit on the hub, or the SHA-256 of its weights; empty before format 3.
    revision: str = ""
    language: str
    words: list[Word] = []
    #: Why the recording says nothing about what was recalled, if so.
    problem: str | None = None

    def save(self, path: Path) -> None:
        write_atomic(path, self.model_dump_json(indent=1) + "\n")


def transcripts_folder(data: Path | None, current: Path) -> Path:
    """That of the study that holds the data, if it has one, or else the current study's."""
    return next(filter(Path.is_dir, review_folders(data, current)), current)


def subject_folder(folder: Path, subject: str) -> Path:
    """Where all of one person's transcripts are, and nobody else's."""
    return folder / quote(subject, safe="")


def transcript_path(folder: Path, row: dict[Any, Any]) -> Path:
    name = f"session{row['session']}-list{row['list']}.json"
    return subject_folder(folder, row["subject"]) / name


def fingerprint(recording: Path) -> str:
    return digest(recording) if recording.is_file() else ""


def stamp(recording: Path) -> str:
    return f"{(stat := recording.stat()).st_size} {stat.st_mtime_ns}" if recording.is_file() else ""


def load(path: Path, recording: Path) -> Transcript | None:
    """The transcript, unless there is none or it is of another recording.

    A transcript outlives its recording, as labs must often destroy those.
    """
    if not path.exists():
        return None
    damaged = DataError(f"{path} is damaged. Delete it and run `recallab transcribe`.")
    transcript = read_versioned(path, FORMAT, Transcript.model_validate, damaged)
    same = stamp(recording) in ("", transcript.stamp) or fingerprint(recording) == transcript.sha256
    return transcript if same else None


def recorded(dataset: Dataset) -> dict[Any, dict[Any, Any]]:
    """The rows of the list table that have a recording, by their index."""
    return dict(dataset.lists[dataset.lists["recording"] != ""].to_dict("index"))


def attach(dataset: Dataset, folder: Path) -> Dataset:
    """The dataset with each recording's words as recall rows.

    A list whose recording is unusable is marked interrupted, not counted as nothing recalled.
    """
    lists, notices, sources = dataset.lists.copy(), list(dataset.notices), dict(dataset.sources)
    rows: list[dict[str, Any]] = []
    layout = Layout(dataset.events)
    studied = {at: layout.studied(index) for index, at in enumerate(layout.keys)}
    for index, row in recorded(dataset).items():
        recording, path = Path(row["recording"]), transcript_path(folder, row)
        transcript = load(path, recording)
        if transcript is None:
            if row["interrupted"]:
                continue
            raise DataError(f"{recording} has no transcript yet. Run `recallab transcribe`.")
        sources[f"{folder.name}/{path.relative_to(folder).as_posix()}"] = fingerprint(path)
        if transcript.problem and not row["interrupted"]:
            lists.loc[index, "interrupted"] = True
            notices.append(f"{transcript.problem} Its list is counted as interrupted.")
        key = {name: row[name] for name in (*LIST_KEY, "condition") if name in dataset.events}
        words = studied.get((row["subject"], row["session"], row["list"]), [])
        rows += recall_rows(key, transcript.words, words, row["recording_start"])
        onsets = vocalisations(transcript.words, row["recording_start"])
        lists.loc[index, "vocalisations"] = ";".join(map(str, onsets))
    events = pd.concat([dataset.events, pd.DataFrame(rows)]) if rows else dataset.events
    whole = from_table(events.reset_index(drop=True), lists, dataset.sessions)
    return replace(dataset, events=whole.events, lists=lists, notices=notices, sources=sources)


def recall_rows(
    key: dict[str, Any], words: list[Word], studied: Iterable[str], start: float = 0
) -> list[dict[str, Any]]:
    """Rows of the recall table, for a recording that began `start` seconds into the phase.

    A filler is left out unless it may be a studied word, and then only a listener can say.
    """
    items = {fold(item) for item in studied}
    shown = items | {part for item in items for part in item.split() if len(part) > 3}
    return [
        key
        | {"trial_type": "recall", "position": position, "item": word.item}
        | {"time": _in_phase(word, start), "spoken": True}
        | {"confidence": 0.0 if word.filler else word.confidence}
        | {"sounds_like": ";".join(word.sounds_like)}
        for position, word in enumerate(_responses(words, shown), 1)
    ]


def vocalisations(words: list[Word], start: float = 0) -> list[float]:
    """The onset of each stretch of talk, and of each other sound that is no response."""
    return [
        _in_phase(word, start)
        for before, word in pairwise([None, *words])
        if word and word.filler
        if not (before and before.filler and word.time - before.time < SAME_VOCALISATION)
    ]


def _responses(words: list[Word], shown: set[str]) -> Iterator[Word]:
    for word, after in zip(words, [*words[1:], None], strict=False):
        soon = after if after and after.time - word.time < SAME_VOCALISATION else None
        # A try at the word that comes next is no second recall of it.
        coming = {fold(soon.item)} if soon and not soon.filler else set()
        if not word.filler or _may_be_studied(word, shown - coming):
            yield word
        elif soon and soon.filler and _sound_as_one(word, soon, shown):
            yield word.model_copy(update={"item": f"{word.item} {soon.item}"})


def _sound_as_one(first: Word, second: Word, shown: set[str]) -> bool:
    """Whether two words of talk may be one studied word, as "catch up" may be KETCHUP."""
    if _may_be_studied(second, shown):
        return False
    return any(
        len(sounds) >= LONG_ITEM and Levenshtein.distance(start + end, sounds) <= 1
        for start, end in product(pronunciations(first.item), pronunciations(second.item))
        for item in shown
        for sounds in pronunciations(item)
    )


def _may_be_studied(word: Word, shown: set[str]) -> bool:
    said = fold(word.item)
    if said in shown or (len(said) > 4 and said.removesuffix("s") in shown):
        return True
    if word.lone:
        return any(
            phonemes_apart(said, item) in (0, 1) or OSA.distance(said, item) == 1 for item in shown
        )
    everyday = lexicon("en").zipf.get(said, 0) >= EVERYDAY
    return not everyday and any(phonemes_apart(said, item) == 0 for item in shown)


def _in_phase(word: Word, start: float) -> float:
    return round(max(word.time + start, 0), 3)
