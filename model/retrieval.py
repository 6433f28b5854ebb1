"""How each recall of a list moves context, and with it the support for what is left."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallab.model.compiled import inline, routine, variable
from recallab.model.encoding import retention
from recallab.model.lanes import load, maximum, onward, store
from recallab.model.memory import OUTSET, Memory, support_from
from recallab.model.rows import assign, dot, empty, mix
from recallab.model.scale import Floats


class Retrieval(NamedTuple):
    """Recall under a memory's first vector. The first six tables have a row for each step.

    With every step kept, a likelihood can take each stage for all the steps in turn, and the
    processor need not wait for one stage to begin the next.
    """

    contexts: Floats
    supports: Floats
    #: 1 for each trace whose item is still to be recalled.
    remaining: Floats
    #: Support as the choice rule counts it: its log, under the power rule.
    strengths: Floats
    #: Each trace's likeness of meaning to the last output.
    likeness: Floats
    #: In proportion to each trace's chance of being next.
    weights: Floats
    #: [item, trace] the support from each item's context, once it is `known`.
    evoked: Floats
    known: NDArray[np.bool_]
    #: Each trace's item, as lanes; and a row to work in.
    owner: Floats
    spare: Floats


@routine
def new_retrieval(memory: Memory) -> Retrieval:
    """Step 0 is filled in, and serves every list of the pattern."""
    n, traces = memory.items, len(memory.owner)
    contexts, rows = empty(variable(1), n + 1, n + 1)[0], empty(variable(7), n + 1, traces)
    by_step, known = (contexts, rows[0], rows[1], rows[2], rows[3], rows[4]), np.zeros(n, np.bool_)
    state = Retrieval(*by_step, rows[5], known, rows[6, 0], rows[6, 1])
    assign(contexts[0], memory.contexts[0, OUTSET], 1.0)
    support_from(state.supports[0], memory, 0, OUTSET)
    for trace in range(len(state.owner)):
        state.remaining[0, trace] = trace < traces
        state.owner[trace] = memory.owner[min(trace, traces - 1)]
    return state


@inline
def traces_of(state: Retrieval, item: int, start: int) -> Any:
    """Lanes that are 1 for an item's traces, and 0 for the others."""
    apart = load(state.owner, start) - item
    return maximum(1.0 - apart * apart, 0.0)


@inline
def recall(memory: Memory, state: Retrieval, step: int, item: int, drift: float) -> None:
    """Fill in the step after the one at which `item` is output.

    Support is linear in context, so it drifts just as context does.
    """
    if not state.known[item]:
        state.known[item] = True
        support_from(state.evoked[item], memory, 0, item)
    context, incoming = state.contexts[step], memory.contexts[0, item]
    keep = retention(dot(context, incoming), drift)
    mix(state.contexts[step + 1], context, keep, incoming, drift)
    mix(state.supports[step + 1], state.supports[step], keep, state.evoked[item], drift)
    j = 0
    while j < len(state.owner):
        left = load(state.remaining[step], j)
        store(state.remaining[step + 1], j, left - left * traces_of(state, item, j))
        j = onward(j)
