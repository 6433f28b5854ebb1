"""A de-identified copy of the data, in a folder that holds nothing else."""

import hashlib
from collections.abc import Callable, Collection
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd
import yaml

from recallab.analysis.data import columns, manifest
from recallab.analysis.data.bids import bids_files
from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.data.dictionary import OPPORTUNITY_VARIABLES, VARIABLES, Variable
from recallab.analysis.data.export_files import Files, contents
from recallab.analysis.data.journals import NAMED
from recallab.analysis.errors import DataError
from recallab.experiment import journal
from recallab.files.folders import is_copy
from recallab.files.stored import remove, write_atomic

ANALYSIS_SETTINGS = ["format", "seed", "scoring", "exclusions", "inference", "model"]
#: Screen text may hold a researcher's name, and the rest describe one computer.
PRIVATE_SETTINGS = {"text", "room", "monitor", "font", "microphone", "markers"}
PATH_SETTINGS = {"pool", "model", "design"}
#: Stands for a task's instructions, which are screen text too.
UNSHARED = "(not exported)"
#: Worked out afresh for each export.
DERIVED = {"excluded", "serial_position"}
#: Larger numbers than these are dates or times. Lists go first, while their sessions are unchanged.
LARGEST = {"list": 9_999, "session": 100}


def export(
    dataset: Dataset,
    excluded: pd.DataFrame,
    config: dict[str, Any],
    folder: Path,
    opportunities: pd.DataFrame | None = None,
    keep: Collection[str] = (),
    bids: bool = False,
) -> dict[str, str]:
    """Write a scored dataset, and give each participant's new code by their ID.

    `excluded` has a list's key and its `rule`. An earlier export in `folder` is replaced.
    `keep` names columns of the lab's own to share too, and `bids` adds the journals' events.
    """
    kept = _kept(dataset, keep)
    if bids and not any(name.endswith(journal.SUFFIX) for name in dataset.sources):
        raise DataError("BIDS events are made from a study's journals, and these data are tables.")
    codes = _codes(dataset.events)
    numbers = {name: _numbers(dataset.lists, name) for name in LARGEST}

    def recoded(table: pd.DataFrame) -> pd.DataFrame:
        rows, subjects = columns.distinct(table["subject"])
        for name, new in numbers.items():
            if name in table and new is not None:
                key = LIST_KEY[: LIST_KEY.index(name) + 1]
                table = table.assign(**{name: table[key].merge(new, how="left")["new"].to_numpy()})
        table = table.assign(subject=columns.category_array(rows, [codes[one] for one in subjects]))
        ranks = np.argsort(np.argsort([codes[one] for one in subjects]))
        return table.take(np.argsort(ranks[rows], kind="stable")).reset_index(drop=True)

    def shared(table: pd.DataFrame, known: Collection[str] = VARIABLES | kept) -> pd.DataFrame:
        table = table[[name for name in table if name in known and name not in DERIVED]]
        return recoded(table)

    public = Dataset(
        shared(dataset.events),
        shared(dataset.lists).assign(recording="", recording_start=0.0),
        # Someone who left during practice has a session, and no lists.
        shared(dataset.sessions[dataset.sessions["subject"].isin(list(codes))]),
    )
    if opportunities is not None:
        opportunities = shared(opportunities, [*LIST_KEY, "condition", *OPPORTUNITY_VARIABLES])
        opportunities = opportunities.assign(simulated=dataset.simulated)
    settings = {name: config[name] for name in ANALYSIS_SETTINGS}

    def files() -> Files:
        yield from contents(public, recoded(excluded), opportunities, kept)
        if bids and dataset.origin:
            yield from bids_files(dataset.origin, codes)
        yield "config.yaml", [yaml.safe_dump(settings, sort_keys=False, encoding="utf-8")]

    _replace(folder, files, [_public(_asking(one, kept)) for one in dataset.configs])
    return codes


def _kept(dataset: Dataset, keep: Collection[str]) -> dict[str, Variable]:
    """An entry of the data dictionary for each column that is kept by name."""
    tables = dataset.events, dataset.lists, dataset.sessions
    own = {name: table[name] for table in tables for name in table if name not in VARIABLES}
    asked = {n: q["ask"] for one in dataset.configs for n, q in one.get("questions", {}).items()}
    kept = {}
    for name in (name for name in keep if name not in VARIABLES):
        if name not in own or name.startswith("recording"):
            raise DataError(
                f"--keep names {name}, and the columns that can be kept are: "
                f"{', '.join(n for n in left_out(dataset) if n != 'recording') or 'none'}."
            )
        description = f"The answer to: {asked[name]}" if name in asked else "The lab's own column."
        kept[name] = Variable(description, "number" if own[name].dtype.kind in "iuf" else "text")
    return kept


