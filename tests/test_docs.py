"""The manual's `sh` and `python` blocks run, in order, in an empty folder for each page."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from recallab.analysis.data.formats import FORMATS
from recallab.api import MEASURES
from recallab.cli import build

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(code):
    """A shell block's commands. A file that is written up to END is one of them."""
    return re.findall(r"^.*<<'?END'?\n(?s:.*?)^END$|^.+$", code.replace("\\\n", ""), re.M)


@pytest.fixture(scope="module")
def options():
    return {
        name: {
            "--help",
            *(word for one in command.params for word in one.opts + one.secondary_opts),
        }
        for name, command in get_command(build()).commands.items()
    }


@pytest.fixture
def registries():
    """Some examples add a measure or a format, which later tests must not see."""
    measures, formats = dict(MEASURES), list(FORMATS)
    yield
    MEASURES.clear()
    MEASURES.update(measures)
    FORMATS[:] = formats


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, recallab, registries, monkeypatch, need):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for command in commands(code):
            program, *words = shlex.split(command.partition("\n")[0], comments=True)
            if program == "recallab":  # in this process, which has the libraries loaded
                ran = recallab.run(*words)
                assert ran.exit_code == 0, f"{command}\n{ran.stderr}"
            elif program == "cd":
                monkeypatch.chdir(*words)
            else:
                need(shutil.which("bash"), "the examples need bash")
                subprocess.run(["bash", "-ec", command], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_option_that_is_named_with_its_command_exists(page, options):
    prose = r"`(?:recallab )?([a-z]+) ([^`]*)`"
    lines = r"^(?:\$ )?recallab ([a-z]+) (.*)"
    for pattern in (prose, lines):
        for command, words in re.findall(pattern, page.read_text("utf-8"), re.M):
            if command in options:
                assert set(re.findall(r"--[a-z-]+", words)) <= options[command], (command, words)
