"""Which mechanisms real people need, as the Markdown tables in docs/mechanisms.md.

    python scripts/judge_mechanisms.py FOLDER [--part gains|ratios|halves]

FOLDER holds the files of scripts/real_data.py.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from real_data import FILES, load

from recallab.analysis.inference import fit_checks
from recallab.analysis.inference.cross_validation import cross_validate
from recallab.analysis.inference.estimate import Estimate
from recallab.analysis.wording import arrows, number
from recallab.model.context_model import ContextModel
from recallab.model.fitting import fit
from recallab.model.hierarchy import fit_hierarchy
from recallab.model.parameters import MECHANISMS, USES, Parameters

DEFAULT, PLAIN = Parameters(), Parameters(mechanisms=[])


def markdown(corner: str, columns: dict[str, dict[str, str]]) -> None:
    print(f"| {corner} |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"| {row} |", " | ".join(one.get(row, "") for one in columns.values()), "|")


def plus_minus(estimate: Estimate, scale: float = 1, digits: int = 0) -> str:
    margin = np.nan_to_num(estimate.interval()[1] - estimate.value)
    return f"{number(estimate.value * scale, digits)} ± {margin * scale:.{digits}f}"


def gains(folder: Path, names: list[str]) -> None:
    """What the default Hebbian model loses without each of its mechanisms, or gains by another."""
    columns = {}
    for name in names:
        trials = load(folder, name)[1]
        default = fit(trials, "hebbian", starts=1).model.settings
        models = {"default": ContextModel("hebbian", default)}
        models["plain"] = ContextModel("hebbian", default.replace(mechanisms=[]))
        for mechanism in MECHANISMS:
            own = {n: use.off for n, use in USES.items() if use.mechanism == mechanism}
            if mechanism in DEFAULT.mechanisms:
                other = default.replace(mechanisms=list(set(DEFAULT.mechanisms) - {mechanism}))
            else:
                other = default.adding(mechanism, **{n: x + 0.02 for n, x in own.items()})
            if set(own) & set(ContextModel("td", default.adding(mechanism)).identified(trials)):
                models[mechanism] = ContextModel("hebbian", other)
        if trials.repeats:
            models["TD learning"] = ContextModel("td", default.replace(alpha=0.02, gamma=0.5))
        fitted = {k: fit(trials, m, starts=1, tolerance=0.01, warm=True) for k, m in models.items()}
        held = cross_validate(trials, {k: one.model for k, one in fitted.items()}, seed=0)
        columns[name] = {"All the default ones": plus_minus(held.gain("default", "plain"))}
        for k in list(models)[2:]:
            pair = ("default", k) if k in DEFAULT.mechanisms else (k, "default")
            columns[name][f"`{k}`" if k in MECHANISMS else k] = plus_minus(held.gain(*pair))
    markdown("Held-out gain", columns)


def ratios(folder: Path, names: list[str]) -> None:
    """Observed over predicted on held-out participants, with the plain model's in brackets."""
    columns = {}
    for name in names:
        recalls, trials = load(folder, name)
        both = {"default": DEFAULT, "plain": PLAIN}
        models = {k: fit(trials, "hebbian", start, starts=1).model for k, start in both.items()}
        held, asked = cross_validate(trials, models, seed=0), fit_checks.questions(recalls)
        checks = (fit_checks.check(partial(held.probabilities, k), trials, asked) for k in both)
        columns[name] = {
            arrows(c.name): f"{c.ratio:.2f}, {c.low:.2f} to {c.high:.2f} ({plain.ratio:.2f})"
            for c, plain in zip(*checks, strict=True)
        }
    markdown("Observed / predicted", columns)


def halves(folder: Path, names: list[str]) -> None:
    """Each person of PEERS is fitted on their odd lists and scored on the even, and the reverse."""
    trials = load(folder, "PEERS")[1]
    people, scores = np.unique(trials.subject), {}
    for half in 0, 1:
        seen = np.arange(len(trials)) % 2 == half
        taught, tested = trials.take(seen), trials.take(~seen)
        for name, start in {"plain": PLAIN, "default": DEFAULT}.items():
            own = (taught.take(taught.subject == who) for who in people)
            fits = {"alone": [fit(one, "hebbian", start).model for one in own]}
            if not half:
                group = fit_hierarchy(taught, ContextModel("hebbian", start))
                fits["hierarchically"] = list(map(group.person, people))
            for how, models in fits.items():
                pairs = zip(models, people, strict=True)
                found = [m.log_likelihood(tested.take(tested.subject == k)).sum() for m, k in pairs]
                scores[how, half, name] = np.array(found)
    for how, half in sorted({key[:2] for key in scores}):
        plain, gain = scores[how, half, "plain"], scores[how, half, "default"]
        gain = gain - plain
        print(
            f"Fitted {how} on half {half + 1}: the plain model scores {plain.mean():.1f} a person, "
            f"and the default gains {plus_minus(Estimate(gain.sum(), gain), 1 / len(gain), 1)} "
            f"(median {np.median(gain):.1f}; better for {(gain > 0).sum()} of {len(gain)})."
        )


def main() -> None:
    parts = {part.__name__: part for part in (gains, ratios, halves)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--data", choices=FILES, nargs="+", default=list(FILES))
    options = parser.parse_args()
    for part in options.part:
        parts[part](options.folder, options.data)


if __name__ == "__main__":
    main()
