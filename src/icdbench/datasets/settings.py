"""The ``data`` and ``cohort`` sections of a suite."""

from typing import Literal

from pydantic import Field, field_validator

from icdbench.errors import unknown
from icdbench.settings import Settings

MAX_NOTE_BYTES = 2_000_000

COLUMNS = (
    "patient_id",
    "text",
    "codes",
    "code",
    "icd_version",
    "note_id",
    "encounter_id",
    "time",
    "split",
    "category",
    "age",
    "sex",
    "ethnicity",
)


class DataSettings(Settings):
    """How to read a source. MIMIC's fixed layouts need none of this, and ignore it.

    Attributes
    ----------
    columns
        A plain table's own header for each of `COLUMNS` that it names otherwise.
    code_system
        The system of codes that have no ``icd_version``. ``auto`` accepts codes that can be of
        one system alone; ``none`` takes labels as they are.
    date_order
        How to read dates such as 01/02/2024. ``auto`` accepts those that have one reading.
    language
        Which of CodiEsp's texts to read.
    """

    columns: dict[str, str] = Field(default_factory=dict)
    code_system: Literal["auto", "icd9", "icd10", "none"] = "auto"
    encoding: str = "utf-8"
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto"
    language: Literal["en", "es"] = "en"

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        for name in columns:
            if name not in COLUMNS:
                raise unknown("column", name, COLUMNS)
        return columns

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"Unknown encoding '{encoding}'. Try cp1252 or utf-16.") from None
        return encoding


class CohortSettings(Settings):
    """Which notes are kept, and what one document is.

    Attributes
    ----------
    category
        Keep notes of this category alone; empty keeps all.
    first
        ``admission`` keeps a patient's earliest admission, ``with-notes`` the earliest that has
        notes, ``all`` every one.
    require_codes
        Drop documents that have no code (``any``), or none of one system.
    """

    unit: Literal["patient", "encounter", "note"] = "patient"
    category: str = ""
    min_age: int = Field(0, ge=0, le=90)
    first: Literal["all", "admission", "with-notes"] = "all"
    drop_empty: bool = True
    drop_errors: bool = True
    drop_duplicates: bool = False
    min_words: int = Field(0, ge=0, le=1000)
    require_codes: Literal["none", "any", "icd9", "icd10"] = "any"
