"""Which sessions a folder holds, as they arrive from rooms, memory sticks and sync programs.

Every command asks `survey`, so all agree about copies, clashes and withdrawals.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from recallab.experiment import journal
from recallab.experiment.errors import SessionError
from recallab.experiment.header import Header, read_header
from recallab.files.folders import absence, files_in, real_name
from recallab.files.stored import write_atomic

#: The folder, in data/, of pilots.
PILOTS = "pilot"
_MARK = re.compile(r"set(\d+)_([0-9a-f]{12}).*\.withdrawn")
_NAME = re.compile(r"([\w-]+)_s(\d+)_([0-9a-f]{12})")


class Filed(NamedTuple):
    path: Path
    header: Header


class Owner(NamedTuple):
    """Whose journal or recording a file is, by its name."""

    subject: str
    session: int
    person: str


@dataclass
class Archive:
    #: The fullest copy of each session, in order of ID and session.
    sessions: list[Filed] = field(default_factory=list)
    pilots: list[Filed] = field(default_factory=list)
    #: Journals of people who withdrew, brought back by a later copy.
    returned: list[Filed] = field(default_factory=list)
    #: Why each of these journals cannot be read: it is damaged, in the cloud, or only in a zip.
    unreadable: dict[Path, str] = field(default_factory=dict)
    #: By ID in lower case: files that contradict each other, between which a person must choose.
    clashes: dict[str, str] = field(default_factory=dict)
    #: For each copy that adds nothing, the one that counts.
    duplicates: dict[Path, Path] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    #: Every readable journal, copies too, by its person's token.
    files: dict[str, list[Path]] = field(default_factory=dict)
    #: The set of lists of each person who withdrew, by token.
    withdrawn: dict[str, int] = field(default_factory=dict)

    @property
    def problems(self) -> list[str]:
        """What stands in the way of an analysis."""
        return [*self.unreadable.values(), *self.clashes.values()]

    def of(self, subject: str) -> list[Filed]:
        return [one for one in self.sessions if one.header.subject.lower() == subject.lower()]

    def unreadable_of(self, subject: str) -> dict[Path, Owner]:
        owners = ((path, owner_of(path)) for path in self.unreadable)
        return {path: one for path, one in owners if one and one.subject.lower() == subject.lower()}


def owner_of(path: Path) -> Owner | None:
    found = _NAME.search(real_name(path))
    return Owner(found[1], int(found[2]), found[3]) if found else None


def is_mark(path: Path) -> bool:
    return bool(_MARK.match(real_name(path)))


def mark_withdrawn(folder: Path, person: str, slot: int | None) -> None:
    """Leave the person's random token, and nothing else, so that a stray copy is known."""
    mark = journal.line({"event": "withdrawn", "format": 1})
    write_atomic(folder / f"set{slot or 0}_{person}.withdrawn", mark)


def zipped(path: Path) -> list[Path]:
    """The files in a zip, each as a path under it. Nothing for any other file."""
    if path.suffix.lower() != ".zip":
        return []
    try:
        with ZipFile(path) as packed:
            return [path / PurePosixPath(name).name for name in packed.namelist()]
    except (BadZipFile, OSError):
        return []


def survey(source: Path | Sequence[Path]) -> Archive:
    """Sort out a folder, a journal or several by first lines. Only copies are read further."""
    if isinstance(source, Path):
        files = [source] if source.is_file() else files_in(source)
    else:
        files = list(source)
    archive = Archive(withdrawn=_withdrawn(files))
    copies: dict[tuple[bool, str, int, str], list[Filed]] = defaultdict(list)
    for path, header in _headers(files, archive):
        archive.files.setdefault(header.person, []).append(path)
        if header.person in archive.withdrawn:
            archive.returned.append(Filed(path, header))
            archive.notices.append(
                f"{path} is left out: it is a copy from before {header.subject} withdrew. Erase it "
                f"with `recallab withdraw {header.subject} --person {header.person}`."
            )
        else:
            key = header.pilot, header.subject, header.session, header.person
            copies[key].append(Filed(path, header))
    for key in sorted(copies):
        (archive.pilots if key[0] else archive.sessions).append(_fullest(copies[key], archive))
    if archive.duplicates:
        (copy, original), *others = archive.duplicates.items()
        more = f" Other duplicates: {len(others):,}." * bool(others)
        archive.notices.append(f"{copy} is a duplicate of {original}, and counts once.{more}")
    _look_in_zips(files, archive)
    _compare_people(archive)
    return archive


