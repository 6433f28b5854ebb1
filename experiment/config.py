"""What a lab can set about a session: its shape and its timing, for everyone or for a group."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from recallab.experiment.errors import SessionError
from recallab.experiment.questions import Questions
from recallab.experiment.text import Text
from recallab.stimuli.config import DesignSetting
from recallab.stimuli.lists import StudyList
from recallab.stimuli.treatment import FewSeconds, Gap, OrientingTask, Seconds, Treatment


class Session(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """One visit to the lab."""

    lists: int = Field(30, ge=1, le=500, description="lists in a session, after practice")
    practice: int = Field(1, ge=0, le=20, description="practice lists, never analysed")
    sessions: int = Field(1, ge=1, le=50, description="sessions for each person")
    recall: Literal["typed", "spoken"] = Field("typed", description="typed or spoken")
    judgement: bool = Field(False, description="ask a question about each word as it is shown")
    break_every: int = Field(10, ge=0, description="lists between breaks; 0 for none")
    rooms: int = Field(1, ge=1, le=100, description="computers that test people")
    room: int = Field(1, ge=1, description="which of them this one is")
    #: An installed font's name. Left empty, one that can draw the study's words is chosen.
    font: str = ""
    #: Which of the computer's monitors to use.
    monitor: int = Field(1, ge=1, le=16)

    @model_validator(mode="after")
    def _room_exists(self) -> "Session":
        if self.room > self.rooms:
            raise ValueError(f"room is {self.room}, but rooms is {self.rooms}. Raise rooms.")
        return self


class Timing(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Durations, in seconds."""

    word: FewSeconds = Field(1.6, gt=0, description="each word")
    gap: Gap = Field((0.8, 1.2), description="blank after a word: a range, or one number")
    distractor: Seconds = Field(12.0, description="sums before recall; 0 for none")
    recall: Seconds = Field(45.0, gt=0, description="time to recall a list")
    fixation: FewSeconds = 1.0
    #: How long a cue stays up in spoken recall. In typed recall it stays until the first word.
    cue: Seconds = 3.0
    #: After recall, so that a late Return does not start the next list.
    time_up: FewSeconds = 1.0


class Group(Treatment):
    """What one group of participants has in place of the study's own settings."""

    design: DesignSetting | None = None
    #: Any keys of text.yaml.
    text: dict[str, str] | None = None

    @field_validator("text", mode="before")
    @classmethod
    def _screen_text(cls, text: Any) -> Any:
        return text and Text.model_validate(text).model_dump(exclude_unset=True)


class SessionSettings(BaseModel, frozen=True):
    """The part of a whole config that a session runs on."""

    seed: int = 0
    session: Session = Session()
    timing: Timing = Timing()
    text: Text = Text()
    groups: dict[str, Group] = {}
    questions: Questions = {}

    def of_group(self, name: str | None) -> "SessionSettings":
        """A name that the config does not describe is only a label, from a sheet."""
        if not (group := self.groups.get(name or "")):
            return self
        text = self.text.model_copy(update=group.text)
        return self.model_copy(update={"text": text, "groups": {}}).under(group)

    def of_list(self, one: StudyList) -> "SessionSettings":
        """The study's settings, under those of the list's group and then of its condition."""
        return self.of_group(one.group).under(one.treatment)

    def under(self, treatment: Treatment | None) -> "SessionSettings":
        if not treatment:
            return self
        changes: dict[str, Any] = {"timing": self.timing.model_copy(update=treatment.durations())}
        if (task := treatment.judgement) is not None:
            changes["session"] = self.session.model_copy(update={"judgement": bool(task)})
        if isinstance(task, OrientingTask):
            words = {
                "judgement": task.prompt,
                "judgement_instructions": task.instructions,
                "judgement_keys": task.keys,
            }
            changes["text"] = self.text.model_copy(update=words)
        return self.model_copy(update=changes)

    def facts(self) -> dict[str, Any]:
        """What a list runs with, as columns of the list table."""
        timing, judged = self.timing, self.session.judgement
        return {
            "timing_word": timing.word,
            "timing_gap": round(fmean(timing.gap), 6),
            "timing_jitter": round((timing.gap[1] - timing.gap[0]) / 2, 6),
            "timing_distractor": timing.distractor,
            "timing_recall": timing.recall,
            "orienting_task": " ".join(self.text.judgement.split()) if judged else "",
        }

    def texts(self) -> list[str]:
        """All that the window may say under these settings."""
        asked = (text for one in self.questions.values() for text in (one.ask, *one.choices))
        return [*self.text.model_dump().values(), *asked]

    @classmethod
    def stored(cls, config: Mapping[str, Any], to_run: bool = False) -> "SessionSettings":
        """From the `config` in a journal or plan. Unknown keys matter only if it is `to_run`."""
        values = dict(config)
        for name, field in cls.model_fields.items():
            fixed = isinstance(field.default, BaseModel)
            if fixed and not to_run and isinstance(section := values.get(name), dict):
                known = type(field.default).model_fields
                values[name] = {key: section[key] for key in section if key in known}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise SessionError(
                f"The session began with a setting, {key}, that this recallab cannot follow. Use "
                "the version that began it or a newer one, or undo any edit to the journal."
            ) from None
