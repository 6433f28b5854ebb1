"""What a condition or a group changes about a list: its timing and its orienting task."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    field_validator,
    model_serializer,
)

from recallab.stimuli.errors import StimulusError


def _at_most(limit: float) -> AfterValidator:
    def check(seconds: float) -> float:
        if seconds > limit:
            raise ValueError(
                f"times are in seconds, and this one may be {limit} at most. "
                f"For {seconds:g} milliseconds, write {seconds / 1000:g}."
            )
        return seconds

    return AfterValidator(check)


def _as_range(gap: Any) -> Any:
    if isinstance(gap, list | tuple) and len(gap) != 2:
        raise ValueError("give one number, or two as [0.8, 1.2], with decimal points.")
    return gap if isinstance(gap, list | tuple) else (gap, gap)


def _in_order(gap: tuple[float, float]) -> tuple[float, float]:
    if gap[0] > gap[1]:
        raise ValueError(f"give the shorter gap first, as [{gap[1]}, {gap[0]}].")
    return gap


Seconds = Annotated[float, Field(ge=0), _at_most(600)]
#: Low enough that a time given in milliseconds is refused.
FewSeconds = Annotated[float, Field(ge=0), _at_most(30)]
Gap = Annotated[
    tuple[FewSeconds, FewSeconds], BeforeValidator(_as_range), AfterValidator(_in_order)
]


class Sparse:
    """Stored without the keys that are None, so that a new optional key changes no stored file.

    `cue` is the exception: released files hold it even where it is None.
    """

    @model_serializer(mode="wrap")
    def _without_none(self, stored: SerializerFunctionWrapHandler) -> Any:
        return {k: value for k, value in stored(self).items() if value is not None or k == "cue"}


class OwnTiming(Sparse, BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Durations that take the place of those in `timing`."""

    word: FewSeconds | None = Field(None, gt=0)
    gap: Gap | None = None
    distractor: Seconds | None = None
    recall: Seconds | None = Field(None, gt=0)


class OrientingTask(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True):
    """A question about each word, answered with one key."""

    #: Shown under each word.
    prompt: str = Field(min_length=1, max_length=200)
    instructions: str = Field(min_length=1, max_length=20_000)
    #: One character for each answer.
    keys: str = Field("fj", pattern=r"^[^\s,]+$")


class Treatment(Sparse, BaseModel, extra="forbid", frozen=True):
    timing: OwnTiming | None = None
    #: True is the task in text.yaml, and false is no task.
    judgement: OrientingTask | bool | None = None

    @field_validator("judgement", mode="before")
    @classmethod
    def _task(cls, task: Any) -> Any:
        if isinstance(task, dict | OrientingTask):
            return OrientingTask.model_validate(task)
        if task is not None and not isinstance(task, bool):
            raise ValueError("give true, false, or a task's prompt, instructions and keys.")
        return task

    def durations(self) -> dict[str, Any]:
        return {name: value for name, value in self.timing or () if value is not None}

    def keys_set(self) -> set[str]:
        timing = {f"timing.{name}" for name in self.durations()}
        return timing if self.judgement is None else timing | {"judgement"}


def read_treatment(**values: Any) -> Treatment | None:
    """From `timing` and `judgement` as a user wrote them. None if they set nothing."""
    try:
        treatment = Treatment(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(part for part in problem["loc"] if isinstance(part, str))
        why = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "extra_forbidden":
            keys = (OwnTiming if key.startswith("timing") else OrientingTask).model_fields
            why = f"this is not a key. The keys are {', '.join(keys)}"
        elif problem["type"] == "model_type":
            why = "give durations by name, as in `timing: {word: 0.8}`"
        raise StimulusError(f"{key}: {why}.") from None
    return treatment if treatment.keys_set() else None
