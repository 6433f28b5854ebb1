"""A screen whose every view and key goes into the journal, with pages and typing built on it."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from recallab.experiment.markers import Markers, code_of
from recallab.experiment.screen import BACKSPACE, PAUSE, RETURN, Focus, Key, Screen, Stall, View
from recallab.experiment.text import Text

CURSOR = "_"
MAX_ENTRY = 500
PAGE_LINES, PAGE_COLUMNS = 16, 56
#: Seconds for which a list goes on without the keyboard, while the window asks for it back.
FOCUS_PATIENCE = 0.5
NO_FOCUS = "Another window has the keyboard. Close it, and click here."


class Pause(Exception):
    """The experimenter is needed: they pressed the chord, or this went wrong."""


class Entry(NamedTuple):
    text: str
    first_key: float
    submitted: float
    #: Time ran out before it was submitted.
    unfinished: bool = False


def fill(text: str, **values: object) -> str:
    """Put values in for {names}. Any other braces are the lab's own text.

    >>> fill("{n} of {x}", n=1)
    '1 of {x}'
    """
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def paginate(text: str) -> list[str]:
    """Break at each line of ---, and between lines wherever a page would be too full to read."""
    pages = []
    for part in re.split(r"(?m)^\s*---\s*$", text):
        pages.append("")
        used = 0
        for line in part.strip().splitlines():
            needed = max(math.ceil(len(line) / PAGE_COLUMNS), 1)
            if used + needed > PAGE_LINES:
                pages.append("")
                used = 0
            pages[-1] += line + "\n"
            used += needed
    return [page.strip() for page in pages if page.strip()]


class Stage:
    pause_keys: tuple[str, ...] = (PAUSE,)

    def __init__(
        self,
        screen: Screen,
        text: Text,
        log: Callable[..., None] = lambda *event, **facts: None,
        screens: int = 0,
        markers: Markers | None = None,
    ) -> None:
        self.screen = screen
        self.text = text
        self.log = log
        self.markers = markers
        self._screens = screens
        self._view = View("blank")
        self._shown = -math.inf
        #: Set while a list runs, when the window must have the keyboard.
        self.in_list = False
        self._focus_lost = math.inf
        self._to_echo: str | None = None

    def show(
        self,
        view: View,
        due: float | None = None,
        on_key: Callable[[Key], None] | None = None,
        same_task: bool = False,
        **facts: Any,
    ) -> float:
        """Show a view, now or on a deadline, and return when it appeared.

        `on_key` hears the keys that come while the view before it is still up. Keys that come
        during the flip are dropped, unless the two views are of the `same_task`.
        """
        self._to_echo = None
        code = code_of(view._asdict() | facts) if self.markers else None
        if self.markers and self.markers.settings.photodiode and self.in_list:
            view = view._replace(patch=self._view.patch != bool(code))
        self.screen.draw(view)
        if due is not None:
            facts["due"] = round(due, 6)
            for key in self.keys(due - self.screen.lead, early=True):
                if on_key:
                    on_key(key)
        self._view, appeared = view, self.screen.flip()
        if self.markers and code:
            facts |= self.markers.send(code, appeared, self.screen.now)
        if not same_task:
            self._shown = appeared
        self._screens += 1
        shown = {name: part for name, part in view._asdict().items() if part}
        self.log("screen", appeared, number=self._screens, **shown, **facts)
        return appeared

    def keys(self, until: float = math.inf, early: bool = False) -> Iterator[Key]:
        """The keys meant for the view that is up and, if `early`, those from just before it."""
        while key := self._next_key(until):
            held = {} if key.held_since is None else {"held": True}
            self.log("key", key.time, key=key.name, **held)
            if key.name in self.pause_keys:
                raise Pause
            if key.held_since is None:
                if early or key.time >= self._shown:
                    yield key
            elif key.name == BACKSPACE and key.held_since >= self._shown:
                yield key  # the one key that people hold on purpose

    def _next_key(self, until: float) -> Key | None:
        while True:
            # Drawing is slow, so it waits until every key that has come is dealt with.
            if self._to_echo is not None and not self.screen.has_input():
                self.screen.draw(self._view._replace(large=self._to_echo + CURSOR))
                self._to_echo = None
                self.screen.flip()
            give_up = self._focus_lost + FOCUS_PATIENCE if self.in_list else math.inf
            match self.screen.key(min(until, give_up)):
                case Stall(seconds, time):
                    self.log("stall", time, seconds=round(seconds, 3))
                case Focus(gained, time):
                    self._focus(gained, time)
                case None if give_up < until:
                    raise Pause(NO_FOCUS)
                case key:
                    if key and key.time > self._focus_lost:
                        self._focus(True, key.time)
                    return key

    def _focus(self, gained: bool, time: float) -> None:
        if gained != (self._focus_lost == math.inf):
            self.log("focus", time, gained=gained)
            self._focus_lost = math.inf if gained else time
        # A full screen can hide the window that took the keyboard. In a pause, it may be wanted.
        covering = self.screen.display.get("fullscreen") and self._view.kind != "paused"
        if not gained and (self.in_list or covering):
            self.screen.take_focus()

    def choose(self, view: View, *choices: str, **facts: Any) -> str:
        self.show(view, **facts)
        return next(key.name.casefold() for key in self.keys() if key.name.casefold() in choices)

    def pages(self, kind: str, text: str, **facts: Any) -> None:
        for page in paginate(text):
            self.turn(kind, page, **facts)

    def turn(self, kind: str, page: str, **facts: Any) -> None:
        self.choose(View(kind, page, hint=self.text.go_on), " ", RETURN, **facts)

    def entry(
        self,
        until: float = math.inf,
        before: str = "",
        accepts: Callable[[str, str], bool] = lambda typed, character: True,
        separators: str = "",
    ) -> Entry:
        """Echo typing after `before` on the large line, until it is submitted or time is up."""
        typed, first_key = "", math.nan
        for key in self.keys(until):
            if key.name == RETURN or key.name in set(separators):
                if typed.strip() or until == math.inf:
                    return Entry(typed.strip(), first_key, key.time)
                continue
            if key.name == BACKSPACE:
                typed = typed[:-1]
            elif len(key.name) == 1 and len(typed) < MAX_ENTRY and accepts(typed, key.name):
                first_key = first_key if typed.strip() else key.time
                typed += key.name
            self.echo(before + typed)
        return Entry(typed.strip(), first_key, until, unfinished=True)

    def echo(self, typed: str) -> None:
        """Put this on the large line, as soon as no key is waiting."""
        self._to_echo = typed

    def ask(self, kind: str, question: str, hint: str) -> str:
        self.show(View(kind, question, CURSOR, hint))
        return self.entry().text

    def yes_or_no(self, kind: str, question: str) -> bool | None:
        """None if it is skipped."""
        while answer := self.ask(kind, question, self.text.yes_or_no).casefold():
            if answer.startswith(self.text.yes_key.casefold()):
                return True
            if answer.startswith(self.text.no_key.casefold()):
                return False
        return None
