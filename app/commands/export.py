"""`recallab export`."""

from pathlib import Path
from typing import Annotated

import typer

from recallab import outputs
from recallab.commands.command import command
from recallab.commands.options import Data, Recalled, Studied, Subject
from recallab.study import Study
from recallab.terminal import Outcome, say

#: Fitting more lists than this takes far longer than all the rest of an export.
MOST_FITTED = 5_000


@command
def export(
    study: Study,
    data: Data = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: export/.")
    ] = None,
    studied: Studied = None,
    recalled: Recalled = None,
    subject: Subject = None,
    opportunities: Annotated[
        bool | None,
        typer.Option(
            help="Fit the models, to write tables/opportunities.csv. "
            f"Default: up to {MOST_FITTED:,} lists."
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Share this question or column of your own too."),
    ] = None,
    bids: Annotated[
        bool, typer.Option("--bids", help="Add BIDS events with the markers' codes, under bids/.")
    ] = False,
) -> Outcome:
    """Write a de-identified data set to share, with tables for psifr and R."""
    from recallab.analysis.data import export as sharing
    from recallab.analysis.measures.exclusions import exclude
    from recallab.loading import scored

    folder = out or study.export
    outputs.check_folder(study, folder, data)
    dataset = scored(study, data, studied, recalled, subject=subject, use="export")
    kept = [name.strip() for names in keep or () for name in names.split(",")]
    excluded = exclude(dataset, study.config.exclusions).excluded
    fitted = None
    too_many = opportunities is None and len(dataset.lists) > MOST_FITTED
    if opportunities is not False and not too_many:
        from recallab.analysis.report.results import AnalysisSettings, opportunities_in
        from recallab.method import method

        fitted = opportunities_in(dataset, AnalysisSettings(**dict(study.config)), method(study))
    settings = study.config.model_dump(mode="json")
    codes = sharing.export(dataset, excluded, settings, folder, fitted, kept, bids)
    for notice in dataset.notices:
        say(notice)

    left_out = sharing.left_out(dataset, kept)
    doubtful = int(dataset.events["doubtful"].sum())
    lines = [
        f"Exported {'SIMULATED ' * dataset.simulated}data to {folder}. "
        f"Participants: {len(codes):,}. Lists: {len(dataset.lists):,}.",
        "IDs were replaced. --json shows who got which code; the export does not.",
    ]
    if too_many:
        lines.append("For so many lists, tables/opportunities.csv takes --opportunities.")
    if left_out:
        lines.append(f"Columns left out: {', '.join(left_out)}. --keep COLUMN shares one.")
    if doubtful:
        lines.append(f"Responses that still await `recallab review`: {doubtful:,}.")
    if (dataset.events["outcome"] == "extra_list").any():
        lines.append(
            "Responses are as typed. Before sharing, check that no extra_list response is a name."
        )
    summary = {
        "folder": folder,
        "n_subjects": len(codes),
        "n_lists": len(dataset.lists),
        "simulated": dataset.simulated,
        "codes": codes,
        "columns_left_out": left_out,
    }
    return Outcome(summary, "\n".join(lines))
