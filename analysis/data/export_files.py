"""What an export holds: a Psych-DS data set, and tables for psifr and R."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.columns import among, factorize
from recallab.analysis.data.dataset import LIST_KEY, SESSION_KEY, Dataset
from recallab.analysis.data.dictionary import OPPORTUNITY_VARIABLES, VARIABLES, Variable
from recallab.analysis.data.keys import changes
from recallab.analysis.data.table import flat_categories, rows_in
from recallab.analysis.data.to_json import to_json
from recallab.analysis.data.write import ROWS_AT_ONCE, encoded, header_line, lines, text_parts

DESCRIPTION = "dataset_description.json"
SESSIONS = "tables/sessions.csv"
OPPORTUNITIES = "tables/opportunities.csv"
#: Names, each with its content in parts, which must be used before the next file is asked for.
Files = Iterator[tuple[str, Iterable[bytes]]]

README = """\
# {name}

{description}

| File | Holds |
|---|---|
| `data/` | One file for each participant, with one row for each word shown or recalled |
| `dictionary.csv` | What each column means |
| `tables/events.csv` | All of those rows in one table, with `serial_position` and `excluded` |
| `tables/lists.csv`, `tables/sessions.csv` | One row for each list, and for each session |
| `tables/psifr.csv` | The lists that were not excluded, as scored, for psifr |
| `tables/opportunities.csv` | If present: each possible critical or control transition |
| `bids/` | If present: each session's events, with their marker codes, as a BIDS data set |
| `config.yaml` | The settings of the analysis |

Run `recallab analyze` in this folder to repeat the analysis. In R, run `source("load.R")`.

For psifr, lists are numbered through each participant's sessions, and a response that repeats
the cue is left out. psifr counts a recall once for each time that its word was shown, so use it
only on lists in which no word repeats.

```python
import pandas as pd
from psifr import fr

table = pd.read_csv("tables/psifr.csv", dtype={{"item": str}}, keep_default_na=False)
data = fr.merge_free_recall(table)
```

