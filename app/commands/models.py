"""`recallab predict`, `simulate` and `fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from recallab import outputs
from recallab.commands.options import Data, Recalled, Seed, Studied, Subject, Workers
from recallab.commands.paper import paper
from recallab.commands.rules import Rule, Rules, model_command
from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome, progress, table

__all__ = ["fit", "paper", "predict", "simulate"]

Alike = Annotated[
    bool, typer.Option("--alike", help="Give everyone the same parameters; by default they differ.")
]

MOST_SIMULATED_LISTS = 500_000
#: `predict` draws this many people, and takes the study's lists from this many slots.
PEOPLE, SLOTS = 2000, 48


@model_command
def predict(
    study: Study,
    pattern: Annotated[str | None, typer.Argument(help="Default: this study's lists.")] = None,
    cue: Annotated[
        str | None, typer.Option(help="The item of PATTERN that recall starts from.")
    ] = None,
    runs: Annotated[
        int, typer.Option(min=100, max=5_000_000, help="Lists to simulate for each rule.")
    ] = 200_000,
    alike: Alike = False,
    seed: Seed = None,
    rule: Rules = None,
) -> Outcome:
    """Show both models' A->B and I->B rates for a pattern, or for the study's lists."""
    from dataclasses import replace

    from recallab import list_store, people
    from recallab.analysis.inference.predict import predict as predicted
    from recallab.analysis.measures.recalls import encode
    from recallab.model.parameters import RULES
    from recallab.stimuli import patterns
    from recallab.stimuli.lists import StudyList
    from recallab.stimuli.pairs import KINDS

    config, models = study.config, people.models(study, rule or RULES)
    seed = config.seed if seed is None else seed
    roles = () if pattern is None else patterns.parse(pattern)
    if cue is not None and cue not in roles:
        raise StudyError(f"--cue names an item of PATTERN, and {cue!r} is not one.")
    if roles:
        list_sets = [[[StudyList("", roles, roles, cue)]]]
    else:
        list_sets = [sessions[:1] for sessions in list_store.preview(study, range(1, SLOTS + 1))]
    lists = people.trials(study, encode(people.shown(study, list_sets)))
    # A pattern's names stand for any words, so their own meanings must not count.
    lists = replace(lists, similarity=None) if roles else lists

    found: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
    for model in models:
        drawn = people.draw(model, min(PEOPLE, runs), seed, alike)
        for record in predicted(lists, model, drawn, runs, seed).to_dict("records"):
            found[record.pop("kind")][model.name] = record
    transitions = {kind: records for kind, records in found.items() if records}
    rows = [
        [
            kind,
            name,
            f"{r['rate']:.3f} ± {1.96 * r['error']:.3f}" if r["possible"] else "-",
            f"{r['possible'] / runs:.3f}",
            f"{r['per_list']:.4f}",
        ]
        for kind, records in transitions.items()
        for name, r in records.items()
    ]
    header = ["Transition", "Rule", "Made / possible", "Possible per list", "Made per list"]
    text = (
        f"{table(header, rows)}\n\nFrom {runs:,} simulated lists for each rule; ± is the 95% "
        f"Monte Carlo margin. TD has alpha {config.model.alpha:g}, gamma {config.model.gamma:g}."
    )
    data = {"transitions": transitions, "runs": runs, "seed": seed, "simulated": True}
    return Outcome(data, text if rows else "These lists have no A->B or I->B pair to predict.")


@model_command
def simulate(
    study: Study,
    rule: Rule = "td",
    participants: Annotated[int, typer.Option(min=1, help="How many people.")] = 40,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(help="The table to write. Default: results/simulated.csv.")
    ] = None,
    alike: Alike = False,
) -> Outcome:
    """Write a model's recall of the study's lists, as a recall table."""
    from recallab import list_store, people
    from recallab.analysis.data.write import write_table

    config, model = study.config, people.model(study, rule)
    seed = config.seed if seed is None else seed
    out = out or study.results / "simulated.csv"
    outputs.check_table(study, out, "simulated")
    n_lists = participants * config.session.sessions * config.session.lists
    if n_lists > MOST_SIMULATED_LISTS:
        raise StudyError(
            f"That is {n_lists:,} lists, and a table takes at most {MOST_SIMULATED_LISTS:,}. "
            "Lower --participants, or use a model's own `simulate`, which needs no words."
        )
    lists = people.shown(study, list_store.preview(study, range(1, participants + 1)))
    write_table(people.recall(study, lists, model, seed, alike), out)
    data = {"rule": model.name, "n_subjects": participants, "n_lists": n_lists, "seed": seed}
    return Outcome(
        data | {"simulated": True, "out": str(out)},
        f"Wrote {out}: {n_lists:,} lists from {participants:,} simulated {model.name} learners.",
    )


@model_command
def fit(
    study: Study,
    data: Data = None,
    rule: Rule = "td",
    pooled: Annotated[bool, typer.Option("--pooled", help="Fit everyone together.")] = False,
    starts: Annotated[int, typer.Option(min=1, max=1000, help="Starts for each fit.")] = 8,
    out: Annotated[
        Path | None, typer.Option(help="Also write the estimates to this table.")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    studied: Studied = None,
    recalled: Recalled = None,
    subject: Subject = None,
    hierarchical: Annotated[
        bool,
        typer.Option("--hierarchical", help="Estimate the group, and each person in its light."),
    ] = False,
    draws: Annotated[
        int | None, typer.Option(help="Draws that a hierarchical fit keeps. Default: 2400.")
    ] = None,
) -> Outcome:
    """Fit a model to each participant. `--set model.NAME=VALUE` holds NAME fixed."""
    from recallab import fits, loading, people
    from recallab.analysis.data.write import write_table
    from recallab.fit_summary import caveats, summary, unfinished
    from recallab.model.context_model import ContextModel

    seed, model = study.config.seed if seed is None else seed, people.model(study, rule)
    if out is not None:
        outputs.check_table(study, out, "log_likelihood", data)
    dataset = loading.scored(study, data, studied, recalled, subject=subject)
    recalls = fits.finished(dataset)
    trials = people.trials(study, recalls)
    with progress("Fitting") as report:
        how = pooled, hierarchical, starts, seed, workers, report, draws
        found = fits.fit_people(recalls, trials, model, *how)

    total, n = found.log_likelihood, len(found.subjects)
    settings = model.settings if isinstance(model, ContextModel) else None
    kind = f"{model.name} learning, {settings.choice} choice" if settings else model.name
    lines = [summary(found, model), "", *caveats(dataset, trials, [model])]
    lines.append(
        f"Log-likelihood {total:,.2f} ({total / n:,.2f} a person): {kind}, "
        f"{n:,} {'simulated ' * dataset.simulated}people, {len(recalls):,} lists."
    )
    lines += unfinished(found)
    if out is not None:
        write_table(found.frame().assign(rule=model.name, simulated=dataset.simulated), out)
        lines.append(f"Wrote {out}.")
    result = {
        "rule": model.name,
        "choice": settings and settings.choice,
        "mechanisms": settings and list(settings.mechanisms),
        "log_likelihood": total,
        **vars(found),
        "fixed": {name: value for name, value in model.values.items() if name in model.fixed},
        "starts": starts,
        "seed": seed,
        "simulated": dataset.simulated,
    }
    return Outcome(result, "\n".join(lines))
