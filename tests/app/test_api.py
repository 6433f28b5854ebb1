import inspect
import pydoc
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import recallab as api
from recallab.analysis.errors import DataError
from recallab.analysis.measures.registry import MEASURES
from recallab.cli import COMMANDS

NOTEBOOK = Path(__file__).parents[2] / "docs" / "quickstart.ipynb"
ROWS = [
    ("study", 1, "house"),
    ("study", 2, "river"),
    ("recall", 1, "rivre"),
    ("recall", 2, "house"),
]


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [("P1", 1, *row) for row in ROWS]
    return pd.DataFrame(rows, columns=["subject", "list", "trial_type", "position", "item"])


def test_the_import_loads_no_scientific_library():
    code = "import sys, recallab.cli; recallab.cli.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "numba", "matplotlib"} & set(loaded)


@pytest.mark.parametrize("name", [name for name in dir(api) if name.islower()])
def test_help_shows_each_function_with_its_parameters(name):
    function = getattr(api, name)
    assert all(f"{one}: " in function.__doc__ for one in inspect.signature(function).parameters)


def test_help_on_the_package_lists_its_functions():
    assert "lag_crp(table" in pydoc.render_doc(api, renderer=pydoc.plaintext)
    assert not hasattr(api, "no_such_thing")


def test_help_on_a_command_shows_plain_types():
    for path in (path for paths in COMMANDS.values() for path in paths):
        text = pydoc.render_doc(pydoc.locate(f"recallab.commands.{path}"))
        assert "typer" not in text, path
        assert "Args:" in text


@pytest.mark.slow
def test_a_type_checker_sees_the_api(tmp_path):
    (tmp_path / "use.py").write_text(
        "import recallab\nrecallab.analyze('x').verdict + 1\nrecallab.lagcrp"
    )
    check = [sys.executable, "-m", "mypy", "--config-file=", "use.py"]
    found = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True).stdout
    assert '("str" and "int")' in found
    assert 'no attribute "lagcrp"' in found


def test_a_frame_and_its_file_go_the_same_way(frame):
    frame.to_csv("data.csv", index=False)
    before = frame.copy()
    for source in (frame, "data.csv", api.read("data.csv")):
        scored = api.score(source)
        assert scored["scored_item"].tolist() == ["house", "river", "river", "house"]
    assert api.lag_crp(scored).set_index("lag")["actual"].to_dict() == {-1: 1, 0: 0, 1: 0}
    assert "extra_list" in set(api.score(frame, settings={"scoring.typos": False})["outcome"])
    pd.testing.assert_frame_equal(frame, before)


def test_analyze_gives_what_the_command_writes(frame, recallab):
    frame.to_csv("data.csv", index=False)
    recallab("analyze", "data.csv")
    report = api.analyze("data.csv")
    assert report.save("saved").read_bytes() == Path("results/report.html").read_bytes()
    assert set(report.tables) == {path.stem for path in Path("results/tables").iterdir()}
    assert set(report.figures) == {path.stem for path in Path("results/figures").iterdir()}
    assert report.verdict == "inconclusive"


def test_one_declaration_puts_a_measure_in_the_api_and_the_report(frame, monkeypatch):
    monkeypatch.setitem(MEASURES, "output_count", MEASURES["lag_crp"])  # and so removed afterwards

    @api.measure("Outputs", "Per list", value="n", weight="lists", limits=(0, 99), figure="mine")
    def output_count(table, by=None):
        recalls = api.select(table, by)
        lists = recalls.lists.assign(n=(recalls.outputs != -1).sum(axis=1))
        return (
            lists.groupby(["subject", *recalls.by])["n"].agg(n="mean", lists="size").reset_index()
        )

    report = api.analyze(frame, by="list")
    assert report.tables["output_count"][["list", "mean"]].values.tolist() == [[1, 2]]
    assert "mine" in report.figures
    assert "output_count" in dir(api)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "pace"}, "no column named pace.*trial_type"),
        ({"item_query": "pace > 1"}, "'pace' is not defined"),
        ({"item_query": "position"}, "true or false"),
        ({"test_key": "item"}, "go together"),
    ],
)
def test_a_bad_filter_is_named(frame, options, cause):
    with pytest.raises(DataError, match=cause):
        api.lag_crp(frame, **options)


@pytest.mark.slow
def test_the_notebook_runs_and_shows_its_results(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shown = [output.data for cell in cells for output in cell.outputs if "data" in output]
    assert sum("image/png" in one for one in shown) == 3
    assert "Verdict: td" in shown[-1]["text/html"]
