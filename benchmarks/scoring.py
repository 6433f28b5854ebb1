"""Agreement of the scorer with people, and its time and memory up to a million responses.

RECALLAB_DATA=FOLDER python benchmarks/scoring.py [agreement | size N]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from recallab.analysis.data.columns import category_array
from recallab.analysis.data.dataset import Dataset
from recallab.analysis.data.table import REQUIRED, from_table
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.score import score

Lists = list[tuple[str, int, list[str], list[str]]]


def dataset(lists: Lists) -> Dataset:
    rows = [
        (subject, number, kind, position, item)
        for subject, number, studied, typed in lists
        for kind, items in (("study", studied), ("recall", typed))
        for position, item in enumerate(items, 1)
    ]
    return from_table(pd.DataFrame(rows, columns=REQUIRED))


def huff(folder: Path) -> pd.DataFrame:
    """One row per response list and studied word: who credited it."""
    table = pd.read_csv(folder / "typed/huff_scored.csv", keep_default_na=False)
    lists = [(r.subject, r.list, r.studied.split(";"), r.typed.split()) for r in table.itertuples()]
    credits = {}
    for exact in (False, True):
        events = score(dataset(lists), Scoring(), exact=exact).events.query("outcome == 'correct'")
        credits[exact] = set(events[["subject", "list", "scored_item"]].itertuples(False, None))
    return pd.DataFrame(
        {
            "subject": row.subject,
            "word": word,
            "typed": row.typed,
            "people": word in row.human_scored_recalled.split(";"),
            "ours": (row.subject, row.list, word) in credits[False],
            "exact": (row.subject, row.list, word) in credits[True],
            "verbatim": f" {word} " in f" {row.typed.lower()} ",
        }
        for row in table.itertuples()
        for word in row.studied.split(";")
    )


def kappa(one: pd.Series, other: pd.Series) -> float:
    chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return float(((one == other).mean() - chance) / (1 - chance))


def pazdera(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "typed/pazdera_typed.csv.gz", keep_default_na=False)
    lists = [
        (subject, number, rows["studied"].iloc[0].split(), rows["typed"].tolist())
        for (subject, number), rows in table.groupby(["subject", "list"])
    ]
    return score(dataset(lists), Scoring()).events


def agreement(folder: Path) -> None:
    words = huff(folder)
    odd = words["subject"].str[1:].astype(int) % 2 == 1
    for name, part in {"all": words, "odd (tuned on)": words[odd], "even": words[~odd]}.items():
        extra = (part["ours"] & ~part["verbatim"] & ~part["people"]).sum()
        print(
            f"Huff, {name}: kappa {kappa(part['ours'], part['people']):.4f} over {len(part)} words"
            f" (exact matching {kappa(part['exact'], part['people']):.4f});"
            f" {extra} inexact credits that people did not give"
        )
    events = pazdera(folder)
    lists = events.groupby(["subject", "list"])["item"]
    donuts = events[(events["item"] == "donut") & lists.transform(lambda x: "doughnut" in set(x))]
    recalls = events[events["trial_type"] == "recall"]
    print(
        f"Pazdera: donut is DOUGHNUT {(donuts['scored_item'] == 'doughnut').sum()} of"
        f" {len(donuts)} times; {recalls['doubtful'].mean():.2%} of {len(recalls)} go to review"
    )


def size(responses: int) -> None:
    """Simulated lists of 16 words and 10 responses: 5% misspelt at random, 5% intrusions."""
    import resource

    from wordfreq import top_n_list

    rng = np.random.default_rng(0)
    words = [word for word in top_n_list("en", 9000)[2000:] if word.isalpha() and len(word) > 3]
    n = responses // 10
    studied = (rng.integers(len(words), size=(n, 1)) + np.arange(16) * 37) % len(words)
    typed = rng.permuted(studied, axis=1)[:, :10]
    chance = rng.random(typed.shape)
    typed[chance > 0.95] = rng.integers(len(words), size=(chance > 0.95).sum())
    texts = list(words)
    for at in zip(*np.nonzero(chance < 0.05), strict=True):
        word = words[typed[at]]
        place, letter = rng.integers(len(word)), chr(rng.integers(97, 123))
        typed[at] = len(texts)
        texts.append(word[:place] + letter + word[place + 1 :])
    number = np.repeat(np.arange(n), 26)
    table = {
        "subject": category_array(number // 24, [f"P{i}" for i in range(n // 24 + 1)]),
        "list": number % 24,
        "trial_type": category_array(np.tile([0] * 16 + [1] * 10, n), ["study", "recall"]),
        "position": np.tile([*range(1, 17), *range(1, 11)], n),
        "item": category_array(np.hstack([studied, typed]).ravel(), texts),
    }
    data = from_table(pd.DataFrame(table, copy=False))
    del table, number
    start = time.process_time()
    score(data, Scoring())
    seconds = time.process_time() - start
    unit = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(f"{responses:>9,} responses: {seconds:5.1f} s of CPU, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    if sys.argv[1:2] == ["size"]:
        size(int(sys.argv[2]))
    elif "RECALLAB_DATA" in os.environ:
        agreement(Path(os.environ["RECALLAB_DATA"]))
    if not sys.argv[1:]:
        for count in (10_000, 100_000, 300_000, 1_000_000):
            subprocess.run([sys.executable, __file__, "size", str(count)], check=True)
