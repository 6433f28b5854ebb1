"""What the report shows of the critical transitions, their tests and the models' fits."""

from collections.abc import Iterator, Mapping

import pandas as pd

from recallab.analysis.inference.fit_checks import TOLERANCE
from recallab.analysis.measures.tables import n_subjects
from recallab.analysis.report import blocks, transition_plots
from recallab.analysis.report.blocks import Block, FigureBlock, TableBlock, sentences
from recallab.analysis.report.results import Results
from recallab.analysis.report.splits import Tables
from recallab.analysis.wording import MISSING, arrows, counted, number, series
from recallab.stimuli.pairs import CONTROLS, I_B

EXAMPLE = "A B … A B … I A".replace(" ", "\N{NO-BREAK SPACE}")


def result(results: Results) -> Iterator[Block]:
    comparison = results.comparison
    lists = transition_plots.shown_rates(comparison)["lists"]
    if not (kinds := set(lists.index)):
        return
    fewer = [
        kind for kind, other in CONTROLS.items() if other in kinds and lists[other] < lists[kind]
    ]
    tests, deciding = transition_plots.shown_tests(comparison)
    people = n_subjects(results.recalls)
    caption = sentences(
        f"In a list such as {EXAMPLE}, TD learning links I to a B that never followed it, and "
        "gains less from repeating A and B.",
        kinds & set(CONTROLS.values()) and "A control leads to another item shown as often as B.",
        fewer
        and f"Only some lists have a control for {arrows(series(fewer))}, so compare a rate with "
        "its control in its test, which uses the same lists for both.",
        "Bands are 95% intervals"
        + (", with participants as the unit." if people > 1 else " for this one person."),
        len(tests) and "A test of a rate has only the opportunities that it could use.",
        len(deciding)
        and "The verdict rests on the last panel, whose estimates use every recall and not only "
        "these transitions.",
        "Each model is fitted with its own parameters."
        if comparison.fitted
        else "The models are not fitted here, and have the config's parameters.",
        comparison.tested and "The best account without TD has every rival mechanism free.",
    )
    figure = transition_plots.result(comparison)
    yield FigureBlock("result", "Observed and predicted transitions", caption, figure)


