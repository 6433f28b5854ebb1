"""Who gets which lists. The journals are the only register, so there is none to fall behind."""

import hashlib
import platform
import re
import secrets
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from recallab.errors import StudyError
from recallab.experiment.archive import PILOTS, Archive, Filed, owner_of, survey
from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.header import Header, check_id
from recallab.experiment.record import read_record
from recallab.files.errors import FileError
from recallab.list_store import ListStore
from recallab.locks import check_free, hold_slots
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.lists import StudyList
from recallab.study import Study

#: What can stand in the way of a booking.
REFUSALS = (StudyError, SessionError, FileError, StimulusError)
PILOT_LISTS = 2
#: No vowels, so that a tag spells no word.
TAG_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


class Booking(NamedTuple):
    header: Header
    #: The journal to resume, if there is one.
    path: Path | None = None


class Roster:
    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def store(self) -> ListStore:
        """Not made until it is needed: resuming depends on neither the pool nor `lists/`."""
        return ListStore(self.study)

    def archive(self) -> Archive:
        return survey(self.study.data)

    def next_id(self) -> str:
        """Named after a free slot of this room's share, so that no other room offers it."""
        archive = self.archive()
        taken = {one.header.subject.lower() for one in archive.sessions + archive.returned}
        named = self.store.maker.participants
        for slot in self._free_slots(archive):
            # The lists of someone who withdrew are used again. Their ID is not.
            again = list(archive.withdrawn.values()).count(slot)
            name = named[slot - 1] if named else str(slot)
            subject = f"P{int(name):03}{self._tag()}" if name.isdecimal() else name
            subject += f"-{again + 1}" if again else ""
            if subject.lower() not in taken and not archive.unreadable_of(subject):
                return subject
        return ""  # everyone in the sheet has begun

    def _such_as(self) -> str:
        return f", such as {offered}" if (offered := self.next_id()) else ""

    def _tag(self) -> str:
        """Computers that have no room numbers all count from 1, so each adds letters of its own."""
        if self.study.config.session.rooms > 1:
            return ""
        place = f"{platform.node()} {self.study.folder.resolve()}".encode(errors="replace")
        return "-" + "".join(TAG_LETTERS[byte % 20] for byte in hashlib.sha256(place).digest()[:3])

    def book(self, subject: str, session: int | None = None) -> Booking:
        """The session that `subject` is due for. Nothing is written."""
        check_id(subject)
        check_free(self.study, subject)
        return self._due(subject, session)

    def _due(self, subject: str, session: int | None) -> Booking:
        archive = self.archive()
        earlier = _sessions_of(subject, archive)
        latest = max(earlier, default=0)
        number = session or latest
        if number in earlier:
            path, header = earlier[number]
            if not read_record(path).finished:
                SessionSettings.stored(header.config, to_run=True)
                return Booking(header, path)
            if session or latest >= self.study.config.session.sessions:
                raise StudyError(
                    f"{subject} has finished session {number}, and it is never overwritten. "
                    f"For a new person, use a new ID{self._such_as()}."
                )
        return Booking(self._new_session(subject, session or latest + 1, earlier, archive))

    def book_pilot(self, subject: str) -> Booking:
        check_id(subject)
        # Pilots take the groups in turn, so that each can be tried.
        turn = len(self.archive().pilots) % max(len(self.study.config.groups), 1)
        lists = self.store.maker.list_set(turn + 1, 1)[0]
        practice = [one for one in lists if one.practice]
        header = Header(
            subject=subject,
            person=secrets.token_hex(6),
            slot=None,
            pilot=True,
            config=self.study.config.model_dump(mode="json"),
            lists=(*practice[:1], *_pilot_lists(lists[len(practice) :])),
        )
        return Booking(header)

    def open_journal(self, booking: Booking) -> Path:
        """Call this while holding the person."""
        header = booking.header
        if header.pilot:
            return header.create_journal(self.study.data / PILOTS)
        # Rooms that share a drive take turns here, and one may have taken the slot meanwhile.
        with hold_slots(self.study):
            header, path = self._due(header.subject, header.session)
            if path:
                return path
            self.store.write(filter(None, [header.slot]))
            return header.create_journal(self.study.data)

    def _new_session(
        self, subject: str, number: int, earlier: dict[int, Filed], archive: Archive
    ) -> Header:
        config = self.study.config
        if number > config.session.sessions:
            raise StudyError(
                f"There is no session {number}: session.sessions is {config.session.sessions}."
            )
        if missing := [before for before in range(1, number) if before not in earlier]:
            raise StudyError(
                f"{subject} has no session {missing[0]} here. Run that first or, if it was in "
                "another room, copy its journal into data/."
            )
        self.store.check()
        first = next((one.header for one in earlier.values()), None)
        slot = (first and first.slot) or self._slot_for(subject, archive)
        sessions = self.store.complete(slot, self.store.stored(slot))
        for before, one in earlier.items():
            if list(one.header.lists) != sessions[before - 1]:
                raise StudyError(
                    f"{subject}'s session {before} had other lists than this study makes for set "
                    f"{slot}. Copy config.yaml, the pool and lists/ from where that session ran."
                )
        return Header(
            subject=subject,
            person=first.person if first else secrets.token_hex(6),
            session=number,
            sessions=config.session.sessions,
            slot=slot,
            config=config.model_dump(mode="json") | self.store.maker.sheet_digests(),
            lists=tuple(sessions[number - 1]),
        )

    def _slot_for(self, subject: str, archive: Archive) -> int:
        """The lowest that is free, unless the ID names one of the sheet's participants."""
        maker, sheet = self.store.maker, self.study.config.design
        if slot := maker.slot_of(subject):
            for other in (one.header for one in archive.sessions if one.header.slot == slot):
                raise StudyError(
                    f"{subject} would get the lists of participant {maker.participants[slot - 1]} "
                    f"in {sheet}, and {other.subject} had those. Use another ID{self._such_as()}."
                )
            return slot
        if not all(map(str.isdecimal, maker.participants)):
            raise StudyError(f"{sheet} has no participant {subject}. Use one{self._such_as()}.")
        for slot in self._free_slots(archive):
            return slot
        raise StudyError(
            f"{sheet} has no participant left for this room. Add rows for more, and then run "
            "`recallab lists --replace`."
        )

    def _free_slots(self, archive: Archive) -> Iterator[int]:
        session = self.study.config.session
        # Slots kept from before `lists --replace` hold an old design, even once they are free.
        taken = {one.header.slot for one in archive.sessions} | set(self.store.kept)
        # Of a journal that cannot be read, only the ID can tell the slot.
        for owner in filter(None, map(owner_of, archive.unreadable)):
            if offered := re.match(r"P(\d{3,})", owner.subject):
                taken.add(int(offered[1]))
        slots = range(
            session.room, (len(self.store.maker.participants) or 10**9) + 1, session.rooms
        )
        return (slot for slot in slots if slot not in taken)


