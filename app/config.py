"""The whole config: each package's sections, read from a study's files and `--set`."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from recallab.analysis.data.dictionary import RESERVED, VARIABLES
from recallab.analysis.inference.config import Inference
from recallab.analysis.measures.config import Exclusions
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.speech.config import Speech
from recallab.errors import StudyError
from recallab.experiment.config import Group, Session, Timing
from recallab.experiment.markers import MarkerSettings
from recallab.experiment.questions import Question, Questions
from recallab.experiment.text import Text
from recallab.files import yaml_file
from recallab.files.errors import FileError
from recallab.files.folders import absence, copies_of, real_name
from recallab.files.stored import digest
from recallab.model.parameters import Parameters
from recallab.released import DEFAULTS, FORMAT
from recallab.stimuli.config import DEFAULT_DESIGN, DesignSetting, Stimuli
from recallab.stimuli.designs import check_name, is_sheet, resolve
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.own_lists import OwnLists, read_own_lists
from recallab.stimuli.treatment import Treatment

MAX_GROUPS = 50


class Config(BaseModel, extra="forbid", frozen=True):
    format: int = Field(FORMAT, ge=1, description="keeps this study's defaults; do not edit")
    design: DesignSetting = Field(
        DEFAULT_DESIGN, description="a built-in name, patterns or a sheet of lists"
    )
    seed: int = Field(2012, ge=0, description="fixes the lists and every simulation")
    #: Within participants. Each gets all of the design's patterns, or its rows of a sheet.
    conditions: dict[str, Treatment] = {}
    #: Between participants.
    groups: dict[str, Group] = Field({}, max_length=MAX_GROUPS)
    stimuli: Stimuli = Stimuli()
    session: Session = Session()
    timing: Timing = Timing()
    scoring: Scoring = Scoring()
    speech: Speech = Speech()
    exclusions: Exclusions = Exclusions()
    inference: Inference = Inference()
    model: Parameters = Parameters()
    markers: MarkerSettings = MarkerSettings()
    text: Text = Text()
    questions: Questions = {}

    @field_validator("conditions", "groups", mode="before")
    @classmethod
    def _named(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("put each name on a line of its own, as `fast: {timing: {word: 1}}`.")
        for name in given:
            if not isinstance(name, str):
                raise ValueError(
                    f"YAML reads one name as {name}. Use another, or put it in quotes."
                )
            check_name(name)
        return {name: {} if settings is None else settings for name, settings in given.items()}

    @field_validator("questions")
    @classmethod
    def _free_names(cls, questions: Questions) -> Questions:
        for name in questions.keys() & {*VARIABLES, *RESERVED}:
            raise ValueError(f"recallab uses the column name {name} itself. Choose another.")
        return questions

    @model_validator(mode="after")
    def _consistent(self) -> "Config":
        designs = [self.design, *(group.design for group in self.groups.values() if group.design)]
        if self.stimuli.shuffle and not any(map(is_sheet, designs)):
            raise ValueError("stimuli.shuffle is for a sheet of your own lists. Leave it out.")
        for design in (design for design in designs if not is_sheet(design)):
            conditions = resolve(design, self.stimuli, self.conditions).conditions
            if design is self.design:
                self.refuse_overruled(one.treatment for one in conditions)
        return self

    def refuse_overruled(self, treatments: Iterable[Treatment | None]) -> None:
        """A key that the design's conditions set would hide what a group sets for it."""
        taken = {key for one in treatments if one for key in one.keys_set()}
        for name, group in self.groups.items():
            for key in sorted(taken & group.keys_set()) if group.design is None else ():
                raise StimulusError(
                    f"groups.{name}.{key} is also set by a condition, which would overrule it. "
                    "Set it in one place, or give the group a design of its own."
                )

    def files_in(self, folder: Path) -> "Config":
        """With the paths of its pool and sheets made absolute."""

        def located(design: Any) -> Any:
            return str((folder / design).resolve()) if is_sheet(design) else design

        pool = self.stimuli.pool and str((folder / self.stimuli.pool).resolve())
        groups = {
            name: group.model_copy(update={"design": located(group.design)})
            for name, group in self.groups.items()
        }
        stimuli = self.stimuli.model_copy(update={"pool": pool})
        changes = {"design": located(self.design), "groups": groups, "stimuli": stimuli}
        return self.model_copy(update=changes)


