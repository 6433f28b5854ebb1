"""How well fits find known parameters, as the Markdown tables in docs/recovery.md.

    python scripts/recovery.py [--part group|confusion|averaging] [--studies N] [--seed S]

Each simulated study has 40 people of the default preset, most on the default study's lists.
"""

import argparse
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from judge_mechanisms import markdown

from recallab import list_store, people
from recallab.analysis.inference import fit_checks
from recallab.analysis.measures.recalls import Recalls, encode
from recallab.fits import MIXED
from recallab.model.context_model import ContextModel
from recallab.model.fitting import fit
from recallab.model.hierarchy import fit_hierarchy
from recallab.model.parameters import USES, Parameters
from recallab.model.trials import Trials
from recallab.study import Study

PEOPLE = 40
#: The default people, but that their cue counts for less, so that it is off its bound.
BASE = Parameters(alpha=0, cue_weight=0.7)
#: Each mechanism that the default lacks, and TD learning, at a size that would matter.
ADDED = {
    "TD": {"alpha": 0.3, "gamma": 0.8},
    "anticipation": {"anticipation": 0.3, "anticipation_first": 0.3},
    "chunking": {"chunking": 0.6},
    "spreading": {"spreading": 0.2},
    "rehearsal": {"rehearsal": 0.3},
    "recency": {"recency": 0.5},
    "repetition": {"repeat_salience": 0.3, "after_repeat": 0.7},
    "following": {"link_followed": 0.5},
    "reminding": {"reminding": 0.5},
    "grouping": {"grouping": 0.4},
    "unlearning": {"unlearning": 0.3},
}
#: Both show A→B twice and I→A three times, but only in the first does I→A come after the pair.
CHUNKED = [
    {"name": "pair_first", "pattern": "qABrABsIAtIAuIAv", "cues": ["A"]},
    {"name": "pair_last", "pattern": "qABrIAsIAtIAuABv", "cues": ["A"]},
]
STRONG = "strong chunking"
RANDOM = {"anticipation": "anticipation", "rehearsal": "rehearsal", "cue": "cue_ignored"}


def with_one(name: str | None, settings: Parameters = BASE, **values: float) -> ContextModel:
    added = settings.adding(*[name] * (name not in (None, "TD")), **values)
    return ContextModel("td" if name == "TD" else "hebbian", added)


def start(name: str | None, settings: Parameters = Parameters()) -> ContextModel:  # noqa: B008
    """A model whose added mechanism is all but off, so that it knows nothing of the truth."""
    return with_one(name, settings, **{n: USES[n].off + 0.05 for n in ADDED.get(name, {})})


@cache
def lists(chunked: bool = False) -> Trials:
    study = Study(overrides={"design": CHUNKED} if chunked else {})
    shown = people.shown(study, list_store.preview(study, range(1, PEOPLE + 1)))
    return people.trials(study, encode(shown))


def cases() -> dict[str, tuple[str | None, ContextModel, Trials]]:
    """Each kind of study: the mechanism that it adds, its true model and its lists."""
    uncued = replace(lists(), cued=0 * lists().cued)
    return {
        "none": (None, with_one(None), lists()),
        "none, uncued": (None, with_one(None), uncued),
        **{name: (name, with_one(name, **values), lists()) for name, values in ADDED.items()},
        STRONG: ("chunking", with_one("chunking", chunking=1.2), lists(chunked=True)),
    }


