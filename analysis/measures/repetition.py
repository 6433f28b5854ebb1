"""What repeating an item does, judged against lists without repeats scored as if they had them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from recallab.analysis.data.dataset import LIST_KEY
from recallab.analysis.measures.recalls import BREAK, PAD, Bools, Ints, Recalls, numbered
from recallab.analysis.measures.registry import measure
from recallab.analysis.measures.selection import By, Table, TransitionTest, select
from recallab.analysis.measures.tables import counts, has_repeats, labelled, lengths, ratio
from recallab.analysis.measures.transitions import is_transition

#: Each list with repeats is laid over at most this many lists without.
CONTROLS = 12
#: Controls are held for this many presentations at a time.
_BLOCK = 200_000
#: The counted chances: each one's list, whether it was taken, and the values that it is sorted by.
Counted = tuple[Ints, Bools, dict[str, Ints]]


@measure(
    "Recall by repetition",
    "Probability of recall",
    value="recall",
    within=["presentations", "spacing"],
    figure="repetition",
    of_models=True,
    shown_if=lambda t: t["presentations"] > 1,
    scores={"Recall of repeated items": lambda t: t["presentations"] > 1},
    note="Spacing is the number of items between the first two showings.",
)
def recall_by_spacing(
    table: Table, controls: int = CONTROLS, by: By = None, *, item_query: str | None = None
) -> pd.DataFrame:
    """Recall by how often an item was shown, and how many items lay between its first two showings.

    `control` is the chance of recalling any of the same positions in a list without repeats.

    Args:
        controls: The most lists without repeats that each list with repeats is laid over.
    """
    chosen = select(table, by, item_query)
    showing, total, gap = _showings(chosen.patterns)
    # An item is counted at its second showing, or at its only one.
    counted = (showing == np.minimum(total, 2)) & (chosen.patterns != PAD)

    def count(recalls: Recalls) -> Counted:
        output = np.take_along_axis(recalls.output_position, recalls.patterns[recalls.pattern], 1)
        row, position = np.nonzero(counted[recalls.pattern] & (output >= recalls.cued[:, None]))
        pattern = recalls.pattern[row]
        keys = {"presentations": total[pattern, position], "spacing": gap[pattern, position]}
        return row, output[row, position] < recalls.outputs.shape[1], keys

    found = _with_controls(chosen, count, "recall", controls)
    return found.assign(spacing=found["spacing"].astype("Int64").mask(found["presentations"] == 1))


@measure(
    "From a repeated item",
    "Conditional probability",
    value="prob",
    within=["presentation", "lag"],
    figure="repetition",
    of_models=True,
    scores={
        "Lag +1 from a first showing": lambda t: (t["presentation"] == 1) & (t["lag"] == 1),
        "Lag +1 from a second showing": lambda t: (t["presentation"] == 2) & (t["lag"] == 1),
    },
)
def presentation_crp(
    table: Table,
    max_lag: int = 2,
    min_spacing: int = 2,
    controls: int = CONTROLS,
    by: By = None,
    *,
    item_query: str | None = None,
    test_key: str | None = None,
    test: TransitionTest | None = None,
) -> pd.DataFrame:
    """Transitions from a repeated item to the neighbours of each of its presentations.

    Args:
        max_lag: How many neighbours to look at on each side.
        min_spacing: Only items with at least this many others between their showings count.
        controls: The most lists without repeats that each list with repeats is laid over.
    """
    chosen = select(table, by, item_query, test_key, test)
    showing, total, gap = _showings(patterns := chosen.patterns)
    pattern, position = np.nonzero((showing > 1) & (gap < min_spacing))
    massed = np.zeros(patterns.shape, dtype=bool)
    massed[pattern, patterns[pattern, position]] = True
    spaced = (total > 1) & ~np.take_along_axis(massed, patterns, 1)
    lags = np.delete(np.arange(-max_lag, max_lag + 1), max_lag)
    padded = np.pad(patterns, ((0, 0), (max_lag, max_lag)), constant_values=PAD)

    def count(recalls: Recalls) -> Counted:
        row, position = np.nonzero(spaced[recalls.pattern])
        left = recalls.output_position[row, recalls.patterns[recalls.pattern[row], position]]
        goes_on = np.pad(is_transition(recalls), ((0, 0), (0, 2)))[row, left]
        row, position, left = row[goes_on], position[goes_on], left[goes_on, None]

        neighbour = padded[recalls.pattern[row, None], position[:, None] + max_lag + lags]
        reached = recalls.output_position[row[:, None], neighbour]
        open_ = (neighbour != PAD) & (reached > left)
        if recalls.allowed is not None:
            item = recalls.patterns[recalls.pattern[row], position]
            open_ &= recalls.allowed[row[:, None], item[:, None], neighbour]
        source, lag = np.nonzero(open_)
        keys = {"presentation": showing[recalls.pattern[row], position][source], "lag": lags[lag]}
        return row[source], (reached == left + 1)[source, lag], keys

    return _with_controls(chosen, count, "prob", controls)


def _matches(recalls: Recalls, most: int) -> tuple[Ints, Ints]:
    """Pairs of a list with repeats and one without, of the same participant and length."""
    repeats = has_repeats(recalls)
    group = numbered([recalls.lists["subject"], lengths(recalls)])
    plain = np.flatnonzero(~repeats)
    if recalls.pool is not None:  # a split by items holds each list several times
        plain = plain[~recalls.lists.duplicated(LIST_KEY).to_numpy()[plain]]
    plain = plain[np.argsort(group[plain], kind="stable")]
    repeated = np.flatnonzero(repeats)
    first, last = (np.searchsorted(group[plain], group[repeated], end) for end in ("left", "right"))
    which, turn = np.nonzero(np.arange(most) < (last - first)[:, None])
    return repeated[which], plain[first[which] + (which * most + turn) % (last - first)[which]]


def _laid_over(recalls: Recalls, repeated: Ints, plain: Ints) -> Recalls:
    """The lists with repeats, as if they had been recalled as the lists without were.

    The recall of a position becomes the recall of the item that the pattern has there, and the
    second recall of one such item becomes a repeated recall.
    """
    recalled = recalls.outputs[plain]
    made = recalled >= 0
    outputs = recalls.patterns[recalls.pattern[repeated, None], recalled * made]
    outputs = np.where(made, outputs, recalled)
    seen = np.zeros((len(plain), recalls.n_items), dtype=bool)
    for items, valid in zip(outputs.T, made.T, strict=True):
        row = np.flatnonzero(valid)
        again = row[seen[row, items[row]]]
        seen[row, items[row]] = True
        items[again] = BREAK
    return replace(recalls.take(repeated), outputs=outputs, cued=recalls.cued[plain])


def _showings(patterns: Ints) -> tuple[Ints, Ints, Ints]:
    """At each pattern's positions: which showing it is, of how many, and items since the last."""
    every = np.arange(len(patterns))
    showing, gap = np.zeros_like(patterns), np.zeros_like(patterns)
    # The spare last column serves padding.
    so_far, latest = np.zeros((2, len(patterns), patterns.shape[1] + 1), dtype=np.int64)
    for position, item in enumerate(patterns.T):
        so_far[every, item] += item != PAD
        showing[:, position] = so_far[every, item]
        gap[:, position] = (position - latest[every, item] - 1) * (showing[:, position] > 1)
        latest[every, item] = position
    return showing, so_far[every[:, None], patterns], gap


