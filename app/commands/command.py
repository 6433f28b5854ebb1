"""What every command does first, whether a shell or a notebook calls it."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, ParamSpec, Union, get_args, get_origin

from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome

Options = ParamSpec("Options")
#: The commands that need no study folder, because they make one.
MAKE_A_STUDY = ("init", "demo")


def command(function: Callable[Options, Outcome]) -> Callable[Options, Outcome]:
    """Check the study, and hold the options to the types and ranges that `--help` gives."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: Options.args, **kwargs: Options.kwargs) -> Outcome:
        given = signature.bind(*args, **kwargs)
        study = given.arguments["study"]
        if not isinstance(study, Study):
            raise StudyError(f"The first argument is a Study, such as Study({study!r}).")
        if function.__name__ not in MAKE_A_STUDY:
            _check_study(study)
        for name, value in given.arguments.items():
            if name != "study" and value is not None:
                given.arguments[name] = _option(signature.parameters[name], value)
        return function(*given.args, **given.kwargs)

    checked.__signature__ = _plain(signature)  # type: ignore[attr-defined]
    checked.__doc__ = _documented(function, signature)
    return checked


def _plain(signature: inspect.Signature) -> inspect.Signature:
    """For `help()`: the types, without the command line's options that come with them."""
    study, *options = signature.parameters.values()
    plain = [option.replace(annotation=get_args(option.annotation)[0]) for option in options]
    return signature.replace(parameters=[study, *plain])


def _documented(function: Callable[..., Outcome], signature: inspect.Signature) -> str:
    lines = ["study: A `recallab.Study`, which is a folder with any overrides of its config."]
    for name, parameter in list(signature.parameters.items())[1:]:
        if text := get_args(parameter.annotation)[1].help:
            lines.append(f"{name}: {text}")
    returns = "An outcome, whose `data` is what --json prints and whose `text` is what is shown."
    arguments = textwrap.indent("\n".join(lines), "    ")
    return f"{inspect.getdoc(function)}\n\nArgs:\n{arguments}\n\nReturns:\n    {returns}"


def _check_study(study: Study) -> None:
    if not study.folder.is_dir():
        raise StudyError(f"There is no folder {study.folder}. `init` starts a study there.")
    if not study.config_file.exists():
        here = study.folder.resolve()
        for outer in map(Study, here.parents):
            inside = any(map(here.is_relative_to, (*outer.records, outer.results)))
            if inside and outer.config_file.exists() and outer.text_file.exists():
                raise StudyError(f"This is a part of a study. Work in its folder, {outer.folder}.")
    if study.overrides:
        _ = study.config  # a mistyped key is refused even by a command that reads no setting


def _option(parameter: inspect.Parameter, value: Any) -> Any:
    kind, option = get_args(parameter.annotation)
    kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
    if kind is Path:
        if not isinstance(value, str | PathLike):
            raise StudyError(
                f"{parameter.name} must be a path; it is a {type(value).__name__}. The functions "
                "that take tables are those of recallab itself, such as recallab.analyze(table)."
            )
        return Path(value).expanduser()
    if kind is str:
        return str(value)
    if get_origin(kind) is list:
        values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        if (each := get_args(kind)[0]) is str:
            return list(values)
        return [_number(parameter.name, one, each, option) for one in values]
    return value if kind is bool else _number(parameter.name, value, kind, option)


def _number(name: str, value: Any, kind: type, option: Any) -> Any:
    if not isinstance(value, Integral if kind is int else Real):
        raise StudyError(f"{name} must be a {'whole ' * (kind is int)}number; it is {value!r}.")
    number, low, high = kind(value), option.min, option.max
    if (low is not None and not number >= low) or (high is not None and not number <= high):
        allowed = f"at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise StudyError(f"{name} must be {allowed}; it is {value}.")
    return number
