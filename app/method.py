"""How a study's data are analysed: its config, what `--set` holds fixed, and the user's models."""

from collections.abc import Sequence

from recallab import people
from recallab.analysis.data.dataset import LIST_KEY
from recallab.analysis.inference import rates
from recallab.analysis.inference.compare import LABELS
from recallab.analysis.inference.evidence import Method
from recallab.errors import StudyError
from recallab.model.interface import Model
from recallab.study import Study

#: A model's name heads a column in the tables, beside these.
_TAKEN = {
    *(*LABELS, *rates.COLUMNS, *LIST_KEY),
    *("observed", "scope", "group", "kind", "name", "label", "ok"),
    *("row", "source", "target", "cue", "condition", "used", "weight"),
}


def method(study: Study, own: Sequence[str | Model] = ()) -> Method:
    models = people.models(study, ["td", *own])[1:]
    if clash := _TAKEN & {model.name for model in models}:
        raise StudyError(
            f"A further model cannot be called {min(clash)}: the report uses that name."
        )
    return Method(
        study.config.inference,
        study.config.model,
        frozenset(people.given(study)),
        {model.name: model for model in models},
        # Losing the pool must not stop an analysis. The report says that it could not be read.
        people.as_seen(study, pool_needed=False),
    )
