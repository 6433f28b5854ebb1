"""Erasing one person from a study."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from recallab.analysis.data import manifest
from recallab.analysis.errors import DataError
from recallab.analysis.report.folder import SUMMARY, earlier_files
from recallab.analysis.scoring.decisions import Correction, Decision, erase_decisions
from recallab.analysis.scoring.speech.transcripts import subject_folder
from recallab.errors import StudyError
from recallab.experiment.archive import Archive, is_mark, mark_withdrawn, survey, zipped
from recallab.experiment.errors import SessionError
from recallab.experiment.header import check_id, is_id
from recallab.experiment.journal import SUFFIX
from recallab.experiment.record import read_record
from recallab.files.folders import copies_of, files_in, is_copy, real_name
from recallab.files.stored import digest, remove
from recallab.locks import hold_person, lock_file
from recallab.study import Study

#: Archives whose contents are not looked at.
CLOSED = (".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz")


@dataclass
class Participant:
    token: str
    #: Their ID as it is filed, which may differ in letter case from what was typed.
    subject: str
    slot: int | None = None
    pilot: bool = False
    journals: list[Path] = field(default_factory=list)
    #: When their sessions began.
    dates: set[str] = field(default_factory=set)
    #: Their typed responses, each with its session and list.
    responses: set[tuple[int, int, str]] = field(default_factory=set)

    def __str__(self) -> str:
        when = " and ".join(sorted(self.dates)) or "at an unknown time"
        return f"person {self.token}, {'a pilot run' if self.pilot else 'tested'} {when}"


@dataclass(frozen=True)
class Withdrawal:
    subject: str
    #: One person, or else the pilots that were run under this ID.
    people: list[Participant]
    #: Journals, with every copy of them, and recordings.
    files: list[Path]
    #: Someone else has the same ID, so what is filed by ID is not all theirs.
    shared_id: bool


def plan(study: Study, subject: str, token: str | None = None) -> Withdrawal:
    """What withdrawing `subject` would erase. `token` tells apart people who were given one ID."""
    check_id(subject)
    archive = survey(study.data)
    everyone = _people_called(subject, archive)
    people = _chosen(subject, token, everyone, archive)
    # By the token in its name or, where a journal was renamed, in its first line.
    files = {path for person in people for path in person.journals if path.is_file()}
    files |= {
        path
        for path in _under(copies_of(study.data))
        if not is_mark(path) and any(person.token in path.name for person in people)
    }
    shared = any(not one.pilot and one not in people for one in everyone)
    return Withdrawal(people[0].subject, people, sorted(files), shared)


def _people_called(subject: str, archive: Archive) -> list[Participant]:
    people: dict[str, Participant] = {}
    for path, header in archive.sessions + archive.returned + archive.pilots:
        if header.subject.lower() != subject.lower():
            continue
        person = people.setdefault(
            header.person, Participant(header.person, header.subject, header.slot, header.pilot)
        )
        person.journals = archive.files[header.person]
        with suppress(SessionError):  # a damaged journal must not stand in the way
            record = read_record(path)
            if record.starts and (began := record.starts[0]["started"]):
                person.dates.add(began[:16].replace("T", " "))
            for number, seen in record.lists.items():
                person.responses |= {(header.session, number, one[0]) for one in seen.responses}
    for owner in archive.unreadable_of(subject).values():
        people.setdefault(owner.person, Participant(owner.person, owner.subject))
    return list(people.values())


def _chosen(
    subject: str, token: str | None, everyone: list[Participant], archive: Archive
) -> list[Participant]:
    ids = [one.header.subject for one in archive.sessions]
    near = [one for one in ids if f"{one.lower()}-".startswith(f"{subject.lower()}-")]
    if not everyone or (archive.of(subject) and subject not in ids and not token):
        mend = f"Did you mean {near[0]}?" if near else "`recallab status` lists the IDs."
        raise StudyError(f"There is no journal of {subject} in data/. {mend}")
    here = "; ".join(map(str, everyone))
    if token:
        if found := [one for one in everyone if one.token == token.lower()]:
            return found
        raise StudyError(f"Nothing was erased: the {subject} here is someone else ({here}).")
    if returned := [one for one in everyone if one.token in archive.withdrawn]:
        return returned
    tested = [one for one in everyone if not one.pilot]
    if len(tested) > 1:
        raise StudyError(
            f"Nothing was erased: {len(tested)} people have the ID {subject} ({here}). "
            "Say which with --person."
        )
    return tested or everyone


def erase(study: Study, withdrawal: Withdrawal) -> None:
    """Journals go last, so that a withdrawal that is cut short can be run again."""
    subject, tested = withdrawal.subject, [one for one in withdrawal.people if not one.pilot]
    with hold_person(study, subject, withdrawal.files):
        if tested:
            _erase_decisions(study, withdrawal)
            for path in [*_transcripts(study, withdrawal), *_analyses(study), *_exports(study)]:
                remove(path)
        for person in tested:
            # A linked room is also read without the rest of data/.
            linked = {path.parent for path in person.journals if _is_linked(path, study)}
            for folder in {study.data, *linked}:
                mark_withdrawn(folder, person.token, person.slot)
        for path in sorted(withdrawal.files, key=lambda path: path.suffix == SUFFIX):
            remove(path.resolve())
            remove(path)
    if not withdrawal.shared_id:
        for folder in _transcript_folders(study, subject):
            with suppress(OSError):
                folder.rmdir()
        for path in _under([study.data]):
            if path.name == lock_file(study, subject).name:
                remove(path)


def remains(study: Study, withdrawal: Withdrawal) -> list[Path]:
    """Files in the study folder that were not erased, and that do or may hold the person's data."""
    tokens = [person.token for person in withdrawal.people]
    found = []
    for path in files_in(study.folder):
        names = [] if is_mark(path) else [one.name for one in (path, *zipped(path))]
        closed = path.suffix.lower() in CLOSED and path.is_relative_to(study.data)
        if closed or any(token in name for name in names for token in tokens):
            found.append(path)
        elif _is_export(path) or (_is_analysis(path) and not _is_simulated(path)):
            found.append(path.parent)
    return found if withdrawal.shared_id else found + _transcript_folders(study, withdrawal.subject)


