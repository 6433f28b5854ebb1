"""Logging the uses of a preregistered study's data, wherever they are made from."""

from dataclasses import dataclass
from pathlib import Path

from recallab.analysis.data.dataset import LIST_KEY, Dataset
from recallab.analysis.planning.prereg_log import LogEntry, Look, append, read_log
from recallab.analysis.planning.prereg_plan import Plan, load_plan
from recallab.errors import StudyError
from recallab.experiment.archive import PILOTS
from recallab.list_store import ListStore
from recallab.study import Study
from recallab.terminal import say

#: These give out responses or general parameters, and no result, so they spend no error rate.
NO_RESULT = ("read", "score", "power")
#: The key in a DataFrame's `attrs` that says where a preregistered study's data were read from.
READ_FROM = "recallab_read_from"


@dataclass(frozen=True)
class PlannedStudy:
    """A study with a frozen plan, and some data that were given to it."""

    study: Study
    plan: Plan
    dataset: Dataset
    #: Whether they are its own real data, and not simulated, pilots or another study's.
    own: bool

    def look(self, level: float) -> Look:
        from recallab.analysis.planning.prereg_looks import look_at, sample_size

        size = sample_size(self.plan, self.dataset)
        return look_at(size, self.plan, read_log(self.study.prereg), level)

    def log_use(self, use: str) -> None:
        """Log a use other than `analyze`, if the data are the study's own."""
        if self.own:
            look = None if use in NO_RESULT else self.look(self.plan.config["inference"]["level"])
            self.log(use, look)
            if look and not look.planned:
                say("Note: this is an unplanned look at a preregistered study, and is logged.")

    def log(self, use: str, look: Look | None = None, verdict: str = "") -> None:
        lists = self.dataset.lists
        counts = {"participants": lists["subject"].nunique(), "lists": len(lists)}
        entry = LogEntry(use=use, revision=self.plan.revision, look=look, verdict=verdict, **counts)
        try:
            append(entry, self.study.prereg)
        except OSError as error:
            # A finished study may be archived where nothing can be written.
            seen = {one.look.size for one in read_log(self.study.prereg) if one.look}
            problem = f"This use of the data cannot be logged in {self.study.prereg}"
            if look and not look.last and look.size not in seen:
                raise StudyError(
                    f"{problem} ({error.strerror}), so the result is not shown. Work in a copy of "
                    "the study that can be written to."
                ) from None
            say(f"Note: {problem} ({error.strerror}).")


def planned_study(study: Study, dataset: Dataset, origin: Path | None) -> PlannedStudy | None:
    """The plan is that of the study in which `origin` lies, or else that of `study`."""
    around = map(Study, (origin, *origin.parents) if origin else ())
    home = next((one for one in around if one.prereg.is_dir()), study)
    if home.folder.resolve() == study.folder.resolve():
        home = study
    if (plan := load_plan(home.prereg)) is None:
        return None
    return PlannedStudy(home, plan, dataset, _is_own(home, plan, dataset, origin))


def origin_of(source: object, dataset: Dataset) -> Path | None:
    """Where the data were read from, even if they have been a DataFrame since."""
    read_from = getattr(source, "attrs", {}).get(READ_FROM)
    return Path(read_from) if read_from else dataset.origin


def log_use(study: Study, dataset: Dataset, use: str, source: object = None) -> None:
    if planned := planned_study(study, dataset, origin_of(source, dataset)):
        planned.log_use(use)


def _is_own(study: Study, plan: Plan, dataset: Dataset, origin: Path | None) -> bool:
    if dataset.simulated:
        return False
    data = study.data.resolve()
    if origin and (origin == study.folder.resolve() or origin.is_relative_to(data)):
        return not origin.is_relative_to(data / PILOTS)
    for other in map(Study, (origin, *origin.parents) if origin else ()):
        inside = origin and (origin == other.folder or origin.is_relative_to(other.data))
        if inside and other.config_file.exists() and other.lists.is_dir():
            return False
    # An export or a table is known by its words, since its codes and its place may be any.
    studied = dataset.events[dataset.events["trial_type"] == "study"]
    firsts = studied.merge(dataset.lists[LIST_KEY].drop_duplicates("subject"))
    shown = set(firsts["item"].str.casefold().groupby(firsts["subject"]).agg(tuple))
    store = ListStore(Study(study.folder))  # overrides describe these data, and not the study
    return any(
        tuple(word.casefold() for word in one.words) in shown
        for slot in store.slots() or range(1, plan.participants + 1)
        for session in store.stored(slot) or store.complete(slot, [])
        for one in session
    )
