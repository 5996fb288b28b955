"""What to generate, and what a generator reports back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    """The arguments of `write_synthetic`, with defaults filled in."""

    kind: str
    patients: int
    notes: int
    words: int
    min_positives: int
    other_notes: bool
    codes: int | None = None
    icd_version: int | None = None


@dataclass(frozen=True)
class Labels:
    """The labels made commoner than published, and the words planted for each label."""

    raised: list[str]
    planted: dict[str, list[str]]
