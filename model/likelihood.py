"""The probability of what was recalled, and of what might have been."""

import math

import numpy as np
from numpy.typing import ArrayLike

from recallab.model.choice import code, compare, options, stop_chance, weigh
from recallab.model.compiled import inline, kernel, variable
from recallab.model.errors import DivergenceError
from recallab.model.gradient import (
    Moment,
    Tangents,
    begin_tangents,
    follow,
    new_tangents,
    score,
    score_following,
)
from recallab.model.lanes import WIDTH, load, log, store
from recallab.model.mechanisms.cue import cue_weight
from recallab.model.memory import OUTSET, Memory, require_finite, study
from recallab.model.parameters import Parameters
from recallab.model.retrieval import Retrieval, new_retrieval, recall
from recallab.model.rows import dot, summed, zeros
from recallab.model.scale import Floats
from recallab.model.trials import Choices, Cosines, Integers, Meanings, Trials
from recallab.model.vectors import AT, as_vectors, to_vector


@inline
def _weight_of(memory: Memory, weights: Floats, item: int) -> float:
    weight: float = weights[item]
    for trace in range(memory.items, len(memory.owner)):
        weight += weights[trace] * (memory.owner[trace] == item)
    return weight


@inline
def _last(outputs: Integers, step: int, cued: int, p: Floats) -> tuple[int, float]:
    """The output before a step, and what it counts for."""
    return outputs[step - 1] if step else OUTSET, cue_weight(p, False) if 0 < step <= cued else 1.0


@inline
def _weigh_steps(
    memory: Memory,
    state: Retrieval,
    p: Floats,
    choice: int,
    meanings: Meanings,
    row: int,
    outputs: Integers,
    cued: int,
    steps: range,
) -> None:
    """Fill in the weights at some steps of a list's recall."""
    for step in range(steps.stop):
        if step + 1 < steps.stop:
            last, weight = _last(outputs, step + 1, cued, p)
            recall(memory, state, step, last, weight * p[AT.recall_drift])
        if step >= steps.start:
            compare(state, step, choice)
    for step in steps:
        last, weight = _last(outputs, step, cued, p)
        now = options(memory, state, p, step, last, weight, meanings, row)
        weigh(state, step, now.bias, p[AT.sensitivity])


@inline
def _one_pattern(
    chances: Floats,
    changes: Floats,
    memory: Memory,
    state: Retrieval,
    tangents: Tangents,
    p: Floats,
    choice: int,
    meanings: Meanings,
    recalls: Integers,
    cued: Integers,
    asked: Choices,
    places: range,
) -> None:
    slopes, row, done = changes.shape[1] > 0, -1, 0
    for q in places:
        if asked.lists[q] != row:
            row, done, final = asked.lists[q], 0, q
            while final + 1 < places.stop and asked.lists[final + 1] == row:
                final += 1
            # Step 0 is the same for every list of the pattern.
            steps = range(int(q > places.start), asked.steps[final] + 1)
            _weigh_steps(memory, state, p, choice, meanings, row, recalls[row], cued[row], steps)
            if slopes:
                begin_tangents(tangents)
        step, target = asked.steps[q], asked.targets[q]
        while slopes and done < step:
            last, weight = _last(recalls[row], done + 1, cued[row], p)
            follow(tangents, memory, state, p, done, last, weight, done < cued[row])
            done += 1
        last, weight = _last(recalls[row], step, cued[row], p)
        chosen, total = _weight_of(memory, state.weights[step], target), summed(state.weights[step])
        chances[q], moment = chosen / total, Moment(step, last, weight, target)
        if slopes and chosen:
            alike = last >= 0 and len(meanings.similarity) > 0
            score(changes[q], tangents, memory, state, moment, p, chosen, total, choice, alike)
        if len(memory.following) and chosen:
            links, by_context = memory.following[0, last], chances[q]
            free = 1 - weight * dot(links, state.remaining[step])
            chances[q] = free * by_context + weight * links[target]
            if slopes:
                mixture = free, by_context, chances[q]
                score_following(changes[q], tangents, memory, state, moment, *mixture)


