"""The models' part of the API: simulating, fitting and comparing, from tables to tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recallab import comparing, fits, list_store, loading, outputs, people
from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.data.dictionary import VARIABLES
from recallab.analysis.data.table import REQUIRED, flat
from recallab.analysis.inference.cross_validation import FOLDS
from recallab.analysis.inference.model_comparison import STARTS, compare_models
from recallab.analysis.measures.recalls import Recalls, numbered
from recallab.commands.rules import OpenStudy
from recallab.errors import StudyError
from recallab.fit_summary import caveats
from recallab.model import fitting
from recallab.model.interface import Model
from recallab.model.trials import Trials
from recallab.sources import Source, expanded, study_of
from recallab.stimuli import patterns
from recallab.stimuli.lists import StudyList
from recallab.study import Study
from recallab.terminal import say

Settings = Mapping[str, Any] | None
#: What the recall table says of the lists themselves. The rest is about the people who ran.
_SHOWN = {*REQUIRED, "session", "condition", "group", "role", "category"}


def simulate(
    lists: Source | Sequence[Sequence[str]] | None = None,
    model: str | Model = "td",
    participants: int | None = None,
    seed: int | None = None,
    alike: bool = False,
    fixed: Mapping[str, float] | None = None,
    settings: Settings = None,
    estimates: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Have a model recall some lists.

    Args:
        lists: A recall table or anything that `read` takes, whose participants' study and cue
            rows are used; or lists of words, which everyone studies; or None for the study's own.
        model: "hebbian" or "td", perhaps with mechanisms ("td+rehearsal", "hebbian-all"); a
            model's file ("rival.py"); or a `Model`.
        participants: How many people, where `lists` is not a table. The default is 40.
        seed: The default is the config's.
        alike: Give everyone the same parameters. By default the built-in models' people differ.
        fixed: Parameters that everyone shares, such as {"alpha": 0.5}.
        settings: Config keys to override, as `--set` does: {"timing.distractor": 0}.
        estimates: What `fit` returned for this model. Each participant recalls with their own
            row, or else with the pooled or group row. Give the same `fixed` as the fit had.

    Returns:
        A recall table, in which `simulated` is true.
    """
    study = _study(lists, settings, fixed)
    found = people.model(study, model)
    if isinstance(lists, Source):
        if participants is not None:
            raise StudyError("A table names its own participants, so leave `participants` out.")
        shown = _shown(study, lists)
    else:
        slots = range(1, 41 if participants is None else participants + 1)
        own = [] if lists is None else [_study_list(words) for words in lists]
        if not slots or not (lists is None or own):
            raise StudyError("A simulation needs at least one participant and one list.")
        shown = people.shown(
            study, [[own] for _ in slots] if own else list_store.preview(study, slots)
        )
    return people.recall(study, shown, found, _seed(study, seed), alike, estimates)


def fit(
    table: Source,
    model: str | Model = "td",
    pooled: bool = False,
    hierarchical: bool = False,
    fixed: Mapping[str, float] | None = None,
    starts: int = fitting.STARTS,
    seed: int | None = None,
    workers: int | None = None,
    settings: Settings = None,
    draws: int | None = None,
) -> pd.DataFrame:
    """Estimate a model's parameters for each participant, or for all together.

    Args:
        table: A recall table, scored or not, or anything that `read` takes.
        model: "hebbian" or "td", perhaps with mechanisms ("td+rehearsal", "hebbian-all"); a
            model's file ("rival.py"); or a `Model`.
        pooled: Fit one set of parameters to everyone.
        hierarchical: Estimate the group, and each person in its light. One person's lists alone
            give noisy estimates, so prefer this for describing people.
        fixed: Parameters to hold at these values, such as {"gamma": 0.8}.
        starts: How many points each search for the maximum starts from.
        seed: The default is the config's.
        workers: Cores to use. The default is all, and the result is the same.
        settings: Config keys to override, as `--set` does: {"timing.distractor": 0}.
        draws: How many a hierarchical fit keeps. Raise it if the group's `converged` is false.

    Returns:
        A row for each participant, or one if pooled, with `log_likelihood`, a column for each
        parameter, and its 95% interval in `NAME_low` and `NAME_high`. A hierarchical fit has the
        median person first, as the subject "group".
    """
    study = _study(table, settings, fixed)
    found = people.model(study, model)
    dataset, recalls, trials = _load(study, table, [found])
    how = pooled, hierarchical, starts, _seed(study, seed), workers
    frame = fits.fit_people(recalls, trials, found, *how, draws=draws).frame()
    return frame.assign(rule=found.name, simulated=dataset.simulated)


