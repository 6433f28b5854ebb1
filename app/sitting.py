"""One sitting at the computer: from an ID to a closed window."""

import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.fonts import Font, choose_font
from recallab.experiment.header import Header
from recallab.experiment.marker_devices import open_markers
from recallab.experiment.reception import Reception
from recallab.experiment.record import SessionRecord, read_summary
from recallab.experiment.session import run_session
from recallab.experiment.window import Window, open_window
from recallab.files.stored import remove
from recallab.locks import hold_person, lock_file
from recallab.roster import REFUSALS, Roster
from recallab.study import Study
from recallab.terminal import say

if TYPE_CHECKING:
    from recallab.experiment.microphone import Microphone


def sit(
    study: Study, subject: str | None, session: int | None, windowed: bool, pilot: bool
) -> tuple[Path, SessionRecord] | None:
    """Run a session, and return its journal. None if the experimenter quits at the ID."""
    roster, config = Roster(study), study.config
    with ExitStack() as stack:
        window = microphone = None
        # Like the microphone, they belong to this computer, and so follow the present config.
        markers = stack.enter_context(open_markers(config.markers))
        place = windowed, config.session.monitor, config.markers.photodiode
        if subject is None and not pilot:
            offered = roster.next_id()
            if config.session.recall == "spoken":
                microphone = _open_microphone(study, stack)  # before a window can hide a question
            font = choose_font(config.session.font, config.text.model_dump().values())
            window = stack.enter_context(open_window(font, *place))
            if (subject := _ask_id(window, roster, offered, session)) is None:
                return None
        subject = "pilot" if subject is None else subject
        booking = roster.book_pilot(subject) if pilot else roster.book(subject, session)
        if booking.path:
            say(f"Resuming {subject}, with the settings and lists that the session began with.")
        elif edit := roster.store.sheet_edit():
            say(f"Note: {edit}")
        font = _font(study, booking.header)

        if SessionSettings.stored(booking.header.config).session.recall == "spoken":
            microphone = microphone or _open_microphone(study, stack)
        else:
            microphone = None
        if window:
            window.use_font(font)
        else:
            window = stack.enter_context(open_window(font, *place))
        with hold_person(study, subject, filter(None, [booking.path])):
            path = roster.open_journal(booking)
            record = run_session(path, window, microphone, markers=markers)
        if record.declined:
            remove(lock_file(study, subject))
        return path, record


def _open_microphone(study: Study, stack: ExitStack) -> "Microphone":
    from recallab.experiment.microphone import Microphone

    microphone = stack.enter_context(Microphone(study.config.speech.microphone))
    if sys.platform == "darwin":
        say("If macOS asks for the microphone, allow it. Then say something.")
        microphone.await_permission()
    return microphone


def _font(study: Study, header: Header) -> Font:
    settings = SessionSettings.stored(header.config)
    texts = list({text for one in header.lists for text in settings.of_list(one).texts()})
    texts += [word for one in header.lists for word in one.words]
    return choose_font(study.config.session.font, texts)


def _ask_id(window: Window, roster: Roster, offered: str, session: int | None) -> str | None:
    archive = roster.archive()
    unfinished = []
    for path, header in archive.sessions:
        with suppress(SessionError):  # another person's damaged journal must not stop the day
            if not read_summary(path)["finished"]:
                unfinished.append(header.subject)

    def refusal(subject: str) -> str | None:
        try:
            roster.book(subject, session)
        except REFUSALS as error:
            return str(error)
        return None

    reception = Reception(window, roster.study.config.text)
    return reception.ask_id(offered, unfinished, refusal, lambda typed: bool(archive.of(typed)))
