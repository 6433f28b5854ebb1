"""The search for lists that buy the most power for a minute in the lab.

A list's Fisher information about the verdict's model adds to every other list's. So each pattern
and cue is simulated once, and any mix of them is then scored by a sum and a matrix inverse.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recallab.analysis.data.simulated import numbered
from recallab.analysis.errors import DataError
from recallab.analysis.inference.config import NEGLIGIBLE, RIVALS
from recallab.analysis.inference.evidence import START
from recallab.analysis.measures.recalls import Floats
from recallab.analysis.planning import patterns
from recallab.analysis.planning.jobs import Runner
from recallab.analysis.planning.patterns import Constraints
from recallab.analysis.planning.power import power
from recallab.analysis.planning.scenario import Scenario, cued_lists, seed_for
from recallab.model.context_model import SeparateTerms
from recallab.model.fitting import Objective
from recallab.model.interface import STOPPING
from recallab.model.parameters import USES, Parameters
from recallab.stimuli.built_in import MATCHED
from recallab.stimuli.designs import Condition, Design

#: A session's lists with repeats are shared out in this many equal parts, beside the matched ones.
PARTS = 18
#: No pattern takes more parts than this, so that no rhythm of repeats can be learned.
MOST_PARTS = 4
_NEW_PATTERNS, _KEPT = 60, 30
#: Simulated lists behind a first score of a pattern and cue, and behind a later one.
_FEW, _MANY = 25, 250
_CHECK_SIZE = 20

#: A pattern and its cue.
Candidate = tuple[str, str]


@dataclass(frozen=True)
class Search:
    design: Design
    #: Each round's best mix, with the squared t of its weaker test in the worst world.
    tried: pd.DataFrame


def information(task: dict[str, Any]) -> list[list[float]]:
    """For each cue and world, the upper triangle of one list's information matrix."""
    pattern, cues, each, found = task["pattern"], task["cues"], task["lists"], []
    trials = cued_lists(numbered([(pattern, cue) for cue in cues for _ in range(each)]))
    for truth in map(Parameters.model_validate, task["worlds"]):
        absent = {name: USES[name].off for name in START.in_use if name not in truth.in_use}
        model = SeparateTerms(truth.replace(mechanisms=RIVALS, choice="power", **absent))
        names = [name for name in model.identified(_ANY) if name not in STOPPING]
        objective = Objective(model.simulate(trials, task["seed"]), model, names)
        batches = objective.scores(objective.point(model))
        scores = np.vstack([changes / steps for _, _, changes, steps in batches])
        ends = np.searchsorted(objective.trials.choices.lists, each * np.arange(1, len(cues)))
        upper = np.triu_indices(len(names))
        found.append([(own.T @ own)[upper] / each for own in np.split(scores, ends)])
    return np.swapaxes(found, 0, 1).astype(np.float32).round(6).tolist()  # type: ignore[no-any-return]


#: Lists of every kind that a design can have, for which parameters are ever estimated.
_ANY = cued_lists(numbered([("ABA", "B")]))


class _Scorer:
    """Information matrices, [candidate, world, parameter, parameter], and what a sum is worth."""

    def __init__(self, runner: Runner, worlds: Sequence[Scenario], seed: int) -> None:
        self.runner, self.worlds, self.seed = runner, worlds, seed
        term = SeparateTerms(START).parameters["alpha"]
        effects = [
            (one.truth.alpha - NEGLIGIBLE * one.inference.smallest_alpha, one.truth.lookahead)
            for one in worlds
        ]
        if np.min(effects) <= 0:
            raise DataError(
                "No design can show so small an effect. Raise model.alpha or model.gamma."
            )
        self.effects = np.array(effects) / (term.high - term.low)

    def matrices(self, cues: Mapping[str, Sequence[str]], lists: int, stage: int) -> Floats:
        truths = [world.truth.model_dump(mode="json") for world in self.worlds]
        shared = {"worlds": truths, "lists": lists, "seed": seed_for(self.seed, stage)}
        tasks = [{"pattern": pattern, "cues": own, **shared} for pattern, own in cues.items()]
        upper = np.concatenate(self.runner.map(information, tasks))
        size = int(np.sqrt(2 * upper.shape[-1]))
        whole, (i, j) = np.zeros((*upper.shape[:2], size, size)), np.triu_indices(size)
        whole[..., i, j] = whole[..., j, i] = upper
        return whole

    def worth(self, total: Floats) -> tuple[Floats, Floats]:
        """[world, term] squared t for each list, and the rows of the covariance behind them."""
        rows = np.linalg.inv(total + 1e-3 * np.eye(total.shape[-1]))[:, :2]
        return self.effects**2 / rows[:, [0, 1], [0, 1]], rows.astype(float)

    def gains(self, total: Floats, matrices: Floats) -> Floats:
        """How far each candidate would raise the weakest tests."""
        worth, rows = self.worth(total)
        # Counting the nearly weakest too keeps the search from swinging between them.
        weight = (worth.min() / worth) ** 3 * worth / self.effects**2
        return np.asarray(
            np.einsum("wti,cwij,wtj,wt->c", rows, matrices, rows, weight, optimize=True)
        )


