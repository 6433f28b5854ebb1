"""What studying a list leaves in memory."""

import math
from typing import NamedTuple

import numpy as np

from recallab.model.compiled import inline, routine, variable
from recallab.model.encoding import (
    CONTEXT,
    ENCODED,
    Encoding,
    attend,
    encode,
    encode_new,
    end_list,
    evoked,
    retention,
)
from recallab.model.errors import ModelError
from recallab.model.mechanisms.anticipation import anticipated
from recallab.model.mechanisms.chunking import encode_chunks
from recallab.model.mechanisms.following import split_links
from recallab.model.mechanisms.grouping import group
from recallab.model.mechanisms.link import add_links
from recallab.model.mechanisms.recency import recency
from recallab.model.mechanisms.rehearsal import rehearsed
from recallab.model.mechanisms.reminding import link_showings
from recallab.model.mechanisms.repetition import drift_at_repeat, stand_out
from recallab.model.mechanisms.spreading import spread
from recallab.model.mechanisms.starting import favour_ends
from recallab.model.mechanisms.traces import pool_support, share_odds
from recallab.model.mechanisms.unlearning import unlearn
from recallab.model.parameters import CONTEXTS, ODDS, STUDY, SUPPORT, USES
from recallab.model.rows import assign, blend, clear, dot, project, zeros
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT

#: Hebbian associations never outgrow the total strength of encoding. TD learning that passes
#: this multiple of it is diverging.
RUNAWAY = 2.0

#: After a row for each item come rows for the OUTSET of recall and for ANY output.
OUTSET, ANY = -2, -1
#: The words that can pass through the mind at each position, in turn.
_SHOWN, _FIRST_SUCCESSOR, _LAST_SUCCESSOR, _REHEARSED = range(4)
_CHANGES = np.array([use.changes for use in USES.values()])


class Memory(NamedTuple):
    """One list, under several parameter vectors: the first axis of its tables is the vector.
    Of the vectors after the first, only the parts that they have `changed` are filled in.

    What is recalled is a trace. Each item has one, and under separate traces the later
    presentations have theirs after those.
    """

    #: Support for each trace (columns) from each unit of context (rows).
    associations: Floats
    #: The context that each item evokes.
    contexts: Floats
    #: What is added to each trace's log odds when that item was the last output. The row for ANY
    #: holds the part of it that does not depend on the last output.
    bias: Floats
    #: The chance of following a link from that item to each other. Empty if no link is followed.
    following: Floats
    items: int
    #: Each trace's item.
    owner: Integers


@inline
def support_from(out: Floats, memory: Memory, k: int, row: int) -> None:
    """The support that one of vector k's contexts gives each trace."""
    context, associations = memory.contexts[k, row], memory.associations[k]
    start = used = memory.items
    # A word's context holds nothing of the words that first came after it.
    while used and not context[used - 1]:
        used -= 1
    project(out, context, associations[:used])
    blend(out, 1.0, associations[start], context[start])


@inline
def _present(state: Encoding, order: Integers, p: Floats, separate: bool, random: bool) -> None:
    n, seen, extra, repeat = len(state.newest) - 1, 0, 0, False
    primacy, primacy_fade = p[AT.primacy_scale], math.exp(-p[AT.primacy_decay])
    state.contexts[CONTEXT, n], state.newest[n] = 1.0, 0
    for t, item in enumerate(order):
        expects = p[AT.alpha] and (repeat or p[AT.rehearsal])
        strength = (1 + primacy) * (recency(p, t, len(order)) if p[AT.recency] else 1.0)
        strength *= p[AT.after_repeat] if repeat else 1.0
        repeat, again = item < seen, strength * p[AT.repeat_weight]
        if separate or not repeat:
            state.newest[item] = n + extra if repeat else item
            state.newest[n] = max(state.newest[n], state.newest[item] + 1)
        seen, extra = max(seen, item + 1), extra + repeat
        if repeat and p[AT.unlearning]:
            unlearn(state, p, item)
        if repeat and p[AT.chunking]:
            encode_chunks(state, p, order, t, again)
        for thought in range(4 if p[AT.anticipation] or p[AT.rehearsal] else 1):
            first, last, chance, drift = t, t + 1, 1.0, p[AT.encoding_drift]
            if thought == _REHEARSED:
                first, last, chance = rehearsed(t, p, random)
            elif thought != _SHOWN:
                earliest = thought == _FIRST_SUCCESSOR
                first, last, chance = anticipated(order, t if repeat else 0, earliest, p, random)
            elif repeat:
                drift = drift_at_repeat(p)
            elif not expects:
                encode_new(state, p, item, strength)
                continue
            for place in range(first, last):
                new = thought == _SHOWN and not repeat
                attend(state, p, order[place], strength if new else again, drift, chance)
            if last > first:
                encode(state, p, drift)
        primacy *= primacy_fade
    if p[AT.end_update]:
        end_list(state, p, p[AT.end_update])


@inline
def _set_contexts(contexts: Floats, state: Encoding, p: Floats) -> None:
    n, outset = len(state.newest) - 1, contexts[OUTSET]
    assign(outset, state.contexts[CONTEXT], retention(0.0, p[AT.distractor_drift]))
    assign(outset, outset, retention(outset[n], p[AT.start_drift]))
    outset[n] += p[AT.start_drift]
    for item in range(n):
        past, own = evoked(item, state.history[item], p[AT.context_mix], 1.0)
        assign(contexts[item], state.history[item], past)
        contexts[item, item] += own


