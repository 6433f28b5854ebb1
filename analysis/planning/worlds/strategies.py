"""Ways of studying and recalling a list that the fitted model need not have.

They depend on the study order and on chance alone. None reads what has been learned, so none is
error-driven learning or unlearning.
"""

import numpy as np
from numpy.random import Generator

from recallab.analysis.planning.worlds.encoding import Floats, Ints
from recallab.analysis.planning.worlds.world import Handling


def _shown(orders: Ints) -> Floats:
    """[list, position, item]: 1 where the item is shown."""
    return np.asarray(orders[..., None] == np.arange(orders.max() + 1), float)


def _previous(orders: Ints) -> Ints:
    """[list, position]: where the same item was last shown, or -1."""
    same = np.tril(orders[:, :, None] == orders[:, None, :], -1) & (orders >= 0)[..., None]
    return np.asarray(np.where(same, np.arange(orders.shape[1]), -1).max(axis=2))


def _breaks_a_pair(orders: Ints) -> Floats:
    """[list, position]: 1 for a word that takes the place of a repeated word's last successor."""
    previous = _previous(orders)[:, :-1]
    broken = (previous >= 0) & (np.take_along_axis(orders, previous + 1, 1) != orders[:, 1:])
    return np.pad(broken, ((0, 0), (1, 0))).astype(float)


def _neighbours(orders: Ints) -> Floats:
    """[list, position, item]: how many of the two positions on either side show the item."""
    around = np.pad(_shown(orders), ((0, 0), (1, 1), (0, 0)))
    return around[:, :-2] + around[:, 2:]


def _also_study(handling: Handling, thoughts: Ints) -> Handling:
    """`thoughts` [list, position] are studied after the words shown there, where not -1."""
    orders, ones = handling.orders, np.ones(thoughts.shape)
    pairs = (
        (orders, np.where(orders >= 0, thoughts, -1)),
        (handling.attention, ones),
        (handling.pace, ones),
    )
    both = [np.dstack(pair).reshape(len(orders), -1) for pair in pairs]
    kept = np.argsort(both[0] < 0, axis=1, kind="stable")
    orders, attention, pace = (np.take_along_axis(x, kept, 1) for x in both)
    return Handling(orders, attention, pace, handling.preference)


def _attend(handling: Handling, factor: Floats) -> Handling:
    """Share out each list's attention anew. Its mean stays 1, as it was in the calibration."""
    attention = handling.attention * factor
    mean = attention.mean(axis=1, where=handling.orders >= 0, keepdims=True)
    return handling._replace(attention=attention / mean)


def _prefer(handling: Handling, transitions: Floats) -> Handling:
    """Add to the log weight of each transition from one item to another."""
    padded = np.pad(transitions, ((0, 0), (0, 1), (0, 0)))
    return handling._replace(preference=handling.preference + padded)


def serial_order(share: float, handling: Handling, rng: Generator) -> Handling:
    """On a share of lists, start at the beginning and go on in order of first appearance."""
    size = handling.orders.max() + 1
    lag = np.arange(size) - np.append(np.arange(size), -1)[:, None]
    used = rng.random((len(handling.orders), 1, 1)) < share
    forward = np.where(lag > 0, 0.5 + 1.5 / np.maximum(lag, 1), 0)
    return handling._replace(preference=handling.preference + used * forward)


def grouping(strength: float, handling: Handling, rng: Generator) -> Handling:
    """Study in groups of three or four. Context jumps between groups, and recall stays in one."""
    orders, shown = handling.orders, _shown(handling.orders)
    group, place = np.divmod(np.arange(orders.shape[1]), rng.integers(3, 5, (len(orders), 1)))
    together = shown.mT @ (group[:, :, None] == group[:, None, :]) @ shown > 0
    pace = handling.pace * np.where(place == 0, 1 + strength / 4, 1 - strength / 4)
    return _prefer(handling._replace(pace=pace), strength * together)


def novelty(loss: float, handling: Handling, rng: Generator) -> Handling:
    """A repeat gets less attention the sooner it comes, and the next word gets what was saved."""
    previous = _previous(handling.orders)
    lag = np.arange(previous.shape[1]) - previous
    saved = np.where(previous >= 0, loss * np.exp((1 - lag) / 6), 0)
    return _attend(handling, 1 - saved + np.pad(saved[:, :-1], ((0, 0), (1, 0))) / 2)


def surprise(gain: float, handling: Handling, rng: Generator) -> Handling:
    """A word that takes the place of a repeated word's last successor gets more attention."""
    return _attend(handling, 1 + gain * _breaks_a_pair(handling.orders))


