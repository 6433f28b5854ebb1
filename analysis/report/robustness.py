"""The verdict again, under other reasonable choices of data."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import LIST_KEY, SESSION_KEY, Dataset
from recallab.analysis.inference import explanation
from recallab.analysis.inference.compare import Comparison
from recallab.analysis.measures.recalls import Recalls, encode
from recallab.analysis.report.results import Results, kept
from recallab.stimuli.pairs import I_B

COLUMNS = [
    *("name", "label", "participants", "lists", "made", "possible"),
    *("estimate", "low", "high", "p", "error_term", "verdict", "reason", "note"),
]


def robustness(results: Results) -> pd.DataFrame:
    """A row for each choice. There are none if the data allowed no test."""
    dataset, recalls = results.dataset, results.recalls
    if results.comparison.tests.empty:
        return pd.DataFrame(columns=COLUMNS)

    def row(name: str, label: str, part: Recalls, note: str) -> dict[str, Any]:
        facts = {"name": name, "label": label, "participants": len(set(part.subject))}
        facts |= {"lists": len(part), "note": note}
        if not len(part):
            return facts | {"made": 0, "possible": 0, "verdict": "", "reason": "No list is left."}
        same = len(part) == len(recalls) and np.array_equal(part.outputs, recalls.outputs)
        return facts | _retested(results.comparison, part, same)

    answers = dataset.sessions["noticed_pattern"]
    noticed = recalls.lists["subject"].isin(dataset.sessions["subject"][answers.fillna(False)])
    nobody = "Nobody said that they did." if answers.notna().any() else "Not recorded."
    early = _in_first_half(dataset, recalls)
    exact = _scored_exactly(results)
    unchanged = np.array_equal(exact.outputs, recalls.outputs)
    parts = [
        ("main", "Main analysis", recalls, ""),
        (
            "unaware",
            "Without those who noticed a pattern",
            recalls.take(~noticed.to_numpy()) if noticed.any() else recalls,
            "" if noticed.any() else nobody,
        ),
        ("first_half", "First half of each session", recalls.take(early), ""),
        ("second_half", "Second half of each session", recalls.take(~early), ""),
        ("exact", "Exact-match scoring", exact, "No score changes." if unchanged else ""),
    ]
    # Fitting releases the interpreter. Each thread holds its own copy of the data, so two will do.
    with ThreadPoolExecutor(2) as threads:
        return pd.DataFrame(list(threads.map(lambda part: row(*part), parts)), columns=COLUMNS)


def _retested(comparison: Comparison, recalls: Recalls, same: bool) -> dict[str, object]:
    """The verdict on other lists, with its error-driven term, and the I→B test with its counts."""
    decision = comparison.decision if same else comparison.again(recalls)
    evidence = decision.evidence
    made = evidence.contrast.chances.made[evidence.contrast.chances.kind == I_B]
    row: dict[str, object] = {
        "made": int(made.sum()),
        "possible": len(made),
        "verdict": decision.verdict,
    }
    if decision.terms:
        excess, error = evidence.excess, decision.terms.error.estimate
        row["low"], row["high"] = excess.interval()
        row |= {"estimate": excess.value, "p": excess.p_above(), "error_term": error.value}
    return row | {"reason": explanation.reason(decision)}


def _scored_exactly(results: Results) -> Recalls:
    unchanged = results.dataset.events["method"].isin(["", "exact", "no_match"]).all()
    if unchanged and not results.request.scored_before:
        return results.recalls
    exact = results.request.score_exactly()
    return replace(kept(encode(exact.events, exact.lists), results.screening), events=None)


def _in_first_half(dataset: Dataset, recalls: Recalls) -> Any:
    """Halves are of the session as it was run, before any list is excluded."""
    sessions = dataset.lists.groupby(SESSION_KEY)["list"]
    early = dataset.lists[LIST_KEY].assign(
        early=sessions.cumcount() < sessions.transform("size") / 2
    )
    return recalls.lists[LIST_KEY].merge(early, how="left")["early"].to_numpy(bool)
