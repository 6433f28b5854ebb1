"""Planning a study: how many people, and which lists."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recallab import outputs
from recallab.commands.command import command
from recallab.commands.options import Recalled, Seed, Studied, Subject, Workers
from recallab.commands.prereg import Looks
from recallab.commands.rules import model_command
from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome, progress, table

if TYPE_CHECKING:
    from recallab.analysis.planning.jobs import Runner

Studies = Annotated[
    int, typer.Option(min=10, max=100_000, help="Simulated studies behind each figure.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Target = Annotated[float, typer.Option(min=0.5, max=0.99, help="The power wanted.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Default: under results/.")]


@model_command
def power(
    study: Study,
    data: Annotated[
        Path | None, typer.Argument(metavar="DATA", help="Pilot data to fit the people to.")
    ] = None,
    studied: Studied = None,
    recalled: Recalled = None,
    people: Annotated[
        str | None, typer.Option(help="peers or lohnas. Default: the config's model.")
    ] = None,
    alpha: Annotated[
        list[float] | None, typer.Option(min=0, max=1, help="An effect to try. Repeatable.")
    ] = None,
    participants: Annotated[
        list[int] | None, typer.Option(min=3, max=5000, help="A sample size to try. Repeatable.")
    ] = None,
    studies: Studies = 100,
    target: Target = 0.8,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Out = None,
    rule: Annotated[
        str | None,
        typer.Option(help="Simulate another model, such as rival.py or hebbian+chunking."),
    ] = None,
    subject: Subject = None,
    look: Looks = None,
) -> Outcome:
    """Simulate whole studies to find the participants and lab time needed."""
    from recallab import interim, loading, scenarios
    from recallab.analysis.data.write import write_table
    from recallab.analysis.measures.exclusions import exclude
    from recallab.analysis.measures.recalls import encode
    from recallab.analysis.planning import power as planning
    from recallab.analysis.report import style
    from recallab.analysis.report.power_figure import power_figure

    if rule and (data or people or alpha):
        raise StudyError(
            "--rule gives the people, so it does not go with DATA, --people or --alpha."
        )
    pilot = None
    if data:
        dataset = loading.scored(study, data, studied, recalled, subject=subject, use="power")
        kept = exclude(dataset, study.config.exclusions).kept
        if kept.lists.empty:
            raise StudyError(
                f"Every list of {data} is excluded, so there is nobody to plan from. "
                "`recallab analyze --blind` on these data shows by which rules."
            )
        pilot = encode(kept.events, kept.lists)
    scenario = scenarios.of_model(study, rule) if rule else scenarios.planned(study, people, pilot)
    folder, seed = out or study.results / "power", study.config.seed if seed is None else seed
    outputs.check_folder(study, folder)
    looks = interim.schedule(study, look or (), participants or ())
    each = scenarios.minutes_per_participant(study, scenario.design)
    with _runner(folder, scheduler, workers, "Simulating studies") as runner:
        found = planning.power(
            runner, scenario, seed, studies, target, alpha or (), participants or ()
        )
        alphas = found.curves["alpha"].unique().tolist()
        saved = interim.saved(runner, scenario, looks, alphas, studies, seed, each)

    needed = [
        {**row, "lab_minutes": row["participants"] and round(row["participants"] * each)}
        for row in found.needed.to_dict("records")
    ]
    planned = next((row for row in needed if row["alpha"] == scenario.truth.alpha), {})
    curves = found.curves.to_dict("records")
    result = {
        "simulated": True,
        "participants_needed": planned.get("participants"),
        "minutes_per_participant": round(each, 1),
        "lab_minutes": planned.get("lab_minutes"),
        "target": target,
        "needed": needed,
        "curves": curves,
        **saved.data,
        "model": rule or scenario.truth.model_dump(),
        "seed": seed,
    }
    _save(folder / "power.json", result)
    write_table(found.curves.assign(simulated=True), folder / "power.csv")
    figure = power_figure(found.curves, target, scenario.inference.level, rule)
    for kind in ("png", "pdf", "svg"):
        style.save(figure, folder / f"power.{kind}")

    sizes = table(
        ["alpha", "participants", "Monte Carlo 95%", "lab hours"],
        [
            [
                f"{row['alpha']:g}",
                _size(row["participants"]) + " (extrapolated)" * row["extrapolated"],
                f"{_size(row['low'])} to {_size(row['high'])}",
                f"{row['lab_minutes'] / 60:,.0f}" if row["lab_minutes"] else "",
            ]
            for row in needed
        ],
    )
    text = [
        f"Simulated: {studies} studies a row, gamma {scenario.truth.gamma:g}. "
        "Alpha 0 is Hebbian learning.",
        _shares(["alpha", "participants"], curves),
        f"For the verdict td in {target:.0%} of studies, at {each:.0f} minutes a participant:",
        sizes,
    ]
    if rule:
        text = [
            f"Simulated: {studies} studies a row, of {rule}.",
            _shares(["participants"], curves),
        ]
    text += [saved.text, f"Figure and tables: {folder}"]
    return Outcome(result, "\n\n".join(filter(None, text)))


@command
def design(
    study: Study,
    shortest: Annotated[int, typer.Option(min=12, max=32, help="Fewest words shown.")] = 14,
    longest: Annotated[int, typer.Option(min=12, max=32, help="Most words shown.")] = 16,
    spacing: Annotated[int, typer.Option(min=1, help="Fewest words between repeats.")] = 2,
    repeats: Annotated[int, typer.Option(min=2, max=6, help="Most showings of a word.")] = 4,
    cue_share: Annotated[
        float, typer.Option(min=0.1, max=0.7, help="Most lists with their cue in one place.")
    ] = 0.5,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="Rounds of search.")] = 6,
    studies: Studies = 100,
    target: Target = 0.8,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Out = None,
) -> Outcome:
    """Search for the lists and cues with the most power for each minute in the lab."""
    from dataclasses import asdict
    from functools import partial

    from recallab import scenarios
    from recallab.analysis.data.write import write_table
    from recallab.analysis.planning.patterns import Constraints
    from recallab.analysis.planning.search import check, search
    from recallab.config_text import with_design
    from recallab.files.stored import write_atomic

    if shortest > longest:
        raise StudyError(f"--shortest is {shortest}, which is more than --longest, {longest}.")
    if not study.config.model.lookahead:
        raise StudyError("A design is chosen to show TD: set model.alpha and model.gamma above 0.")
    constraints = Constraints(shortest, longest, spacing, repeats, cue_share)
    worlds, minutes = scenarios.plausible(study), partial(scenarios.minutes_per_participant, study)
    folder, seed = out or study.results / "design", study.config.seed if seed is None else seed
    outputs.check_folder(study, folder)
    with _runner(folder, scheduler, workers, "Searching") as runner:
        found = search(runner, list(worlds.values()), constraints, minutes, seed, rounds)
        checks = check(runner, worlds, found.design, seed, studies, target)

    with_td = [row for row in checks if row["alpha"]]
    worst = max(with_td, key=lambda row: row["participants_needed"] or math.inf)
    needed, each = worst["participants_needed"], minutes(found.design)
    conditions, written = found.design.conditions, folder / "design.yaml"
    result = {
        "simulated": True,
        "participants_needed": needed,
        "minutes_per_participant": round(each, 1),
        "design": [asdict(condition) for condition in conditions],
        "constraints": asdict(constraints),
        "checks": checks,
        "config": written,
        "seed": seed,
    }
    write_atomic(written, with_design(study, conditions))
    write_table(found.tried.assign(simulated=True), folder / "search.csv")
    _save(folder / "design.json", result)
    text = [
        table(
            ["condition", "pattern", "cues"],
            [[c.name, c.pattern, " ".join(cue or "none" for cue in c.cues)] for c in conditions],
        ),
        f"Checked on {studies} fresh simulated studies a row. Alpha 0 is Hebbian learning.",
        _shares(["people", "alpha", "participants"], checks),
        f"In the least favourable world, {target:.0%} power takes {_size(needed)} participants "
        f"(95% interval {_size(worst['needed_low'])} to {_size(worst['needed_high'])}) "
        f"of {each:.0f} minutes.\nTo use this design, copy {written} over config.yaml.",
    ]
    return Outcome(result, "\n\n".join(text))


@contextmanager
def _runner(
    folder: Path, scheduler: str | None, workers: int | None, label: str
) -> Iterator["Runner"]:
    from recallab.analysis.planning.jobs import Runner

    with (
        progress(label) as report,
        Runner(folder / "checkpoint", scheduler, workers, report) as run,
    ):
        yield run


def _save(path: Path, result: dict[str, Any]) -> None:
    from recallab.analysis.data.to_json import to_json
    from recallab.files.stored import write_atomic

    write_atomic(path, to_json(result) + "\n")


def _size(participants: int | None) -> str:
    return f"{participants:,}" if participants else "over 100,000"


def _shares(keys: list[str], rows: list[dict[Any, Any]]) -> str:
    outcomes = {"td": "verdict td", "hebbian": "verdict hebbian"}
    return table(
        [*keys, *outcomes.values()],
        [
            [row[key] for key in keys]
            + [f"{row[o]:4.0%} ({row[f'{o}_low']:.0%}-{row[f'{o}_high']:.0%})" for o in outcomes]
            for row in rows
        ],
    )
