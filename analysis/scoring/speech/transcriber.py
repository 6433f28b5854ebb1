"""Transcribes the recordings that still need it, saving each as it is done."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recallab.analysis.data.dataset import SESSION_KEY, Dataset
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.speech import transcripts
from recallab.analysis.scoring.speech.transcripts import Transcript, Word
from recallab.analysis.threads import one_blas_thread
from recallab.files.code_pages import language_code

#: More threads than this gain little, and each takes memory.
MOST_THREADS = 8

Recognise = Callable[[np.ndarray], list[Word]]


class Job(NamedTuple):
    recording: Path
    transcript: Path
    language: str


def jobs(dataset: Dataset, folder: Path, language: str) -> list[Job]:
    """One for each recording. `language` is that of the sessions that do not state their own."""
    stated = dataset.sessions.set_index(SESSION_KEY)["language"].to_dict()
    return [
        Job(
            Path(row["recording"]),
            transcripts.transcript_path(folder, row),
            language_code(stated[row["subject"], row["session"]] or language),
        )
        for row in transcripts.recorded(dataset).values()
    ]


def is_done(job: Job, model: str) -> bool:
    """A transcript that an earlier recogniser made is not done, while its recording is there."""
    found = transcripts.load(job.transcript, job.recording)
    if found is None:
        return False
    same = (found.format, found.model, found.language) == (transcripts.FORMAT, model, job.language)
    return same or not job.recording.exists()


class Transcriber:
    """`model` is a hub name, or a folder, which may be relative to `study`."""

    def __init__(self, model: str, study: Path = Path(), threads: int | None = None) -> None:
        try:
            from recallab.analysis.scoring.speech.models import locate
            from recallab.analysis.scoring.speech.recogniser import Recogniser
        except ImportError:
            raise DataError(
                'Transcribing needs an extra. In the clone, run: pip install ".[speech]"'
            ) from None
        self.model = model
        self._threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
        folder, self.revision = locate(model, study)
        self._recogniser = partial(Recogniser, folder)

    def run(self, work: list[Job], progress: Callable[[int, int], None]) -> None:
        """Several recordings at once, as that uses the cores better than sharing one does."""
        at_once = min(self._threads, len(work))
        threads = self._threads // at_once
        languages = {job.language for job in work}
        recognise = {one: self._recogniser(one, threads, at_once).recognise for one in languages}
        progress(0, len(work))
        with one_blas_thread(), ThreadPoolExecutor(at_once) as workers:
            try:
                saved = workers.map(lambda job: self._save(job, recognise[job.language]), work)
                for done, _ in enumerate(saved, 1):
                    progress(done, len(work))
            finally:
                workers.shutdown(cancel_futures=True)

    def _save(self, job: Job, recognise: Recognise) -> None:
        from recallab.analysis.scoring.speech.audio import read_audio

        # Taken first, so that a file that is still growing is transcribed again.
        blank = Transcript(
            stamp=transcripts.stamp(job.recording),
            sha256=transcripts.fingerprint(job.recording),
            model=self.model,
            revision=self.revision,
            language=job.language,
        )
        try:
            found: dict[str, object] = {"words": recognise(read_audio(job.recording))}
        except DataError as error:
            found = {"problem": str(error)}
        blank.model_copy(update=found).save(job.transcript)