def search(
    runner: Runner,
    worlds: Sequence[Scenario],
    constraints: Constraints,
    minutes: Callable[[Design], float],
    seed: int,
    rounds: int = 6,
) -> Search:
    """Each round tries new patterns near the best so far, under every cue, and mixes the best.

    A design scores what it yields in the least favourable of `worlds`, for each minute of a
    session. Their own design gives only the share of fillers. A quarter of the other lists are
    always twins, whose A→B and I→B have matched controls.
    """
    scorer, rng, fillers = (
        _Scorer(runner, worlds, seed),
        random.Random(seed),
        worlds[0].design.fillers,
    )
    matched = [Condition(**row) for row in MATCHED]
    twins = [(one.pattern, cue) for one in matched for cue in one.cues if cue]
    plain = patterns.spelled(list(range(constraints.longest)))
    part = (1 - fillers) / (PARTS + sum(one.weight for one in matched))
    fixed = fillers * scorer.matrices({plain: list(plain)}, _FEW, 0).mean(axis=0)
    fixed += (1 - fillers - PARTS * part) * scorer.matrices(_by_pattern(twins), _MANY, 0).mean(
        axis=0
    )
    taken = defaultdict[int, float](float)
    for one in twins:
        taken[_place(one)] += (1 - fillers - PARTS * part) / len(twins)
    room = constraints.cue_share - fillers / constraints.shortest

    def mix(
        candidates: list[Candidate], matrices: Floats
    ) -> tuple[list[Candidate], Floats, Floats]:
        """Parts are given out one at a time, each to the candidate that adds most for its time."""
        by_length = {len(pattern): Design((Condition("a", pattern),)) for pattern, _ in candidates}
        lasts = {length: minutes(design) for length, design in by_length.items()}
        time = np.array([lasts[len(pattern)] for pattern, _ in candidates])
        total, chosen, places = fixed.copy(), list[Candidate](), taken.copy()
        for left in range(PARTS, 0, -1):
            gains = scorer.gains(total + left * part * matrices.mean(axis=0), matrices) / time
            parts = Counter(pattern for pattern, _ in chosen)
            allowed = [
                parts[c[0]] < MOST_PARTS and places[_place(c)] + part <= room for c in candidates
            ]
            if not any(allowed):
                raise DataError(
                    "Too few lists meet these constraints. Raise the cue share or the length."
                )
            best = int(np.argmax(np.where(allowed, gains, -np.inf)))
            chosen.append(candidates[best])
            total += part * matrices[best]
            places[_place(candidates[best])] += part
        return chosen, total, gains

    kept, chosen, tried = list[Candidate](), list[Candidate](), []
    known = np.zeros((0, *fixed.shape))
    for stage in range(1, rounds + 1):
        fresh = patterns.sample(constraints, _NEW_PATTERNS, rng, [pattern for pattern, _ in chosen])
        cues = {pattern: list(dict.fromkeys(pattern)) for pattern in fresh}
        candidates = kept + [(pattern, cue) for pattern, own in cues.items() for cue in own]
        first = np.concatenate([known, *([scorer.matrices(cues, _FEW, stage)] if cues else [])])
        chosen, _, gains = mix(candidates, first)
        # A first score is noisy, so the leaders are scored again before they are compared.
        leaders = _by_pattern(
            dict.fromkeys(chosen + [candidates[i] for i in np.argsort(-gains)[:_KEPT]])
        )
        kept = [(pattern, cue) for pattern, own in leaders.items() for cue in own]
        known = scorer.matrices(leaders, _MANY, -stage)
        chosen, total, _ = mix(kept, known)
        conditions = [
            Condition(f"list{number}", pattern, tuple(own), len(own))
            for number, (pattern, own) in enumerate(_by_pattern(sorted(chosen)).items(), 1)
        ]
        design = Design((*conditions, *matched), fillers)
        per_minute = (
            scorer.worth(total)[0].min() * worlds[0].lists * worlds[0].sessions / minutes(design)
        )
        tried.append((stage, " ".join(one.pattern for one in conditions), per_minute))
    return Search(
        design, pd.DataFrame(tried, columns=["round", "patterns", "t_squared_per_minute"])
    )


def _by_pattern(candidates: Any) -> dict[str, list[str]]:
    cues: dict[str, list[str]] = {}
    for pattern, cue in candidates:
        cues.setdefault(pattern, []).append(cue)
    return cues


def _place(candidate: Candidate) -> int:
    """Where the cue was last shown, counted from the list's end."""
    return candidate[0][::-1].index(candidate[1])


def check(
    runner: Runner,
    worlds: Mapping[str, Scenario],
    design: Design,
    seed: int,
    studies: int,
    target: float,
) -> list[dict[str, Any]]:
    """Whole studies of the winner, with and without TD, on people that the search never met."""
    rows = []
    for name, world in worlds.items():
        effects, size = [world.truth.alpha], max(_CHECK_SIZE, world.inference.min_participants)
        found = power(runner, world.but(design=design), seed, studies, target, effects, [size])
        ends = found.needed[["participants", "low", "high"]].iloc[0]
        needed = dict(zip(("participants_needed", "needed_low", "needed_high"), ends, strict=True))
        for row in found.curves.to_dict("records"):
            rows.append(
                {"people": name, **row, **(needed if row["alpha"] else dict.fromkeys(needed))}
            )
    return rows
