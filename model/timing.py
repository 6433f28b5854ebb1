"""One model for lists that ran with different timings, each with its own timed parameters."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from recallab.model.errors import ModelError
from recallab.model.interface import Model
from recallab.model.scale import Floats
from recallab.model.trials import Choices, Integers, Trials

MAX_TIMINGS = 24


def for_timings(model: Model, trials: Trials) -> Model:
    """The model as these lists need it."""
    if trials.timing is None or isinstance(model, ByTiming) or not len(trials):
        return model
    timing = _comparable(trials.timing)
    # Sorting every row is slow, and most lists have the timing of the one before.
    timings = np.unique(timing[np.diff(timing, axis=0, prepend=-2).any(axis=1)], axis=0)
    if len(timings) > MAX_TIMINGS:
        raise ModelError(f"These lists have {len(timings):,} timings; a fit takes {MAX_TIMINGS}.")
    return model.timed(*trials.timing[0]) if len(timings) == 1 else ByTiming(model, timings)


def plain_name(name: str) -> str:
    """A parameter's name without its timing."""
    return name.partition(" (")[0]


def _comparable(timing: Floats) -> Floats:
    return np.nan_to_num(timing, nan=-1).round(3)


class ByTiming(Model):
    """A timed parameter appears once for each timing, as in `encoding_drift (word 0.8 s)`."""

    def __init__(self, model: Model, timings: Floats) -> None:
        self.name, self._timings = model.name, timings
        self._parts = [model.timed(*np.where(one < 0, np.nan, one)) for one in timings]
        self.parameters, self.values, self.fixed, self._names = {}, {}, frozenset(), []
        varies = (timings != timings[0]).any(axis=0)
        for timing, part in zip(timings, self._parts, strict=True):
            phases = zip(("word", "distractor", "recall"), timing, varies, strict=True)
            label = ", ".join(
                f"{phase} {seconds:g} s" if seconds >= 0 else f"{phase} unknown"
                for phase, seconds, differs in phases
                if differs
            )
            names = {n: f"{n} ({label})" if one.timed else n for n, one in part.parameters.items()}
            self.parameters |= {names[name]: one for name, one in part.parameters.items()}
            self.values |= {names[name]: value for name, value in part.values.items()}
            self.fixed |= {names[name] for name in part.fixed}
            self._names.append(names)

    def _each(self, trials: Trials) -> Iterator[tuple[Model, Integers, list[int]]]:
        """Each timing's model, its lists, and the columns of its parameters."""
        assert trials.timing is not None
        timing, order = _comparable(trials.timing), list(self.parameters)
        for own, part, names in zip(self._timings, self._parts, self._names, strict=True):
            if len(lists := np.flatnonzero((timing == own).all(axis=1))):
                yield part, lists, [order.index(name) for name in names.values()]

    def choices(self, trials: Trials, asked: Choices, rows: Floats) -> tuple[Floats, Floats]:
        logs = np.zeros((len(asked.lists), len(rows)))
        for part, lists, columns in self._each(trials):
            own = np.flatnonzero(np.isin(asked.lists, lists))
            used = np.flatnonzero((rows[:, columns] != rows[0, columns]).any(axis=1))
            some = Choices(*(values[own] for values in asked))
            found = part.choices(trials, some, rows[np.ix_([0, *used], columns)])
            logs[own, 0], logs[np.ix_(own, used)] = found
        return logs[:, 0], logs[:, 1:]

    def stops(self, trials: Trials, rows: Floats) -> tuple[Floats, Floats]:
        logs = np.zeros((len(trials), len(rows)))
        for part, lists, columns in self._each(trials):
            logs[lists] = np.column_stack(part.stops(trials, rows[:, columns]))[lists]
        return logs[:, 0], logs[:, 1:]

    def simulate(self, trials: Trials, seed: int, people: Floats | None = None) -> Trials:
        rows = np.tile(self.row, (trials.subject.max() + 1, 1)) if people is None else people
        recalls = np.full((len(trials), trials.layout.items.max()), -1)
        for k, (part, lists, columns) in enumerate(self._each(trials)):
            made = part.simulate(trials.take(lists), seed + k, rows[:, columns]).recalls
            recalls[lists, : made.shape[1]] = made
        return replace(trials, recalls=recalls)

    def identified(self, trials: Trials) -> Collection[str]:
        order = list(self.parameters)
        return {
            order[columns[list(part.parameters).index(name)]]
            for part, lists, columns in self._each(trials)
            for name in part.identified(trials.take(lists))
        }
