"""A scored dataset as a folder that Penn TotalRecall, and recallab itself, can read."""

from pathlib import Path
from urllib.parse import quote

import numpy as np

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.data.totalrecall import is_as_written, write_ann
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.layout import Layout
from recallab.files.stored import write_atomic

POOL = "wordpool.txt"


def write_annotations(dataset: Dataset, folder: Path) -> list[Path]:
    """Write SUBJECT/session_K/N.ann and N.lst for each list, timed from its recording's start."""
    layout = Layout(dataset.events)
    times = layout.column("time", np.nan).astype(float)
    if np.isnan(times[layout.is_recall]).any():
        raise DataError("An .ann file gives each word's onset, and these responses have no time.")
    times -= dataset.lists["recording_start"].to_numpy()[layout.list_of_row]
    items, credited = layout.column("item", ""), layout.column("scored_item", "")
    paths = [
        folder / quote(subject, safe="").replace(".", "%2E") / f"session_{session}/{number}.ann"
        for subject, session, number in layout.keys
    ]
    if len({str(path).casefold() for path in paths}) < len(paths):
        raise DataError(
            "Two subjects differ only in letter case, which folders cannot. Rename one."
        )
    ours = {path for path in paths if path.exists() and is_as_written(path)}
    others = [one for path in paths if path not in ours for one in (path, path.with_suffix(".lst"))]
    for taken in filter(Path.exists, others if ours else [*others, folder / POOL]):
        raise DataError(f"{taken} may hold someone's own work. Choose an empty folder.")

    pool = sorted({item.upper() for item in items[layout.is_study]})
    write_atomic(folder / POOL, "".join(f"{word}\n" for word in pool))
    for index, path in enumerate(paths):
        rows = layout.recalls(index)
        words = [(times[row], credited[row] or items[row]) for row in rows]
        start, sounds = dataset.lists[["recording_start", "vocalisations"]].iloc[index]
        words += [(float(onset) - start, "<>") for onset in sounds.split(";") if onset]
        write_ann(path, [(max(seconds, 0), word) for seconds, word in words], pool)
        studied = "".join(f"{item.upper()}\n" for item in layout.studied(index))
        write_atomic(path.with_suffix(".lst"), studied)
    return paths
