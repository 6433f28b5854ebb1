"""A report on some data, with all that the study folder adds: config, reviews, pool and plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from recallab import loading
from recallab.analysis.planning.prereg import departures
from recallab.analysis.planning.prereg_log import Look, read_log
from recallab.analysis.planning.prereg_looks import look_departures
from recallab.analysis.report.preregistration import Preregistration
from recallab.analysis.report.report import Report
from recallab.analysis.report.results import AnalysisSettings, Request, analyse
from recallab.analysis.scoring.decisions import review_folders
from recallab.analysis.threads import one_blas_thread
from recallab.files.errors import FileError
from recallab.files.stored import digest
from recallab.looks import PlannedStudy, origin_of, planned_study
from recallab.method import method
from recallab.model.interface import Model
from recallab.stimuli.errors import StimulusError
from recallab.study import Study
from recallab.study_lists import study_pool

Data: TypeAlias = pd.DataFrame | str | Path | None


@one_blas_thread()
def report_on(
    study: Study,
    data: Data,
    by: Sequence[str],
    seed: int | None = None,
    models: Sequence[str | Model] = (),
    **columns: Any,
) -> Report:
    """`columns` are the `studied`, `recalled` and `subject` of `loading.load`."""
    settings = AnalysisSettings(**dict(study.config) | ({} if seed is None else {"seed": seed}))
    chosen, dataset = method(study, models), loading.load(study, data, **columns)
    decisions = {
        f"review/{path.name}": digest(path)
        for folder in review_folders(dataset.origin, study.review)
        for path in sorted(folder.glob("*.json"))
    }
    vectors, notices = _vectors(study)
    dataset = replace(
        dataset, sources=dataset.sources | decisions, notices=dataset.notices + notices
    )
    planned = planned_study(study, dataset, origin_of(data, dataset))
    look = planned.look(chosen.inference.level) if planned and planned.own else None
    if look:
        at_look = chosen.inference.model_copy(update={"level": look.level})
        chosen = replace(chosen, inference=at_look)
    request = Request(
        dataset=loading.score_in(study, dataset),
        score_exactly=partial(loading.score_in, study, dataset, exact=True),
        settings=settings,
        method=chosen,
        by=list(dict.fromkeys(by)),
        vectors=vectors,
        scored_before={"scored_item", "outcome"} <= set(dataset.events),
        how_to_review=_how_to_review(study, data, columns),
    )
    results = analyse(request)
    if planned:
        if look:
            planned.log("analyze", look, results.comparison.verdict)
        request = replace(request, preregistration=_preregistration(planned, study, look))
    return Report(replace(results, request=request))


def _how_to_review(study: Study, data: Data, columns: dict[str, str | None]) -> str:
    if isinstance(data, pd.DataFrame):
        return "Save the table as a file, and give that to `recallab review`."
    command = loading.review_command(data, **columns)
    here = data is not None or study.folder.resolve() == Path.cwd()
    return f"Run `{command}`" + ("." if here else " in the study's folder.")


def _vectors(study: Study) -> tuple[dict[str, Any], list[str]]:
    """Only semantic clustering needs the pool, so losing it must not stop an analysis."""
    try:
        pool = study_pool(study)
    except (FileError, StimulusError, OSError) as problem:
        return {}, [f"Semantic clustering is left out, as the pool cannot be read. {problem}"]
    return {} if pool.vectors is None else dict(zip(pool.words, pool.vectors, strict=True)), []


def _preregistration(planned: PlannedStudy, study: Study, look: Look | None) -> Preregistration:
    log = read_log(planned.study.prereg) if look else []
    found = departures(planned.plan, study.config.model_dump(mode="json"), planned.dataset)
    found += dict.fromkeys(look_departures(log))
    return Preregistration(planned.plan, found, log, look, study.config.inference.level)
