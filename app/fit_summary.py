"""What `fit` says about its estimates, and what it and `compare` say about the data."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.wording import series
from recallab.fits import MIXED, Entry, Fits
from recallab.model.hierarchy import MOST_DRAWS
from recallab.model.interface import Model
from recallab.model.scale import Scale
from recallab.model.timing import plain_name
from recallab.model.trials import Trials
from recallab.terminal import table


def caveats(dataset: Dataset, trials: Trials, models: Sequence[Model]) -> Iterator[str]:
    yield from dataset.notices
    if left_out := len(dataset.lists) - len(trials):
        yield f"Interrupted lists left out: {left_out:,}."
    free = {name for model in models for name in model.parameters if name not in model.fixed}
    if "distractor_drift" in free and np.isnan(np.asarray(trials.timing)[:, 1]).any():
        yield (
            "The data do not say whether there was a distractor. "
            "For immediate recall, add --set timing.distractor=0."
        )
    if trials.similarity is None and any(model.values.get("semantic_weight") for model in models):
        yield (
            "These items' meanings are not known, so they play no part. "
            "A pool with vectors (stimuli.pool) can supply them."
        )


def summary(fits: Fits, model: Model) -> str:
    order = list(model.parameters)
    found = {name for one in fits.made for name in (*one["parameters"], *one["unidentified"])}
    names = sorted(found, key=lambda name: (order.index(plain_name(name)), name))
    if not names:
        return "Every parameter is fixed, so nothing was fitted."
    if fits.group:
        return _group(fits.group, names)
    return _one(fits.made[0], names) if len(fits.made) == 1 else _each(fits.made, names, model)


def unfinished(fits: Fits) -> Iterator[str]:
    """A warning if a search stopped short of its maximum, or the sampler was slow."""
    stuck = [str(one["subject"]) for one in fits.made if one.get("converged") is False]
    if stuck and fits.group:
        effective = fits.group["effective_draws"]
        slow = series([name for name, n in effective.items() if n < MIXED])
        # A short chain overrates itself, so this aims well past the limit.
        needed = fits.group["draws"] * 3 * MIXED / min(effective.values())
        more = min(math.ceil(needed / 1000) * 1000, MOST_DRAWS)
        yield textwrap.fill(
            f"The sampler moved slowly for {slow}. Their intervals are widened to allow for under "
            f"{MIXED} effective draws. For steadier ones, fit again with --draws {more}.",
            100,
        )
    elif stuck:
        yield f"Did not converge: {', '.join(stuck)}."


def _span(ends: object) -> str:
    return "{:.3g} to {:.3g}".format(*np.asarray(ends))


def _row(one: Entry, name: str, note: str) -> list[str]:
    if name in one["unidentified"]:
        return [name, "-", "-", "these data cannot identify it"]
    return [name, f"{one['parameters'][name]:.3g}", _span(one["intervals"][name]), note]


def _one(one: Entry, names: list[str]) -> str:
    rows = [_row(one, name, "at a bound" * (name in one["at_bound"])) for name in names]
    return table(["Parameter", "Estimate", "Rough 95% interval", ""], rows)


def _group(group: Entry, names: list[str]) -> str:
    middle = {name: _span(ends) for name, ends in group["middle"].items()}
    effective = {name: str(int(n)) for name, n in group["effective_draws"].items()}
    rows = [[*_row(group, name, middle.get(name, "")), effective.get(name, "")] for name in names]
    header = ["Parameter", "Median person", "95% interval", "Middle 80% of people"]
    return (
        table([*header, "Effective draws"], rows)
        + "\n\nThese intervals never reach a bound, so they do not test whether a parameter is 0: "
        "`analyze` and `compare` do.\nEach person's estimates are in --out and --json."
    )


def _each(people: list[Entry], names: list[str], model: Model) -> str:
    rows, noisy = [], []
    for name in names:
        known = [one for one in people if name in one["parameters"]]
        cells = ["-"] * 3
        if known:
            values = [one["parameters"][name] for one in known]
            ends = np.array([one["intervals"][name] for one in known])
            middle, typical = np.percentile(values, [25, 75]), np.median(ends, axis=0)
            cells = [f"{np.median(values):.3g}", _span(middle), _span(typical)]
            unit = Scale([model.parameters[plain_name(name)]]).to_unit
            error = np.ptp(unit(ends[..., None]), axis=1).mean() / (2 * 1.96)
            # An error as large as half the variance between estimates is a reliability under 0.5.
            if error > 0.1 or 2 * error**2 > unit(np.array(values)[:, None]).var():
                noisy.append(name)
        counts = (sum(name in one[key] for one in people) for key in ("at_bound", "unidentified"))
        rows.append([name, *cells, *map(str, counts)])
    header = ["Parameter", "Median", "Middle half", "One person's 95% interval"]
    advice = "Each estimate includes its own noise, so people differ less than their estimates do."
    if noisy:
        advice = (
            f"One person's lists say little about {series(noisy)}: these estimates differ largely "
            "by noise, and their medians can be biased."
        )
    advice += " Use --hierarchical for estimates that allow for that."
    drawn = table([*header, "People at a bound", "Not identified"], rows)
    return f"{drawn}\n\n{textwrap.fill(advice, 100)}"
