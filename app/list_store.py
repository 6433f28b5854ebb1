"""A study's `lists/` folder: one file per participant slot, and a record of what made them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field

from recallab.errors import StudyError
from recallab.files.stored import read_versioned, write_atomic
from recallab.stimuli.list_sheet import first_edit
from recallab.stimuli.lists import ListSet
from recallab.stimuli.recipe import Recipe, changes
from recallab.study import MADE_FROM, Study
from recallab.study_lists import StudyLists

FORMAT = 1
SHEET = "all_lists.csv"
#: Syncing a file is mostly waiting, which many files can do together.
WRITERS = 16
#: Participants from each group, over whom conditions and cues even out.
SAMPLED = 12


class _File(BaseModel):
    format: int = FORMAT


class _MadeFrom(_File):
    #: Slots that someone had been run on before this recipe was adopted.
    kept: list[int] = []
    recipe: Recipe
    config_format: int = 1


class _Slot(_File):
    sessions: ListSet = Field(min_length=1)


File = TypeVar("File", bound=_File)


def preview(study: Study, slots: Iterable[int]) -> list[ListSet]:
    """The lists that these slots get under the study's config, with nothing written."""
    store = ListStore(study)
    return [store.complete(slot, [] if store.changes else store.stored(slot)) for slot in slots]


class ListStore:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.maker = StudyLists(study)
        self.recipe = self.maker.recipe()
        self._made_from = _read(study.lists / MADE_FROM, _MadeFrom)
        #: How the config and pool differ from those that made the stored lists.
        self.changes = changes(self._made_from.recipe, self.recipe) if self._made_from else []

    @property
    def kept(self) -> list[int]:
        return self._made_from.kept if self._made_from else []

    def slots(self) -> list[int]:
        numbers = (path.stem.removeprefix("set_") for path in self.study.lists.glob("set_*.json"))
        return sorted({int(number) for number in numbers if number.isdecimal()})

    def stored(self, slot: int) -> ListSet:
        file = _read(self._path(slot), _Slot)
        return file.sessions if file else []

    def complete(self, slot: int, earlier: ListSet) -> ListSet:
        sessions = self.study.config.session.sessions
        return self.maker.list_set(slot, sessions, earlier)[:sessions]

    def sample(self) -> list[ListSet]:
        """The lists of enough participants to stand for the study, as the config makes them."""
        count = len(self.maker.participants) or SAMPLED * max(len(self.study.config.groups), 1)
        return [self.complete(slot, []) for slot in range(1, count + 1)]

    def sheet_edit(self) -> str:
        """What to tell someone who has edited the sheet that is only there to be read."""
        path, language = self.study.lists / SHEET, self.study.config.stimuli.language
        if not path.is_file() or not (row := first_edit(path, self.stored, language)):
            return ""
        return (
            f"lists/{SHEET} has been edited (row {row}), but it is only a view: nobody is shown "
            "those edits. To run lists of your own, give `design:` a sheet with the columns list, "
            "position and word."
        )

    def check(self) -> None:
        if self.changes:
            self._refuse(
                f"The lists in lists/ were made from other settings: {'; '.join(self.changes)}. "
                f"Put the old values back (lists/{MADE_FROM} has them)"
            )

    def _refuse(self, problem: str) -> None:
        lasting = " --set holds for one command; a lasting change belongs in config.yaml."
        raise StudyError(
            f"{problem}, or adopt the new ones with `recallab lists --replace`, which keeps the "
            f"lists of everyone who has been run.{lasting if self.study.overrides else ''}"
        )

    def write(self, slots: Iterable[int], replace: bool = False) -> dict[int, ListSet]:
        """These slots' lists, saved. Only `replace` lets new settings in, for unused slots."""
        if not replace:
            self.check()
        adopting = replace or self._made_from is None
        given = self._given() if adopting else {}
        kept = self._to_keep(given, replace) if adopting else self.kept

        # Everything is made before anything is written, so that a refusal changes nothing.
        made, unsaved = {}, []
        for slot in sorted({*slots, *given}):
            stored = self.stored(slot) if slot in given or not replace else []
            if not stored and slot in kept and not adopting:
                raise StudyError(
                    f"lists/{self._path(slot).name} is missing. Restore it, or rebuild it from "
                    "that person's journals with `recallab lists --replace`."
                )
            made[slot] = self.complete(slot, stored or given.get(slot, []))
            if len(made[slot]) > len(stored):
                unsaved.append(slot)

        if replace:
            for slot in set(self.slots()) - set(given):
                self._path(slot).unlink()
        if adopting:
            version = self.study.config.format
            self._made_from = _MadeFrom(kept=kept, recipe=self.recipe, config_format=version)
            self.changes = []
            write_atomic(self.study.lists / MADE_FROM, self._made_from.model_dump_json(indent=1))
        texts = (_Slot(sessions=made[slot]).model_dump_json() for slot in unsaved)
        with ThreadPoolExecutor(WRITERS) as writers:
            list(writers.map(write_atomic, map(self._path, unsaved), texts))
        return made

    def _path(self, slot: int) -> Path:
        return self.study.lists / f"set_{slot:03}.json"

    def _given(self) -> dict[int, ListSet]:
        """The sessions that people have been run on, by slot, as their journals hold them."""
        from recallab.experiment.archive import survey

        archive = survey(self.study.data)
        if archive.unreadable:
            raise StudyError("\n".join(archive.unreadable.values()))
        headers = [one.header for one in archive.sessions]
        given: dict[int, ListSet] = {}
        for header in sorted(headers, key=lambda header: header.session):
            if header.slot is not None:
                sessions = given.setdefault(header.slot, [])
                if header.session == len(sessions) + 1:
                    sessions.append(list(header.lists))
        return given

    def _to_keep(self, given: dict[int, ListSet], replace: bool) -> list[int]:
        """The slots whose lists the config does not make. Without `replace` there may be none."""
        slots = given if replace else {*given, *self.slots()}
        known = {slot: self.stored(slot) or given[slot] for slot in sorted(slots)}
        other = [
            slot
            for slot, sessions in known.items()
            if sessions != self.maker.list_set(slot, len(sessions))
        ]
        if other and not replace:
            self._refuse(
                f"lists/{MADE_FROM} is missing, and the config and pool no longer make the lists "
                f"of set {other[0]}. Restore lists/, or put the old settings back"
            )
        return other


def _read(path: Path, schema: type[File]) -> File | None:
    if not path.exists():
        return None
    damaged = StudyError(
        f"lists/{path.name} is damaged. Restore it from a copy, or delete it and run "
        "`recallab lists` to make it again."
    )
    return read_versioned(path, FORMAT, schema.model_validate, damaged)
