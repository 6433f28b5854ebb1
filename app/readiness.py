"""Whether this computer is ready for a testing day."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recallab.errors import StudyError
from recallab.experiment.config import SessionSettings
from recallab.experiment.errors import SessionError
from recallab.experiment.fonts import choose_font
from recallab.experiment.marker_devices import devices, opened
from recallab.experiment.markers import TEST_CODES, Device
from recallab.experiment.reception import Reception
from recallab.experiment.record import LATE
from recallab.experiment.stage import Pause
from recallab.experiment.text import Text
from recallab.experiment.window import open_window
from recallab.files.stored import write_atomic
from recallab.released import DEFAULTS
from recallab.roster import REFUSALS, Roster
from recallab.stimuli.letters import fold
from recallab.study import Study
from recallab.terminal import say

OK, WARNING, FAILED = "ok", "warning", "FAILED"
#: For a day of sessions, with room to spare.
MEGABYTES = {"typed": 100, "spoken": 2000}
KEYBOARD_SECONDS = RECORDER_SECONDS = 15
FLASHES, TEST_CODE_SECONDS = 5, 0.05


class Finding(NamedTuple):
    name: str
    state: str
    detail: str


def findings(study: Study, windowed: bool) -> Iterator[Finding]:
    config = study.config
    yield from _disk(study.data if study.data.exists() else study.folder, config.session.recall)

    roster, words = Roster(study), []
    settings = SessionSettings.stored(config.model_dump(mode="json"))
    texts = set(settings.texts())
    try:
        words = roster.store.maker.words()
        if not (subject := roster.next_id()):
            raise StudyError(f"{config.design} has no participant left for this room.")
        roster.book(subject)
        for slot in range(1, len(config.groups) + 2):
            for one in roster.store.maker.list_set(slot, 1)[0]:
                texts.update(settings.of_list(one).texts())
        room = f"room {config.session.room} of {config.session.rooms}"
        yield Finding("lists", OK, f"ready for {subject}, in {room}")
        if edit := roster.store.sheet_edit():
            yield Finding("edited lists", WARNING, edit)
    except REFUSALS as error:
        yield Finding("lists", FAILED, str(error))
    for problem in roster.archive().problems:
        yield Finding("data", WARNING, problem)

    yield from _wording(config.text, config.stimuli.language)
    try:
        font = choose_font(config.session.font, [*words, *sorted(texts)])
        yield Finding("glyphs", OK, f"{font.name} draws the text and all {len(words):,} words")
    except SessionError as error:
        yield Finding("glyphs", FAILED, str(error))
        font = choose_font("", [])

    try:
        patch = config.markers.photodiode
        with open_window(font, windowed, config.session.monitor, patch) as window:
            reception = Reception(window, config.text)
            yield from _display(reception)
            if patch:
                reception.flash_patch(FLASHES)
                detail = f"the patch flashed {FLASHES} times at the {patch.replace('_', ' ')}"
                yield Finding("photodiode", OK, f"{detail}. Look for them in the recording.")
            yield _keyboard(reception, words)
    except SessionError as error:
        yield Finding("display", FAILED, str(error))
    except Pause:
        yield Finding("display", WARNING, "the check was skipped")

    for key, device in devices(config.markers).items():
        yield _markers(key, device)

    if config.session.recall == "spoken":
        from recallab.experiment.microphone import check_microphone

        say("Say a few words into the microphone now.")
        ok, detail = check_microphone(config.speech.microphone)
        yield Finding("microphone", OK if ok else FAILED, detail)


def _markers(key: str, device: Device) -> Finding:
    try:
        with opened(key, device):
            give_up = time.monotonic() + RECORDER_SECONDS
            if problem := device.problem():
                say(f"{problem} Waiting {RECORDER_SECONDS} s for it.")
            while (problem := device.problem()) and time.monotonic() < give_up:
                time.sleep(TEST_CODE_SECONDS)
            for code in TEST_CODES:
                device.send(code, 0)
                time.sleep(TEST_CODE_SECONDS)
    except (SessionError, OSError) as error:
        return Finding(key, FAILED, str(error))
    sent = f"sent {', '.join(map(str, TEST_CODES))} to {device.name}"
    detail = problem or f"{sent}. Look for them in the recording."
    return Finding(key, WARNING if problem else OK, detail)


def _disk(folder: Path, recall: str) -> Iterator[Finding]:
    try:
        with tempfile.TemporaryDirectory(prefix=".check", dir=folder) as scratch:
            write_atomic(Path(scratch) / "check", b"check")
        yield Finding("write access", OK, str(folder.resolve()))
    except OSError as error:
        mend = "Move the study to a folder of your own."
        yield Finding("write access", FAILED, f"{folder.resolve()}: {error.strerror}. {mend}")
    free, needed = shutil.disk_usage(folder).free // 10**6, MEGABYTES[recall]
    if free < needed:
        yield Finding("disk space", FAILED, f"{free:,} MB free. Free up at least {needed:,} MB.")
    else:
        yield Finding("disk space", OK, f"{free:,} MB free")


def _wording(text: Text, language: str) -> Iterator[Finding]:
    samples = [{f"text.{key}": value for key, value in Text()}, *DEFAULTS.values()]
    as_shipped = [
        key for key, value in text if any(one.get(f"text.{key}") == value for one in samples)
    ]
    if text.consent and "agree" not in as_shipped and not text.names_consent_keys():
        detail = (
            f'agree in text.yaml needs {{yes}} and {{no}}. Until then, "{text.consent_hint()}".'
        )
        yield Finding("consent keys", WARNING, detail)
    if "consent" in as_shipped:
        detail = "this is the sample wording. Put your approved consent into text.yaml."
        yield Finding("consent", WARNING, detail)
    english = [key for key in as_shipped if not key.endswith(("_key", "_keys"))]
    if english and not language.lower().startswith("en"):
        yield Finding("text", WARNING, f"still in English in text.yaml: {', '.join(english)}")


def _display(reception: Reception) -> Iterator[Finding]:
    screen = reception.screen
    yield Finding("display", OK, "{} by {} pixels".format(*screen.display["size"]))
    if screen.frame:
        yield Finding("vsync", OK, f"verified at {1 / screen.frame:.2f} Hz")
    else:
        detail = "not verified, so words are timed by the clock. Turn it on in the graphics driver."
        yield Finding("vsync", WARNING, detail)
    worst = max(map(abs, reception.onset_errors()))
    detail = f"the worst of 20 flips was {worst * 1000:.1f} ms off"
    if worst > (screen.frame or 2 * LATE) / 2:
        yield Finding("timing", WARNING, f"{detail}. Close other programs.")
    else:
        yield Finding("timing", OK, detail)


def _keyboard(reception: Reception, words: list[str]) -> Finding:
    # A word with rare letters shows up a wrong layout.
    word = max(words, key=lambda word: len(set(word) & set("qwyz")), default="quiz")
    typed = reception.try_keyboard(word, KEYBOARD_SECONDS)
    if typed is None:
        return Finding("keyboard", WARNING, "not tested: nothing was typed")
    if fold(typed) != fold(word):
        return Finding("keyboard", FAILED, f"{word!r} came as {typed!r}. Check the layout.")
    return Finding("keyboard", OK, f"{word!r} came through")