def forgetting(rate: float, handling: Handling, rng: Generator) -> Handling:
    """Every association fades at one rate. Learning is linear, so later words can count more."""
    return _attend(handling, np.exp(rate * np.arange(handling.orders.shape[1], dtype=float)))


def wandering(sd: float, handling: Handling, rng: Generator) -> Handling:
    """The log of attention waxes and wanes over a few words."""
    level = rng.normal(0, sd, handling.orders.shape)
    for position in range(1, level.shape[1]):
        level[:, position] = 0.8 * level[:, position - 1] + 0.6 * level[:, position]
    return _attend(handling, np.exp(level))


def repeats_first(strength: float, handling: Handling, rng: Generator) -> Handling:
    """Repeated words are noticed, sought first, and recalled as if they were a category."""
    repeated = _shown(handling.orders).sum(axis=1) > 1
    sought = handling._replace(preference=handling.preference + strength * repeated[:, None, :])
    return _prefer(sought, np.where(repeated[:, :, None] & repeated[:, None, :], strength / 2, 0))


def reminding(strength: float, handling: Handling, rng: Generator) -> Handling:
    """A repeat brings back its last showing, which links the neighbours of the two showings."""
    neighbours, previous = _neighbours(handling.orders), _previous(handling.orders)
    earlier = np.take_along_axis(neighbours, previous[..., None], 1) * (previous >= 0)[..., None]
    linked = neighbours.mT @ earlier
    return _prefer(handling, np.where(linked + linked.mT > 0, strength, 0.0))


def lingering(share: float, handling: Handling, rng: Generator) -> Handling:
    """When no word follows a final repeat, its last successor may come to mind in the pause."""
    orders = np.pad(handling.orders, ((0, 0), (0, 1)), constant_values=-1)
    attention, pace = (
        np.pad(x, ((0, 0), (0, 1)), constant_values=1) for x in (handling.attention, handling.pace)
    )
    lists, end = np.arange(len(orders)), (orders >= 0).sum(axis=1)
    previous = _previous(orders)[lists, end - 1]
    thought = (previous >= 0) & (rng.random(len(orders)) < share)
    orders[lists, end] = np.where(thought, orders[lists, previous + 1], -1)
    return Handling(orders, attention, pace, handling.preference)


def opening_words(share: float, handling: Handling, rng: Generator) -> Handling:
    """In a share of the gaps, one of the first three words is rehearsed."""
    orders = handling.orders
    places = (rng.random(orders.shape) * np.minimum(np.arange(orders.shape[1]) + 1, 3)).astype(int)
    rehearsed = np.take_along_axis(orders, places, 1)
    return _also_study(handling, np.where(rng.random(orders.shape) < share, rehearsed, -1))


def spare_time(share: float, handling: Handling, rng: Generator) -> Handling:
    """The time that a repeat saves may go to rehearsing the word before it."""
    orders = handling.orders
    used = (_previous(orders) >= 0) & (rng.random(orders.shape) < share)
    return _also_study(handling, np.where(used, np.roll(orders, 1, axis=1), -1))


def lapses(share: float, handling: Handling, rng: Generator) -> Handling:
    """A share of the words is all but missed, and hardly moves context."""
    missed = rng.random(handling.orders.shape) < share
    slowed = handling._replace(pace=handling.pace * np.where(missed, 0.2, 1))
    return _attend(slowed, np.where(missed, 0.05, 1))


def boundaries(jump: float, handling: Handling, rng: Generator) -> Handling:
    """Context moves further at a word that breaks a pair, as at the start of a new event."""
    return handling._replace(pace=handling.pace * (1 + jump * _breaks_a_pair(handling.orders)))


def inference(strength: float, handling: Handling, rng: Generator) -> Handling:
    """At recall, people reason from I to A to B: they favour words that shared a neighbour."""
    adjacent = _shown(handling.orders).mT @ _neighbours(handling.orders)
    return _prefer(handling, np.where(adjacent @ adjacent > 0, strength, 0.0))


def first_showing(strength: float, handling: Handling, rng: Generator) -> Handling:
    """Recall of a repeated word leads on to the neighbours of its first showing."""
    shown = _shown(handling.orders)
    first = shown * (shown.cumsum(axis=1) == 1) * (shown.sum(axis=1, keepdims=True) > 1)
    return _prefer(handling, strength * first.mT @ _neighbours(handling.orders))


def latest_showing(strength: float, handling: Handling, rng: Generator) -> Handling:
    """The same for its latest showing."""
    backward = first_showing(strength, handling._replace(orders=handling.orders[:, ::-1]), rng)
    return handling._replace(preference=backward.preference)
