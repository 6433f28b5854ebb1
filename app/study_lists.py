"""The lists that each slot gets: its group's design, filled with words or read from a sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

from recallab.config import own_lists
from recallab.errors import StudyError
from recallab.experiment.header import is_id
from recallab.stimuli.assignment import in_blocks, place
from recallab.stimuli.designs import Setting, is_sheet, resolve
from recallab.stimuli.lists import ListMaker, ListSet, StudyList
from recallab.stimuli.own_lists import holds_lists
from recallab.stimuli.pairs import tests_td
from recallab.stimuli.pool import Pool, is_english, load_pool
from recallab.stimuli.recipe import Recipe, designs, recipe
from recallab.stimuli.sheet_maker import SheetMaker
from recallab.study import Study

Maker = ListMaker | SheetMaker


def study_pool(study: Study) -> Pool:
    settings = study.config.stimuli
    return load_pool(study.folder / settings.pool if settings.pool else None, settings.language)


class StudyLists:
    def __init__(self, study: Study) -> None:
        self.study, self.config = study, study.config
        self.pool = study_pool(study)
        self._notices: list[str] = []
        self.main = self._maker(self.config.design)
        #: The makers of the groups that have a design of their own.
        self.own = {
            name: self._maker(group.design)
            for name, group in self.config.groups.items()
            if group.design is not None
        }
        self.makers = [self.main, *self.own.values()]
        sheet = self.main.sheet if isinstance(self.main, SheetMaker) else None
        #: Those whom the sheet has lists for, in the order of their slots.
        self.participants = sheet.participants if sheet else []
        self._sheet_groups = [one[0][-1].group for one in sheet.people.values()] if sheet else []
        self._check_pool()
        self._check_sheets()

    def group(self, slot: int) -> str | None:
        if any(self._sheet_groups):
            return self._sheet_groups[(slot - 1) % len(self._sheet_groups)]
        groups = list(self.config.groups)
        return groups[place(slot, len(groups), self.config.session.rooms).group] if groups else None

    def list_set(
        self, slot: int, sessions: int, earlier: Sequence[list[StudyList]] = ()
    ) -> ListSet:
        """The slot's sessions. Any that are given as `earlier` stay, and so does their group."""
        config = self.config
        group = earlier[0][-1].group if earlier else self.group(slot)
        if len(earlier) < sessions and group not in (*config.groups, *self._sheet_groups, None):
            raise StudyError(f"Set {slot} began in the group {group}. Put it back under groups.")
        spot = place(slot, len(config.groups) or 1, config.session.rooms)
        maker = self.own.get(group or "", self.main)
        made = maker.list_set(slot if self.participants else spot.number, sessions, earlier)
        for session in range(len(earlier), len(made)):
            made[session] = self._arranged(made[session], group, spot.order + session)
        return made

    def recipe(self) -> Recipe:
        config, whole = self.config, recipe(self.main)
        for name, maker in self.own.items():
            own = recipe(maker)
            whole = own | whole | {f"groups.{name}.design": own["design"]}
        more = {
            "groups": list(config.groups),
            "stimuli.blocks": config.stimuli.blocks,
            "session.rooms": (config.groups or config.stimuli.blocks) and config.session.rooms,
        }
        return whole | {key: value for key, value in more.items() if value}

    def sheet_digests(self) -> dict[str, Any]:
        """For a journal's config, in which a sheet's name alone would hide that it was edited."""
        made = designs(self.recipe())
        found = {key: one["sha256"] for key, one in made.items() if isinstance(one, dict)}
        return {"sheets": found} if found else {}

    def words(self) -> list[str]:
        """Every word that may be shown."""
        given = [word for one in self.makers if isinstance(one, SheetMaker) for word in one.words]
        return list(dict.fromkeys([*given, *(self.pool.words if self.uses_pool else ())]))

    @property
    def uses_pool(self) -> bool:
        return any(isinstance(one, ListMaker) or one.practice for one in self.makers)

    def remarks(self) -> list[str]:
        """What whoever makes the lists should know of them."""
        makers = [one for one in self.makers if isinstance(one, ListMaker)]
        patterns = (one.roles for maker in makers for one in maker.design.conditions)
        remarks = list(self._notices)
        if makers and not any(map(tests_td, patterns)):
            remarks.append("No pattern has an I->B pair, so this design cannot give a verdict.")
        if any(isinstance(one, SheetMaker) and one.practice for one in self.makers):
            remarks.append(
                "The sheet has no list called practice, so practice takes its words from the pool. "
                "For none, set session.practice to 0."
            )
        return remarks

    def slot_of(self, subject: str) -> int | None:
        """The slot of the sheet's participant whom this ID names, as 7 is by 7, P007 and P7-2."""
        names = [name.lower() for name in self.participants]
        numbered = re.fullmatch(r"[a-z]*0*(\d+)(-[a-z]{3})?(-\d+)?", subject.lower())
        plain = [str(int(name)) if name.isdecimal() else name for name in names]
        for known, name in (
            (names, subject.lower()),
            (names, re.sub(r"-\d+$", "", subject.lower())),
            (plain, numbered[1] if numbered else ""),
        ):
            if name in known:
                return known.index(name) + 1
        return None

    def _arranged(self, lists: list[StudyList], group: str | None, order: int) -> list[StudyList]:
        practice, rest = ([one for one in lists if one.practice == kind] for kind in (True, False))
        if self.config.stimuli.blocks:
            rest = in_blocks(rest, order)
        if any(one.treatment for one in rest):
            # Practice is at a pace, and with a task, that the session really has.
            treatments = cycle(dict.fromkeys(one.treatment for one in rest))
            practice = [
                replace(one, treatment=one.treatment or next(treatments)) for one in practice
            ]
        return [replace(one, group=group) if group else one for one in practice + rest]

    def _maker(self, design: Setting) -> Maker:
        config = self.config
        shared = self.pool, config.stimuli, config.seed
        if is_sheet(design):
            sheet = own_lists(self.study.folder / str(design), config.stimuli.language)
            return SheetMaker(sheet, config.conditions, *shared, config.session.practice)
        patterns = resolve(design, config.stimuli, config.conditions)
        return ListMaker(patterns, *shared, config.session.lists, config.session.practice)

    def _check_pool(self) -> None:
        stimuli = self.config.stimuli
        if not self.uses_pool:
            return
        if not stimuli.pool and not is_english(stimuli.language):
            for_sheets = ", or give the sheet a list called practice, or set session.practice to 0"
            other_way = for_sheets * is_sheet(self.config.design)
            raise StudyError(
                f"stimuli.language is {stimuli.language}, but the built-in pool is English. Set "
                f"stimuli.pool to a file of your own words{other_way}."
            )
        self._notices += self.pool.notices
        if stimuli.pool and holds_lists(self.study.folder / stimuli.pool, stimuli.language):
            problem = (
                f"{stimuli.pool} has the columns list, position and word, but as stimuli.pool its "
                f"words go into new lists. To show it as it is, use `design: {stimuli.pool}` "
                "instead. To use only its words, delete the other two columns."
            )
            if self.config.format > 1:
                raise StudyError(problem)
            self._notices.append(problem)

    def _check_sheets(self) -> None:
        config = self.config
        for name, maker in self.own.items():
            if isinstance(maker, SheetMaker):
                if maker.sheet.participants:
                    raise StudyError(
                        f"groups.{name}.design has a participant column. Give one sheet for "
                        "everyone as the study's design, with a group column."
                    )
                sessions = maker.sheet.shape().get("sessions", config.session.sessions)
                if sessions != config.session.sessions:
                    raise StudyError(
                        f"groups.{name}.design ends with session {sessions}, and session.sessions "
                        f"is {config.session.sessions}. Make them the same."
                    )
        if self.participants and self.own:
            raise StudyError(
                f"{config.design} gives each participant's lists, so no group can have a design."
            )
        for name in self.participants:
            if not is_id(name):
                raise StudyError(
                    f"{config.design} has the participant {name[:40]!r}, which cannot be an ID. "
                    "Use numbers, or letters and digits such as S01."
                )
        for group in self._sheet_groups:
            if group and config.groups and group not in config.groups:
                raise StudyError(
                    f"{config.design} has the group {group[:40]!r}, and those under groups are "
                    f"{', '.join(config.groups)}."
                )
        if isinstance(main := self.main, SheetMaker):
            config.refuse_overruled({main.treatment(one) for one in main.sheet.lists})
