"""The ``data`` and ``cohort`` sections of a suite."""

from typing import Any, ClassVar, Literal

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer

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
    "line",
    "time",
    "split",
    "category",
    "age",
    "sex",
    "ethnicity",
)


class DataSettings(Settings):
    """How to read a source. MIMIC's fixed layouts need only `splits`, and ignore the rest.

    Attributes
    ----------
    columns
        A plain table's own header for each of `COLUMNS` that it names otherwise. ``codes`` may
        have a list of headers, which are all read; an id may have a list of those that it has in
        different files. An empty header says that the table has no such column.
    codes_file
        The name of the table of codes, which lies beside the table of notes.
    code_system
        The system of codes that have no ``icd_version``. ``auto`` accepts codes that can be of
        one system alone; ``none`` takes labels as they are.
    encoding
        The encoding of text files.
    ids
        ``checked`` refuses ids that seem damaged, and joins those that differ only in case or
        padding. ``exact`` trusts them as they are written.
    line_joint
        What goes between the lines of a note that is split over rows. ``auto`` puts back the
        spaces that seem to have been trimmed.
    missing_lines
        What to do about such a note if it lacks a line.
    date_order
        How to read dates such as 01/02/2024. ``auto`` accepts those that have one reading.
    language
        That of the notes, which decides the stop words and stems. Of CodiEsp, the texts to read.
    splits
        The folder of MIMIC's published splits; empty for data/splits. It is left out of JSON, and
        so of a run's manifest and identity.
    """

    inherited: ClassVar[bool] = False

    columns: dict[str, str | list[str]] = Field(default_factory=dict)
    codes_file: str = Field("", pattern=r"^[^/\\]*$")
    code_system: Literal["auto", "icd9", "icd10", "none"] = "auto"
    encoding: str = "utf-8"
    ids: Literal["checked", "exact"] = "checked"
    line_joint: Literal["auto", "none", "space", "newline"] = "auto"
    missing_lines: Literal["refuse", "allow"] = "refuse"
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto"
    language: Literal["en", "es"] = "en"
    splits: str = ""

    @model_serializer(mode="wrap", when_used="json")
    def _without_the_path(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key != "splits"}

    def header(self, name: str) -> str:
        """The header of the column `name`, which is not ``codes``; empty if there is none."""
        return self.headers(name)[0]

    def headers(self, name: str) -> list[str]:
        """Every header that the column `name` may have, of which `header` is the first."""
        named = self.columns.get(name, name)
        return [named] if isinstance(named, str) else named

    @property
    def named_codes(self) -> str | list[str]:
        """What `columns` gives for the codes, under either of their names; empty if nothing."""
        return self.columns.get("codes", self.columns.get("code", ""))

    @property
    def code_headers(self) -> list[str]:
        """The headers in `named_codes`."""
        named = self.named_codes
        return list(filter(None, [named] if isinstance(named, str) else named))

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        for name, header in columns.items():
            if name not in COLUMNS:
                raise unknown("column", name, COLUMNS)
            if not isinstance(header, list) or name in ("codes", "code"):
                continue
            if not header or (len(header) > 1 and not name.endswith("_id")):
                raise ValueError(f"'{name}' takes one header. Only codes and ids can have several")
        return columns

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"Unknown encoding '{encoding}'. Try cp1252 or utf-16.") from None
        return encoding


class InheritedDataSettings(DataSettings):
    """Those of another source, whose headers this one may have under the standard names."""

    inherited: ClassVar[bool] = True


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
    codes
        Which kinds of code are read.
    min_code_cases
        Leave out codes that fewer encounters have. Every encounter with a note counts, whatever
        its split, and whether or not another filter drops it.
    standard_splits
        Take the documents and their splits from this published task.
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
    codes: Literal["diagnoses", "procedures", "both"] = "diagnoses"
    min_code_cases: int = Field(1, ge=1)
    standard_splits: Literal[
        "none", "codiesp", "mimic3-50", "mimic3-full", "mimic3-clean", "mimic4-icd9", "mimic4-icd10"
    ] = "none"