def _asking(config: dict[str, Any], kept: Collection[str]) -> dict[str, Any]:
    questions = {name: one for name, one in config.get("questions", {}).items() if name in kept}
    return config | {"questions": questions} if "questions" in config else config


def left_out(dataset: Dataset, keep: Collection[str] = ()) -> list[str]:
    """The columns that hold something and are not exported."""
    return [
        name
        for table in (dataset.events, dataset.lists, dataset.sessions)
        for name in table
        if name not in VARIABLES
        and name not in (*keep, "recording_start")
        and any(columns.distinct(table[name])[1])
    ]


def _codes(events: pd.DataFrame) -> dict[str, str]:
    """In the order of a hash of each person's rows, which tells nothing that the rows do not."""
    rows = pd.util.hash_pandas_object(events[["trial_type", "position", "item"]], index=False)
    people = rows.groupby(events["subject"].array, sort=False, observed=True)
    hashes = {
        str(subject): hashlib.sha256(own.to_numpy().tobytes()).digest() for subject, own in people
    }
    digits = max(2, len(str(len(hashes))))
    order = sorted(hashes, key=hashes.__getitem__)
    return {subject: f"P{number:0{digits}}" for number, subject in enumerate(order, 1)}


def _numbers(lists: pd.DataFrame, name: str) -> pd.DataFrame | None:
    """Each person's sessions, or each session's lists, counted from 1. None if they can stay."""
    if lists[name].max() <= LARGEST[name]:
        return None
    within = LIST_KEY[: LIST_KEY.index(name)]
    distinct = lists[[*within, name]].drop_duplicates()
    return distinct.assign(new=distinct.groupby(within).cumcount() + 1)


def _public(settings: Any, key: str = "") -> Any:
    """Without what is private, at any depth. The keys of `NAMED` sections are the lab's own."""
    if isinstance(settings, dict):
        return {
            name: _public(value, "" if key in NAMED else name)
            for name, value in settings.items()
            if key in (*NAMED, "accept") or name not in PRIVATE_SETTINGS
        }
    if isinstance(settings, list):
        return list(map(_public, settings))
    if key == "instructions":
        return UNSHARED
    is_path = key in PATH_SETTINGS and isinstance(settings, str)
    return PureWindowsPath(settings).name if is_path else settings


def _replace(folder: Path, files: Callable[[], Files], configs: list[dict[str, Any]]) -> None:
    if folder.is_file():
        raise DataError(f"{folder} is a file. Give --out the name of a folder.")
    earlier = manifest.read(folder)
    replaced = _replaceable(folder, earlier, files)
    digests = {}
    for name, parts in files():
        write_atomic(folder / name, parts)
        digests[name] = manifest.file_digest(folder / name)
    for name in replaced - digests.keys():
        remove(folder / name)
    manifest.write(folder, manifest.Manifest(files=digests, configs=configs))


def _replaceable(
    folder: Path, earlier: manifest.Manifest | None, files: Callable[[], Files]
) -> set[str]:
    """The files that an export wrote. Any other that is in the way stops this one."""
    ours = earlier.files if earlier else {}
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    present = {
        name: manifest.file_digest(path)
        for name, path in found.items()
        if path.is_file() and not name.startswith(".") and name != manifest.NAME
    }
    replaced = {name for name in present if present[name] == ours.get(name)}
    if len(replaced) == len(present):
        return replaced
    new = {name: manifest.digest(b"".join(parts)) for name, parts in files()}
    for name in (name for name in present if name not in replaced):
        # A conflicted copy of a table may hold someone who has since withdrawn.
        copies = (is_copy(found[name].name, Path(other).name) for other in ours)
        tabled = name.startswith(("data/", "tables/", "bids/")) and any(copies)
        added = earlier and name not in ours and name not in new and not tabled
        # What equals the new content was written by an export that was then interrupted.
        if not added and present[name] != new.get(name):
            what = (
                "has been changed since it was exported" if name in ours else "is not an export's"
            )
            raise DataError(
                f"{found[name]} {what}, and nothing was written. Move it, or give --out a new "
                "folder."
            )
    return replaced
