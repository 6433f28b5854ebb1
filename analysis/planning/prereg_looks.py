"""Which look at a preregistered study some data are, and what is said of it.

Every look spends some of the plan's error rate, whether it was planned or not.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from recallab.analysis.data.dataset import Dataset
from recallab.analysis.inference.verdict import INCONCLUSIVE
from recallab.analysis.planning.prereg_log import LogEntry, Look
from recallab.analysis.planning.prereg_plan import Plan, stamp
from recallab.analysis.planning.spending import nominal_levels
from recallab.analysis.wording import series

SPENDING = "Lan and DeMets's (1983) spending function of the O'Brien-Fleming type"


def sample_size(plan: Plan, dataset: Dataset) -> float:
    """Participants before exclusions, each weighted by the share of their sessions begun."""
    lists, sessions = (plan.config["session"][key] for key in ("lists", "sessions"))
    own = dataset.lists.groupby("subject")["session"]
    # A table may lack the sessions, and number its lists straight through.
    begun = np.maximum(own.nunique(), np.ceil(own.size() / lists))
    return float(begun.clip(upper=sessions).sum() / sessions)


def look_at(size: float, plan: Plan, log: Sequence[LogEntry], level: float) -> Look:
    """The look that a sample of this size is, after those in the log. `level` is the error rate."""
    taken = [entry.look for entry in first_looks(log) if entry.look]
    # A sample no larger than one already seen, as after a withdrawal, is that look again.
    if not (look := next((one for one in taken if one.size >= size), None)):
        if taken and taken[-1].last:  # no amendment reopens a study after its final look
            return Look(size=size, out_of=taken[-1].out_of, planned=False, level=0)
        # Once a result is known, amending the plan to a smaller sample must not raise the level.
        out_of = max([plan.participants, *(one.out_of for one in taken)])
        planned = size >= plan.participants or size in plan.looks
        look = Look(size=size, out_of=out_of, planned=planned, level=0)
    # A planned look counts even if it was skipped, so the levels are those of the draft.
    fractions: dict[float, float] = {n: n / look.out_of for n in plan.looks}
    fractions |= {one.size: one.size / one.out_of for one in (*taken, look)}
    sizes = sorted(n for n in fractions if n <= look.size)
    levels = nominal_levels(sizes, level, [fractions[n] for n in sizes])
    return look.model_copy(update={"level": levels[-1]})


def first_looks(log: Sequence[LogEntry]) -> Iterator[LogEntry]:
    """The entries that showed the result of more data than any before them."""
    largest = 0.0
    for entry in log:
        if entry.look and entry.look.size > largest:
            largest = entry.look.size
            yield entry


def look_departures(log: Sequence[LogEntry]) -> Iterator[str]:
    firsts = [(entry, entry.look) for entry in first_looks(log) if entry.look]
    for entry, look in firsts:
        if not look.planned:
            yield (
                f"The result was looked at with {_sample(look)}, which was not planned "
                f"(`{entry.use}`, {stamp(entry.at)})."
            )
    for entry in log:
        decided = entry.verdict not in ("", INCONCLUSIVE)
        if decided and entry.look and entry.look.planned and entry.look.size < firsts[-1][1].size:
            yield f"Testing went on after the verdict `{entry.verdict}` with {_sample(entry.look)}."


def describe_look(look: Look, plan: Plan, verdict: str, level: float) -> str:
    """What a reader must know before the verdict's reason. Nothing, for a study's only look."""
    if look.level == level:
        return ""
    if look.last and not look.level:
        return (
            "These data get no verdict, because an earlier look at the whole planned sample spent "
            "all of the error rate. The study's result is that of the earlier sample."
        )
    kind = "an unplanned" if not look.planned else "the final" if look.last else "a planned interim"
    text = (
        f"This is {kind} look, with {_sample(look)}. To keep the error rate of all looks at "
        f"{level:g}, its tests are at {look.level:.3g}."
    )
    if look.out_of > plan.participants:
        return f"{text} The sample was cut after a result had been seen, which does not raise that."
    if look.last:
        return text
    stops = look.planned and verdict != INCONCLUSIVE
    return f"{text} By the plan, testing {'stops here' if stops else 'goes on'}."


def describe_spending(plan: Plan, log: Sequence[LogEntry]) -> str:
    """For a methods section. Nothing, for a study that planned and had one look."""
    looks = [entry.look for entry in first_looks(log) if entry.look]
    if not plan.looks and all(look.planned for look in looks):
        return ""
    planned = f"Interim looks were planned after {series(map(str, plan.looks or [0]))} participants"
    return (
        f"{planned if plan.looks else 'No interim look was planned'}, and the result was seen with "
        f"{series(f'{look.size:g}' for look in looks)} participants. The error rate was spent over "
        f"all of those looks by {SPENDING}, for each of the two conclusions. Intervals and p "
        "values are not adjusted for the looks, and a study that stops early tends to "
        "overestimate its effect."
    )


def _sample(look: Look) -> str:
    return f"{look.size:g} of {look.out_of} participants"