def rate_columns(rows: pd.DataFrame, models: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    return blocks.filled(
        ("Transition", blocks.words(rows["kind"])),
        ("Made", blocks.whole(rows["made"])),
        ("Possible", blocks.whole(rows["possible"])),
        ("Rate", blocks.numbers(rows["rate"])),
        blocks.intervals(rows),
        *((label, blocks.numbers(rows[name])) for name, label in models.items()),
    )


def transitions(results: Results) -> Iterator[Block]:
    rates, found = results.comparison.transitions, results.opportunities
    rows = rates[(rates["scope"] == "overall") & (rates["possible"] > 0)]
    if rows.empty:
        return
    rows = rows.drop(columns=["scope", "group"]).reset_index(drop=True)
    columns = [
        *rate_columns(rows, results.models),
        ("Lists", blocks.whole(rows["lists"])),
        ("Made per list", blocks.numbers(rows["per_list"])),
    ]
    used = found[found["used"] > 0].groupby("kind")["made"].agg(["sum", "size"])
    if len(used):
        counts = used.reindex(rows["kind"], fill_value=0).to_numpy()
        rows[["made_in_test", "possible_in_test"]] = counts
        shown = ["none" if text == "0 of 0" else text for text in blocks.out_of(*counts.T)]
        columns.append(("In the test", shown))
    backward = rows["backward"][rows["kind"] == I_B].sum()
    unused = [arrows(c) for c in CONTROLS.values() if c in set(rows["kind"]) - set(used.index)]
    note = sentences(
        "A transition was possible when recall left its first item while the second had not "
        "been output. The models' rates are for those same moments.",
        "Made per list, the measure of Gershman et al. (2012), is over the lists that hold such "
        "a pair.",
        backward
        and f"In {counted(backward, 'I→B transition')}, B had been shown just before I, which "
        "makes an ordinary backward one"
        + ("; the test leaves such pairs out." if len(used) else "."),
        set(used.index) & set(CONTROLS.values())
        and "A test against a control uses only the pairs that have one.",
        len(used) and unused and f"The tests did not use the {series(unused)}.",
    )
    yield TableBlock("transitions_overall", "Critical transitions", rows, columns, note)


def tests(results: Results, tables: Tables) -> Iterator[Block]:
    rows = tables["tests"].dropna(subset="low")
    if rows.empty:
        return
    columns = [
        ("Hypothesis", blocks.words(rows["label"])),
        ("Role", blocks.words(rows["role"])),
        ("Unit", blocks.words(rows["unit"])),
        ("Estimate", blocks.numbers(rows["estimate"])),
        blocks.intervals(rows),
        ("Null", blocks.numbers(rows["null"])),
        ("t", blocks.numbers(rows["t"], 2)),
        ("df", blocks.degrees(rows["df"])),
        ("p", blocks.p_values(rows["p"])),
    ]
    note = (
        "A small p supports the hypothesis; it is one-sided unless marked. The primary tests "
        "decide the verdict, and come from one fit with TD and every rival mechanism free."
    )
    yield TableBlock("tests", "Tests", rows, columns, note, labels=3)

    rows = tables["rivals"]
    columns = [
        ("Mechanism", blocks.words(rows["label"].mask(rows["label"].duplicated(), ""))),
        ("Parameter", list(rows["parameter"])),
        ("Estimate", blocks.numbers(rows["estimate"])),
        blocks.intervals(rows),
        ("If absent", blocks.numbers(rows["absent"], 0)),
        ("Adds to I→B", blocks.numbers(rows["adds_to_I_B"])),
    ]
    note = (
        "These come from the best fit without TD. The last column is how much lower its I→B "
        "prediction is with that mechanism switched off."
    )
    yield TableBlock("rivals", "The rivals of TD that were tested", rows, columns, note, labels=2)

    rows = tables["robustness"]
    remarks = [f" ({note[:1].lower()}{note[1:-1]})" if note else "" for note in rows["note"]]
    columns = [
        ("Analysis", list(rows["label"] + remarks)),
        ("People", blocks.whole(rows["participants"])),
        ("Lists", blocks.whole(rows["lists"])),
        ("I→B in the test", blocks.out_of(rows["made"], rows["possible"])),
        ("Estimate", blocks.numbers(rows["estimate"])),
        blocks.intervals(rows),
        ("p", blocks.p_values(rows["p"])),
        ("Error-driven term", blocks.numbers(rows["error_term"])),
        ("Verdict", [verdict or MISSING for verdict in rows["verdict"]]),
    ]
    note = (
        "The estimate, its interval and p are those of the I→B test. Each row has its own fit. A "
        "part of the data has less power than the whole, so compare the estimates as well as the "
        "verdicts."
    )
    yield TableBlock("robustness", "The answer under other choices", rows, columns, note)


def participants(results: Results) -> Iterator[Block]:
    rates = results.comparison.transitions
    rates = rates[(rates["scope"] == "subject") & (rates["possible"] > 0)]
    rates = rates[rates["kind"].isin(list(CONTROLS))]
    if rates["group"].nunique() < 2:
        return
    most = transition_plots.MAX_PARTICIPANTS
    caption = sentences(
        "Bars are 95% intervals. A model has the same parameters for everyone, so its "
        "predictions differ only as each person's opportunities did.",
        rates["kind"].value_counts().max() > most
        and f"Only {most} participants are drawn, at evenly spaced ranks.",
    )
    figure = transition_plots.participants(rates, results.models)
    yield FigureBlock("participants", "Critical transitions by participant", caption, figure)


def fits(results: Results) -> Iterator[Block]:
    comparison, models = results.comparison, results.models
    if len(rows := comparison.fit_checks):
        columns = [
            ("Check", blocks.words(rows["label"])),
            ("Observed", blocks.numbers(rows["observed"])),
        ]
        for name, label in models.items():
            marks = ["misfit: " if ok is False else "" for ok in rows[f"{name}_ok"].tolist()]
            columns.append((label, [a + number(b) for a, b in zip(marks, rows[name], strict=True)]))
        note = f"A misfit is a rate that the model misses by reliably more than {TOLERANCE}."
        yield TableBlock("fit_checks", "Observed and fitted rates", rows, columns, note)

    if len(rows := comparison.parameters[comparison.parameters["rule"].isin(list(models))]):
        # The order is that of the model with the most parameters.
        largest = rows.iloc[
            (-rows.groupby("rule")["rule"].transform("size")).argsort(kind="stable")
        ]
        names = list(dict.fromkeys(largest["name"]))
        columns = [("Parameter", names)]
        for name, label in models.items():
            own = rows[rows["rule"] == name].set_index("name").reindex(names)
            heading, ranges = blocks.intervals(own)
            bound = own["at_bound"].eq(True) & own["low"].isna()
            ranges = ["on a bound" if on else text for on, text in zip(bound, ranges, strict=True)]
            columns += blocks.filled((label, blocks.numbers(own["estimate"])), (heading, ranges))
        note = comparison.tested * (
            "This TD model lacks some of the rival mechanisms and cannot go below zero, so its "
            "alpha can differ from the error-driven term of the tests."
        )
        yield TableBlock("parameters", "Fitted parameters", rows, columns, note)

    if len(rows := comparison.cross_validation):
        columns = [
            ("Model", [models.get(name, name) for name in rows["rule"]]),
            ("Folds", blocks.whole(rows["folds"])),
            ("Held-out log-likelihood", blocks.numbers(rows["log_likelihood"], 1)),
            ("Gain over the first", blocks.numbers(rows["gain"], 1)),
            blocks.intervals(rows, 1),
        ]
        title = "Predicting participants who were left out of the fit"
        yield TableBlock("cross_validation", title, rows, columns)
