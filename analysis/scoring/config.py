from pydantic import BaseModel, Field


class Scoring(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Scoring. Letter case and accents never count against a response."""

    typos: bool = Field(True, description="credit clear misspellings of a studied word")
    plurals: bool = Field(True, description="credit dogs for dog, and dog for dogs")
    #: Credit a studied word that the recogniser could not rule out (transcripts of 0.2.0 only).
    unclear: bool = False
    accept: dict[str, str] = Field({}, description="other answers to credit, as {sofa: couch}")
