"""The base of every section of a suite file."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, and strict about keys, so that a misspelt setting is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
