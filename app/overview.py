"""Where a study stands, from the first and last line of each journal."""

from collections import Counter
from typing import Any

from recallab.analysis.measures.config import Exclusions
from recallab.experiment.archive import survey
from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.header import Header
from recallab.experiment.record import read_summary
from recallab.locks import is_running
from recallab.study import Study

#: The share of timed screens that may be late before the computer deserves a look.
LATE_SHARE = 0.05


def overview(study: Study) -> dict[str, Any]:
    archive = survey(study.data)
    problems = archive.problems
    if len({one.header.simulated for one in archive.sessions}) > 1:
        problems.append("Real and simulated sessions are mixed. Move one kind out of data/.")
    sessions = []
    conditions: Counter[str] = Counter()
    for path, header in archive.sessions:
        try:
            summary = read_summary(path)
        except SessionError as error:
            problems.append(str(error))
            continue
        state = "done" if summary["finished"] else "interrupted"
        if state != "done" and is_running(study, header.subject, path):
            state = "running"
            summary["interrupted"] = set(summary["interrupted"]) - {summary.get("under_way")}
        planned = header.numbered_lists()
        conditions.update(planned[number].condition for number in summary["clean"])
        sessions.append(
            {
                "subject": header.subject,
                "person": header.person,
                "session": header.session,
                "sessions": header.sessions,
                "slot": header.slot,
                "group": header.group,
                "state": state,
                "lists": len(summary["clean"]),
                "planned": summary["planned"],
                "minutes": summary["minutes"],
                "late_frames": summary["late_frames"],
                "flags": _flags(header, summary, study.config.exclusions),
                "notes": summary["notes"],
            }
        )
    group_of = {one["subject"]: one["group"] for one in sessions}
    return {
        "participants": len(group_of),
        "sessions": sessions,
        "conditions": dict(sorted(conditions.items())),
        "groups": dict(Counter(filter(None, group_of.values()))),
        "pilots": len(archive.pilots),
        "problems": problems,
        "notices": archive.notices,
    }


def _flags(header: Header, summary: dict[str, Any], rules: Exclusions) -> list[str]:
    """Early warnings. Only `analyze`, which scores the words, decides what is left out."""
    sums, lists, config = summary["sums"], len(summary["clean"]), header.config
    right = summary["sums_right"] / max(sums, 1)
    judged = lists >= rules.min_lists_judged
    typed = config["session"]["recall"] == "typed"
    settings, planned = SessionSettings.stored(config), header.numbered_lists()
    with_sums = sum(bool(settings.of_list(planned[n]).timing.distractor) for n in summary["clean"])
    interrupted = len(summary["interrupted"])
    flags = {
        "simulated": header.simulated,
        f"{interrupted} {'list' if interrupted == 1 else 'lists'} interrupted": interrupted,
        "took notes": summary["answers"].get("took_notes"),
        "noticed a pattern": summary["answers"].get("noticed_pattern"),
        f"{right:.0%} of sums right": (
            sums >= rules.min_problems_judged and right < rules.min_distractor_accuracy
        ),
        "few sums answered": judged and sums < with_sums / 2,
        f"{summary.get('markers_missed')} markers missed": summary.get("markers_missed"),
        "few words recalled": judged and typed and summary["responses"] < rules.min_recalls * lists,
        f"{summary['late_frames']} late frames": (
            summary["late_frames"] > LATE_SHARE * summary["timed_screens"]
        ),
        f"a word {summary['onset_error']:.1f} s off time": (
            summary["onset_error"] > rules.max_onset_error
        ),
    }
    return [flag for flag, raised in flags.items() if raised]