def _is_export(path: Path) -> bool:
    """Whether this is the manifest of an export that still has its data."""
    return path.name == manifest.NAME and bool(files_in(path.parent / "data"))


def _is_analysis(path: Path) -> bool:
    """Whether this is the summary that `analyze` writes, and not a user's file of that name."""
    with suppress(DataError):
        return path.name == SUMMARY and bool(earlier_files(path.parent))
    return False


def _is_simulated(summary: Path) -> bool:
    return bool(json.loads(summary.read_bytes()).get("simulated"))


def _is_linked(path: Path, study: Study) -> bool:
    return not path.resolve().is_relative_to(study.data.resolve())


def _under(folders: Iterable[Path]) -> list[Path]:
    """Hidden files too: sync programs keep old versions in hidden folders."""
    return [path for folder in folders for path in files_in(folder, hidden=True)]


def _erase_decisions(study: Study, withdrawal: Withdrawal) -> None:
    def theirs(one: Decision | Correction) -> bool:
        if one.of.subject != withdrawal.subject or not withdrawal.shared_id:
            return one.of.subject == withdrawal.subject
        if isinstance(one, Correction):
            return any(person.token in one.recording for person in withdrawal.people)
        response = one.of.session, one.of.list, one.text
        return any(response in person.responses for person in withdrawal.people)

    for folder in filter(Path.is_dir, copies_of(study.review)):
        erase_decisions(folder, theirs)


def _transcript_folders(study: Study, subject: str) -> list[Path]:
    """Theirs and its copies. P1-2 is not a copy of P1 if someone here has that ID."""
    archive = survey(study.data)
    ids = {one.header.subject for one in archive.sessions + archive.returned} - {subject}
    return [
        folder
        for top in copies_of(study.transcripts)
        for folder in copies_of(subject_folder(top, subject))
        if not any(is_copy(folder.name, other) for other in ids if len(other) > len(subject))
    ]


def _transcripts(study: Study, withdrawal: Withdrawal) -> list[Path]:
    """Those filed under their ID, and any other that was made from one of their recordings."""
    subject = withdrawal.subject
    folders = [] if withdrawal.shared_id else _transcript_folders(study, subject)
    # A folder that is named like another ID may be that of someone whose journals are elsewhere.
    found = set(_under(one for one in folders if one.name == subject or not is_id(one.name)))
    if recordings := {digest(path) for path in withdrawal.files if path.suffix == ".wav"}:
        for path in _under(copies_of(study.transcripts)):
            with suppress(ValueError, KeyError, TypeError):
                if json.loads(path.read_bytes())["sha256"] in recordings:
                    found.add(path)
    return sorted(found)


def _analyses(study: Study) -> list[Path]:
    """What `analyze` and `score` wrote. Each summary is last, as it names the others."""
    folders = copies_of(study.results)
    written = {folder / name for folder in folders for name in ("report.html", "scored.csv")}
    summaries = []
    for path in _under(folders):
        if _is_analysis(path):
            written |= {path.parent / name for name in earlier_files(path.parent)}
            summaries += copies_of(path)
    by_folder: dict[Path, list[str]] = {}
    for path in written:
        by_folder.setdefault(path.parent, []).append(path.name)
    return [
        path
        for path in _under(folders)
        if any(is_copy(real_name(path), name) for name in by_folder.get(path.parent, []))
    ] + summaries


def _exports(study: Study) -> list[Path]:
    """The data of export/ and of its copies. What was written about them stays."""
    exports = [one for one in copies_of(study.export) if copies_of(one / manifest.NAME)]
    return _under(
        part
        for one in exports
        for name in ("data", "tables", "bids")
        for part in copies_of(one / name)
    )