def compare(
    table: Source,
    models: Sequence[str | Model] | Mapping[str, str | Model] = comparing.DEFAULT,
    folds: int = FOLDS,
    fixed: Mapping[str, float] | None = None,
    starts: int = STARTS,
    out: str | Path | None = None,
    seed: int | None = None,
    workers: int | None = None,
    settings: Settings = None,
) -> pd.DataFrame:
    """Judge models by how well they predict participants that they were not fitted to.

    Args:
        table: A recall table, scored or not, or anything that `read` takes.
        models: Each as `fit` takes it. A mapping gives them names of your own.
        folds: How many groups of participants are held out in turn.
        fixed: Parameters to hold at these values, in each model that has them.
        starts: How many points each model's fit starts from.
        out: A folder for the figure and the tables of what each model gets wrong.
        seed: The default is the config's.
        workers: Cores to use. The default is all, and the result is the same.
        settings: Config keys to override, as `--set` does: {"timing.distractor": 0}.

    Returns:
        A row for each model, with its held-out `log_likelihood`, its `gain` over the first model,
        and that gain's 95% interval from `low` to `high`.
    """
    study = _study(table, settings, fixed)
    named = comparing.named(study, [models] if isinstance(models, str | Model) else models)
    if out is not None:
        outputs.check_folder(study, out := Path(out).expanduser())
    dataset, recalls, trials = _load(study, table, list(named.values()))
    with fits.cores(workers) as mapper:
        found = compare_models(recalls, trials, named, _seed(study, seed), folds, starts, mapper)
    if out is not None:
        comparing.save(found, recalls, dataset.simulated, out)
    return found.table.assign(simulated=dataset.simulated)


def _study(source: object, settings: Settings, fixed: Mapping[str, float] | None) -> Study:
    if isinstance(fixed, pd.DataFrame):
        raise StudyError("`fixed` is a dict. To simulate from a fit, give it as `estimates`.")
    held = {f"model.{name}": value for name, value in (fixed or {}).items()}
    return OpenStudy(study_of(source, None).folder, {**(settings or {}), **held})


def _seed(study: Study, seed: int | None) -> int:
    return study.config.seed if seed is None else seed


def _load(study: Study, table: Source, models: list[Model]) -> tuple[Dataset, Recalls, Trials]:
    dataset = loading.scored(study, expanded(table))
    recalls = fits.finished(dataset)
    trials = people.trials(study, recalls)
    for caveat in caveats(dataset, trials, models):
        say(f"Note: {caveat}")
    return dataset, recalls, trials


def _study_list(words: Sequence[str]) -> StudyList:
    # Any word is also a pattern, so ["cat", "dog"] would be two lists of three letters.
    if isinstance(words, str) and words.isalpha() and words[1:].islower():
        raise StudyError(
            f"{words!r} is a word, where a list of words is due: write [[{words!r}, ...]]. "
            f"If it is a pattern, write it with spaces: {' '.join(words)}."
        )
    shown = patterns.parse(words) if isinstance(words, str) else tuple(map(str, words))
    if not shown:
        raise StudyError("Every list needs at least one word.")
    return StudyList("", shown, shown)


def _shown(study: Study, source: Source) -> pd.DataFrame:
    """A table's study and cue rows, in list order, and with the study's timing if it has none."""
    # A table of lists alone has no recalls, so the readers would refuse it.
    if (
        isinstance(source, pd.DataFrame)
        and {"list", "item"} <= set(source)
        and "recall" not in set(source.get("trial_type", []))
    ):
        table = source.assign(**{"subject": "sim001", "trial_type": "study"} | dict(source))
    else:
        table = flat(loading.load(study, expanded(source)))
    table = table[table["trial_type"].isin(["study", "cue"])].reset_index(drop=True)
    number = numbered(table[name] for name in LIST_KEY if name in table)
    if "position" not in table:
        table["position"] = table.groupby([number, "trial_type"]).cumcount() + 1
    table = table.take(np.lexsort((table["position"], table["trial_type"] == "cue", number)))
    kept = [n for n in table if n in _SHOWN or n not in VARIABLES or n.startswith("timing_")]
    timing = {name: seconds for name, seconds in people.timing(study).items() if name not in table}
    return table[kept].assign(**timing).reset_index(drop=True)
