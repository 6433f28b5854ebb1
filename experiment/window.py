"""The real screen: a PsychoPy window."""

import gc
import os
import sys
import textwrap
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from recallab.experiment import systems
from recallab.experiment.errors import SessionError
from recallab.experiment.fonts import Font
from recallab.experiment.keyboard import Keyboard
from recallab.experiment.refresh import frame_period
from recallab.experiment.screen import Input, View

WINDOWED_SIZE = (1024, 640)
BACKGROUND, BRIGHT, DIM, AMBER = "#1c1c1c", "#f2f2f2", "#a8a8a8", "#ffc857"
#: Letter height, centre, greatest height and colour, in heights of the window.
PLACES = {
    "page": (0.04, 0.04, 0.76, BRIGHT),
    "above": (0.05, 0.3, 0.36, BRIGHT),
    "cue": (0.1, 0.16, 0.16, AMBER),
    "large": (0.1, 0.0, 0.16, BRIGHT),
    "hint": (0.03, -0.41, 0.12, DIM),
}
PATCH_SIDE, PATCH_COLOURS = 0.06, ("black", "white")


@contextmanager
def open_window(
    font: Font, windowed: bool = False, monitor: int = 1, patch: str | None = None
) -> Iterator["Window"]:
    """`patch` is the corner for a photodiode, if there is one."""
    try:
        from psychopy import logging, visual
        from pyglet.canvas import get_display

        logging.console.setLevel(logging.ERROR)
        systems.before_window()
        # PsychoPy would use the first, which may be the experimenter's.
        if monitor > (monitors := len(get_display().get_screens())):
            raise ValueError(f"session.monitor is {monitor}, but this computer has {monitors}")
        window = visual.Window(
            WINDOWED_SIZE,
            fullscr=not windowed,
            screen=monitor - 1,
            color=BACKGROUND,
            units="height",
            winType="pyglet",
            allowGUI=windowed,
            checkTiming=False,
            autoLog=False,
            title="recallab",
        )
    except ModuleNotFoundError as error:
        raise SessionError(
            f'Testing people needs PsychoPy ({error}). In the clone: pip install ".[lab]"'
        ) from None
    except Exception as error:  # each system's graphics library has errors of its own
        why = f"{str(error).rstrip('.')}. Check the monitor, and that its driver offers OpenGL"
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            why = "this terminal has no display. Start recallab from the testing computer's desktop"
        raise SessionError(f"A window cannot be opened: {why}.") from None
    try:
        screen = Window(window, font, patch)
        with _brief_collections():
            yield screen
    finally:
        window.close()


@contextmanager
def _brief_collections() -> Iterator[None]:
    """Collect garbage little and often, and never walk PsychoPy's objects, which takes frames."""
    thresholds = gc.get_threshold()
    gc.collect()
    gc.freeze()
    gc.set_threshold(700, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


class Window:
    now = staticmethod(time.perf_counter)

    def __init__(self, window: Any, font: Font, patch: str | None = None) -> None:
        from pyglet.gl import glFinish

        self._window, self._finish = window, glFinish
        systems.after_window(window.winHandle)
        self._keyboard = Keyboard(window.winHandle)
        window.mouseVisible = not window.fullscr
        window.winHandle.activate()
        self.display: dict[str, Any] = {
            "size": [int(side) for side in window.size],
            "fullscreen": bool(window.fullscr),
        }
        self._patches = [_patch(window, patch, colour) for colour in PATCH_COLOURS if patch]
        self.use_font(font)
        self._measure()

    def use_font(self, font: Font) -> None:
        self._labels = {place: _Label(self._window, font, *PLACES[place]) for place in PLACES}
        self.display["font"] = font.name

    def draw(self, view: View) -> None:
        # Only here does pyglet free the buffers of text that has been replaced.
        self._window.winHandle.switch_to()
        self._window.clearBuffer()
        if self._window.fullscr and self._window.mouseVisible != (view.kind == "paused"):
            self._window.mouseVisible = view.kind == "paused"
        self._labels["page" if view.large is None else "above"].draw(view.text)
        self._labels["cue"].draw(view.cue)
        self._labels["large"].draw(view.large or "")
        self._labels["hint"].draw(view.hint)
        if self._patches:
            self._patches[view.patch].draw()
        # Drawing is queued, and must not be left to the flip.
        self._finish()

    def flip(self) -> float:
        self._window.flip(clearBuffer=False)
        return self._keyboard.caught_up()

    def key(self, until: float) -> Input | None:
        return self._keyboard.next(until)

    def has_input(self) -> bool:
        return bool(self._keyboard.inputs)

    def take_focus(self) -> None:
        self._window.winHandle.activate()

    def _measure(self) -> None:
        self.draw(View("blank"))
        back_to_back = [self.flip() for _ in range(100)][10:]
        period = (back_to_back[-1] - back_to_back[0]) / len(back_to_back)
        after_delays, costs = [], []
        for step in range(30):
            time.sleep(period * (step * 0.618 % 1))
            asked = self.now()
            after_delays.append(self.flip())
            costs.append(after_delays[-1] - asked)
        self.frame = frame_period(back_to_back, after_delays)
        self.lead = self.frame / 2 if self.frame else median(costs)
        self.display |= {"vsync": bool(self.frame), "frame": self.frame, "lead": self.lead}


def _patch(window: Any, corner: str, colour: str) -> Any:
    from psychopy import visual

    wide, high = window.clientSize
    x = (wide / high - PATCH_SIDE) / 2 * (1 if "right" in corner else -1)
    y = (1 - PATCH_SIDE) / 2 * (1 if "top" in corner else -1)
    return visual.Rect(
        window, PATCH_SIDE, PATCH_SIDE, pos=(x, y), fillColor=colour, lineColor=None, autoLog=False
    )


class _Label:
    """Text in one place, made smaller if it would not fit."""

    def __init__(
        self, window: Any, font: Font, height: float, y: float, room: float, colour: str
    ) -> None:
        from psychopy import visual

        # Text is measured in points, of which a Retina display has half as many as pixels.
        wide, high = window.clientSize
        width = min(1.25, 0.92 * wide / high)
        self._stim = visual.TextStim(
            window, "", font.name, (0, y), color=colour, height=height, wrapWidth=width,
            fontFiles=[font.file], languageStyle="Arabic", autoLog=False,
        )  # fmt: skip
        self._height = height
        self._room = width * high, room * high
        self._text = ""

    def draw(self, text: str) -> None:
        if not text:
            return
        if text != self._text:
            self._text, height = text, self._height
            while self._overflows(text, height) and height > 0.012:
                height *= 0.85
        self._stim.draw()

    def _overflows(self, text: str, height: float) -> bool:
        stim = self._stim
        right_to_left = any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)
        if right_to_left:
            # Lines are reversed before the window wraps them, which would put the last one first.
            text = "\n".join(textwrap.fill(line, 40) for line in text.splitlines())
        stim.languageStyle = "Arabic" if right_to_left else "LTR"
        if stim.height != height:
            stim.height = height
        stim.text = text
        if stim._needSetText:
            stim.setText(None)
        return any(size > room for size, room in zip(stim.boundingBox, self._room, strict=True))