def _headers(files: list[Path], archive: Archive) -> list[Filed]:
    found = []
    for path in files:
        if not real_name(path).lower().endswith(journal.SUFFIX):
            if path.is_symlink() and (why := absence(path)):
                archive.unreadable[path] = why  # it may be a whole room
            continue
        try:
            if why := absence(path):
                raise SessionError(why)
            found.append(Filed(path, read_header(path)))
        except (SessionError, OSError) as error:
            if not ((owner := owner_of(path)) and owner.person in archive.withdrawn):
                archive.unreadable[path] = str(error)
    return found


def _withdrawn(files: list[Path]) -> dict[str, int]:
    """The marks among the files, in any folder above them, or anywhere in their study's data."""
    nearest = {path.parent for path in files}
    nearest = {*map(Path.absolute, nearest), *map(Path.resolve, nearest)}
    marks = list(files)
    for folder in nearest.union(*(folder.parents for folder in nearest)):
        in_study = any((folder.parent / name).exists() for name in ("config.yaml", "lists"))
        whole = folder.name == "data" and in_study
        marks += files_in(folder) if whole else folder.glob("*.withdrawn*")
    found = (_MARK.match(real_name(mark)) for mark in marks)
    return {one[2]: int(one[1]) for one in found if one}


def _fullest(copies: list[Filed], archive: Archive) -> Filed:
    if len(copies) == 1:
        return copies[0]
    content = {one.path: b"\n".join(journal.read_lines(one.path)) for one in copies}
    fullest = max(copies, key=lambda one: (len(content[one.path]), -len(str(one.path))))
    subject = fullest.header.subject
    for other in (one.path for one in copies if one is not fullest):
        if content[fullest.path].startswith(content[other]):
            archive.duplicates[other] = fullest.path
        elif not fullest.header.pilot:
            archive.clashes[subject.lower()] = (
                f"{other} and {fullest.path} are one session of {subject}, but they differ: it "
                "was resumed on two computers, or a copy is damaged. Move one out of the folder."
            )
    return fullest


def _look_in_zips(files: list[Path], archive: Archive) -> None:
    known = {(one.header.person, one.header.session) for one in archive.sessions + archive.pilots}
    for path in files:
        for inner in zipped(path):
            if inner.suffix != journal.SUFFIX or not (owner := owner_of(inner)):
                continue
            if owner.person in archive.withdrawn:
                notice = f"{path} holds data of {owner.subject}, who withdrew. Delete it."
                archive.notices += [notice] * (notice not in archive.notices)
            elif (owner.person, owner.session) not in known:
                archive.unreadable[inner] = (
                    f"Session {owner.session} of {owner.subject} is only in {path}. Unpack it "
                    "there, or move it out of the folder."
                )


def _compare_people(archive: Archive) -> None:
    by_id: dict[str, Filed] = {}
    by_slot: dict[int | None, dict[str, str]] = defaultdict(dict)
    for one in archive.sessions:
        header = one.header
        first = by_id.setdefault(header.subject.lower(), one)
        if (first.header.person, first.header.subject) != (header.person, header.subject):
            archive.clashes[header.subject.lower()] = (
                f"The ID {header.subject} was started twice: {first.path} and {one.path} clash. "
                "If they are one person, move the later out of the folder. If they are two, "
                'change "subject" in the first line of one person\'s journals to a free ID.'
            )
        by_slot[header.slot][header.person] = header.subject
    shared = [list(one.values()) for one in by_slot.values() if len(set(one.values())) > 1]
    if shared:
        more = f", and {len(shared):,} sets in all were shared" * (len(shared) > 1)
        archive.notices.append(
            f"{' and '.join(shared[0])} were given the same lists{more}. All count. To balance the "
            "lists better, give each computer its own session.room."
        )