def own_lists(path: Path, language: str) -> OwnLists:
    return _own_lists(path, language, digest(path) if path.is_file() else "")


@lru_cache(maxsize=8)
def _own_lists(path: Path, language: str, content: str) -> OwnLists:
    return read_own_lists(path, language, [*VARIABLES, "recording", "recording_start"])


def _shaped_by_sheet(config: Config, folder: Path) -> Config:
    """A sheet says how many lists and sessions there are. A bad one stops only what needs lists."""
    if is_sheet(config.design):
        with suppress(StimulusError, FileError, OSError):
            shape = own_lists(folder / str(config.design), config.stimuli.language).shape()
            return config.model_copy(update={"session": config.session.model_copy(update=shape)})
    return config


def load(
    config_file: Path,
    sections: Mapping[str, Path],
    overrides: Mapping[str, Any],
    began_with: Callable[[], int],
) -> Config:
    """The defaults, under the files, under `overrides` such as {"timing.word": 2}.

    `sections` are the parts of the config that have a file of their own, such as text.yaml.
    The defaults are those of the file's format or, if it gives none, of `began_with()`.
    """
    for path in (config_file, *sections.values()):
        _refuse_if_disguised(path)
    values = yaml_file.read(config_file) if config_file.exists() else {}
    for name, path in sections.items():
        if path.exists() and (content := yaml_file.read(path)):
            if name in values:
                what = "Screen text is" if name == "text" else "Questions are"
                raise StudyError(f"{what} in both {config_file.name} and {path.name}; keep one.")
            values[name] = content
    # A section whose keys were all deleted reads as null.
    values = {key: value for key, value in values.items() if value is not None}
    for name, value in overrides.items():
        section, key = _place(values, name)
        section[key] = value
    version = values["format"] = values.get("format") or began_with()
    if str(version).isdecimal():
        if int(version) > FORMAT:
            raise StudyError(f"{config_file.name} is from a newer recallab. Upgrade to open it.")
        for name, value in DEFAULTS.get(int(version), {}).items():
            section, key = _place(values, name)
            section.setdefault(key, value)
    try:
        return _shaped_by_sheet(Config.model_validate(values), config_file.parent)
    except ValidationError as error:
        raise StudyError("\n".join(dict.fromkeys(map(_explain, error.errors())))) from None


def _refuse_if_disguised(path: Path) -> None:
    """Otherwise the study would run on the defaults."""
    if not path.exists():
        for other in copies_of(path):
            if real_name(other) == path.name:
                raise StudyError(absence(other))
            if other.name == f"{path.name}.txt":
                raise StudyError(f"{other} was saved as a text file. Rename it {path.name}.")
        for other in path.parent.glob("*"):
            if other.name.lower() == path.name:
                raise StudyError(f"{other} is not read under that name. Rename it {path.name}.")


def _place(values: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    *sections, key = path.split(".")
    for name in sections:
        values = values.setdefault(name, {})
        if not isinstance(values, dict):
            raise StudyError(f"Cannot set {path}: {name} is not a section.")
    return values, key


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "extra_forbidden":
        section, *rest = map(str, problem["loc"])
        schema = {"conditions": Treatment, "groups": Group, "questions": Question}.get(section)
        known = _keys(schema, f"{section}.{rest[0]}.") if schema else _keys(Config)
        near = difflib.get_close_matches(key.lower(), known, n=1)
        return f"{key} is not a config key." + (f" Did you mean {near[0]}?" if near else "")
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    if problem["type"] == "missing":
        return f"{key} is missing."
    given = repr(problem["input"])[:60]
    mend = " Write decimals with a point." if re.search(r"\d,\d", given) else ""
    return f"{key}: {problem['msg']}; it is {given}.{mend}"


def _keys(schema: Any, prefix: str = "") -> list[str]:
    keys = []
    for name, field in schema.model_fields.items():
        keys.append(prefix + name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if get_origin(field.annotation) is not dict and hasattr(kind, "model_fields"):
                keys += _keys(kind, f"{prefix}{name}.")
    return keys
