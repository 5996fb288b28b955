"""The tables of an OMOP database, versions 5.3 and 5.4 of its common data model."""

import pandas as pd

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.exports.assembly import (
    CodeRows,
    export_source,
    first_given,
    looked_up,
    select_notes,
    with_people,
)
from icdbench.datasets.exports.omop_codes import (
    WHERE_CODES_ARE,
    read_code_rows,
    read_concepts,
    with_visits,
)
from icdbench.datasets.file_names import Files
from icdbench.datasets.note_rows import Account, read_note_table, rows_of
from icdbench.datasets.reading import did_not_read
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError

_NOTE: dict[str, tuple[str, ...]] = {
    "note_id": ("note_id",),
    "patient_id": ("person_id",),
    "encounter_id": ("visit_occurrence_id",),
    "text": ("note_text",),
    "time": ("note_datetime",),
    "date": ("note_date",),
    "title": ("note_title",),
    "source_value": ("note_source_value",),
    "class": ("note_class_concept_id",),
}
_SEXES = {"8507": "M", "8532": "F"}


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read an OMOP export. `files`, `data`, `cohort` and `labelled` are as for a plain table."""
    if labelled and "condition_occurrence" not in files:
        raise InputError(
            f"There is no table condition_occurrence beside {files['note'].name}. Export it too, "
            "since it holds the diagnoses."
        )
    columns = Columns(_NOTE, ["patient_id", "text"], is_users=True)
    table = read_note_table(parts_of("note", files), columns, data.encoding)
    sheet = with_visits(table.sheet)
    category = first_given(sheet["title"], sheet["source_value"])
    classes = cells.ids(sheet, "class").where(category == "", "").replace("0", "")

    rows, concepts = None, None
    counts: dict[str, int] = {}
    if labelled:
        tables, counts, concepts = read_code_rows(files, data.encoding, classes)
        rows = CodeRows(tables, ["patient_id", "encounter_id"], WHERE_CODES_ARE)
    elif (classes != "").any():
        concepts = read_concepts(files, data.encoding, classes)
    if concepts is not None:
        category = first_given(category, looked_up(classes, concepts["id"], concepts["name"]))

    if (category != "").any():
        sheet = sheet.assign(category=category)
    if "date" in sheet:
        header = " or ".join(sheet.headers[name] for name in ("time", "date") if name in sheet)
        sheet = sheet.assign(time=first_given(sheet["time"], sheet["date"])).headed(time=header)
    if "person" in files:
        sheet = with_people(sheet, _people(files, data.encoding), data.date_order)
    account = Account(
        counts, f"Read OMOP: {rows_of(sheet, len(sheet))}", did_not_read(sheet.unread)
    )
    table = select_notes(table._replace(sheet=sheet), [], cohort.category)
    return export_source(table, rows, data, cohort, account)


def _people(files: Files, encoding: str) -> pd.DataFrame:
    optional = ["gender_concept_id", "year_of_birth", "month_of_birth", "day_of_birth"]
    sheet = read_sheet(parts_of("person", files), Columns.named(["person_id"], optional), encoding)
    birth = cells.ids(sheet, "year_of_birth")
    birth += "-" + _or(sheet, "month_of_birth", "7") + "-" + _or(sheet, "day_of_birth", "1")
    sex = cells.ids(sheet, "gender_concept_id").map(_SEXES).fillna("").astype("str")
    return pd.DataFrame({"id": cells.ids(sheet, "person_id"), "birth": birth, "sex": sex})


def _or(sheet: Sheet, name: str, default: str) -> pd.Series:
    return cells.ids(sheet, name).replace("", default)
