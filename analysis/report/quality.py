"""Facts by which a reader judges the data, before any exclusion."""

from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.measures.exclusions import Screening
from recallab.analysis.measures.recalls import BREAK, Recalls

#: A word is off time if it came this many seconds early or late.
OFF_TIME = 0.02


def quality(dataset: Dataset) -> pd.DataFrame:
    """One row for each fact that the data record: a count, and what it is out of."""
    lists, sessions = dataset.lists, dataset.sessions
    events = dataset.events
    responses = events.loc[events["trial_type"] == "recall", ["outcome", "method", "doubtful"]]
    credited = responses["outcome"].isin(["correct", "repeat"])
    rows: list[tuple[str, str, Any, Any]] = []

    def count(name: str, label: str, true: pd.Series) -> None:
        if true.notna().any():
            rows.append((name, label, int(true.sum()), int(true.count())))

    count("correct", "Responses that were correct recalls", responses["outcome"] == "correct")
    lenient = ~responses["method"].isin(["exact", "given"])
    count("lenient", "Credited responses that were not exact matches", lenient[credited])
    count("doubtful", "Responses awaiting review", responses["doubtful"])
    answered = int(((events["trial_type"] == "recall") & (events["position"] == 1)).sum())
    rows.append(("empty", "Lists with no response", len(lists) - answered, len(lists)))

    sums = lists["distractor_answered"]
    if marked := int(sums[lists["distractor_accuracy"].notna()].sum()):
        right = round((sums * lists["distractor_accuracy"]).sum())
        rows.append(("sums_right", "Distractor sums answered rightly", right, marked))
    if sums.sum() or any(config["timing"]["distractor"] for config in dataset.configs):
        had_sums = lists.get("timing_distractor", pd.Series(1, lists.index)) != 0
        count("no_sums", "Lists with no sum answered", sums[had_sums].dropna() == 0)
    late = lists["onset_error"].dropna().abs() > OFF_TIME
    count("off_time", f"Lists with a word more than {1000 * OFF_TIME:g} ms off time", late)
    if dataset.configs or not sessions["complete"].all():
        count("incomplete", "Sessions that ended before their last list did", ~sessions["complete"])
    count("noticed", "Sessions after which a pattern was reported", sessions["noticed_pattern"])
    count("notes", "Sessions in which notes were taken", sessions["took_notes"])

    table = pd.DataFrame(rows, columns=["name", "label", "count", "total"])
    return table.assign(share=table["count"] / table["total"])


def participants(dataset: Dataset, recalls: Recalls, screening: Screening) -> pd.DataFrame:
    """A row for everyone, excluded or not. `recalls` are all the lists."""
    outputs = recalls.lists[LIST_KEY].assign(
        correct=(recalls.outputs >= 0).sum(axis=1) - recalls.cued,
        errors=(recalls.outputs == BREAK).sum(axis=1),
    )
    facts = ["interrupted", "distractor_answered", "distractor_accuracy", "onset_error"]
    lists = outputs.merge(dataset.lists[LIST_KEY + facts]).merge(screening.excluded, how="left")
    # An interrupted list says nothing of how well someone recalls.
    lists[["correct", "errors"]] = lists[["correct", "errors"]].mask(lists["interrupted"], axis=0)
    answered = lists["distractor_answered"].fillna(1) * lists["distractor_accuracy"].notna()
    people = lists.assign(
        answered=answered,
        right=answered * lists["distractor_accuracy"],
        off_time=(lists["onset_error"].abs() > OFF_TIME) + 0 * lists["onset_error"],
    ).groupby("subject", sort=False)
    answers = dataset.sessions.groupby("subject")
    table = pd.DataFrame(
        {
            "lists": people.size(),
            "lists_excluded": people["rule"].count(),
            "correct_per_list": people["correct"].mean(),
            "errors_per_list": people["errors"].mean(),
            "sums_right": people["right"].sum() / people["answered"].sum(),
            "lists_off_time": people["off_time"].sum(min_count=1),
        }
    ).assign(noticed_pattern=answers["noticed_pattern"].max())
    if "group" in recalls.lists:
        table.insert(0, "group", recalls.lists.groupby("subject")["group"].first())
    dropped = table["lists_excluded"]
    table["excluded"] = np.select([dropped == table["lists"], dropped > 0], ["all", "some"], "none")
    why = screening.excluded.drop_duplicates(["subject", "rule"]).merge(screening.counts, on="rule")
    table["reason"] = why.groupby("subject")["description"].agg("; ".join)
    return table.fillna({"reason": ""}).reset_index()
