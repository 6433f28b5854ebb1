"""A config written out for people to edit, commented from the schemas."""

from collections.abc import Collection
from typing import Any

import yaml
from pydantic import BaseModel

from recallab.config import Config
from recallab.experiment.questions import EXAMPLE
from recallab.files import yaml_file
from recallab.stimuli.designs import Setting
from recallab.study import CONFIG_FILE, QUESTIONS_FILE, TEXT_FILE, Study

HEADER = "# Override any key for one command with --set section.key=value.\n"


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def study_files(config: Config) -> dict[str, str]:
    """The text of each file that holds a part of the config, by its name."""
    questions = config.model_dump(mode="json", exclude_defaults=True).get("questions")
    return {
        CONFIG_FILE: config_file(config),
        TEXT_FILE: section(config.text),
        QUESTIONS_FILE: dump(questions) if questions else EXAMPLE,
    }


def config_file(config: Config) -> str:
    """`config.yaml`. Screen text and questions have files of their own."""
    parts = [HEADER + section(config.model_copy(update={"questions": {}}))]
    for name, value in config:
        if not isinstance(value, BaseModel) or name == "text":
            continue
        # A key that was set stays even at today's default, since an older format has others.
        if body := section(value, "  ", value.model_fields_set):
            parts.append(f"# {str(type(value).__doc__).splitlines()[0]}\n{name}:\n{body}")
    return "\n".join(parts)


def with_design(study: Study, design: Setting) -> str:
    """A replacement for the study's `config.yaml`, with any text and questions that it holds."""
    held = yaml_file.read(study.config_file) if study.config_file.exists() else {}
    kept = (dump({name: held[name]}) for name in ("text", "questions") if held.get(name))
    return "\n".join([config_file(study.config.model_copy(update={"design": design})), *kept])


def section(values: BaseModel, indent: str = "", also: Collection[str] = ()) -> str:
    """The keys that have a description, are not at their default, or are among `also`."""
    plain = values.model_dump(mode="json")
    lines = []
    for name, field in type(values).model_fields.items():
        value = getattr(values, name)
        wanted = field.description or value != field.default or name in also
        if isinstance(value, BaseModel) or not wanted:
            continue
        head, *rest = dump({name: plain[name]}).splitlines()
        comment = f"  # {field.description}" if field.description else ""
        lines += [(indent + head).ljust(28) + comment, *(indent + line for line in rest)]
    return "".join(line.rstrip() + "\n" for line in lines)


def dump(values: dict[str, Any]) -> str:
    nested = any(isinstance(value, list | dict) for value in values.values())
    return yaml.dump(
        values,
        Dumper=_Dumper,
        default_flow_style=None if nested else False,
        sort_keys=False,
        allow_unicode=True,
        width=1000,
    )
