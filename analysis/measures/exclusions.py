"""Which lists are left out of the analysis, and why."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import LIST_KEY, SESSION_KEY, Dataset
from recallab.analysis.data.table import rows_in
from recallab.analysis.errors import DataError
from recallab.analysis.measures.config import Exclusions


@dataclass(frozen=True)
class Screening:
    dataset: Dataset
    #: One row per list left out: its key, and the first rule that it broke.
    excluded: pd.DataFrame
    #: One row per rule: the lists that it left out, and how many participants those came from.
    counts: pd.DataFrame

    @cached_property
    def kept(self) -> Dataset:
        if self.excluded.empty:
            return self.dataset
        lists = self.dataset.lists[LIST_KEY].merge(self.excluded, how="left")
        return only(self.dataset, lists[lists["rule"].isna()])


def exclude(dataset: Dataset, config: Exclusions) -> Screening:
    """Apply the rules to scored data. What was not recorded never counts against a list."""
    refuse_mixture(dataset.sessions)
    lists = dataset.lists
    rule = pd.Series("", index=lists.index)
    counts = []
    for name, description, broken in _rules(dataset, config):
        caught = broken & (rule == "")
        rule[caught] = name
        counts.append((name, description, int(caught.sum()), lists["subject"][caught].nunique()))
    return Screening(
        dataset=dataset,
        excluded=lists[LIST_KEY].assign(rule=rule)[rule != ""].reset_index(drop=True),
        counts=pd.DataFrame(counts, columns=["rule", "description", "lists", "participants"]),
    )


def refuse_mixture(sessions: pd.DataFrame) -> None:
    simulated = sessions["simulated"]
    if simulated.any() and not simulated.all():
        real, made = (sessions["subject"][kind].iloc[0] for kind in (~simulated, simulated))
        raise DataError(
            f"Real sessions ({(~simulated).sum():,}, such as {real}'s) are mixed with simulated "
            f"ones ({simulated.sum():,}, such as {made}'s), and the two are never pooled. "
            "Move one kind out of the data."
        )


def only(dataset: Dataset, lists: pd.DataFrame) -> Dataset:
    """The part of a dataset that belongs to these lists."""
    events = dataset.events
    return replace(
        dataset,
        events=events[rows_in(lists, events, LIST_KEY) >= 0].reset_index(drop=True),
        lists=dataset.lists.merge(lists[LIST_KEY]),
        sessions=dataset.sessions.merge(lists[SESSION_KEY].drop_duplicates()),
    )


def _rules(dataset: Dataset, config: Exclusions) -> list[tuple[str, str, "pd.Series[bool]"]]:
    lists = dataset.lists

    def per_session(values: pd.Series) -> pd.Series:
        return values.groupby([lists[key] for key in SESSION_KEY]).transform("sum")

    sessions = dataset.sessions
    notes = sessions["took_notes"].iloc[rows_in(sessions, lists, SESSION_KEY)].set_axis(lists.index)

    # Where only a list's accuracy is known, it rests on at least one answer.
    accuracy = lists["distractor_accuracy"]
    answers = accuracy.notna() * lists["distractor_answered"].fillna(1)
    answered, right = per_session(answers), per_session(answers * accuracy)

    # An interrupted list says nothing of how well someone recalls.
    whole = ~lists["interrupted"]
    correct = (dataset.events["outcome"] == "correct").to_numpy()
    recalls = np.bincount(rows_in(lists, dataset.events, LIST_KEY)[correct], minlength=len(lists))
    judged, recalled = per_session(whole), per_session(recalls * whole)

    return [
        (
            "took_notes",
            "Session in which the participant took notes" + _off(config.took_notes),
            notes.fillna(False).astype(bool) & config.took_notes,
        ),
        (
            "distractor_accuracy",
            f"Session with under {100 * config.min_distractor_accuracy:g}% of sums right, "
            f"out of at least {config.min_problems_judged} answered",
            (answered >= config.min_problems_judged)
            & ((right / answered).round(9) < config.min_distractor_accuracy),
        ),
        (
            "few_recalls",
            f"Session with mean correct recalls per list under {config.min_recalls:g}, "
            f"over at least {config.min_lists_judged} lists",
            (judged >= config.min_lists_judged) & (recalled / judged < config.min_recalls),
        ),
        (
            "interrupted",
            "List that was interrupted, lost the keyboard or froze" + _off(config.interrupted),
            lists["interrupted"] & config.interrupted,
        ),
        (
            "timing",
            f"List with a word shown more than {config.max_onset_error:g} s off time",
            lists["onset_error"].abs() > config.max_onset_error,
        ),
    ]


def _off(applied: bool) -> str:
    return "" if applied else " (rule turned off)"