@kernel
def _choice_terms(
    patterns: Integers,
    pattern: Integers,
    recalls: Integers,
    cued: Integers,
    lists: Integers,
    steps: Integers,
    targets: Integers,
    words: Integers,
    similarity: Cosines,
    vectors: Floats,
    choice: int,
    per_list: Floats,
) -> tuple[Floats, Floats]:
    # Arrays come one by one because numba takes longer to type a tuple than to run a person.
    require_finite(vectors)
    one, count, first = variable(1), len(lists), 0
    terms, changes = zeros(one, one, count)[0, 0], zeros(one, count, len(vectors) - 1)[0]
    data = Meanings(words, similarity), recalls, cued, Choices(lists, steps, targets)
    while first < count:
        shared, end = pattern[lists[first]], first
        while end < count and pattern[lists[end]] == shared:
            end += 1
        memory, bounded = study(patterns[shared], vectors, variable(0))
        if not bounded:
            raise DivergenceError
        state = new_retrieval(memory)
        model = memory, state, new_tangents(memory, state, vectors), vectors[0], choice
        _one_pattern(terms, changes, *(model + data + (range(first, end),)))
        first = end
    for q in range(0, count, WIDTH):
        store(terms, q, log(load(terms, q) + 1e-305))
    for q in range(count if len(per_list) else 0):
        per_list[lists[q]] += terms[q]
    return terms[:count], changes[:, : len(vectors) - 1]


def choice_terms(
    trials: Trials, asked: Choices, vectors: ArrayLike, choice: str
) -> tuple[Floats, Floats]:
    """Each choice's log probability under the first vector, and its change under each other one.

    The changes are to first order, so the other vectors must be close to the first.
    """
    settings = as_vectors(vectors), code(choice, likelihood=True)
    return _choice_terms(*trials.layout[:4], *asked, *trials.meanings, *settings, np.empty(0))


@kernel
def stop_terms(
    cued: Integers, items: Integers, outputs: Integers, rules: Floats, scale: int, growth: int
) -> Floats:
    """[rule, list] log probabilities of going on so long and no longer.

    `scale` and `growth` are the columns of `rules` that hold `stop_scale` and `stop_growth`.
    """
    terms, longest = np.zeros((len(rules), len(outputs))), 0
    for n in outputs:
        longest = max(longest, n)
    reach, stop = np.zeros(longest + 2), np.zeros(longest + 1)
    for k in range(len(rules)):
        for n in range(longest + 1):
            chance = stop_chance(rules[k, scale], rules[k, growth], n)
            stop[n], reach[n + 1] = math.log(chance), reach[n] + math.log(1 - chance)
        for i, n in enumerate(outputs):
            terms[k, i] = reach[n] - reach[cued[i]] + stop[n] * (n < items[i])
    return terms


def _per_list(trials: Trials, vector: Floats, choice: str) -> Floats:
    patterns, pattern, recalls, cued, items, outputs = trials.layout
    vectors, rule = vector[None], code(choice, likelihood=True)
    sums: Floats = stop_terms(cued, items, outputs, vectors, AT.stop_scale, AT.stop_growth)[0]
    _choice_terms(
        patterns, pattern, recalls, cued, *trials.choices, *trials.meanings, vectors, rule, sums
    )
    return sums


def log_likelihoods(trials: Trials, vectors: ArrayLike, choice: str = "power") -> Floats:
    """[K, n]: each list's log-likelihood under each of K parameter vectors."""
    return np.array([_per_list(trials, vector, choice) for vector in as_vectors(vectors)])


def log_likelihood(trials: Trials, parameters: Parameters) -> Floats:
    """[n]: the log probability of each list's recalls, and of stopping where they stop."""
    return _per_list(trials, to_vector(parameters), parameters.choice)


def next_probabilities(
    trials: Trials,
    vectors: ArrayLike,
    choice: str,
    lists: ArrayLike,
    steps: ArrayLike,
    targets: ArrayLike,
) -> Floats:
    """[K, q]: the chance that output `steps[q]` (from 0) of `lists[q]` is `targets[q]`.

    It is conditional on the observed outputs before that one, and on recall going on.
    """
    asked, back = trials.ask(lists, steps, targets)
    terms = [choice_terms(trials, asked, vector, choice)[0] for vector in as_vectors(vectors)]
    return np.exp(np.array(terms)[:, back])
