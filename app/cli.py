"""The `recallab` program: gives every command `--set`, `--json` and plain error messages."""

import atexit
import functools
import gc
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Annotated, Any, NoReturn

import typer

from recallab.analysis.data.to_json import to_json
from recallab.analysis.errors import DataError
from recallab.errors import StudyError
from recallab.experiment.errors import SessionError
from recallab.files.errors import FileError
from recallab.model.errors import ModelError
from recallab.stimuli.errors import StimulusError
from recallab.study import Study
from recallab.terminal import Outcome, say

MISTAKES = (StudyError, FileError, StimulusError, SessionError, ModelError, DataError)
#: Exit codes, as shells know them.
MISUSED, INTERRUPTED = 2, 130

COMMANDS = {
    "Start": ["demo.demo", "setup.init", "setup.lists"],
    "Plan": ["plan.power", "plan.design", "disambiguate.disambiguate", "prereg.prereg"],
    "Test people": ["testing.check", "testing.run", "testing.status", "testing.withdraw"],
    "Analyse": [
        "transcribe.transcribe",
        "score.score",
        "review.review",
        "analyze.analyze",
        "export.export",
    ],
    "Model": ["models.paper", "models.predict", "models.simulate", "models.fit", "compare.compare"],
}

Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a config key.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def _overrides(settings: list[str]) -> dict[str, Any]:
    from recallab.files import yaml_file

    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not (equals and key.strip()):
            raise StudyError(f"--set takes section.key=value; got {setting!r}.")
        overrides[key.strip()] = yaml_file.parse(value, f"--set {key}")
    return overrides


def _fail(message: str, as_json: bool, code: int = 1) -> NoReturn:
    say(message if code == INTERRUPTED else f"Error: {message}")
    if as_json:
        print(to_json({"error": message}))
    raise typer.Exit(code) from None


def _shell(command: Callable[..., Outcome]) -> Callable[..., None]:
    """A function of a study and its own options, as a command on the current folder."""

    @functools.wraps(inspect.unwrap(command))
    def run(settings: list[str] | None, as_json: bool, **options: Any) -> None:
        try:
            # Libraries print as they please, and standard output is for the result alone.
            with redirect_stdout(sys.stderr):
                outcome = command(Study(".", _overrides(settings or [])), **options)
        except MISTAKES as mistake:
            _fail(str(mistake), as_json)
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            _fail(f"{error.strerror or error}{place}", as_json)
        except (KeyboardInterrupt, typer.Abort):
            _fail("Stopped before the end. What was already saved is kept.", as_json, INTERRUPTED)
        print(to_json(outcome.data) if as_json else outcome.text)
        raise typer.Exit(int(outcome.failed))

    _, *own = inspect.signature(inspect.unwrap(command)).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter("settings", keyword, default=None, annotation=Settings),
        inspect.Parameter("as_json", keyword, default=False, annotation=AsJson),
    ]
    run.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in own + shared}
    return run


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"recallab {version('recallab')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Free-recall experiments that tell TD from Hebbian learning."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for panel, commands in COMMANDS.items():
        for path in commands:
            module, name = path.split(".")
            command = getattr(importlib.import_module(f"recallab.commands.{module}"), name)
            app.command(rich_help_panel=panel)(_shell(command))
    return app


def main() -> None:
    # A Windows console or pipe may not hold an arrow or a participant's alphabet.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Importing the scientific libraries would otherwise spend a second collecting no garbage.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    # Arrow, which pandas keeps text in, would hold on to the memory that it frees.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        build()(prog_name="recallab")
    except SystemExit as stop:
        if stop.code == MISUSED and "--json" in sys.argv:
            print(to_json({"error": "The options were refused. Standard error says why."}))
        raise
