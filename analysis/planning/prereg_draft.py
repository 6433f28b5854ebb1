"""The text of a preregistration, written from a frozen plan."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from statistics import fmean
from typing import Any

from jinja2 import Environment, StrictUndefined
from pydantic import TypeAdapter

from recallab.analysis.inference import description
from recallab.analysis.inference.config import RIVALS, Inference
from recallab.analysis.planning.prereg_looks import SPENDING
from recallab.analysis.planning.prereg_plan import Plan, stamp
from recallab.analysis.planning.spending import nominal_levels
from recallab.analysis.wording import arrows, counted
from recallab.experiment.config import SessionSettings
from recallab.experiment.duration import session_minutes
from recallab.model.parameters import MECHANISMS
from recallab.stimuli.designs import FILLER, Condition
from recallab.stimuli.lists import ListSet, StudyList
from recallab.stimuli.pairs import KINDS, critical_pairs, tests_td
from recallab.stimuli.recipe import designs

TEMPLATE = Path(__file__).with_name("prereg.md.jinja")


def draft(plan: Plan, sample: Sequence[ListSet]) -> str:
    """Markdown. What only the researchers can say is marked TO COMPLETE.

    `sample` has the lists of enough participants to stand for the study.
    """
    sessions = [lists for own in sample for lists in own]
    lists = [one for own in sessions for one in own if not one.practice]
    settings = SessionSettings.stored(plan.config)
    inference = Inference(**plan.config["inference"])
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "plain": _plain,
        "percent": _percent,
        "stamp": stamp,
        "counted": counted,
    }
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        plan=plan,
        models=description.describe_models(plan.config["model"].get("mechanisms", ())),
        transition_tests=description.describe_transition_tests(),
        verdict=description.describe(inference),
        rivals={name: MECHANISMS[name] for name in RIVALS},
        limits=description.LIMITS,
        spending=SPENDING,
        levels=dict(zip(plan.sizes, nominal_levels(plan.sizes, inference.level), strict=True)),
        **plan.config,
        pool=plan.recipe.get("stimuli.pool"),
        kinds=list(map(arrows, KINDS)),
        designs=_designs(plan),
        group_names=list(dict.fromkeys(filter(None, (one.group for one in lists)))),
        cells=_cells(settings, lists),
        asked=settings.questions,
        cued=any(one.cue for one in lists),
        tests_td=any(map(tests_td, {one.roles for one in lists})),
        minutes=fmean(session_minutes(settings, own) for own in sessions),
    )


def _designs(plan: Plan) -> list[dict[str, Any]]:
    """The study's design, unless every group has its own, and then the groups'."""
    groups, described = plan.config.get("groups", {}), []
    sharing = [name for name, group in groups.items() if "design" not in group]
    for key, design in designs(plan.recipe).items():
        name = key.removeprefix("groups.").removesuffix(".design")
        users, given = (sharing, plan.config) if key == "design" else ([name], groups[name])
        if groups and not users:
            continue
        one: dict[str, Any] = {"sheet": None, "rows": []}
        one["groups"] = users if len(users) < len(groups) else []
        if isinstance(design, dict):
            one["sheet"] = design | {"name": PureWindowsPath(given["design"]).name}
        else:
            conditions = TypeAdapter(list[Condition]).validate_python(design)
            share = (1 - plan.recipe["stimuli.fillers"]) / sum(c.weight for c in conditions)
            one["rows"] = [_row(condition, share) for condition in conditions]
        described.append(one)
    return described


def _cells(settings: SessionSettings, lists: list[StudyList]) -> list[dict[str, Any]]:
    """What each group and condition runs with. There is one, if they all run alike."""
    own = [one for one in lists if one.condition != FILLER] or lists
    cells = {(one.group or "", one.condition, one.treatment): one for one in own}
    found = [
        {"group": group, "condition": condition, "settings": settings.of_list(one)}
        for (group, condition, _), one in sorted(cells.items(), key=lambda cell: cell[0][:2])
    ]
    alike = len({(*settings.of_list(one).facts().values(),) for one in cells.values()}) == 1
    return found[:1] if alike else found


def _row(condition: Condition, share_per_weight: float) -> list[str]:
    cues = {cue: fmean(one == cue for one in condition.cues) for cue in condition.cues}
    pairs = [pair for pair in critical_pairs(condition.roles) if not pair.backward]
    return [
        _plain(condition.name),
        f"`{' '.join(condition.roles)}`",
        _percent(condition.weight * share_per_weight),
        ", ".join(f"{cue or 'none'} ({_percent(share)})" for cue, share in cues.items()),
        *(
            ", ".join(f"{pair.source}→{pair.target}" for pair in pairs if pair.kind == kind)
            or "none"
            for kind in KINDS
        ),
    ]


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _plain(text: object) -> str:
    """The user's own text, which Markdown must not read as markup."""
    return re.sub(r"([\\`*\[\]<>|#&~]|\b_|_\b)", r"\\\1", " ".join(str(text).split()))
