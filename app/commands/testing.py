"""A testing day: check, run, status and withdraw."""

from collections import Counter
from typing import Annotated

import typer

from recallab.commands.command import command
from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome, say, table

Windowed = Annotated[bool, typer.Option("--windowed", help="Do not fill the screen.")]


@command
def check(study: Study, windowed: Windowed = False) -> Outcome:
    """Check this computer before a testing day."""
    from recallab.readiness import FAILED, findings

    study.warn_if_bare()
    found = list(findings(study, windowed))
    ready = all(finding.state != FAILED for finding in found)
    lines = [f"{state:8} {name:13} {detail}" for name, state, detail in found]
    verdict = "Ready to test." if ready else "Not ready: mend what FAILED, and check again."
    data = {"ready": ready, "checks": [finding._asdict() for finding in found]}
    return Outcome(data, "\n".join([*lines, "", verdict]), failed=not ready)


@command
def run(
    study: Study,
    subject: Annotated[
        str | None, typer.Argument(metavar="ID", help="Default: ask, and offer the next one.")
    ] = None,
    session: Annotated[
        int | None, typer.Option(min=1, help="Default: the one that is unfinished, or the next.")
    ] = None,
    windowed: Windowed = False,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="A short try that never counts as data.")
    ] = False,
) -> Outcome:
    """Run or resume a session. Ctrl+Shift+P pauses it."""
    from recallab.sitting import sit

    study.warn_if_bare()
    if not (sitting := sit(study, subject, session, windowed, pilot)):
        return Outcome({"subject": None}, "No session was started.")
    path, record = sitting
    if record.declined:
        text = "Consent was refused, so nothing was kept. The ID and its lists are free again."
        return Outcome({"subject": None, "declined": True}, text)
    header, summary = record.header, record.summary()
    text = (
        f"{header.subject}, session {header.session}: "
        f"{'finished' if record.finished else 'stopped'} with {len(summary['clean'])} of "
        f"{summary['planned']} lists in {summary['minutes']:g} minutes; "
        f"{summary['late_frames']} of {summary['timed_screens']} timed screens were late.\n"
        f"Saved in {path}."
    )
    if record.restored:
        text += (
            "\nSomething replaced or deleted the journal during the session, and it was put back "
            "whole. Check the rest of data/, and pause any sync program while you test."
        )
    if missed := summary["markers_missed"]:
        text += f"\nA marker device failed and missed {missed} markers. The journal has them all."
    if pilot:
        text += f"\nThis was a pilot, and never counts as data. `recallab score {path}` scores it."
    elif not record.finished:
        text += f"\nStart {header.subject} again to go on."
    who = header.model_dump(include={"subject", "session", "slot", "pilot"})
    return Outcome({**who, "journal": path, **summary}, text)


@command
def status(study: Study) -> Outcome:
    """Who is done, interrupted or flagged, and the balance of conditions."""
    from recallab.overview import overview

    study.warn_if_bare()
    data = overview(study)
    parts = ["No sessions yet. Start one with `recallab run`."]
    if sessions := data["sessions"]:
        rows = [
            [
                one["subject"],
                f"{one['session']}/{one['sessions']}",
                f"{one['slot']} {one['group'] or ''}".strip(),
                one["state"],
                f"{one['lists']}/{one['planned']}",
                f"{one['minutes']:.0f}",
                "; ".join(one["flags"] + [f'"{note}"' for note in one["notes"]]),
            ]
            for one in sessions
        ]
        states = Counter(one["state"] for one in sessions)
        totals = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
        parts = [
            table(["ID", "Session", "Set", "State", "Lists", "Minutes", "Flags and notes"], rows),
            table(["Condition", "Clean lists"], data["conditions"].items()),
            *([table(["Group", "Participants"], data["groups"].items())] if data["groups"] else []),
            f"Participants: {data['participants']}. Sessions: {totals}.",
        ]
    if data["pilots"]:
        parts.append(f"Pilots, which never count: {data['pilots']}.")
    parts += [f"Problem: {problem}" for problem in data["problems"]] + data["notices"]
    return Outcome(data, "\n\n".join(parts))


@command
def withdraw(
    study: Study,
    subject: Annotated[str, typer.Argument(metavar="ID")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
    person: Annotated[
        str | None,
        typer.Option(metavar="TOKEN", help="Erase only if the ID is this person's."),
    ] = None,
) -> Outcome:
    """Erase one person's data for good, and free their lists."""
    from recallab.analysis.wording import counted
    from recallab.files.folders import files_in
    from recallab.withdrawal import erase, plan, remains

    withdrawal = plan(study, subject, person)
    subject = withdrawal.subject
    who = f"{subject} ({'; '.join(map(str, withdrawal.people))})"
    what = f"{counted(len(withdrawal.files), 'file')} of {who}"
    tested = [one.token for one in withdrawal.people if not one.pilot]
    if tested:
        what += ", their transcripts and review decisions, and every analysis and export"
    if withdrawal.shared_id:
        what += f". The other person called {subject} is kept"
    if not yes:
        say(f"This erases {what}. It cannot be undone.")
        if not typer.confirm("Erase?", err=True):
            raise StudyError("Nothing was erased.")
    erase(study, withdrawal)

    left = remains(study, withdrawal) if tested else []
    kept = sorted({path.relative_to(study.results).parts[0] for path in files_in(study.results)})
    lines = [f"Erased {what}."]
    lines += [f"NOT erased, and may hold their data: {path}. Delete or remake it." for path in left]
    if kept:
        lines.append(f"Kept in results/: {', '.join(kept)}. Delete any that holds their data.")
    lines += [
        f"In any other copy of the study, run `recallab withdraw {subject} --person {token}`, "
        "which cannot erase someone else with that ID. Delete backups and shared exports yourself."
        for token in tested
    ]
    data = {"subject": subject, "people": tested, "erased": withdrawal.files}
    return Outcome(data | {"kept": kept, "remaining": left}, "\n".join(lines))
