"""Recall data, whatever file or model it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

SESSION_KEY = ["subject", "session"]
LIST_KEY = [*SESSION_KEY, "list"]


@dataclass(frozen=True)
class Dataset:
    #: The recall table, sorted by list and then study, cue and recall in position order. Its
    #: text is held as categoricals, since it may have millions of rows.
    events: pd.DataFrame
    #: One row per list, in the same order.
    lists: pd.DataFrame
    #: One row per session.
    sessions: pd.DataFrame
    #: SHA-256 of each file that was read, by name.
    sources: dict[str, str] = field(default_factory=dict)
    #: The distinct configs that the sessions ran under, where the files hold them.
    configs: list[dict[str, Any]] = field(default_factory=list)
    #: What a reader of the results should know about the files, such as duplicates.
    notices: list[str] = field(default_factory=list)
    #: The file or folder that was read, resolved. A DataFrame has none.
    origin: Path | None = None

    @property
    def simulated(self) -> bool:
        return bool(self.sessions["simulated"].any())
