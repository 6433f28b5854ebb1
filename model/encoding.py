"""One step of study: a word comes to mind, is learned, and moves context.

Context has a unit per item and then a start unit. The distractor's unit is not stored: nothing
is associated with it and nothing evokes it, so drifting towards it only fades the others.

A step is `attend` for each word that might come to mind, with its probability, and then `encode`.
A word on the screen has probability 1. Lower ones give the average over what might have happened.
"""

import math
from typing import NamedTuple

from recallab.model.compiled import inline
from recallab.model.lanes import load, onward, store
from recallab.model.learning import learn
from recallab.model.rows import assign, blend, clear, dot
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT

CONTEXT, NEXT = range(2)
TARGET, AHEAD, EXPECTED = range(3)
CHANCE, RETAINED, IN_CONTEXT, ENCODED = range(4)


class Encoding(NamedTuple):
    """A list while it is studied. A trace is an item, or one presentation of it."""

    #: [trace, unit] M and S, transposed.
    learned: Floats
    bound: Floats
    #: [item, unit] the sum of the contexts just after each presentation.
    history: Floats
    #: Rows over units: the CONTEXT, and the NEXT one.
    contexts: Floats
    #: Rows over traces: TD's TARGET, what lies AHEAD of this word, and what the last one EXPECTED.
    errors: Floats
    #: For this step: the CHANCE of any word, the share of context RETAINED, and how much of the
    #: words is IN_CONTEXT already. For the list: the strength ENCODED.
    sums: Floats
    #: Each item's newest trace, and last how many traces there are so far.
    newest: Integers


@inline
def retention(overlap: float, drift: float) -> float:
    """The ρ that keeps ρ·context + drift·input at unit length."""
    return math.sqrt(max(1 + drift * drift * (overlap * overlap - 1), 0.0)) - drift * overlap


@inline
def evoked(item: int, history: Floats, mix: float, retrieval: float) -> tuple[float, float]:
    """A word evokes a context of unit length: this much of its history, and of its own unit."""
    past, own = retrieval * mix, 1 - mix
    squared = past * past * dot(history, history) + own * (own + 2 * past * history[item])
    return past / math.sqrt(squared), own / math.sqrt(squared)


@inline
def attend(
    state: Encoding, p: Floats, item: int, strength: float, drift: float, chance: float
) -> None:
    trace = state.newest[item]
    context, coming = state.contexts[CONTEXT], state.contexts[NEXT]
    history, bound = state.history[item], state.bound[trace]
    past, own = evoked(item, history, p[AT.context_mix], p[AT.study_retrieval])
    keep = retention(past * dot(context, history) + own * context[item], drift)
    j = 0
    while j < len(context):
        taken = chance * drift * past * load(history, j)
        moved = taken + chance * keep * load(context, j)
        store(bound, j, load(bound, j) + strength * taken)
        store(history, j, load(history, j) + moved)
        store(coming, j, load(coming, j) + moved)
        j = onward(j)
    bound[item] += strength * chance * drift * own
    history[item] += chance * drift * own
    coming[item] += chance * drift * own
    state.errors[TARGET, trace] += chance * strength
    if p[AT.alpha] or p[AT.lookahead]:
        for j in range(state.newest[-1]):
            state.errors[AHEAD, j] += chance * state.learned[j, item]
    state.sums[CHANCE] += chance
    state.sums[RETAINED] += chance * keep
    state.sums[IN_CONTEXT] += chance * context[item]
    state.sums[ENCODED] += chance * strength


@inline
def encode(state: Encoding, p: Floats, drift: float) -> None:
    chance = state.sums[CHANCE]
    keep, per_step = state.sums[RETAINED] / chance, 1 / (drift * math.sqrt(1 - drift * drift))
    target, ahead, expected = state.errors[TARGET], state.errors[AHEAD], state.errors[EXPECTED]
    error, lookahead = chance * p[AT.alpha] * per_step, p[AT.lookahead] * per_step
    context, learned = state.contexts[CONTEXT], state.learned[: state.newest[-1]]
    learn(learned, context, keep, target, expected, error, ahead, lookahead)
    # The word's row of M is now what lay ahead of it, plus what this step taught its unit.
    blend(expected, 1 - chance, ahead, 1.0)
    blend(expected, 1.0, target, keep * state.sums[IN_CONTEXT])
    blend(context, 1 - chance, state.contexts[NEXT], 1.0)
    clear(target)
    clear(ahead)
    clear(state.contexts[NEXT])
    state.sums[CHANCE] = state.sums[RETAINED] = state.sums[IN_CONTEXT] = 0.0


@inline
def encode_new(state: Encoding, p: Floats, item: int, strength: float) -> None:
    """`attend` and `encode` for the commonest step: a new word, with no error to learn from.

    The word evokes only itself, so this takes three passes over context where they take a dozen.
    """
    context, drift = state.contexts[CONTEXT], p[AT.encoding_drift]
    assign(context, context, math.sqrt(1 - drift * drift))
    assign(state.learned[item], context, strength)
    assign(state.history[item], context, 1.0)
    context[item] = state.history[item, item] = drift
    state.bound[item, item] = strength * drift
    state.sums[ENCODED] += strength


@inline
def end_list(state: Encoding, p: Floats, chance: float) -> None:
    """TD's last step, with no next word, so that it only unlearns what the last one expected."""
    state.sums[CHANCE] = chance
    state.sums[RETAINED] = chance * math.sqrt(1 - p[AT.encoding_drift] ** 2)
    blend(state.contexts[NEXT], 1.0, state.contexts[CONTEXT], chance)
    encode(state, p, p[AT.encoding_drift])
