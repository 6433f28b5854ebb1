"""Who is in which group, and in what order they meet blocks of conditions."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from recallab.stimuli.designs import FILLER
from recallab.stimuli.lists import StudyList


class Place(NamedTuple):
    #: Counts from 0.
    group: int
    #: The set of lists within the group, from 1. Equal numbers in two groups share their words.
    number: int
    #: The row of the Latin square of blocks.
    order: int


def place(slot: int, groups: int, rooms: int) -> Place:
    """Groups take turns over consecutive slots, and also over the slots of any one room.

    Plain rotation would put all of room 1 in one group whenever there are as many rooms as groups.

    >>> [place(slot, groups=2, rooms=2).group for slot in range(1, 9)]
    [0, 1, 1, 0, 0, 1, 1, 0]
    """
    before = slot - 1
    turn, room = divmod(before, rooms)
    group = (before + before // math.lcm(groups, rooms)) % groups
    return Place(group, before // groups + 1, turn // groups + room)


def williams_row(size: int, row: int) -> list[int]:
    """An order from a square in which each item follows each other equally often.

    >>> [williams_row(4, row) for row in range(2)]
    [[0, 1, 3, 2], [1, 2, 0, 3]]
    """
    order = [(row + ((k + 1) // 2 if k % 2 else -k // 2)) % size for k in range(size)]
    # An odd number of items needs the square and its mirror image.
    return order[::-1] if size % 2 and row // size % 2 else order


def in_blocks(lists: Sequence[StudyList], row: int) -> list[StudyList]:
    """The lists of each condition together. A filler joins a block that runs as it does."""
    kinds = {(one.condition, one.treatment) for one in lists}
    names = sorted({name for name, _ in kinds} - {FILLER})
    if not names:
        return list(lists)
    rank = {names[k]: at for at, k in enumerate(williams_row(len(names), row))}
    hosts = {
        treatment: cycle([name for name in names if (name, treatment) in kinds] or names)
        for _, treatment in kinds
    }

    def block(one: StudyList) -> int:
        return rank[next(hosts[one.treatment]) if one.condition == FILLER else one.condition]

    return sorted(lists, key=block)
