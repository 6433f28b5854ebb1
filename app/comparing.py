"""A comparison of models on a study's data, and its files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from recallab import people
from recallab.analysis.data.write import write_table
from recallab.analysis.inference.model_comparison import ModelComparison
from recallab.analysis.measures.recalls import Recalls
from recallab.errors import StudyError
from recallab.model.interface import Model
from recallab.study import Study

DEFAULT = ("hebbian", "td", "hebbian-all", "td-all")
FIGURE = "comparison.png"


def named(
    study: Study, rules: Sequence[str | Model] | Mapping[str, str | Model]
) -> dict[str, Model]:
    """The models, under their own names or those of a mapping."""
    models = people.models(study, list(rules.values() if isinstance(rules, Mapping) else rules))
    names = list(rules) if isinstance(rules, Mapping) else [model.name for model in models]
    if twice := [name for name in names if names.count(name) > 1]:
        raise StudyError(
            f"Two models are called {twice[0]}. Give one of them another `name`, or "
            'in Python name them in a dict, such as {"full": one, "simple": other}.'
        )
    if not names:
        raise StudyError("Name at least one model.")
    return dict(zip(names, models, strict=True))


def save(found: ModelComparison, recalls: Recalls, simulated: bool, folder: Path) -> None:
    from recallab.analysis.report import style
    from recallab.analysis.report.comparison_figure import comparison_figure

    subjects = pd.Index(recalls.lists["subject"].unique(), name="subject")
    each = found.held_out.log_likelihoods.set_axis(subjects).rename_axis(columns="model")
    tables = {
        "models": found.table,
        "participants": each.stack().rename("log_likelihood").reset_index(),
        "estimates": pd.DataFrame([{"model": k, **f.estimates} for k, f in found.fits.items()]),
        "checks": found.checks,
        "lags": found.lags,
        "starts": found.starts,
    }
    figure = comparison_figure(found, simulated)
    for path in folder / FIGURE, (folder / FIGURE).with_suffix(".pdf"):
        style.save(figure, path)
    for name, table in tables.items():
        write_table(table.assign(simulated=simulated), folder / f"comparison_{name}.csv")
