"""The columns to read from a plain table, given the headers that ``data.columns`` names."""

from collections.abc import Sequence
from dataclasses import replace

from icdbench.datasets import headers
from icdbench.datasets.columns import Columns, HeaderTest, header_key
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

KEYS = ["patient_id", "encounter_id", "note_id"]
DESCRIPTIVE = ["split", "category", "age", "sex", "ethnicity"]
# Clarity's columns that tell the revisions of a note apart, and in which a later one is greater.
REVISIONS: dict[str, tuple[str, ...]] = {
    "revision": ("CONTACT_DATE_REAL", "CONTACT_NUM"),
    "revision_id": ("NOTE_CSN_ID",),
}
FILE_HEADERS = ("file", "filename", "path", "note_id", "document_id", "doc_id", "document", "id")


def of_coded_notes(data: DataSettings) -> Columns:
    """The columns of a table with both notes and codes, under the settings `data`."""
    names = [*KEYS, "text", "line", "time", *DESCRIPTIVE, "icd_version"]
    return _columns(names, ["patient_id", "text", "codes"], data)


def of_notes(data: DataSettings) -> Columns:
    """The columns of the notes in a folder that has diagnoses too, under the settings `data`."""
    return _columns([*KEYS, "text", "line", "time", *DESCRIPTIVE], ["patient_id", "text"], data)


def of_diagnoses(data: DataSettings) -> Columns:
    """The columns of a folder's diagnoses, under the settings `data`. Any one id will do."""
    columns = _columns([*KEYS, "icd_version"], ["patient_id", "codes"], data)
    ids: set[str] = set()
    for name in KEYS:
        ids.update(map(header_key, columns.spellings.get(name, ())))
    columns.stand_ins["patient_id"] = lambda header: (
        header_key(header) in ids or headers.is_like_encounter_id(header)
    )
    return columns


def of_file_list(data: DataSettings, cohort: CohortSettings, labelled: bool) -> Columns:
    """The columns of a list of text files under `data` and `cohort`, with codes if `labelled`."""
    if labelled:
        columns = _columns([*KEYS, "time", *DESCRIPTIVE, "icd_version"], ["note_id", "codes"], data)
    else:
        columns = _columns([*KEYS, "time", *_filtered_by(cohort)], ["note_id"], data)
    named = data.headers("note_id") if data.columns.get("note_id") else []
    columns.spellings["note_id"] = (*named, *FILE_HEADERS)
    ids = {header_key(header) for name in KEYS for header in data.headers(name)}
    columns.stand_ins["note_id"] = lambda header: bool(header) and header_key(header) in ids
    return columns


def with_procedure_columns(columns: Columns) -> Columns:
    """The `columns` of a table of codes, and any others whose headers say procedures."""
    is_candidate = columns.is_candidate
    assert is_candidate is not None
    return replace(columns, is_candidate=lambda h: is_candidate(h) or headers.is_of_procedures(h))


def of_procedures(data: DataSettings) -> Columns:
    """The columns of a folder's procedures, under the settings `data`."""
    columns = with_procedure_columns(of_diagnoses(data))
    columns.stand_ins["codes"] = lambda header: (
        headers.is_of_codes(header) or headers.is_of_procedures(header)
    )
    return columns


def of_unlabelled_notes(data: DataSettings, cohort: CohortSettings) -> Columns:
    """The columns that scoring needs, under the settings `data` and `cohort`."""
    columns = _columns([*KEYS, "text", "line", "time", *_filtered_by(cohort)], ["text"], data)
    columns.keep_blank = True
    return columns


def _filtered_by(cohort: CohortSettings) -> list[str]:
    filters = {"category": cohort.category, "age": cohort.min_age}
    return [name for name, is_set in filters.items() if is_set]


def _columns(names: list[str], required: list[str], data: DataSettings) -> Columns:
    spellings: dict[str, tuple[str, ...]] = {}
    for name in names:
        header = data.header(name)
        if header:
            # The other file of a folder may use the standard name. `check_named` catches typos.
            spellings[name] = (*data.headers(name), name)
    named_codes = data.code_headers
    if named_codes and "codes" in required:
        spellings["codes"] = (named_codes[0],)
    named_keys = {header_key(header) for header in named_codes}
    families = {headers.family(header) for header in named_codes}

    def may_hold_codes(header: str) -> bool:
        return header_key(header) in named_keys if named_codes else headers.is_of_codes(header)

    def is_candidate(header: str) -> bool:
        return (
            headers.is_of_codes(header)
            or headers.mentions_diagnoses(header)
            or headers.family(header) in families
            or headers.is_like_code_type(header)
            or headers.tells_notes_apart(header)
            or headers.is_like_note_type(header)
            or header_key(header) == header_key(data.header("category") or "category")
        )

    stand_ins: dict[str, HeaderTest] = {"codes": may_hold_codes}
    if "line" in spellings:
        spellings |= REVISIONS
    columns = Columns(spellings, required, stand_ins=stand_ins, is_candidate=is_candidate)
    return replace(columns, settable=True, is_users="text" in names)


def check_named(data: DataSettings, names: Sequence[str], sheets: Sequence[Sheet]) -> None:
    """Refuse a header that ``data.columns`` names and the table lacks.

    Parameters
    ----------
    data
        The settings.
    names
        The columns that matter here.
    sheets
        The table's notes and, in a folder, its diagnoses.
    """
    if data.inherited:
        return
    present: set[str] = set()
    for sheet in sheets:
        present.update(map(header_key, sheet.all_headers))
    for name in names:
        absent = [header for header in data.headers(name) if header_key(header) not in present]
        if name in data.columns and absent == data.headers(name) and absent[0]:
            header = absent[0]
            advice = f"Give its header with --set data.columns.{name}=HEADER"
            if name != "text":
                advice += ", and leave HEADER empty if there is no such column"
            raise InputError(
                f"{sheets[0].path.name} has no column '{header}', which data.columns.{name} "
                f"names. {advice}."
            )


def check_text_is_whole(sheet: Sheet, data: DataSettings) -> None:
    """Refuse a `sheet` whose notes seem to go on in further columns, unless `data` chose one."""
    text = sheet.headers["text"]
    if isinstance(data.columns.get("text"), list):
        return
    for header in unused_headers(sheet):
        if headers.family(header) == headers.family(text) and "(column " not in header:
            raise InputError(
                f"{sheet.path.name} has the column '{header}' beside '{text}'. If the notes go on "
                "there, join the two into one column. If not, say so with a list of one: "
                f"""--set 'data.columns.text=["{text}"]'."""
            )


def unused_headers(sheet: Sheet) -> list[str]:
    """The headers of `sheet` that are none of icdbench's named columns."""
    used = {header_key(sheet.headers[name]) for name in sheet.headers.keys() - sheet.candidates}
    return [header for header in sheet.all_headers if header_key(header) not in used]


def unnamed_column(sheet: Sheet, header: str, name: str, harm: str) -> InputError:
    """The error for a column that seems to be one of icdbench's, under another header.

    Parameters
    ----------
    sheet, header
        The table and the column's header in it.
    name
        What the column seems to be.
    harm
        What would go wrong without it.
    """
    return InputError(
        f"{sheet.path.name} has no column '{name}', but '{header}' may be it. Without it, {harm}. "
        f"Name it with --set 'data.columns.{name}={header}'; or, if there is no such column, "
        f"say so with --set data.columns.{name}= (nothing after the sign)."
    )
