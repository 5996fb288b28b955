"""The headers of tables that come straight from Epic's Clarity or an OMOP database."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from icdbench.datasets.columns import header_key
from icdbench.datasets.peeking import header_of
from icdbench.datasets.settings import DataSettings

# Each column's headers, best first.
CLARITY = {
    "text": ["NOTE_TEXT"],
    "patient_id": ["PAT_ID", "PAT_MRN_ID", "MRN"],
    "encounter_id": ["PAT_ENC_CSN_ID", "CSN"],
    "note_id": ["NOTE_ID", "NOTE_CSN_ID"],
    "line": ["LINE", "NOTE_LINE"],
    "time": [
        "DATE_OF_SERVIC_DTTM",
        "SPEC_NOTE_TIME_DTTM",
        "CREATE_INSTANT_DTTM",
        "ENTRY_INSTANT_DTTM",
        "NOTE_FILE_TIME_DTTM",
        "NOTE_DATE",
        "CONTACT_DATE",
    ],
    "category": ["NOTE_TYPE", "IP_NOTE_TYPE", "IP_NOTE_TYPE_C_NAME", "NOTE_TYPE_NOADD_C_NAME"],
}
OMOP = {
    "text": ["note_text"],
    "patient_id": ["person_id"],
    "encounter_id": ["visit_occurrence_id"],
    "time": ["note_date", "note_datetime"],
    "category": ["note_title"],
}


def with_known_headers(data: DataSettings, notes: Path) -> DataSettings:
    """The settings `data`, with the headers of the system that wrote the table of `notes`.

    A user who names the column of text is taken to have named all that they want.
    """
    if data.header("text") != "text":
        return data
    keys = set(map(header_key, header_of(notes, data.encoding)))
    if "notetext" not in keys or "text" in keys:
        return data
    is_in_lines = {"noteid", "line"} <= keys
    if {"personid", "notedate"} <= keys or {"personid", "visitoccurrenceid"} <= keys:
        return _with(data, OMOP, keys)
    if is_in_lines or keys & {"patid", "patmrnid", "patenccsnid", "notecsnid"}:
        return _with(data, CLARITY, keys)
    return data


def _with(data: DataSettings, known: Mapping[str, Sequence[str]], keys: set[str]) -> DataSettings:
    columns = {}
    for name, spellings in known.items():
        present = [header for header in spellings if header_key(header) in keys]
        if present and (name == "line" or header_key(name) not in keys):
            columns[name] = present[0]
    return data.model_copy(update={"columns": columns | data.columns})
