"""The data that a command works on: read, with transcripts, and scored."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pandas as pd

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.data.read import read
from recallab.analysis.scoring.decisions import read_decisions, review_folders
from recallab.analysis.scoring.score import score
from recallab.errors import StudyError
from recallab.looks import log_use
from recallab.study import Study


def load(
    study: Study,
    data: str | Path | pd.DataFrame | None = None,
    studied: str | None = None,
    recalled: str | None = None,
    subject: str | None = None,
) -> Dataset:
    """The file, folder or table `data`, or else the study's own sessions."""
    if data is None and not (study.data.is_dir() and any(study.data.iterdir())):
        study.warn_if_bare()
        raise StudyError(
            f"There are no sessions in {study.data.resolve()} yet. "
            "Run one with `recallab run ID`, or name a data file."
        )
    source = study.data if data is None else data
    dataset = read(source, studied, recalled, subject, study.config.stimuli.language)
    # Only journals, which bring their configs, leave their spoken words to the transcripts.
    if dataset.configs and (dataset.lists["recording"] != "").any():
        from recallab.analysis.scoring.speech.transcripts import attach, transcripts_folder

        return attach(dataset, transcripts_folder(dataset.origin, study.transcripts))
    return dataset


def scored(
    study: Study,
    data: str | Path | pd.DataFrame | None = None,
    studied: str | None = None,
    recalled: str | None = None,
    exact: bool = False,
    subject: str | None = None,
    use: str = "fit",
) -> Dataset:
    """As `load`, scored by the study's rules and reviews. A preregistered study logs the `use`."""
    dataset = score_in(study, load(study, data, studied, recalled, subject), exact)
    log_use(study, dataset, use, data)
    return dataset


def score_in(study: Study, dataset: Dataset, exact: bool = False, rescore: bool = False) -> Dataset:
    """Score data that is already loaded."""
    config = study.config
    decisions = read_decisions(*review_folders(dataset.origin, study.review))
    return score(dataset, config.scoring, decisions, exact, config.stimuli.language, rescore)


def review_command(data: str | Path | None, **columns: str | None) -> str:
    """The command that reviews the same data."""
    words = ["recallab", "review", *([] if data is None else [str(data)])]
    words += [word for name, title in columns.items() if title for word in (f"--{name}", title)]
    # Double quotes work in every system's shell, but do not protect all text in a POSIX one.
    plain = os.name == "nt" or all(re.fullmatch(r"[\w ./:-]+", word) for word in words)
    return subprocess.list2cmdline(words) if plain else shlex.join(words)
