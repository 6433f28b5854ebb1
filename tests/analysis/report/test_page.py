"""The report as its reader gets it: opened alone in a browser, saved from, copied and printed."""

import codecs
import csv
import io
import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import recallab
from recallab.commands.demo import demo

MANUAL = Path(__file__).parents[3] / "docs" / "report.md"
JAPANESE = "速い提示"
NUMBER = re.compile(r"−?\d[\d,]*(?:\.\d+)?%?")
READ_TABLES = """tables => tables.map(table => ({
    title: table.querySelector('.caption b').textContent,
    file: table.querySelector('a[download]').download,
    rows: [...table.querySelectorAll('tr')].map(row => [...row.cells].map(c => c.textContent)),
    labels: Number(table.querySelector('table').className.match(/labels-(\\d)/)[1]),
}))"""


def slow(name):
    return pytest.param(name, marks=pytest.mark.slow)


STUDIES = ["groups", "two_people", *map(slow, ["demo", "paper", "exclusions", "lohnas", "peers"])]


@pytest.fixture(scope="module")
def results(tmp_path_factory, table_of, request):
    """The results folder of each study, made when it is first asked for."""
    root = tmp_path_factory.mktemp("reports")

    def simulated(name, people, **settings):
        return demo(recallab.Study(root, settings), name, "td", people).data["folder"]

    def real(file):
        return request.getfixturevalue("real_data") / "recall" / file

    def exclusions():
        table = recallab.read(simulated("source", 12))
        first, second, third, *_ = table["subject"].unique()
        late = (table["subject"] == third) & (table["list"] == 2)
        return table.assign(took_notes=table["subject"].isin([first, second]), interrupted=late)

    def groups():
        rng = np.random.default_rng(0)
        return table_of(
            (f"P{who}", words, "", rng.permutation(words)[: rng.integers(1, most)], facts)
            for who in range(8)
            for condition, most in [(JAPANESE, 4), ("slow", 7)] * 3
            for words in [rng.integers(10**6, size=6).astype(str)]
            for facts in [{"condition": condition, "group": "young" if who < 5 else "older"}]
        )

    sources = {
        "demo": lambda: simulated("demo", 40),
        "paper": lambda: simulated("paper", 12, design="paper"),
        "two_people": lambda: simulated("two", 2, **{"session.lists": 5}),
        "exclusions": exclusions,
        "groups": groups,
        "lohnas": lambda: real("LohnasKahana2014.csv.gz"),
        "peers": lambda: real("PEERS_notask.csv.gz"),
    }

    def made(name):
        folder = root / name / "results"
        if not folder.exists():
            source = sources[name]()
            if isinstance(source, Path) and source.is_dir():
                source.rename(root / name)
            else:
                recallab.analyze(source).save(folder)
        return folder

    return made


@pytest.fixture
def opened(browser, results, tmp_path):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))

    def open_(name):
        page.goto(Path(shutil.copy(results(name) / "report.html", tmp_path)).as_uri())
        return page

    yield open_
    page.close()
    assert not problems


def saved(page, name):
    with page.expect_download() as download:
        page.click(f'a[download="{name}"]')
    assert download.value.suggested_filename == name
    return download.value.path().read_bytes()


def linked(page, name):
    """As `saved`, without the click: a browser soon refuses downloads that come in a rush."""
    address = page.get_attribute(f'a[download="{name}"]', "href")
    return codecs.decode(address.partition(",")[2].encode(), "base64")


def table(page, name):
    (shown,) = page.eval_on_selector_all(f"#table-{name}", READ_TABLES)
    headings, *rows = shown["rows"]
    return pd.DataFrame(rows, columns=headings).set_index(headings[0])


def is_among(shown, values):
    scale = 100 if shown.endswith("%") else 1
    digits = shown.rstrip("%").replace("−", "-").replace(",", "")
    error = 0.5 * 10.0 ** -len(digits.partition(".")[2]) + 1e-9
    return (abs(scale * values - float(digits)) <= error).any()


@pytest.mark.parametrize("name", STUDIES)
def test_every_number_of_every_table_is_in_the_file_that_it_saves(opened, name):
    page = opened(name)
    tables = page.eval_on_selector_all(".table", READ_TABLES)
    for number, shown in enumerate(tables, 1):
        assert shown["title"].startswith(f"Table {number}. ")
        data = pd.read_csv(io.BytesIO(linked(page, shown["file"]))).select_dtypes("number")
        _, *rows = shown["rows"]
        assert rows
        for at, row in enumerate(rows):
            # Where the file has the page's rows, a number must come from its own row.
            values = (
                data.iloc[at]
                if len(data) == len(rows) and "parameters" not in shown["file"]
                else data
            ).to_numpy(float)
            for cell in row[shown["labels"] :]:
                numbers = [] if cell.startswith(("<", ">")) else NUMBER.findall(cell)
                assert all(is_among(one, values) for one in numbers), (shown["title"], row)


