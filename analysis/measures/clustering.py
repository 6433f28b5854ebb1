"""Whether transitions go to near items: 1 if always to the nearest one left, 0.5 by chance."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike

from recallab.analysis.measures.recalls import PAD, Bools, Floats, Ints, Recalls
from recallab.analysis.measures.registry import measure
from recallab.analysis.measures.selection import By, Table, TransitionTest, select
from recallab.analysis.measures.tables import allowed_or_empty, per_subject, ratio, totals
from recallab.analysis.measures.transitions import is_transition
from recallab.stimuli.pool import load_pool

#: Distances are held for this many pairs of items at a time.
_BLOCK = 250_000
#: The most words whose distances are all held at once.
_MOST_WORDS = 3_000


@measure(
    "Temporal clustering",
    "Percentile rank",
    value="rank",
    weight="transitions",
    chance=0.5,
    of_models=True,
    note="Temporal clustering is 0.5 by chance, and 1 if recall always goes to the item left "
    "that was shown nearest.",
)
def temporal_clustering(
    table: Table,
    by: By = None,
    *,
    item_query: str | None = None,
    test_key: str | None = None,
    test: TransitionTest | None = None,
) -> pd.DataFrame:
    """The mean share of the other items left that were shown further off than the one recalled.

    Two items are as near as their nearest presentations.
    """
    recalls = select(table, by, item_query, test_key, test)

    def distances(rows: Ints, sources: Ints) -> Floats:
        patterns = recalls.patterns, recalls.pattern[rows]
        return np.asarray(_smallest_lags(*patterns, sources, recalls.n_items))

    return _clustering(recalls, distances)


@measure(
    "Semantic clustering",
    "Percentile rank",
    value="rank",
    weight="transitions",
    chance=0.5,
    note="Semantic clustering is 0.5 by chance, and counts only words with vectors in the pool.",
)
def semantic_clustering(
    table: Table,
    vectors: Mapping[str, ArrayLike] | None = None,
    by: By = None,
    *,
    item_query: str | None = None,
    test_key: str | None = None,
    test: TransitionTest | None = None,
) -> pd.DataFrame:
    """The mean share of the other items left that were less like the last word than the next was.

    Args:
        vectors: A vector for each word, by default from recallab's pool of English nouns.
            Likeness is their cosine, and words without one are passed over.
    """
    recalls = select(table, by, item_query, test_key, test)
    if vectors is None:
        pool = load_pool()
        vectors = dict(zip(pool.words, np.asarray(pool.vectors), strict=True))
    known = {word.casefold(): vector for word, vector in vectors.items()}
    missing = np.full(np.shape(next(iter(known.values()), [0])), np.nan)
    folded = [str(word).casefold() for word in recalls.words]
    found = {word: known[word] for word in folded if word in known}
    # The spare last row serves padding, and the words that have no vector.
    unit = np.array([*found.values(), missing], dtype=float)
    unit = ratio(unit, np.linalg.norm(unit, axis=1, keepdims=True))
    row_of = np.append(pd.Index(list(found)).get_indexer(folded), PAD)

    def apart(sources: Floats, others: Floats) -> Floats:
        distance = -sources @ others.T
        return distance.round(12, out=distance)  # rounding keeps ties tied

    # One table for all the words is quicker than a product for each transition.
    every = apart(unit, unit) if len(unit) <= _MOST_WORDS else None

    def distances(rows: Ints, sources: Ints) -> Floats:
        words = row_of[recalls.items[rows, sources]]
        others = row_of[recalls.items[rows, : recalls.n_items]]
        if every is not None:
            return np.asarray(every[words[:, None], others])
        return np.array([apart(unit[a], unit[b]) for a, b in zip(words, others, strict=True)])

    return _clustering(recalls, distances)


def _clustering(recalls: Recalls, distances: Callable[[Ints, Ints], Floats]) -> pd.DataFrame:
    """`distances` gives, for some lists and an item of each, how far off each of its items is."""
    rows, steps = np.nonzero(is_transition(recalls))
    ranks = np.empty(len(rows))
    recalled = recalls.outputs, recalls.output_position, allowed_or_empty(recalls)
    for start in range(0, len(rows), size := _BLOCK // recalls.n_items):
        part = slice(start, start + size)
        row, step = rows[part], steps[part]
        _rank(distances(row, recalls.outputs[row, step]), row, step, *recalled, ranks[part])
    ranked = ~np.isnan(ranks)
    total = totals(recalls, ranks[ranked], rows[ranked])
    count = totals(recalls, ranked, rows).astype(np.int64)
    return per_subject(recalls, {}, rank=ratio(total, count), transitions=count)


@njit(cache=True, nogil=True)
def _smallest_lags(patterns: Ints, pattern: Ints, sources: Ints, n_items: int) -> Floats:
    lags = np.full((len(sources), n_items), np.nan)
    for at, source in enumerate(sources):
        order = patterns[pattern[at]]
        for t in range(len(order)):
            if order[t] == source:
                for u, item in enumerate(order):
                    if item != PAD and not lags[at, item] < abs(t - u):
                        lags[at, item] = abs(t - u)
    return lags


@njit(cache=True, nogil=True)
def _rank(
    distances: Floats,
    rows: Ints,
    steps: Ints,
    outputs: Ints,
    output_position: Ints,
    allowed: Bools,
    ranks: Floats,
) -> None:
    """Each transition's share of the other items left that lay further off. Ties count half."""
    for at, row in enumerate(rows):
        r, distance = steps[at], distances[at]
        chosen = distance[outputs[row, r + 1]]
        further = tied = nearer = 0
        for item in range(len(distance)):
            left = output_position[row, item] > r + 1
            if len(allowed):
                left &= allowed[row, outputs[row, r], item]
            further += left & (distance[item] > chosen)
            tied += left & (distance[item] == chosen)
            nearer += left & (distance[item] < chosen)
        others = further + tied + nearer
        ranks[at] = (further + tied / 2) / others if others else np.nan
