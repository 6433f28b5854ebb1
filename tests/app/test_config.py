import subprocess
import sys
from pathlib import Path

import pytest

from recallab import Study
from recallab.config import Config
from recallab.config_text import config_file, with_design

ROOT = Path(__file__).parents[2]


def test_the_committed_config_is_the_default_study(need):
    shown = subprocess.run(["git", "show", "HEAD:config.yaml"], cwd=ROOT, capture_output=True)
    need(shown.returncode == 0, "this is not a git clone")
    assert shown.stdout.decode() == config_file(Config())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_reads_as_windows_saves_it(tmp_path, encoding):
    text = "\r\nseed: 7\r\n\r\ntiming:\r\n  word: 2\r\nsession:\r\ntext:\r\n  recall: ¿Qué?\r\n"
    (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
    config = Study(tmp_path).config
    assert (config.seed, config.timing.word, config.text.recall) == (7, 2, "¿Qué?")


def test_numbers_and_comments_are_read_as_meant(tmp_path):
    text = "design: paper #mine\nseed: 089\nsession: {lists: 030}\ntext:\n  cue: Go on  #1 try\n"
    (tmp_path / "config.yaml").write_text(text + "  rest: 'Room #2' # quoted")
    config = Study(tmp_path).config
    assert (config.design, config.seed, config.session.lists) == ("paper", 89, 30)
    assert (config.text.cue, config.text.rest) == ("Go on", "Room #2")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (".config.yaml.icloud", "iCloud"),
        ("text.yaml.txt", "Rename it"),
        ("Config.YAML", "Rename it"),
    ],
)
def test_a_config_under_another_name_is_not_passed_over(recallab, name, message):
    Path(name).touch()
    assert message in recallab.error("lists")


BOMB = "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timing: {wrod: 2}", "timing.wrod is not a config key. Did you mean timing.word?"),
        ("Seed: 2", "Did you mean seed?"),
        ("timing:\n  word: 1,6", "Write decimals with a point"),
        ("timing: {word: -1}", "timing.word"),
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("timing:\n\tword: 2", "line 2"),
        ("timing:\n\tword: 2", "Indent with spaces"),
        ("text:\n  recall: Ahora: recuerde", "needs quotes"),
        ("seed:\xa02\nformat: 1", "no ordinary space"),
        ("format: 3", "newer recallab"),
        ("timing: {word: 500}", "For 500 milliseconds, write 0.5"),
        ("timing: {recall: 1:30}", "timing.recall"),
        ("text:\n  consent: Ethics approval #2026-114 was given", "line 2: the text would be cut"),
        ("text:\n  consent: Approval no. #A7", "cut at its #"),
        ("text:\n  consent: #2026-114", "cut at its #"),
        ("seed: 2020-13-45", "config.yaml"),
        ("- seed", "key: value"),
        (BOMB, "aliases"),
        ("design: " + "[" * 5000, "nested"),
        ("design: " + "A" * 900_000, "500 presentations"),
        ("design: " + "A" * 1_000_000, "limit"),
        ("text: {recall: é}".encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_config_is_named_and_changes_nothing(recallab, text, message):
    Path("config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert message in recallab.error("lists", "--participants", 1)
    assert [path.name for path in Path().iterdir()] == ["config.yaml"]


@pytest.mark.parametrize("setting", ["seed", "seed.x=1", "timing.word=soon", "=1"])
def test_a_bad_setting_is_refused(recallab, setting):
    assert recallab.error("lists", "--set", setting).startswith("Error: ")


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        ("--help", {"pydantic", "numpy"}),
        ("status", {"pandas", "numba", "psychopy"}),
        ("lists --participants 2", {"pandas", "numba", "scipy", "psychopy"}),
        ("analyze --help", {"pandas"}),
    ],
)
def test_commands_import_only_what_they_use(tmp_path, words, unused):
    command = [sys.executable, "-X", "importtime", "-m", "recallab", *words.split()]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unused


def test_a_config_with_a_new_design_keeps_the_consent_and_questions_of_the_old(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text('text: {consent: "Ours.\\n\\nRef #7"}\nquestions: {age: {ask: Age}}\n', "utf-8")
    path.write_text(with_design(Study(tmp_path), "paper"), "utf-8")
    config = Study(tmp_path).config
    assert (config.design, config.text.consent) == ("paper", "Ours.\n\nRef #7")
    assert config.questions["age"].ask == "Age"


def test_an_old_study_that_asks_for_todays_mechanisms_keeps_them_when_written_out(tmp_path):
    todays = list(Config().model.mechanisms)
    path = tmp_path / "config.yaml"
    path.write_text(f"format: 1\nmodel: {{mechanisms: {todays}}}\n", "utf-8")
    path.write_text(config_file(Study(tmp_path).config), "utf-8")
    assert list(Study(tmp_path).config.model.mechanisms) == todays != []
