"""The ``labels`` section of a suite."""

from typing import Any, Literal

from pydantic import Field, field_validator

from icdbench.settings import Settings

MAX_LABELS = 30_000
WHOLE_CODE_SCHEMES = ("all", "mimic3-50")  # their labels are whole codes, with their dots


class LabelSettings(Settings):
    """How codes become labels.

    Attributes
    ----------
    scheme
        ``groups``: the 19 ICD-9 groups. ``prefixes``: those listed. ``top``: the `k` commonest
        codes. ``frequent``: categories with `min_cases` training documents. ``as-given``: every
        value in the training documents. ``all``: every code of every split, with its dot.
        ``mimic3-50``: the published list of MIMIC-III's 50 commonest codes.
    with_unseen
        Under ``as-given``, also take the values that only held-out documents have.
    with_named
        Under ``all``, also take the official codes that the notes name. These are scored even if
        no training document has them.
    mapping
        How ICD-9 codes reach listed ICD-10 `prefixes`: ``paper`` uses the 2021 paper's eight
        pairs, and the CMS equivalence mappings for other labels; ``exact`` uses the CMS mappings
        alone, as every other scheme does.
    """

    scheme: Literal["groups", "prefixes", "top", "frequent", "as-given", "all", "mimic3-50"] = (
        "groups"
    )
    prefixes: tuple[str, ...] = Field((), max_length=MAX_LABELS)
    k: int = Field(50, ge=1, le=MAX_LABELS)
    min_cases: int = Field(30, ge=1)
    mapping: Literal["paper", "exact"] = "paper"
    with_unseen: bool = False
    with_named: bool = False

    @field_validator("prefixes", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        """Take ``I21,I25`` and ``[410, 414]``, as they are typed on a command line."""
        if isinstance(value, str | int):
            return str(value).strip("[]").replace(",", " ").split()
        if isinstance(value, list):
            return [str(item) if isinstance(item, int) else item for item in value]
        return value
