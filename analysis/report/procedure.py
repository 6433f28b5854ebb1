"""Who took part and how the sessions were run, as far as the data and their configs tell."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.wording import counted, series, span
from recallab.experiment.config import SessionSettings
from recallab.experiment.questions import Question
from recallab.stimuli.designs import FILLER, is_sheet

#: More levels than this are not spelled out.
MAX_LEVELS = 12
SHUFFLED = {"words": "the words of each list", "lists": "the lists"}


def procedure(dataset: Dataset) -> dict[str, str]:
    """Paragraphs for the methods section, by heading."""
    return {
        "Participants": _participants(dataset),
        "Procedure": " ".join(filter(None, [_procedures(dataset), _markers(dataset.lists)])),
    }


def _participants(dataset: Dataset) -> str:
    sessions = dataset.sessions[dataset.sessions["subject"].isin(dataset.lists["subject"])]
    people = sessions.drop_duplicates("subject")
    sentences = []
    if "group" in people:
        sizes = (f"{n:,} in {name}" for name, n in people["group"].value_counts(sort=False).items())
        sentences.append(f"By group, there were {series(sizes)}.")
    stored = (SessionSettings.stored(config).questions for config in dataset.configs)
    for name, question in {k: one for each in stored for k, one in each.items()}.items():
        asked = sessions if question.every_session else people
        if name in asked and question.type != "text":
            sentences.append(_answers(question, asked[name]))
    everyone = (
        f"These figures are for all {counted(len(people), 'participant')}, before exclusions."
    )
    return " ".join([*sentences, everyone]) if sentences else ""


def _answers(question: Question, column: pd.Series) -> str:
    given = column[column.notna() & (column.astype(str) != "")]
    if question.type == "number":
        given = pd.to_numeric(given, errors="coerce").dropna()
    if given.empty:
        return f"Nobody answered “{question.ask}”."
    if question.type == "choice":
        summary = series(f"“{choice}” ({n:,})" for choice, n in given.value_counts().items())
    else:
        spread = f"SD {given.std():.1f}, " if len(given) > 1 else ""
        summary = f"{given.mean():.1f} on average ({spread}range {span(given.min(), given.max())})"
    skipped = len(column) - len(given)
    missing = f"; {counted(skipped, 'answer')} {'was' if skipped == 1 else 'were'} not given"
    when = " in each session" * question.every_session
    return f"Asked “{question.ask}”{when}, they answered {summary}{missing * bool(skipped)}."


def _procedures(dataset: Dataset) -> str:
    described = list(dict.fromkeys(_procedure(one, dataset.lists) for one in dataset.configs))
    if not described:
        return "The data do not record how the sessions were run, so it is not described here."
    if len(described) == 1:
        return described[0]
    versions = (f"({n}) {text}" for n, text in enumerate(described, 1))
    return f"Sessions ran under {len(described)} procedures. {' '.join(versions)}"


def _procedure(config: Mapping[str, Any], lists: pd.DataFrame) -> str:
    settings, stimuli = SessionSettings.stored(config), config.get("stimuli", {})
    session, design = settings.session, config.get("design")
    within = config.get("conditions") or any(
        isinstance(one, dict) and one.keys() & {"timing", "judgement"} for one in design or ()
    )
    # The config alone describes a study that treats all of its lists alike.
    if not (within or settings.groups or is_sheet(design)) or "timing_word" not in lists:
        lists = pd.DataFrame([settings.facts()])
    shuffled = [SHUFFLED[part] for part in stimuli.get("shuffle", ())]
    pool = "the study's own pool" if stimuli.get("pool") else "recallab's pool of English nouns"
    sentences: Iterable[object] = [
        f"Each participant was to have {counted(session.sessions, 'session')} of "
        f"{counted(session.lists, 'list')}"
        + (f", after {counted(session.practice, 'practice list')}" if session.practice else "")
        + (
            f", with a break every {counted(session.break_every, 'list')}."
            if 0 < session.break_every < session.lists
            else "."
        ),
        "The lists were the study's own." if is_sheet(design) else f"Words came from {pool}.",
        *(
            f"Group {name} had its own {series(parts)}."
            for name, group in settings.groups.items()
            if (parts := ["lists"] * bool(group.design) + ["instructions"] * bool(group.text))
        ),
        shuffled and f"The order of {series(shuffled)} was random.",
        stimuli.get("blocks") and "Conditions came in blocks, whose order was counterbalanced.",
        *_timing(lists, "say" if session.recall == "spoken" else "type"),
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _timing(lists: pd.DataFrame, verb: str) -> Iterable[str]:
    def seconds(column: str) -> str:
        return _by_level(lists, [column], lambda value: f"{value:g} s")

    gap = _by_level(
        lists,
        ["timing_gap", "timing_jitter"],
        lambda mean, by: f"{span(round(mean - by, 6), round(mean + by, 6))} s",
    )
    blank = f", followed by a blank of {gap}" * bool(lists["timing_gap"].any())
    yield f"Each word was shown for {seconds('timing_word')}{blank}."
    if "orienting_task" in lists and lists["orienting_task"].any():
        prompts = _by_level(lists, ["orienting_task"], lambda text: f"“{text}”" if text else "none")
        yield f"Participants answered a question about each word as it was shown: {prompts}."
    if lists["timing_distractor"].nunique() > 1:
        yield f"After each list, they added three single digits for {seconds('timing_distractor')}."
    elif lists["timing_distractor"].any():
        sums = seconds("timing_distractor")
        yield f"Each list was followed by {sums} of adding three single digits."
    time = seconds("timing_recall")
    yield f"Participants then had {time} to {verb} the list's words in any order."


def _by_level(lists: pd.DataFrame, columns: list[str], words: Callable[..., str]) -> str:
    """A setting's one value, or its value in each group or condition that explains it."""
    factors = [name for name in ("group", "condition") if name in lists]
    rows = lists[[*factors, *columns]].drop_duplicates()
    rows = rows.assign(said=[words(*values) for values in rows[columns].itertuples(index=False)])
    if rows["said"].nunique() == 1:
        return str(rows["said"].iloc[0])
    # Fillers are run in each of the conditions' ways, unless they come from a sheet.
    own = rows[rows["condition"] != FILLER]
    own = own if own["said"].nunique() == rows["said"].nunique() else rows
    for by in (*([name] for name in factors), factors):
        levels = own[[*by, "said"]].drop_duplicates().sort_values(by)
        if not levels.duplicated(by).any() and len(levels) <= MAX_LEVELS:
            return series(
                f"{row.pop('said')} in " + ", ".join(f"{k} {name}" for k, name in row.items())
                for row in levels.to_dict("records")
            )
    values = rows.sort_values(columns)["said"].unique()
    some = " or ".join(values) if len(values) <= MAX_LEVELS else f"{values[0]} to {values[-1]}"
    return f"{some}, depending on the list"


def _markers(lists: pd.DataFrame) -> str:
    if "markers_missed" not in lists:
        return ""
    missed = lists["markers_missed"].dropna()
    text = f"Each screen of {counted(len(missed), 'list')} had an event marker"
    failed = int((missed > 0).sum())
    return text + (f", but a device missed some in {counted(failed, 'list')}." if failed else ".")
