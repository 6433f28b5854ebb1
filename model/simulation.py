"""Recall drawn from the model."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recallab.model.choice import (
    LBA,
    code,
    compare,
    options,
    pick,
    race,
    stop_chance,
    stream,
    weigh,
)
from recallab.model.compiled import inline, kernel, variable
from recallab.model.errors import DivergenceError, ModelError
from recallab.model.mechanisms.cue import cue_weight
from recallab.model.mechanisms.following import followed
from recallab.model.memory import OUTSET, Memory, require_finite, study
from recallab.model.retrieval import Retrieval, new_retrieval, recall
from recallab.model.scale import Floats
from recallab.model.trials import (
    NO_MEANINGS,
    Cosines,
    Integers,
    Meanings,
    Trials,
    count_items,
    integers,
)
from recallab.model.vectors import AT, as_vectors

Times = NDArray[np.float32]


@inline
def _recall_list(
    outputs: Integers,
    times: Times,
    stops: Floats,
    memory: Memory,
    state: Retrieval,
    p: Floats,
    meanings: Meanings,
    row: int,
    cue: int,
    choice: int,
    time_limit: float,
) -> None:
    clock, last, weight = 0.0, OUTSET, 1.0
    # One draw settles how long recall goes on: until the chance of getting so far falls below it.
    reach, needed = 1.0, np.random.random()  # noqa: NPY002
    for step in range(memory.items):
        if step == 0 and cue >= 0:
            last, weight = cue, cue_weight(p, True)
        elif (reach := reach * (1 - stops[step])) < needed:
            return
        else:
            now = options(memory, state, p, step, last, weight, meanings, row)
            if choice == LBA:
                rules = p[AT.sensitivity], p[AT.race_noise], p[AT.race_start], p[AT.race_threshold]
                trace, seconds = race(now, *rules)
                clock += seconds
                if clock >= time_limit:
                    return
            else:
                compare(state, step, choice)
                weigh(state, step, now.bias, p[AT.sensitivity])
                trace = pick(state.weights[step])
            if len(memory.following):
                trace = followed(memory.following[0, last], now.remaining, weight, trace)
            last, weight = memory.owner[trace], 1.0
        outputs[step] = last
        if choice == LBA:
            times[step] = clock
        recall(memory, state, step, last, weight * p[AT.recall_drift])


@kernel
def _simulate(
    patterns: Integers,
    pattern: Integers,
    cue: Integers,
    subject: Integers,
    order: Integers,
    words: Integers,
    similarity: Cosines,
    vectors: Floats,
    choice: int,
    seed: int,
    time_limit: float,
) -> tuple[Integers, Times, Integers]:
    require_finite(vectors)
    items, n, most = count_items(patterns, pattern), len(pattern), 0
    cued, meanings = np.zeros(n, np.int64), Meanings(words, similarity)
    for i in range(n):
        if cue[i] >= items[i] or not 0 <= subject[i] < len(vectors):
            raise ModelError("A cue is an item of its list, or -1; a subject is a row of vectors.")
        most, cued[i] = max(most, items[i]), cue[i] >= 0
    recalls = np.full((n, most), -1, np.int16)
    times = np.full((n, most if choice == LBA else 0), np.nan, np.float32)
    np.random.seed(seed)  # noqa: NPY002
    done, who, stops = 0, -1, np.zeros(most)
    while done < n:
        if who != subject[order[done]]:
            who = subject[order[done]]
            for step in range(most):
                rule = vectors[who, AT.stop_scale], vectors[who, AT.stop_growth]
                stops[step] = stop_chance(*rule, step)
        row, p = pattern[order[done]], vectors[who]
        memory, bounded = study(patterns[row], vectors[who : who + 1], variable(1))
        if not bounded:
            raise DivergenceError
        state = new_retrieval(memory)
        while done < n and subject[order[done]] == who and pattern[order[done]] == row:
            i, done = order[done], done + 1
            task = meanings, i, cue[i], choice, time_limit
            _recall_list(recalls[i], times[i], stops, memory, state, p, *task)
            if p[AT.anticipation] or p[AT.rehearsal]:
                break  # chance had a part in study, so the next list needs its own
    return recalls, times, cued


def simulate_timed(
    patterns: ArrayLike,
    pattern: ArrayLike,
    cue: ArrayLike,
    subject: ArrayLike,
    vectors: ArrayLike,
    choice: str = "power",
    seed: int = 0,
    time_limit: float = math.inf,
    meanings: Meanings = NO_MEANINGS,
) -> tuple[Trials, Times | None]:
    """As `simulate`, and under `lba` the [n, R] seconds from the start of recall to each output.

    A race also ends recall if no accumulator rises, or none crosses before `time_limit`.
    """
    patterns, pattern, cue, subject = map(integers, (patterns, pattern, cue, subject))
    if patterns.ndim != 2 or not pattern.shape == cue.shape == subject.shape == (pattern.size,):
        raise ModelError("Give patterns[P, L], pattern[n], cue[n] and subject[n].")
    # One person's lists of one pattern share a study phase.
    order = np.lexsort((pattern, subject))
    settings = as_vectors(vectors), code(choice), stream(seed), float(time_limit)
    lists = patterns, pattern, cue, subject, order, meanings.words, meanings.similarity
    recalls, times, cued = _simulate(*lists, *settings)
    return Trials(patterns, pattern, recalls, cued, subject), times if choice == "lba" else None


def simulate(
    patterns: ArrayLike,
    pattern: ArrayLike,
    cue: ArrayLike,
    subject: ArrayLike,
    vectors: ArrayLike,
    choice: str = "power",
    seed: int = 0,
) -> Trials:
    """Recalls of n lists. List i shows `patterns[pattern[i]]` to the person `vectors[subject[i]]`,
    who is given the item `cue[i]` to start from, or none if that is -1.
    """
    return simulate_timed(patterns, pattern, cue, subject, vectors, choice, seed)[0]
