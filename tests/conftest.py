import gc
import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from recallab.cli import build

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# As `recallab` does. Python's default spends much of a run collecting no garbage.
gc.set_threshold(200_000, 20, 100)

#: Tests start in this order. While one process compiles the model, the others run what needs none.
ORDER = (
    "tests/analysis/inference/test_verdict",
    "tests/experiment",
    "tests/analysis/scoring",
    "tests/analysis/measures",
    "tests/stimuli",
    "tests/test_docs",
    "tests/analysis/report",
    "tests/app",
    "",
)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """Share out a whole run among the cores, by file. Tests that are named run in one process."""
    whole = config.args_source is pytest.Config.ArgsSource.TESTPATHS
    unset = getattr(config.option, "numprocesses", 0) is None
    if whole and unset and not hasattr(config, "workerinput"):
        vars(config.option).update(
            numprocesses="auto", maxprocesses=4, dist="loadfile", loadscopereorder=False
        )
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*map(item.nodeid.startswith, ORDER)].index(True))


@pytest.fixture(scope="session")
def need():
    """Skip, with the reason, on a user's machine. In CI a missing tool is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def real_data(need):
    folder = os.environ.get("RECALLAB_DATA")
    need(folder and Path(folder).is_dir(), "RECALLAB_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    need(path, "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Program:
    """The command line, run in the current folder."""

    def run(self, *words, input=None):
        return CliRunner().invoke(build(), [*map(str, words)], input, catch_exceptions=False)

    def __call__(self, *words):
        result = self.run(*words, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def error(self, *words):
        result = self.run(*words)
        assert result.exit_code != 0, result.stdout
        return result.stderr


@pytest.fixture
def recallab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program()