def _with_controls(
    recalls: Recalls, count: Callable[[Recalls], Counted], name: str, most: int
) -> pd.DataFrame:
    length = recalls.patterns.shape[1]

    def cells(subject: Ints, keys: dict[str, Ints]) -> Ints:
        """One number for a participant and keys, which lie between -length and length."""
        for values in keys.values():
            subject = subject * (2 * length + 1) + values + length
        return subject

    row, hit, keys = count(recalls)
    cell, found = pd.factorize(cells(recalls.subject[row], keys), sort=True)
    example = np.empty(len(found), dtype=np.int64)
    example[cell] = np.arange(len(cell))
    own = counts(name, np.bincount(cell, hit, len(found)), np.bincount(cell))

    control, places = np.zeros((2, len(found)), dtype=np.int64), pd.Index(found)
    repeated, plain = _matches(recalls, most)
    for start in range(0, len(plain), step := 1 + _BLOCK // length):
        part = slice(start, start + step)
        rows, hits, of_control = count(_laid_over(recalls, repeated[part], plain[part]))
        at = places.get_indexer(cells(recalls.subject[repeated[part][rows]], of_control))
        control += [np.bincount(at[x & (at >= 0)], minlength=len(found)) for x in (hits, True)]
    return labelled(
        recalls,
        recalls.subject[row[example]],
        {key: values[example] for key, values in keys.items()}
        | {name: own.pop(name), "control": ratio(*control), **own}
        | {"control_actual": control[0], "control_possible": control[1]},
    )
