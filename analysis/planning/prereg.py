"""How a study, as it was run and analysed, departs from its frozen plan."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import pandas as pd

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.data.journals import MET_IN_SESSION, NAMED
from recallab.analysis.measures.recalls import encode
from recallab.analysis.planning.prereg_plan import Plan, differences, stamp
from recallab.analysis.wording import counted
from recallab.stimuli.letters import fold
from recallab.stimuli.patterns import number, parse
from recallab.stimuli.recipe import designs


def departures(plan: Plan, config: dict[str, Any], dataset: Dataset) -> list[str]:
    """A sentence for each departure. `dataset` is all of the data, before exclusions."""
    found = [
        *_freezing(plan, dataset),
        *_sample(plan, dataset),
        *_settings(plan, config, dataset),
        *_lists(plan, dataset),
        *_groups(plan, dataset),
    ]
    if (now := version("recallab")) != plan.software:
        found.append(f"The analysis used recallab {now}; the plan names {plan.software}.")
    return list(dict.fromkeys(found))


def _freezing(plan: Plan, dataset: Dataset) -> Iterator[str]:
    """A plan, or an amendment, counts as made beforehand only if nobody had been tested."""
    sessions = dataset.sessions.reindex(columns=["subject", "started"])
    started = pd.to_datetime(sessions["started"], utc=True, errors="coerce", format="ISO8601")
    for revision, freezing in enumerate(plan.history, 1):
        earlier = sessions["subject"][started < freezing.at].nunique()
        if not (tested := max(freezing.tested, earlier)):
            continue
        when = f"on {stamp(freezing.at)}, after {counted(tested, 'participant')} had been tested"
        if revision == 1:
            yield f"The plan was frozen {when}."
        else:
            changed = "; ".join(freezing.changes)
            yield f"The plan was amended {when}: {changed}. The reason given: “{freezing.reason}”."


def _sample(plan: Plan, dataset: Dataset) -> Iterator[str]:
    if dataset.simulated:
        yield "The data hold simulated participants; the plan is for people."
    lists = dataset.lists.groupby("subject").size()
    if len(lists) not in plan.sizes:
        held = counted(len(lists), "participant")
        yield f"The data hold {held}; the plan has {plan.participants:,}."
    session = plan.config["session"]
    counts = [
        count * session["sessions"]
        for design in designs(plan.recipe).values()
        for count in (design["lists"] if isinstance(design, dict) else [session["lists"]])
    ]
    fewest, most = min(counts), max(counts)
    for way, people, planned in (("fewer", lists < fewest, fewest), ("more", lists > most, most)):
        if people.any():
            who = counted(people.sum(), "participant")
            yield f"{who} had {way} than the planned {planned} lists."


def _settings(plan: Plan, config: dict[str, Any], dataset: Dataset) -> Iterator[str]:
    said = set()
    for ran in dataset.configs:
        # The other sections act when the data are analysed.
        met = {name: ran[name] for name in (*MET_IN_SESSION, *NAMED) if name in ran}
        for key, planned, used in differences(plan.config, met):
            said.add((key, used))
            yield f"One or more sessions ran with {key} at {used}; the plan has {planned}."
        for key, sha256 in ran.get("sheets", {}).items():
            if isinstance(sheet := plan.recipe.get(key), dict) and sheet["sha256"] != sha256:
                yield f"One or more sessions ran on a sheet for {key} that is not the planned one."
    for key, planned, now in differences(plan.config, config):
        if (key, now) not in said:
            yield f"{key} is now {now}; the plan has {planned}."


def _lists(plan: Plan, dataset: Dataset) -> Iterator[str]:
    """Judged from the data themselves, which a table without configs can also answer."""
    every = designs(plan.recipe).values()
    sheets = [design for design in every if isinstance(design, dict)]
    conditions = (one for design in every if isinstance(design, list) for one in design)
    patterns = {number(parse(condition["pattern"])) for condition in conditions}
    if plan.recipe.get("stimuli.fillers"):
        patterns |= {tuple(range(len(pattern))) for pattern in patterns}
    recalls = encode(dataset.events)
    shown = pd.Series([tuple(row[row >= 0].tolist()) in patterns for row in recalls.patterns])
    # An interrupted list holds only the words that were shown.
    whole = ~recalls.lists.merge(dataset.lists, how="left")["interrupted"].to_numpy(bool)
    if not sheets and (others := int((~shown.to_numpy()[recalls.pattern] & whole).sum())):
        yield f"{counted(others, 'list')} followed a pattern that is not in the planned design."

    sources = [*sheets, plan.recipe["stimuli.pool"]] if patterns else sheets
    pool = {fold(word) for source in sources for word in source["words"]}
    studied = dataset.events.loc[dataset.events["trial_type"] == "study", "item"].unique()
    if strays := sorted(word for word in studied if fold(word) not in pool):
        where = "planned sheet" if sheets else "planned pool"
        yield f"The {where} lacks {counted(len(strays), 'studied word')}, such as {strays[0]}."


def _groups(plan: Plan, dataset: Dataset) -> Iterator[str]:
    if planned := plan.recipe.get("groups"):
        groups = dataset.lists.reindex(columns=["subject", "group"]).drop_duplicates("subject")
        if others := int((~groups["group"].isin(planned)).sum()):
            yield f"{counted(others, 'participant')} belonged to none of the planned groups."