def group(studies: int, first_seed: int) -> None:
    """Hierarchical fits, with everything free, of studies that take the cases in turn."""
    rows, seconds = [], []
    kinds = [(label, *case) for label, case in cases().items() if label != "none"]
    for seed, (label, name, model, shown) in enumerate(kinds * studies, first_seed):
        drawn = model.people(PEOPLE, seed)
        trials, began = model.simulate(shown, seed, drawn), time.process_time()
        found = fit_hierarchy(trials, start(name))
        seconds.append(time.process_time() - began)
        for k, parameter in enumerate(found.names):
            own = drawn[:, list(model.parameters).index(parameter)]
            inside = (found.people[:, k, 1] <= own) & (own <= found.people[:, k, 2])
            row = f"`{parameter}`" + ", strong" * (label == STRONG and parameter == name)
            estimates = model.values[parameter], *found.group[k]
            facts = inside.mean(), found.effective_draws[k], bool(USES[parameter].mechanism)
            rows.append((row, seed, *estimates, *facts))
    columns = "name seed true estimate low high people effective mechanism"
    table = pd.DataFrame(rows, columns=columns.split())
    table["covered"] = table["true"].between(table["low"], table["high"])
    print("| Parameter | True | Estimate | 95% interval | Covered |\n" + "|---" * 5 + "|")
    for name, own in table.groupby("name", sort=False):
        one = own.median(numeric_only=True)
        print(
            f"| {name} | {one['true']:.3g} | {one['estimate']:.3g} | {one['low']:.2g} to "
            f"{one['high']:.2g} | {own['covered'].sum()} of {len(own)} |"
        )
    for what, some in ("group", table), ("mechanisms'", table[table["mechanism"]]):
        held = some["covered"]
        print(f"{held.sum()} of {len(held)} {what} intervals ({held.mean():.1%}) hold the truth.")
    each, slow = table.groupby("seed"), table["effective"] < MIXED
    print(
        f"The standard error between studies is {each['covered'].mean().sem():.1%}.\n"
        f"{table['people'].mean():.1%} of people's intervals hold the truth.\n"
        f"A fit takes {np.median(seconds):.1f} s, for a median of "
        f"{table['effective'].median():.0f} effective draws. {slow.sum()} estimates, in "
        f"{table['seed'][slow].nunique()} of {len(seconds)} fits, have under {MIXED}; "
        f"{table['covered'][slow].sum()} of their intervals hold the truth."
    )


def confusion(studies: int, first_seed: int) -> None:
    """The mean gain in log-likelihood from fitting each mechanism, to people who have each."""
    gains: dict[str, dict[str, str]] = {name: {} for name in [*ADDED, "Picked"]}
    for label, (_, model, shown) in cases().items():
        found = []
        for seed in range(first_seed, first_seed + studies):
            trials = model.simulate(shown, seed, model.people(PEOPLE, seed))
            base = fit(trials, start(None), starts=1, tolerance=0.05)
            others = (start(name, base.model.settings) for name in ADDED)
            fits = [fit(trials, one, starts=1, tolerance=0.05, warm=True) for one in others]
            found.append(
                [
                    (f.log_likelihood - base.log_likelihood, len(f.free) - len(base.free))
                    for f in fits
                ]
            )
        gain, extra = np.moveaxis(found, 2, 0)
        # The Bayesian information criterion, over lists.
        scores = np.c_[np.zeros(studies), gain - extra * np.log(len(trials)) / 2]
        picked = pd.Series(np.array(["none", *ADDED])[scores.argmax(axis=1)]).value_counts()
        cells = [f"{max(x, 0):.0f}" for x in gain.mean(axis=0)]
        cells.append(", ".join(f"{name} {count}" for name, count in picked.items()))
        for column, cell in zip(gains.values(), cells, strict=True):
            column[label] = cell
    markdown("Truth", gains)


def averaging(studies: int, first_seed: int) -> None:
    """Mechanisms that act by chance are fitted as their average. What does that get wrong?

    One person recalls 24,000 lists, so that what is left is bias and not noise.
    """
    many, columns = lists().take(np.arange(24_000) % len(lists())), {}
    for name, chance in RANDOM.items():
        model = with_one(name, BASE.replace(cue_weight=1), **{chance: 0.3})
        trials = model.simulate(many, first_seed)
        checks = fit_checks.check(model, trials, fit_checks.questions(Recalls.of_trials(trials)))
        found = fit(
            trials, "hebbian", model.settings.replace(cue_ignored=0), starts=1, tolerance=0.1
        )
        estimate = 1 - found.estimates["cue_weight"] if name == "cue" else found.estimates[name]
        columns[f"`{chance}`"] = {"Estimate, for a true 0.3": f"{estimate:.2f}"}
        columns[f"`{chance}`"] |= {c.label: f"{c.ratio:.2f}" for c in checks}
    markdown("", columns)


def main() -> None:
    parts = {part.__name__: part for part in (group, confusion, averaging)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--studies", type=int, default=1, help="of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the first study")
    options = parser.parse_args()
    for part in options.part:
        parts[part](options.studies, options.seed)


if __name__ == "__main__":
    main()
