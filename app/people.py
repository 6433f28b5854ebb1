"""The models that a study's config describes, the lists as they see them, and their recall."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from recallab import own_models
from recallab.analysis.data.simulated import recall_table, study_table
from recallab.analysis.inference.trials import TIMING, as_trials
from recallab.analysis.measures.recalls import Recalls, encode
from recallab.errors import StudyError
from recallab.experiment.config import SessionSettings
from recallab.files.errors import FileError
from recallab.model.context_model import ContextModel
from recallab.model.interface import Model
from recallab.model.parameters import MECHANISMS, RULES, USES, Parameters
from recallab.model.scale import Floats
from recallab.model.timing import for_timings
from recallab.model.trials import Trials
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.lists import ListSet, StudyList
from recallab.study import Study
from recallab.study_lists import study_pool


def given(study: Study) -> dict[str, Any]:
    """The values that `--set` gave to the model."""
    named = {k.removeprefix("model."): x for k, x in study.overrides.items() if k[:6] == "model."}
    return dict(study.overrides.get("model") or {}) | named


def model(study: Study, rule: str | Model) -> Model:
    """The model that `--rule` names, in which whatever `--set` named is fixed.

    A rule is `hebbian` or `td`, perhaps with mechanisms added or taken away (`td+rehearsal`,
    `td-link`, `hebbian-all`); or a user's file (`rival.py`, `rival.py:Class`); or a `Model`.
    """
    return models(study, [rule])[0]


def models(study: Study, rules: Sequence[str | Model]) -> list[Model]:
    """As `model`, for several. A setting goes to each that has it, and one of them must."""
    values = given(study)
    found = [_resolve(study, rule, values) for rule in rules]
    # Only the models that were made from the config take its switches, such as `choice`.
    built_in = [
        one.settings
        for rule, one in zip(rules, found, strict=True)
        if isinstance(rule, str) and not own_models.split(rule) and isinstance(one, ContextModel)
    ]
    if built_in:
        values = study.config.model.model_dump(exclude_defaults=True) | values
    for name, value in values.items():
        if any(name in one.parameters for one in found):
            continue
        if not built_in or name not in Parameters.model_fields:
            has = ", ".join(found[-1].parameters)
            raise StudyError(f"model.{name} is no parameter of {found[-1].name}, which has {has}.")
        if name == "alpha" and value and name in given(study):
            raise StudyError(
                "Hebbian learning is model.alpha=0. Use --rule td, or do not set alpha."
            )
        needed = USES[name].mechanism if name in USES and value != USES[name].off else None
        on = [settings.mechanisms for settings in built_in]
        on += [] if name in given(study) else [study.config.model.mechanisms]
        if needed and not any(needed in mechanisms for mechanisms in on):
            raise StudyError(
                f"model.{name} belongs to the mechanism {needed}, which is off. Add it, as with "
                f'--set "model.mechanisms=[{",".join([*on[0], needed])}]", or do not set {name}.'
            )
    return found


def _resolve(study: Study, rule: str | Model, values: dict[str, Any]) -> Model:
    if isinstance(rule, str):
        if not (file := own_models.split(rule)):
            return _built_in(study, rule.lower().replace(" ", ""))
        rule = own_models.load(study.folder / file[0], file[1])
    elif isinstance(rule, type) and issubclass(rule, Model):
        rule = rule()
    if not isinstance(rule, Model):
        raise StudyError(f"A model is a name such as 'td', or a recallab.Model; not {rule!r:.40}.")
    own = {name: _number(name, value) for name, value in values.items() if name in rule.parameters}
    return rule.at(own, hold=own)


def _number(name: str, value: Any) -> float:
    try:
        return float(value)  # YAML reads 1e-3 as text
    except (TypeError, ValueError):
        raise StudyError(f"model.{name} must be a number; it is {value!r}.") from None


def _built_in(study: Study, name: str) -> ContextModel:
    rule, *changes = re.split(r"(?=[+-])", name)
    if rule not in RULES:
        raise StudyError(f"--rule is hebbian or td, or a model's .py file; not {name!r}.")
    settings = study.config.model
    if changes:
        mechanisms = set(settings.mechanisms)
        for change in changes:
            if change[1:] not in (*MECHANISMS, "all"):
                raise StudyError(f"In {name}, {change[1:]!r} is none of {', '.join(MECHANISMS)}.")
            named = set(MECHANISMS) if change[1:] == "all" else {change[1:]}
            mechanisms = mechanisms | named if change[0] == "+" else mechanisms - named
        stated = settings.model_dump(exclude_unset=True)
        settings = Parameters(**stated | {"mechanisms": tuple(mechanisms)})
    found = ContextModel(rule, settings, given(study))
    found.name = name
    return found


def draw(model: Model, count: int, seed: int, alike: bool = False) -> Floats:
    """A row of parameters for each simulated person."""
    return model.row[None].repeat(count, axis=0) if alike else model.people(count, seed)


def _fitted(model: Model, fit: pd.DataFrame, subjects: list[str]) -> Floats:
    """Each participant's row of a table of estimates, or else its row for everyone."""
    if not isinstance(fit, pd.DataFrame) or not {"subject", "rule"} <= set(fit):
        raise StudyError("`estimates` is a table from `recallab.fit`, or some of its rows.")
    if others := set(fit["rule"]) - {model.name}:
        raise StudyError(f"The estimates are of {min(others)}, and the model is {model.name}.")
    if unknown := {n[:-4] for n in fit if n.endswith("_low")} - set(model.parameters):
        raise StudyError(f"On these lists, {model.name} has no parameter {min(unknown)}.")
    table = fit.reindex(columns=[n for n in model.parameters if n not in model.fixed])
    rows = {
        str(name): model.at(row.dropna().to_dict()).row
        for name, (_, row) in zip(fit["subject"], table.iterrows(), strict=True)
    }
    everyone = rows.get("pooled", rows.get("group"))
    if everyone is None and (missing := set(subjects) - set(rows)):
        raise StudyError(f"The estimates have no row for {min(missing)}, and none that is pooled.")
    return np.array([rows.get(name, everyone) for name in subjects])


