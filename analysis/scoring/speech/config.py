from pydantic import BaseModel, Field


class Speech(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Spoken recall."""

    microphone: str | int | None = Field(
        None, description="part of its name; null is the system's default"
    )
    model: str = Field(
        "openai/whisper-large-v3-turbo",
        min_length=1,
        description="a Whisper model's hub name, or a folder",
    )
