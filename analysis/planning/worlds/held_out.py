"""The worlds that were set aside until the verdict's rule and the default design were fixed.

The strengths of their strategies are judgements, and are not fitted.
"""

from collections.abc import Callable
from functools import partial

from numpy.random import Generator

from recallab.analysis.planning.worlds import strategies as use
from recallab.analysis.planning.worlds.catalogue import ADDED, FOLLOWED
from recallab.analysis.planning.worlds.people import Traits
from recallab.analysis.planning.worlds.world import Handling, Strategy, World


def _world(
    td: bool,
    description: str,
    kinds: list[Traits],
    strengths: dict[Callable[[float, Handling, Generator], Handling], float],
) -> World:
    strategies: list[Strategy] = [partial(one, strength) for one, strength in strengths.items()]
    return World(td, description, tuple(kinds), tuple(strategies))


#: Transitions between neighbours about as rare as in asymFR2.
_DIFFUSE: Traits = {**FOLLOWED, "sensitivity": 1.6, "link_rate": 0.1, "intrusions": 0.1}

#: Two of these failed the first rule, and their mechanisms joined the rivals.
_FIRST: dict[str, World] = {
    "serial_order": _world(
        False,
        "Realistic; half of lists are recalled in order, with rehearsal in 20% of gaps",
        [{**FOLLOWED, "rehearsal": 0.2}],
        {use.serial_order: 0.5},
    ),
    "grouping": _world(
        False,
        "Realistic; words are studied in threes or fours, and attention wanders",
        [ADDED],
        {use.grouping: 0.7, use.wandering: 0.4},
    ),
    "novelty": _world(
        False,
        "Realistic; attention leaves recent repeats, and goes to words that break a pair",
        [FOLLOWED, ADDED],
        {use.novelty: 0.5, use.surprise: 0.5},
    ),
    "forgetting": _world(
        False,
        "Realistic; associations fade by 6% a word, and 20% of repeats are anticipated",
        [{**ADDED, "anticipation": 0.2}, {**FOLLOWED, "anticipation": 0.2, "traces": 1}],
        {use.forgetting: 0.06},
    ),
    "repeats_first": _world(
        False,
        "Realistic; repeated words are studied in full, and recalled first and together",
        [{**FOLLOWED, "repeat_weight": 0.9, "chunking": 0.4}],
        {use.repeats_first: 0.7},
    ),
    "reminding": _world(
        False,
        "Realistic; the neighbours of a word's showings are linked, and choice is a race",
        [{**ADDED, "race": 1}],
        {use.reminding: 0.6},
    ),
    "lingering": _world(
        False,
        "Realistic; 40% of final repeats bring their old successor to mind, and no others do",
        [FOLLOWED, ADDED],
        {use.lingering: 0.4},
    ),
    "many_strategies": _world(
        False,
        "A little of six strategies, in four kinds of people",
        [
            {**FOLLOWED, "anticipation": 0.45, "rehearsal": 0.45, "softmax": 1},
            {**ADDED, "chunking": 0.5, "spreading": 0.45, "link_growth": 2.5},
            {**ADDED, "traces": 1, "link_backward": 0.9, "meaning": 0.6},
            {**_DIFFUSE, "cue_ignored": 0.4},
        ],
        {
            use.serial_order: 0.2,
            use.grouping: 0.3,
            use.novelty: 0.3,
            use.forgetting: 0.03,
            use.repeats_first: 0.3,
            use.lingering: 0.2,
        },
    ),
    "td_organised": _world(
        True,
        "Realistic TD; words are grouped, and 30% of lists are recalled in order",
        [FOLLOWED, ADDED],
        {use.grouping: 0.5, use.serial_order: 0.3},
    ),
    "td_repeats_first": _world(
        True,
        "Realistic TD; associations fade by 4% a word, and repeated words are recalled first",
        [{**ADDED, "chunking": 0.3}],
        {use.forgetting: 0.04, use.repeats_first: 0.5},
    ),
    "td_diffuse": _world(
        True,
        "TD with weak contiguity, intrusions and wandering attention",
        [_DIFFUSE],
        {use.wandering: 0.5},
    ),
    "td_people_differ": _world(
        True,
        "Realistic TD at 0.5 to 1.5 times the rate, in people who differ and attend to novelty",
        [
            {**FOLLOWED, "alpha": 0.5, "rehearsal": 0.15},
            {**ADDED, "alpha": 1.5, "rehearsal": 0.45, "race": 1},
            {**FOLLOWED, "end_update": 1, "spreading": 0.4},
            {**ADDED, "anticipation": 0.2, "cue_ignored": 0.25},
        ],
        {use.novelty: 0.3, use.surprise: 0.3},
    ),
}

#: Nothing in the verdict was changed for these.
BLIND: dict[str, World] = {
    "opening_words": _world(
        False,
        "Realistic; the first three words are rehearsed in 30% of gaps",
        [FOLLOWED, ADDED],
        {use.opening_words: 0.3},
    ),
    "spare_time": _world(
        False,
        "Realistic; after 40% of repeats, the word before is rehearsed",
        [FOLLOWED, ADDED],
        {use.spare_time: 0.4},
    ),
    "lapses": _world(
        False,
        "Realistic; 15% of words are missed, and repeated words are recalled late",
        [FOLLOWED, ADDED],
        {use.lapses: 0.15, use.repeats_first: -0.4},
    ),
    "interference": _world(
        False,
        "Realistic; a word that breaks a pair is encoded 40% less well",
        [FOLLOWED, ADDED],
        {use.surprise: -0.4},
    ),
    "boundaries": _world(
        False,
        "Realistic; context moves 25% further at a word that breaks a pair",
        [FOLLOWED, ADDED],
        {use.boundaries: 0.25},
    ),
    "inference": _world(
        False,
        "Realistic; recall favours words that shared a neighbour, as I and B do",
        [FOLLOWED, ADDED],
        {use.inference: 0.5},
    ),
    "first_showing": _world(
        False,
        "Realistic; a repeated word leads to the neighbours of its first showing",
        [FOLLOWED, ADDED],
        {use.first_showing: 0.5},
    ),
    "latest_showing": _world(
        False,
        "Realistic; a repeated word leads to the neighbours of its latest showing",
        [FOLLOWED, ADDED],
        {use.latest_showing: 0.5},
    ),
    "td_lapses": _world(
        True,
        "Realistic TD; 15% of words are missed, and the first three are rehearsed in 20% of gaps",
        [FOLLOWED, ADDED],
        {use.lapses: 0.15, use.opening_words: 0.2},
    ),
    "td_first_showing": _world(
        True,
        "Realistic TD; a repeated word leads to the neighbours of its first showing",
        [FOLLOWED, ADDED],
        {use.first_showing: 0.5},
    ),
}

HELD_OUT = _FIRST | BLIND