def timing(study: Study, one: StudyList | None = None) -> dict[str, float]:
    """A list's timing, as the columns of a table."""
    settings = _settings(study)
    facts = (settings.of_list(one) if one else settings).facts()
    return {name: facts[name] for name in TIMING}


def _settings(study: Study) -> SessionSettings:
    return SessionSettings.model_validate(dict(study.config))


def as_seen(study: Study, pool_needed: bool = True) -> Callable[[Recalls], Trials]:
    """Gives recalls their meanings and timing. `timing.distractor` of 0 says that lists which do
    not state their own timing were recalled at once.
    """
    stimuli, pool, immediate = study.config.stimuli, None, not study.config.timing.distractor
    with suppress(*() if pool_needed else (FileError, StimulusError, OSError)):
        pool = study_pool(study) if stimuli.pool else None
    return partial(as_trials, pool=pool, language=stimuli.language, immediate=immediate)


def trials(study: Study, recalls: Recalls) -> Trials:
    return as_seen(study)(recalls)


def shown(study: Study, list_sets: Sequence[ListSet]) -> pd.DataFrame:
    """The study and cue rows of people's lists, with what each ran with."""
    return study_table(list_sets, _settings(study))


def recall(
    study: Study,
    lists: pd.DataFrame,
    model: Model,
    seed: int,
    alike: bool = False,
    fit: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The recall table that a model makes from study and cue rows, which are in list order."""
    encoded = encode(lists)
    asked, times = trials(study, encoded), None
    if fit is None:
        people = draw(model, asked.subject.max() + 1, seed, alike)
    else:
        model = for_timings(model, asked)
        people = _fitted(model, fit, list(map(str, encoded.lists["subject"].unique())))
    if isinstance(model, ContextModel):
        assert asked.timing is not None
        limits = np.nan_to_num(asked.timing[:, 2], nan=study.config.timing.recall)
        made, times = model.simulate_timed(asked, seed, people, limits.max())
        if times is not None:
            made = replace(made, recalls=np.where(times > limits[:, None], -1, made.recalls))
    else:
        made = model.simulate(asked, seed, people)
    assert encoded.item_rows is not None
    return recall_table(lists, encoded.item_rows, made, times)
