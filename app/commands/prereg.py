"""Freezing a study's plan before its data exist."""

from datetime import datetime, timezone
from typing import Annotated

import typer

from recallab.commands.command import command
from recallab.commands.setup import MAX_PARTICIPANTS, PARTICIPANTS
from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome, table

Looks = Annotated[
    list[int] | None,
    typer.Option(
        "--look",
        metavar="N",
        min=3,
        max=MAX_PARTICIPANTS,
        help="An interim analysis after N participants. Repeatable. Default: as already planned.",
    ),
]
NEW_RULE = "the primary test was I→B against the Hebbian fit and is now of TD's two terms"


@command
def prereg(
    study: Study,
    participants: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MAX_PARTICIPANTS,
            help=f"How many will be tested. Default: as already planned, or {PARTICIPANTS}.",
        ),
    ] = None,
    amend: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Freeze a changed plan beside the earlier one."),
    ] = None,
    look: Looks = None,
    no_looks: Annotated[
        bool, typer.Option("--no-looks", help="Drop the interim analyses that were planned.")
    ] = False,
) -> Outcome:
    """Freeze the plan under prereg/, and draft a preregistration from it."""
    from importlib.metadata import version

    from recallab.analysis.planning.prereg_draft import draft
    from recallab.analysis.planning.prereg_plan import (
        Freezing,
        Plan,
        checked_looks,
        load_plan,
        plan_path,
        save_plan,
    )
    from recallab.analysis.planning.spending import nominal_levels
    from recallab.analysis.wording import counted
    from recallab.experiment.archive import survey
    from recallab.files.stored import write_atomic
    from recallab.list_store import ListStore

    study.warn_if_bare()
    if look and no_looks:
        raise StudyError("--look and --no-looks do not go together.")
    store, inference = ListStore(study), study.config.inference
    store.check()
    sample = store.sample()  # a plan whose lists cannot be made is not worth freezing
    old = load_plan(study.prereg)
    participants = participants or (old.participants if old else PARTICIPANTS)
    looks = look or (old.looks if old and not no_looks else ())
    plan = Plan(
        participants=participants,
        looks=checked_looks(looks, participants, inference.min_participants),
        config=study.config.model_dump(mode="json"),
        recipe=store.recipe,
        software=version("recallab"),
        history=(),
    )
    changes = tuple(plan.changes_from(old)) if old else ()
    reason = (amend or "").strip()
    if old and old.has_former_rule and (changes or reason):
        changes += (NEW_RULE,)
    if changes and old and not reason:
        raise StudyError(
            f"A plan was frozen on {old.frozen_at}, and is never overwritten. Since then: "
            f"{'; '.join(changes)}. To freeze these changes as an amendment, add --amend REASON."
        )

    fresh = bool(changes) or not old
    if old and not changes:
        plan = old
    else:
        headers = [one.header for one in survey(study.data).sessions]
        freezing = Freezing(
            at=datetime.now(timezone.utc).replace(microsecond=0),
            tested=len({header.person for header in headers if not header.simulated}),
            reason=reason if old else "",
            changes=changes,
        )
        plan = plan.model_copy(update={"history": (*(old.history if old else ()), freezing)})
    text = draft(plan, sample)
    if fresh:
        save_plan(plan, study.prereg)
    frozen, drafted = (
        plan_path(study.prereg, plan.revision),
        study.prereg / f"draft_{plan.revision}.md",
    )
    # Today's draft would misstate a plan that registered the former rule.
    if not (drafted.exists() or plan.has_former_rule):
        write_atomic(drafted, text)

    lines = [
        f"{'Froze the' if fresh else 'Nothing has changed since the'} plan for "
        f"{plan.participants:,} participants in {frozen} ({plan.frozen_at}).",
        f"Fill in the parts of {drafted} that are marked TO COMPLETE, and register both files.",
    ]
    if tested := plan.history[-1].tested:
        lines.append(
            f"Note: {counted(tested, 'participant')} had been tested. The report will say so."
        )
    if plan.has_former_rule:
        lines[1] = (
            f"It was frozen with recallab {plan.software}, and the verdict's rule has changed "
            "since. The report gives both. To register the new rule, add --amend REASON."
        )
    levels = nominal_levels(plan.sizes, inference.level)
    if plan.looks:
        rows = zip(plan.sizes, map("{:.3g}".format, levels), strict=True)
        lines.append("\n" + table(["Analyse after", "Level of the tests"], rows))
    data = {
        "plan": frozen,
        "draft": drafted,
        "revision": plan.revision,
        "participants": plan.participants,
        "looks": [{"participants": n, "level": x} for n, x in zip(plan.sizes, levels, strict=True)],
        "frozen_at": plan.frozen_at,
        "sha256": plan.sha256,
    }
    return Outcome(data, "\n".join(lines))