@pytest.mark.parametrize("name", STUDIES)
def test_the_page_has_no_empty_part_and_its_contents_lead_to_each(opened, results, name):
    page = opened(name)
    text = page.inner_text("body")
    assert not re.search(r"\bnan\b|\bNone\b(?! was)|\binf\b|<NA>", text)
    assert page.locator("section > h2:last-child").count() == 0
    links = page.locator("nav a").all()
    assert len(links) == page.locator("section").count()
    for link in links:
        assert page.inner_text(link.get_attribute("href")).endswith(link.inner_text())
    sizes = pd.read_csv(results(name) / "tables" / "verdict.csv").iloc[0]
    assert f"{sizes.n_subjects} participants · {sizes.n_lists:,} lists" in text
    assert ("TD" in text) == ("temporal-difference (TD)" in text)
    if not page.locator("#table-tests").count():
        assert "the test" not in " ".join(page.locator("figcaption, .note").all_inner_texts())


@pytest.mark.parametrize(
    "name", ["two_people", *map(slow, ["demo", "paper", "exclusions", "lohnas"])]
)
def test_the_table_of_opportunities_alone_gives_the_report_s_numbers(opened, results, name):
    with (results(name) / "tables" / "opportunities.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    page = opened(name)
    rates = table(page, "transitions_overall")
    assert len(rates) == len({row["kind"] for row in rows})
    for kind, shown in rates.iterrows():
        own = [row for row in rows if row["kind"] == kind.replace("→", "->")]
        made, hebbian, td = (sum(float(row[c]) for row in own) for c in ("made", "hebbian", "td"))
        assert [shown["Made"], shown["Possible"]] == [f"{made:,.0f}", f"{len(own):,}"]
        expected = [f"{total / len(own):.3f}" for total in (made, hebbian, td)]
        assert shown[["Rate", "Hebbian", "TD"]].tolist() == expected

    used = [row for row in rows if row["used"] == "1" and row["kind"].startswith("I->B")]
    if name in ("two_people", "paper"):  # too few people, and too few opportunities
        assert not used
        return
    estimate = sum(float(r["weight"]) * (int(r["made"]) - float(r["hebbian"])) for r in used)
    critical = Counter(row["made"] for row in used if row["kind"] == "I->B")
    main = table(page, "robustness").loc["Main analysis"]
    assert is_among(main["Estimate"], np.array([estimate]))
    assert main["I→B in the test"] == f"{critical['1']:,} of {critical.total():,}"


def test_figures_and_tables_are_saved_from_the_page_alone(opened, need):
    need(shutil.which("pdftotext"), "poppler's pdftotext is not installed")
    page = opened("groups")
    pdf = saved(page, "model_fit.pdf")
    assert b"Lag-CRP" in subprocess.check_output(["pdftotext", "-", "-"], input=pdf)
    assert "Lag-CRP" in "".join(ET.fromstring(saved(page, "model_fit.svg")).itertext())
    image = Image.open(io.BytesIO(saved(page, "model_fit.png")))
    assert (image.format, image.width) == ("PNG", 2250)
    assert 0.01 < (np.asarray(image.convert("L")) < 128).mean() < 0.2

    content = saved(page, "comparisons_by_condition.csv")
    assert content.startswith(codecs.BOM_UTF8)  # by which Excel knows the encoding
    assert set(pd.read_csv(io.BytesIO(content))["second"]) == {JAPANESE}


def test_conditions_are_paired_and_groups_are_not(opened):
    page = opened("groups")
    within, between = (table(page, f"comparisons_by_{by}") for by in ("condition", "group"))
    assert (set(within["Test"]), set(between["Test"])) == ({"Paired t"}, {"Welch's t"})
    assert float(within.loc["Items recalled", "Difference"]) > 0
    assert table(page, "participants")["Group"].tolist() == ["young"] * 5 + ["older"] * 3


@pytest.mark.parametrize("name", ["groups", slow("peers")])
def test_data_without_repeats_or_cues_get_a_report_on_free_recall(opened, results, name):
    page = opened(name)
    text = page.inner_text("body")
    assert page.inner_text("h1") == "Free recall"
    assert not re.search(r"TD|Hebbian|→|\bcue|repeated item|[Vv]erdict|control", text)
    recalled = pd.read_csv(results(name) / "tables" / "recall_probability_by_subject.csv")
    assert f"{recalled['recall'].mean():.1%} of the items were recalled" in text


def test_the_methods_describe_the_cue_and_give_a_key_to_the_patterns(opened):
    text = opened("two_people").inner_text("body")
    assert "recall began from a cue" in text
    assert "A→B: A to B" in text
    assert "a letter that comes again is the same item" in text


@pytest.mark.slow
def test_lohnas_and_kahana_s_counts(results):
    answer = json.loads((results("lohnas") / "results.json").read_bytes())
    assert (answer["n_subjects"], answer["n_lists"], answer["n_transitions"]) == (35, 1680, 19487)
    a_b, i_b = (answer["transitions"][kind] for kind in ("A->B", "I->B"))
    assert (a_b["made"], a_b["possible"]) == (217, 515)
    assert (i_b["made"], i_b["possible"], i_b["backward"]) == (104, 1222, 44)


@pytest.mark.slow
def test_lohnas_and_kahana_s_figure_shows_what_was_tested_and_plain_lists_stand_alone(
    opened, results
):
    page = opened("lohnas")
    rates = table(page, "transitions_overall")
    assert rates.loc["I→B", ["Made", "Possible"]].tolist() == ["104", "1,222"]
    assert "In 44 I→B transitions, B had been shown just before I" in page.inner_text("body")
    assert int(rates.loc["I→B", "In the test"].split()[0]) <= 104 - 44
    subtracted = rates.loc["I→B control", "In the test"] != "none"
    assert ("I→B − control" in page.text_content("#result")) == subtracted
    assert ("I→B rate less its control" in page.inner_text("#table-tests")) == subtracted
    assert "420 lists without repeats" in page.inner_text("#model_fit")
    assert "misspel" not in page.inner_text("body")
    first = pd.read_csv(results("lohnas") / "tables" / "first_recall_probability_by_repeats.csv")
    assert first.query("source == 'observed' and not has_repeats")["mean"].sum() == pytest.approx(1)
    assert list(table(page, "means_by_condition")) == ["control", "massed", "mixed", "spaced"]


@pytest.mark.slow
def test_a_design_without_controls_has_no_caption_about_them(opened):
    captions = opened("paper").locator("figcaption, .note").all_inner_texts()
    assert "control" not in " ".join(captions)


@pytest.mark.slow
def test_those_who_were_excluded_are_named_with_the_reason(opened):
    page = opened("exclusions")
    people = table(page, "participants")
    assert people["Lists excluded"].tolist() == ["30", "30", "1"] + ["0"] * 9
    assert "took notes" in people["Why lists were excluded"].iloc[0]
    first, second, third, *_ = people.index
    warning = page.inner_text(".warnings")
    assert f"61 of 360 lists, namely all of those of participants {first} and {second}" in warning
    assert f"some of those of participant {third}" in warning
    assert "took notes removed 60 lists from 2 participants" in page.inner_text("body")


@pytest.mark.slow
def test_the_tests_keep_their_columns_when_copied_and_folded_tables_are_printed(opened, need):
    need(shutil.which("pdftotext"), "poppler's pdftotext is not installed")
    page = opened("demo")
    copied = page.evaluate(
        """() => { getSelection().selectAllChildren(document.querySelector('#table-tests table'));
                   return getSelection().toString(); }"""
    )
    assert len({line.count("\t") for line in copied.strip().splitlines()}) == 1
    assert "t" in pd.read_csv(io.BytesIO(saved(page, "tests.csv")))
    printed = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf()).decode()
    assert printed.count(".jsonl") == 40
    assert "Save as" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "lohnas"])
def test_the_manual_s_r_recipe_agrees_with_the_report(results, need, name):
    need(shutil.which("Rscript"), "R is not installed")
    (recipe,) = re.findall(r"^```r\n(.*?)^```", MANUAL.read_text("utf-8"), re.S | re.M)
    recipe += 'cat("\\n", estimate, coef(summary(fit))["critical", "z value"])'
    folder = results(name)
    output = subprocess.check_output(["Rscript", "-"], input=recipe, text=True, cwd=folder.parent)
    estimate, z = map(float, output.split()[-2:])
    tests = pd.read_csv(folder / "tables" / "tests.csv").set_index("name")
    assert estimate == pytest.approx(tests.loc["I->B", "estimate"], rel=1e-5)
    assert z == pytest.approx(tests.loc["I->B", "t"], rel=0.3, abs=1)
