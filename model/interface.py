"""What any model of free recall gives to fitting, simulation, planning and the report."""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from recallab.model.choice import FLOOR
from recallab.model.errors import ModelError
from recallab.model.likelihood import stop_terms
from recallab.model.scale import Floats, Parameter
from recallab.model.trials import Choices, Integers, Trials

Values = Mapping[str, float]
Self = TypeVar("Self", bound="Model")

#: After n outputs, recall stops with probability stop_scale · exp(stop_growth · n).
STOPPING = {
    "stop_scale": Parameter(0.01, 0, 1, "log", knee=1e-6, timed=True),
    "stop_growth": Parameter(0.3, -1, 3, timed=True),
}


class Model:
    """Subclass this, declare `parameters`, and write `study`, `weights` and `retrieve`.

    Those work on many lists at once, with items numbered from 0 by first appearance. They give the
    model its likelihood and its simulation; when to stop is the same rule for every model. A model
    that has no likelihood writes only `recall`.

    Parameters
    ----------
    **fixed
        Parameters to hold at these values. The others start at their defaults, and are fitted.
    """

    #: What tables and figures call the model. By default, its class's name.
    name = ""
    parameters: Mapping[str, Parameter] = {}

    def __init__(self, **fixed: float) -> None:
        self.name = self.name or type(self).__name__
        stopping = {name: one for name, one in STOPPING.items() if name not in self.parameters}
        self.parameters = {**self.parameters, **stopping}
        self.values = {name: float(one.default) for name, one in self.parameters.items()}
        self.fixed = frozenset(fixed)
        self.values = self.at(fixed).values

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{k}={x:.3g}' for k, x in self.values.items())})"

    def study(self, trials: Trials, p: Values) -> Any:
        """The state of memory as recall begins, in any form.

        `trials.orders` is [list, position], padded with -1. `trials.words` gives each item's place
        in `trials.vocabulary` and `trials.similarity`. `p` maps each parameter to its value.
        """
        raise ModelError(f"{self.name} has no `study` method, so it has no likelihood to fit.")

    def weights(self, state: Any, p: Values) -> Floats:
        """[list, item] numbers in proportion to each item's chance of being recalled next.

        Items that have been recalled, or that a list lacks, are taken out afterwards.
        """
        raise ModelError(f"{self.name} needs a `weights` method.")

    def retrieve(self, state: Any, item: Integers, p: Values) -> Any:
        """The state after each list's `item` is recalled, or given as the cue."""
        raise ModelError(f"{self.name} needs a `retrieve` method.")

    def recall(self, trials: Trials, p: Values, rng: np.random.Generator) -> Integers:
        """[list, output] simulated recalls, with `trials.cue` first if not -1, padded with -1."""
        items, cue = trials.layout.items, trials.cue
        recalls, going = np.full((len(trials), items.max()), -1), np.ones(len(trials), bool)
        for step, chances in enumerate(self._chances(trials, p, recalls)):
            given = (cue >= 0) & (step == 0)
            stop = np.clip(p["stop_scale"] * np.exp(p["stop_growth"] * step), FLOOR, 1 - FLOOR)
            going &= given | ((rng.random(len(trials)) >= stop) & (step < items))
            draw = rng.random((len(trials), 1)) * (1 - 1e-12)
            chosen = np.where(given, cue, (chances.cumsum(axis=1) <= draw).sum(axis=1))
            recalls[going, step] = chosen[going]
        return recalls

    def _chances(self, trials: Trials, p: Values, recalls: Integers) -> Iterator[Floats]:
        """[list, item] chances at each step. A step's recalls are read once it has been given."""
        left = np.arange(trials.layout.items.max()) < trials.layout.items[:, None]
        words = None if trials.words is None else trials.words[:, : left.shape[1]]
        state = self.study(replace(trials, words=words), p)
        for step in range(recalls.shape[1]):
            weights = np.asarray(self.weights(state, p), float)
            if weights.shape != left.shape:
                raise ModelError(
                    f"{self.name}.weights must give a row for each list and a column for each "
                    f"item, the shape {left.shape}; it gave {weights.shape}."
                )
            if len(wrong := weights[left & ~(np.isfinite(weights) & (weights >= 0))]):
                raise ModelError(
                    f"{self.name}.weights must give finite numbers of 0 or more; it gave "
                    f"{wrong[0]:.3g}, with {dict(p)}."
                )
            weights = np.where(left, weights + 1e-300, 0)
            yield weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
            item = np.maximum(recalls[:, step], 0)
            left[np.arange(len(item)), item] &= recalls[:, step] < 0
            state = self.retrieve(state, item, p)

    def at(self: Self, values: Values, hold: Collection[str] = ()) -> Self:
        """A copy with other `values`, in which the parameters in `hold` are fixed too."""
        if unknown := {*values, *hold} - set(self.parameters):
            raise ModelError(f"{self.name} has no parameter {min(unknown)}.")
        for name, value in values.items():
            if not (one := self.parameters[name]).low <= value <= one.high:
                raise ModelError(f"{name} must be from {one.low:g} to {one.high:g}; it is {value}.")
        other = copy.copy(self)
        other.values, other.fixed = {**self.values, **values}, self.fixed | set(hold)
        return other

    def named(self, row: Floats) -> dict[str, float]:
        return dict(zip(self.parameters, row.tolist(), strict=True))

    @property
    def row(self) -> Floats:
        """The values, in the order of `parameters`. The methods below take such rows."""
        return np.array([self.values[name] for name in self.parameters])

    def choices(self, trials: Trials, asked: Choices, rows: Floats) -> tuple[Floats, Floats]:
        """Each choice's log probability under the first row, and [choice, row] its changes under
        the others, which are close by.
        """
        lists, places = np.unique(asked.lists, return_inverse=True)
        trials, logs = trials.take(lists), np.empty((len(places), len(rows)))
        recalls = np.pad(trials.layout.recalls, ((0, 0), (0, 1)), constant_values=-1)
        steps = [np.flatnonzero(asked.steps == n) for n in range(asked.steps.max(initial=-1) + 1)]
        for k, row in enumerate(rows):
            chances = self._chances(trials, self.named(row), recalls)
            for now, chance in zip(steps, chances, strict=False):
                logs[now, k] = np.log(chance[places[now], asked.targets[now]] + 1e-305)
        return logs[:, 0], logs[:, 1:] - logs[:, :1]

    def stops(self, trials: Trials, rows: Floats) -> tuple[Floats, Floats]:
        """The same for each list's going on as long as it did, and no longer."""
        places = [list(self.parameters).index(name) for name in STOPPING]
        logs = stop_terms(*trials.layout[3:], np.ascontiguousarray(rows), *places).T
        return logs[:, 0], logs[:, 1:] - logs[:, :1]

    def log_likelihood(self, trials: Trials) -> Floats:
        """[list] the log probability of the recalls, and of stopping where they stop."""
        chosen, _ = self.choices(trials, trials.choices, self.row[None])
        stopped, _ = self.stops(trials, self.row[None])
        return stopped + np.bincount(trials.choices.lists, chosen, len(trials))

    def people(self, count: int, seed: int) -> Floats:
        """A row for each simulated person. By default they are all alike."""
        return np.tile(self.row, (count, 1))

    def simulate(self, trials: Trials, seed: int, people: Floats | None = None) -> Trials:
        """New recalls of the same lists from the same cues, by `people` or else by the model."""
        rows, who = (
            (self.row[None], 0 * trials.subject) if people is None else (people, trials.subject)
        )
        rows, kind = np.unique(rows, axis=0, return_inverse=True)
        recalls, rng = (
            np.full((len(trials), trials.layout.items.max()), -1),
            np.random.default_rng(seed),
        )
        for k, row in enumerate(rows):
            if len(lists := np.flatnonzero(kind.ravel()[who] == k)):
                made = np.asarray(self.recall(trials.take(lists), self.named(row), rng))
                recalls[lists, : made.shape[1]] = made
        return replace(trials, recalls=recalls)

    def identified(self, trials: Trials) -> Collection[str]:
        """The parameters that can make a difference on these lists. Others are not fitted."""
        return self.parameters

    def timed(self: Self, word: float, distractor: float, recall: float) -> Self:
        """The model for lists of this timing, in seconds, any of which may be NaN."""
        return self

    def further_starts(self: Self, fit: Callable[[Self], Self]) -> list[Self]:
        """Where a fit should also start from, given a function that fits a simpler model."""
        return []