An empty cell is a missing value; NA and NULL are words. Text that a spreadsheet would run as a
formula has an apostrophe before it, which recallab and `load.R` take off.
"""

LOAD_R = """\
# Run source("load.R") in this folder to make the data frames events, lists and sessions.
read_recall <- function(file) {
  table <- read.csv(
    file, colClasses = "character", na.strings = "", encoding = "UTF-8", check.names = FALSE
  )
  dictionary <- read.csv("dictionary.csv", row.names = "name", encoding = "UTF-8")
  for (name in names(table)) {
    table[[name]] <- switch(dictionary[name, "kind"],
      integer = as.integer(table[[name]]),
      number = as.numeric(table[[name]]),
      logical = as.logical(table[[name]]),
      sub("^'('*[-+=@])", "\\\\1", table[[name]])
    )
  }
  table
}
events <- read_recall("tables/events.csv")
lists <- read_recall("tables/lists.csv")
sessions <- read_recall("tables/sessions.csv")
"""


def contents(
    dataset: Dataset,
    excluded: pd.DataFrame,
    opportunities: pd.DataFrame | None,
    kept: dict[str, Variable],
) -> Files:
    """Each file with its name, for a scored dataset that holds only what may be shared.

    `kept` describes the columns of the lab that it holds.
    """
    rules = excluded.rename(columns={"rule": "excluded"})
    lists = dataset.lists.merge(rules, how="left", on=LIST_KEY).fillna({"excluded": ""})
    simulated = dataset.sessions["simulated"].array
    lists = lists.assign(simulated=simulated.take(rows_in(dataset.sessions, lists, SESSION_KEY)))
    at = rows_in(lists, dataset.events, LIST_KEY)
    described = VARIABLES | OPPORTUNITY_VARIABLES | kept
    events = flat_categories(dataset)
    description = _description(dataset, {name: described[name] for name in events})
    yield from _event_files(events, lists, at)
    tables = {
        "tables/lists.csv": lists.drop(columns=["recording", "recording_start"]),
        SESSIONS: dataset.sessions,
        **({} if opportunities is None else {OPPORTUNITIES: opportunities}),
    }
    used = {*dataset.events, "serial_position", *(n for table in tables.values() for n in table)}
    tables["dictionary.csv"] = pd.DataFrame(
        [{"name": name, **one._asdict()} for name, one in described.items() if name in used]
    )
    yield from ((name, text_parts(table)) for name, table in tables.items())
    yield "tables/psifr.csv", _psifr_parts(dataset.events, lists, at)
    yield DESCRIPTION, [f"{to_json(description)}\n".encode()]
    yield "README.md", [README.format_map(description).encode()]
    yield "load.R", [LOAD_R.encode()]


def _batches(events: pd.DataFrame) -> Iterator[slice]:
    """The rows of some participants at a time, so that no table is ever held twice."""
    starts = np.flatnonzero(changes(factorize(events["subject"])[0]))
    bounds = [*starts[changes(starts // ROWS_AT_ONCE)].tolist(), len(events)]
    return (slice(*pair) for pair in pairwise(bounds))


def _event_files(events: pd.DataFrame, lists: pd.DataFrame, at: Any) -> Files:
    """A file for each participant, and then the same lines in one file, with two more columns."""
    header = header_line(events)
    with TemporaryFile() as everyone:
        everyone.write(encoded([f"{header},serial_position,excluded"]))
        for batch in _batches(events):
            rows = events.iloc[batch]
            more = {
                "serial_position": _serial_positions(rows, at[batch]),
                "excluded": lists["excluded"].array.take(at[batch]),
            }
            text, ends = lines(rows), lines(pd.DataFrame(more))
            everyone.write(encoded(list(map(",".join, zip(text, ends, strict=True)))))
            subject, subjects = factorize(rows["subject"])
            for first, stop in pairwise([*np.flatnonzero(changes(subject)), len(text)]):
                name = f"data/subject-{subjects[subject[first]]}_data.csv"
                yield name, [encoded([header, *text[first:stop]])]
        everyone.seek(0)
        yield "tables/events.csv", iter(partial(everyone.read, 2**20), b"")


def _psifr_parts(events: pd.DataFrame, lists: pd.DataFrame, at: Any) -> Iterator[bytes]:
    lists = lists.assign(list=lists.groupby("subject", observed=True).cumcount() + 1)
    for batch in _batches(events):
        table = _for_psifr(events.iloc[batch], lists, at[batch])
        yield encoded([header_line(table)] * (not batch.start) + lines(table))


def _serial_positions(events: pd.DataFrame, at: Any) -> Any:
    studied = events["position"].where(among(events["trial_type"], ["study"]))
    return studied.groupby(_words(events, at), sort=False).transform("min").astype("Int64")


def _words(events: pd.DataFrame, at: Any) -> Any:
    """A number that the rows of one list share if they stand for the same studied word."""
    codes, items = factorize(events["scored_item"])
    return at * len(items) + codes


def _for_psifr(events: pd.DataFrame, lists: pd.DataFrame, at: Any) -> pd.DataFrame:
    """psifr knows nothing of sessions, cues or scoring."""
    words, is_cue = _words(events, at), among(events["trial_type"], ["cue"])
    retyped = among(events["trial_type"], ["recall"]) & np.isin(words, words[is_cue])
    intrusion = among(events["scored_item"], [""])
    table = pd.DataFrame(
        {
            "subject": events["subject"],
            "list": lists["list"].to_numpy()[at],
            "trial_type": events["trial_type"],
            "position": events["position"] - pd.Series(retyped).groupby(at).cumsum().to_numpy(),
            "item": np.where(intrusion, events["item"], events["scored_item"]),
        }
        | {name: lists[name].array.take(at) for name in ("session", "condition", "simulated")}
    )
    return table[(lists["excluded"].array.take(at) == "") & ~retyped]


def _description(dataset: Dataset, variables: dict[str, Variable]) -> dict[str, Any]:
    simulated = dataset.simulated
    description = (
        f"Free recall of word lists. Participants: {dataset.sessions['subject'].nunique():,}. "
        f"Lists: {len(dataset.lists):,}. Exported by recallab."
    )
    if simulated:
        description = f"SIMULATED DATA: a model produced every session. {description}"
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": "Simulated free recall" if simulated else "Free recall",
        "description": description,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": one.description}
            | ({"unitText": one.unit} if one.unit else {})
            for name, one in variables.items()
        ],
    }