@inline
def _set_odds(memory: Memory, k: int, order: Integers, p: Floats, shown: Floats) -> None:
    bias = memory.bias[k]
    if p[AT.link_forward] or p[AT.link_backward]:
        add_links(bias, order, p, shown)
        if p[AT.link_followed]:
            split_links(memory.following[k], bias, memory.items, p)
    if p[AT.reminding]:
        link_showings(bias, order, p)
    if p[AT.grouping]:
        group(bias, order, p)
    if p[AT.repeat_salience]:
        stand_out(bias, shown, p)
    favour_ends(bias[OUTSET], order, p)
    if len(memory.owner) > memory.items:
        share_odds(bias, memory.owner, p, shown)


@inline
def _set_associations(memory: Memory, k: int, state: Encoding, p: Floats, scratch: Floats) -> bool:
    """False if learning diverged."""
    n, owner = memory.items, memory.owner
    support, spare, td = scratch[0], scratch[1], p[AT.alpha] or p[AT.lookahead]
    for trace in range(len(owner)):
        learned = state.learned[trace]
        if td and not dot(learned, learned) <= (RUNAWAY * state.sums[ENCODED]) ** 2:
            return False
        assign(support[trace], learned, 1.0)
        blend(support[trace], 1.0, state.bound[trace], 1.0)
    if p[AT.spreading]:
        spread(spare, support, owner, p, memory.associations[k, -1])
        support, spare = spare, support
    if len(owner) > n:
        pool_support(spare, support, owner, p, n)
        support = spare
    associations, shared = memory.associations[k], p[AT.shared_support]
    for trace in range(len(owner)):
        row = support[trace]
        row[owner[trace]] += p[AT.self_support]
        for unit in range(n):
            associations[unit, trace] = row[unit] + shared
        associations[n, trace] = row[n]
    return True


@inline
def require_finite(vectors: Floats) -> None:
    for value in vectors.flat:
        if not math.isfinite(value):
            raise ModelError("Parameters must be finite.")


@inline
def changed(vectors: Floats, k: int) -> int:
    """The parts of memory that vector k changes from the first, which itself has them all."""
    if k == 0:
        return STUDY | CONTEXTS | SUPPORT | ODDS
    parts = 0
    for place in range(len(_CHANGES)):
        parts |= _CHANGES[place] * (vectors[k, place] != vectors[0, place])
    return parts


@inline
def _study(
    order: Integers,
    vectors: Floats,
    random: bool,
    memory: Memory,
    shown: Floats,
    scratch: Floats,
    by_unit: Floats,
    by_trace: Floats,
    newest: Integers,
) -> bool:
    extra, separate = memory.items, len(memory.owner) > memory.items
    for item in order:
        if not shown[item]:
            memory.owner[item] = item
        elif separate:
            memory.owner[extra], extra = item, extra + 1
        shown[item] += 1
    for k in range(len(vectors)):
        p, parts = vectors[k], changed(vectors, k)
        own = int(k > 0 and parts & STUDY > 0)
        rows, errors = by_unit[3 * own : 3 * own + 3], by_trace[own, :4]
        state = Encoding(rows[0], rows[1], rows[2], rows[2, -2:], errors, errors[3], newest)
        if own:
            for table in (rows[0], rows[1], rows[2], errors):
                for row in range(len(table)):
                    clear(table[row])
        if parts & STUDY:
            _present(state, order, p, separate, random)
        if parts & ODDS:
            _set_odds(memory, k, order, p, shown)
        if parts & SUPPORT:
            _set_contexts(memory.contexts[k], state, p)
            if not _set_associations(memory, k, state, p, scratch):
                return False
    return True


@routine
def study(padded: Integers, vectors: Floats, random: int) -> tuple[Memory, bool]:
    """Memory for a list under each vector, and whether learning stayed bounded under all.

    Mechanisms that act by chance are drawn if `random`, and are otherwise averaged over.
    """
    n, length, count, separate = 0, 0, len(vectors), False
    tables = 2
    for k in range(count):
        separate |= vectors[k, AT.trace_separation] != 0
        tables = 3 if vectors[k, AT.link_followed] else tables
    for item in padded:
        n, length = max(n, item + 1), length + (item >= 0)
    order, traces = padded[:length], length if separate else n
    # The first vector's encoding is kept, as it serves all that differ from it only after study.
    states = min(count, 2)
    by_trace = zeros(tables * count, n + 2, traces)
    by_unit = zeros(count + 3 * states, max(n + 2, traces), n + 1)
    scratch = by_unit[count : count + 2] if count == 1 else zeros(variable(2), traces, n + 1)
    rows = zeros(states, variable(5), traces)
    whole = np.zeros(traces + n + 1, np.int64)
    memory = Memory(
        by_trace[:count],
        by_unit[:count],
        by_trace[count : 2 * count],
        by_trace[2 * count :],
        n,
        whole[:traces],
    )
    # Each encoding takes three blocks of `by_unit` and four `rows`. One more counts its items.
    space = by_unit[count:], rows, whole[traces:]
    return memory, _study(order, vectors, random != 0, memory, rows[0, -1], scratch, *space)
