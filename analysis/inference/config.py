from pydantic import BaseModel, Field

from recallab.model.parameters import MECHANISMS

#: Unlearning is no rival in the verdict, since a TD learner who updates at the list's end behaves
#: almost the same. A secondary test says whether the data can tell them apart.
RIVALS = tuple(name for name in MECHANISMS if name != "unlearning")
#: No fitted model is exactly right, and a large study would call any small misfit significant. So
#: TD's error-driven term counts only above this share of the smallest effect of interest.
NEGLIGIBLE = 0.2
#: A pooled fit to people who differ can find that term a little smaller than it is, so evidence
#: against it must clear this share of the smallest effect.
MARGIN = 0.75


class Inference(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """What the verdict asks of the data."""

    level: float = Field(0.05, gt=0, lt=0.5, description="one-sided significance level")
    smallest_alpha: float = Field(
        0.3, gt=0, le=1, description="the smallest TD effect of interest: its alpha"
    )
    smallest_gamma: float = Field(0.8, gt=0, le=1, description="and its gamma")
    min_participants: int = Field(10, ge=3, description="fewest people for a verdict")
    min_opportunities: int = Field(50, ge=1, description="fewest I->B opportunities for a verdict")

    @property
    def smallest(self) -> dict[str, float]:
        return {"alpha": self.smallest_alpha, "gamma": self.smallest_gamma}
