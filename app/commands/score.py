"""`recallab score`."""

from pathlib import Path
from typing import Annotated

import typer

from recallab import outputs
from recallab.commands.command import command
from recallab.commands.options import Data, Recalled, Studied, Subject
from recallab.commands.review import review as review  # docs/api.md lists it in this module
from recallab.study import Study
from recallab.terminal import Outcome, table


@command
def score(
    study: Study,
    data: Data = None,
    out: Annotated[
        Path | None, typer.Option(help="The table to write. Default: results/scored.csv.")
    ] = None,
    ann: Annotated[
        Path | None, typer.Option(help="Also write TotalRecall .ann files into this folder.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Credit exact matches only.")] = False,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Ignore the scores that DATA already has.")
    ] = False,
    studied: Studied = None,
    recalled: Recalled = None,
    subject: Subject = None,
) -> Outcome:
    """Write the recall table with every response scored."""
    from recallab import loading
    from recallab.analysis.data.table import OUTCOMES, flat_categories
    from recallab.analysis.data.write import write_table
    from recallab.analysis.scoring.annotations import write_annotations
    from recallab.analysis.wording import counted
    from recallab.looks import log_use

    out = out or study.results / "scored.csv"
    outputs.check_table(study, out, "scored_item", data)
    if ann is not None:
        outputs.check_folder(study, ann, data)
    dataset = loading.load(study, data, studied, recalled, subject)
    dataset = loading.score_in(study, dataset, exact, rescore)
    log_use(study, dataset, "score")
    annotations = [] if ann is None else write_annotations(dataset, ann)
    write_table(flat_categories(dataset), out)

    events = dataset.events
    totals = events["outcome"].value_counts()
    outcomes = {name: int(totals.get(name, 0)) for name in OUTCOMES}
    methods = {name: n for name, n in events["method"].value_counts().items() if name and n}
    doubtful = int(events["doubtful"].sum())
    people = counted(dataset.lists["subject"].nunique(), "participant")
    lines = [f"Scored {counted(len(dataset.lists), 'list')} of {people}.", ""]
    lines += [table(["Outcome", "Responses"], outcomes.items()), "", *dataset.notices]
    if doubtful:
        again = loading.review_command(data, studied=studied, recalled=recalled, subject=subject)
        lines.append(f"Doubtful responses: {doubtful:,}. Settle them with `{again}`.")
    lines.append(f"Wrote {out}" + (" (simulated data)." if dataset.simulated else "."))
    if ann is not None:
        lines.append(f"Wrote {len(annotations):,} .ann files under {ann}.")
    summary = {
        "out": out,
        "n_lists": len(dataset.lists),
        "n_responses": sum(outcomes.values()),
        "outcomes": outcomes,
        "methods": methods,
        "doubtful": doubtful,
        "annotations": annotations,
        "simulated": dataset.simulated,
        "notices": dataset.notices,
    }
    return Outcome(summary, "\n".join(lines))
