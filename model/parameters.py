"""The parameters of the model that is fitted to people: the `model` section of the config."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from recallab.model.errors import ModelError

RULES = ("hebbian", "td")
Choice = Literal["power", "softmax", "lba"]
MECHANISMS = {
    "link": "direct links between neighbours",
    "semantic": "associations between words of like meaning",
    "starting": "a habit of starting recall with the first or the last word",
    "traces": "a separate trace for each presentation",
    "cue": "a cue that counts for less than one's own recall",
    "anticipation": "thinking of a repeated word's earlier successor",
    "chunking": "encoding a familiar pair's second word with its first",
    "spreading": "support that spreads a second step at recall",
    "rehearsal": "rehearsal of earlier words",
    "recency": "encoding that grows stronger or weaker through the list",
    "repetition": "repeats that stand out, shift attention or context, or replace earlier showings",
    "following": "direct links that are followed outright",
    "reminding": "links between the neighbours of a word's showings",
    "grouping": "study in small groups of words",
    "unlearning": "a repeated word's loss of its earlier associations",
}
#: Where the model without mechanisms has other defaults: it needs them to recall as people do.
PLAIN_DEFAULTS = {
    "repeat_weight": 0.492,
    "study_retrieval": 0.971,
    "encoding_drift": 0.839,
    "distractor_drift": 0.95,
    "start_drift": 0.145,
    "recall_drift": 0.821,
    "context_mix": 0.489,
    "self_support": 0.00694,
    "shared_support": 0.234,
    "primacy_scale": 2.52,
    "primacy_decay": 1.25,
    "sensitivity": 3.74,
    "stop_scale": 0.00342,
    "stop_growth": 0.383,
    "race_threshold": 15.4,
    "race_noise": 1.46,
}


#: What a parameter can change: the steps of study, and recall's context, support and log odds.
STUDY, CONTEXTS, SUPPORT, ODDS = 1, 2, 4, 8


@dataclass(frozen=True)
class Use:
    """How a parameter enters the model, beyond its bounds and default."""

    #: It acts by its ratio above this value, and by its difference below.
    knee: float | None = None
    #: It acts only through the context that it takes away.
    fading: bool = False
    #: The mechanism that it belongs to, and its value in a model without that mechanism.
    mechanism: str | None = None
    off: float = 0
    #: What the lists must have for it to make any difference.
    needs: Literal["repeats", "cues", "uncued", "meanings"] | None = None
    #: Whether lists of different timing each get their own value in a fit.
    timed: bool = False
    fitted: bool = True
    #: A fit works out again only the parts that it changes.
    changes: int = STUDY | CONTEXTS | SUPPORT | ODDS


def _within(low: float, high: float, default: float, about: str | None = None, **use: Any) -> Any:
    field: Any = Field(default, ge=low, le=high, description=about)
    field.metadata.append(Use(**use))
    return field


_encoding = partial(_within, changes=STUDY | CONTEXTS | SUPPORT)
_learning = partial(_within, changes=STUDY | SUPPORT)
_drifting = partial(_within, changes=CONTEXTS | SUPPORT)
_supporting = partial(_within, changes=SUPPORT)
_biasing = partial(_within, changes=ODDS)
_choosing = partial(_within, changes=0)


class Parameters(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The model that simulates and predicts (all its keys: docs/models.md).

    Hebbian learning is the case `alpha` = 0. The defaults that describe a typical person are
    printed by scripts/fit_defaults.py; `alpha` and `gamma` are choices.
    """

    alpha: float = _learning(
        0, 1, 0.3, "TD's learning rate; 0 is Hebbian learning", needs="repeats"
    )
    gamma: float = _learning(0, 1, 0.8, "TD's discount: how far it looks ahead", needs="repeats")
    end_update: float = _learning(0, 1, 0, needs="repeats", fitted=False)
    repeat_weight: float = _learning(0, 3, 0.633, knee=0.5, needs="repeats")
    study_retrieval: float = _encoding(0, 1, 0.721, needs="repeats")
    encoding_drift: float = _encoding(0.01, 0.99, 0.695, timed=True)
    distractor_drift: float = _within(
        0, 1, 0.973, fading=True, timed=True, changes=CONTEXTS | SUPPORT | ODDS
    )
    start_drift: float = _drifting(0, 1, 0.162, timed=True)
    recall_drift: float = _drifting(0, 1, 0.755)
    context_mix: float = _encoding(0, 0.99, 0.131)
    self_support: float = _supporting(0, 100, 3.08, knee=0.2)
    shared_support: float = _supporting(0, 100, 0.586, knee=0.01, timed=True)
    primacy_scale: float = _learning(0, 100, 10.6, knee=0.5, timed=True)
    primacy_decay: float = _learning(0, 10, 1.69, knee=0.1)
    choice: Choice = "power"
    sensitivity: float = _choosing(0, 100, 4, knee=0.5)
    stop_scale: float = _choosing(0, 1, 0.00338, knee=1e-6, timed=True)
    stop_growth: float = _choosing(-1, 3, 0.383, timed=True)
    race_threshold: float = _choosing(0.001, 1000, 18.3, fitted=False)
    race_start: float = _choosing(0, 1, 0.3, fitted=False)
    race_noise: float = _choosing(0, 100, 1.36, fitted=False)

    mechanisms: tuple[str, ...] = ("link", "semantic", "starting", "traces", "cue")
    link_forward: float = _biasing(0, 100, 1.9, knee=0.3, mechanism="link", timed=True)
    link_backward: float = _biasing(0, 100, 0.71, knee=0.3, mechanism="link")
    link_growth: float = _biasing(0, 5, 1.71, mechanism="link", off=1, needs="repeats")
    semantic_weight: float = _choosing(0, 20, 2.78, knee=2, mechanism="semantic", needs="meanings")
    start_first: float = _biasing(-5, 5, -0.75, mechanism="starting", needs="uncued", timed=True)
    start_last: float = _biasing(-5, 5, -0.0747, mechanism="starting", needs="uncued", timed=True)
    delayed_first: float = _biasing(-5, 5, -2.84, mechanism="starting", fitted=False)
    delayed_last: float = _biasing(-5, 5, -2.1, mechanism="starting", fitted=False)
    cue_weight: float = _drifting(0, 1, 1, mechanism="cue", off=1, needs="cues")
    cue_ignored: float = _drifting(0, 1, 0, mechanism="cue", fitted=False)
    anticipation: float = _encoding(0, 1, 0.3, mechanism="anticipation", needs="repeats")
    anticipation_first: float = _encoding(0, 1, 0, mechanism="anticipation", needs="repeats")
    chunking: float = _learning(0, 2, 0.6, mechanism="chunking", needs="repeats")
    spreading: float = _supporting(0, 10, 0.2, knee=0.2, mechanism="spreading")
    rehearsal: float = _encoding(0, 1, 0.3, mechanism="rehearsal", timed=True)
    trace_separation: float = _within(
        0, 1, 0.956, mechanism="traces", needs="repeats", changes=SUPPORT | ODDS
    )
    recency: float = _learning(-3, 3, 0.5, mechanism="recency")
    repeat_salience: float = _biasing(-3, 3, 0.3, mechanism="repetition", needs="repeats")
    repeat_drift: float = _encoding(
        0.1, 10, 1, knee=0.2, mechanism="repetition", off=1, needs="repeats"
    )
    after_repeat: float = _learning(0, 5, 1, knee=1, mechanism="repetition", off=1, needs="repeats")
    earlier_links: float = _biasing(0, 5, 1, knee=1, mechanism="repetition", off=1, needs="repeats")
    link_sharing: float = _biasing(-1, 3, 1, mechanism="repetition", off=1, needs="repeats")
    link_followed: float = _biasing(0, 1, 0.5, mechanism="following")
    reminding: float = _biasing(0, 3, 0.5, mechanism="reminding", needs="repeats")
    grouping: float = _biasing(-2, 3, 0.4, mechanism="grouping")
    unlearning: float = _learning(0, 1, 0.3, mechanism="unlearning", needs="repeats")

    @model_validator(mode="before")
    @classmethod
    def _plain_defaults(cls, given: Any) -> Any:
        plain = isinstance(given, dict) and given.get("mechanisms") in ([], ())
        return PLAIN_DEFAULTS | given if plain else given

    @field_validator("mechanisms", mode="before")
    @classmethod
    def _known(cls, given: Any) -> Any:
        names = given if isinstance(given, list | tuple) else str(given).replace(",", " ").split()
        wanted = {str(name).lower() for name in names}
        if unknown := wanted - set(MECHANISMS):
            raise ValueError(f"{min(unknown)} is not one of {', '.join(MECHANISMS)}.")
        return tuple(name for name in MECHANISMS if name in wanted)

    def replace(self, **changes: Any) -> "Parameters":
        """A checked copy with some values changed."""
        return Parameters(**{**vars(self), **changes})

    def under(self, rule: str) -> "Parameters":
        """These parameters for one learning rule.

        >>> Parameters(alpha=0.5).under("hebbian").alpha
        0.0
        """
        if rule not in RULES:
            raise ModelError(f"The rule is hebbian or td, not {rule!r}.")
        return self if rule == "td" else self.replace(alpha=0)

    def adding(self, *mechanisms: str, **changes: Any) -> "Parameters":
        """A copy with more mechanisms."""
        return self.replace(mechanisms=self.mechanisms + mechanisms, **changes)

    @property
    def lookahead(self) -> float:
        """The weight of TD's look-ahead term."""
        return self.alpha * self.gamma

    @property
    def in_use(self) -> list[str]:
        """The numeric parameters, but for those of mechanisms that this model lacks."""
        return [name for name, use in USES.items() if use.mechanism in (None, *self.mechanisms)]


USES: dict[str, Use] = {
    name: field.metadata[-1] for name, field in Parameters.model_fields.items() if field.metadata
}


def bounds(name: str) -> tuple[float, float]:
    """The lowest and highest value of a parameter.

    >>> bounds("encoding_drift")
    (0.01, 0.99)
    """
    low, high, _ = Parameters.model_fields[name].metadata
    return float(low.ge), float(high.le)