def _pilot_lists(lists: list[StudyList]) -> list[StudyList]:
    """The first few lists, and the first of each other timing or task."""
    firsts = {one.treatment: at for at, one in reversed(list(enumerate(lists)))}
    return [one for at, one in enumerate(lists) if at < PILOT_LISTS or at in firsts.values()]


def _sessions_of(subject: str, archive: Archive) -> dict[int, Filed]:
    if clash := archive.clashes.get(subject.lower()):
        raise StudyError(clash)
    for path in archive.unreadable_of(subject):
        raise StudyError(archive.unreadable[path])
    sessions = archive.of(subject)
    if sessions and (known := sessions[0].header.subject) != subject:
        raise StudyError(
            f"{subject} differs from {known} only in letter case. "
            f"Type {known} if it is that person, and otherwise choose another ID."
        )
    tagged = re.compile(rf"{re.escape(subject)}-[{TAG_LETTERS}]{{3}}(-\d+)?", re.IGNORECASE)
    ids = (one.header.subject for one in archive.sessions)
    if not sessions and (whole := next(filter(tagged.fullmatch, ids), None)):
        raise StudyError(
            f"{subject} is only the start of the ID {whole}. Type all of it if it is that person, "
            "and otherwise choose another ID."
        )
    return {one.header.session: one for one in sessions}
