"""Screens for the experimenter alone, which no journal records."""

from collections.abc import Callable, Sequence

from recallab.experiment.screen import ESCAPE, PAUSE, View
from recallab.experiment.stage import CURSOR, Pause, Stage, fill


class Reception(Stage):
    pause_keys = (PAUSE, ESCAPE)

    def ask_id(
        self,
        offered: str,
        unfinished: Sequence[str],
        refusal: Callable[[str], str | None],
        known: Callable[[str], bool],
    ) -> str | None:
        """An ID for which there is no `refusal`, or None if the experimenter quits."""
        text = self.text
        waiting = fill(text.unfinished, ids=", ".join(unfinished[-8:])) if unfinished else ""
        hint, remark = fill(text.ask_id_hint, id=offered), waiting
        try:
            while True:
                heading = f"{remark}\n\n{text.ask_id}".strip()
                self.show(View("ask_id", heading, offered + CURSOR, hint))
                subject = self.entry().text or offered
                if refused := refusal(subject):
                    remark = refused
                elif known(subject) and not self._same_person(subject):
                    remark = waiting
                else:
                    return subject
        except Pause:
            return None

    def try_keyboard(self, word: str, seconds: float) -> str | None:
        """What is typed when asked for `word`: None if nothing is, in time."""
        prompt = f"Keyboard check\nType  {word}  and press ENTER"
        start = self.show(View("keyboard", prompt, CURSOR, "ESC skips this"))
        try:
            return self.entry(start + seconds).text or None
        except Pause:
            return None

    def onset_errors(self, flips: int = 20, apart: float = 0.05) -> list[float]:
        frame = self.screen.frame
        step = round(apart / frame) * frame if frame else apart
        start = self.show(View("timing", large="+"))
        dues = [start + step * flip for flip in range(1, flips + 1)]
        return [self.show(View("timing", large="+"), due) - due for due in dues]

    def flash_patch(self, times: int, seconds: float = 0.1) -> None:
        start = self.show(View("timing", large="+"))
        for step in range(1, 2 * times + 1):
            self.show(View("timing", large="+", patch=bool(step % 2)), start + step * seconds)

    def _same_person(self, subject: str) -> bool:
        return bool(self.yes_or_no("same_person", fill(self.text.same_person, id=subject)))
