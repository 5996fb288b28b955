"""A FHIR bulk export. Nothing is fetched: a note that the files only link to is left out."""

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets import texts
from icdbench.datasets.exports.assembly import (
    CodeRows,
    Filter,
    code_rows,
    export_source,
    first_given,
    first_step,
    looked_up,
    select_notes,
    with_people,
)
from icdbench.datasets.exports.fhir_resources import BETWEEN_IDS, YES
from icdbench.datasets.exports.fhir_tables import Resources, read_resources
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.note_rows import Account, NoteTable, rows_of
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, positions
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

Export = dict[str, Resources]
_NO_CODES = (
    "They are taken from Condition resources whose code has a coding of ICD-10 or ICD-9, such as "
    "http://hl7.org/fhir/sid/icd-10-cm. Put those in the folder that you give. "
    "SNOMED is not mapped."
)
_NO_TEXT = (
    "icdbench reads text/plain and text/html, inline or as Binary resources of the export, and "
    "follows no URL. Export the notes with their text."
)


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read a FHIR export. `files`, `data`, `cohort` and `labelled` are as for a plain table."""
    kinds = ["DocumentReference", "Binary", "Encounter", "Patient"]
    if labelled:
        kinds += ["Condition"] if cohort.codes == "diagnoses" else ["Condition", "Procedure"]
    export = read_resources(parts_of("fhir", files), kinds, data.encoding)
    documents = export["DocumentReference"]
    if not len(documents.sheet):
        raise InputError(
            "The FHIR export has no DocumentReference, which holds the notes. Export that type "
            "too, and give the folder of all the files."
        )
    sheet, text, has_text = _notes(export)
    filters = [
        Filter("versions", "The last version of each", documents.is_last, ""),
        Filter("withdrawn", "Still current", _is_current(sheet, export), "Check their status."),
        Filter("attached", "With text in the export", has_text, _NO_TEXT),
    ]
    table = select_notes(NoteTable(sheet, text, first_step(sheet)), filters, cohort.category)
    rows, counts = _codes(export) if labelled else (None, {})
    account = Account(counts, f"Read FHIR: {rows_of(sheet, len(sheet))}")
    return export_source(table, rows, data, cohort, account)


def _last(resources: Resources) -> Sheet:
    return resources.sheet.only(resources.is_last)


def _pairs(sheet: Sheet, name: str) -> pd.DataFrame:
    """Each resource's ``id`` beside each ``item`` that its column `name` lists."""
    listing = pd.DataFrame({"id": sheet["id"], "item": sheet[name]})
    listing = listing[listing["item"] != ""]
    items = listing.assign(item=listing["item"].str.split(BETWEEN_IDS)).explode("item")
    return items.astype("str").query("item != ''").reset_index(drop=True)


def _linked(sheet: Sheet, export: Export) -> Sheet:
    """The `sheet` with ids in place of the identifiers by which some references go."""
    for name, kind in (("patient_id", "Patient"), ("encounter_id", "Encounter")):
        if sheet[name].str.contains("|", regex=False).any():
            known = _pairs(_last(export[kind]), "identifiers")
            found = looked_up(sheet[name], known["item"], known["id"])
            sheet = sheet.assign(**{name: found.mask(found == "", sheet[name])})
    return sheet


def _of_void_encounter(sheet: Sheet, export: Export) -> np.ndarray:
    encounters = export["Encounter"]
    void = encounters.sheet["id"][encounters.is_last & encounters.is_void]
    return positions(sheet["encounter_id"], void) >= 0


def _notes(export: Export) -> tuple[Sheet, list[pa.Array], np.ndarray]:
    """Every document, its text, and whether it has one."""
    sheet, text = (
        _linked(export["DocumentReference"].sheet, export),
        export["DocumentReference"].text,
    )
    has_text = (sheet["has_text"] == YES).to_numpy()
    binaries = export["Binary"]
    is_usable = binaries.is_last & ~binaries.is_void & (binaries.sheet["has_text"] == YES)
    binary = positions(
        sheet["binary"].mask(has_text, ""), binaries.sheet["id"].where(is_usable, "")
    )
    if (binary >= 0).any():
        text = _with_binaries(text, binaries.text, binary)

    encounters = _last(export["Encounter"])
    began = looked_up(sheet["encounter_id"], encounters["id"], encounters["time"])
    sheet = sheet.assign(note_id=sheet["id"], time=first_given(sheet["time"], began))
    sheet = sheet.headed(time="date").with_positions()
    patients = _last(export["Patient"])
    if len(patients):
        people = pd.DataFrame({name: patients[name] for name in ("id", "birth", "sex")})
        sheet = with_people(sheet, people, "ymd")
    return sheet, text, has_text | (binary >= 0)


def _with_binaries(
    own: list[pa.Array], binaries: list[pa.Array], binary: np.ndarray
) -> list[pa.Array]:
    """Each document's text: that of its `binary`, or its `own` where that is -1."""
    rows = np.where(binary >= 0, len(binary) + binary, np.arange(len(binary)))
    chunks = own + binaries
    again = np.flatnonzero(pd.Series(rows).duplicated())  # versions of a document share one
    if len(again):
        every = pa.chunked_array(chunks, TEXT)
        chunks.append(pa.array([every[row].as_py() for row in rows[again].tolist()], TEXT))
        rows[again] = len(every) + np.arange(len(again))
        del every
    own.clear()
    binaries.clear()
    return list(texts.move(chunks, rows).chunks)


def _is_current(sheet: Sheet, export: Export) -> np.ndarray:
    documents = export["DocumentReference"]
    is_void = documents.is_void | _of_void_encounter(sheet, export)
    replaced = _pairs(sheet.only(documents.is_last & ~is_void), "replaces").query("id != item")
    is_replaced = (sheet["is_superseded"] == YES) | sheet["id"].isin(replaced["item"])
    return ~is_void & ~is_replaced.to_numpy()


def _codes(export: Export) -> tuple[CodeRows, dict[str, int]]:
    tables, counts = [], {}
    for kind in ("Condition", "Procedure"):
        if kind not in export or not len(export[kind].sheet):
            continue
        name, found = f"{kind.lower()}s", export[kind]
        sheet = _linked(found.sheet.only(found.is_last & ~found.is_void), export)
        void = "conditions_refuted_or_in_error" if kind == "Condition" else "procedures_not_done"
        counts[void] = int((found.is_last & found.is_void).sum())
        if kind == "Condition":
            sheet, counts["problem_list_items_left_out"] = _of_encounters(sheet, export)
        counts[f"{name}_with_no_known_code"] = int((sheet["code"] == "").sum())
        tables.append(code_rows(sheet, sheet["code"], sheet["system"]))
    return CodeRows(tables, ["patient_id", "encounter_id"], _NO_CODES), counts


def _of_encounters(conditions: Sheet, export: Export) -> tuple[Sheet, int]:
    """A row for each condition and encounter, and the number of mere problems left out.

    A problem names the encounter in which it was first noted, whether or not it was coded there.
    """
    links = _pairs(_last(export["Encounter"]), "conditions")
    row = positions(links["item"], conditions["id"])
    links, row = links[row >= 0], row[row >= 0]
    is_linked = np.isin(np.arange(len(conditions)), row)
    is_diagnosis = (conditions["is_of_encounter"] == YES).to_numpy()
    is_problem = (conditions["is_problem"] == YES).to_numpy() & ~is_diagnosis
    is_problem &= is_diagnosis.any() or is_linked.any()  # else the export tells no difference

    own = conditions["encounter_id"]
    has_own = ~is_problem & ((own != "").to_numpy() | ~is_linked)
    pairs = pd.DataFrame(
        {
            "row": np.append(np.flatnonzero(has_own), row),
            "encounter": pd.concat([own[has_own], links["id"]], ignore_index=True),
        }
    ).drop_duplicates(ignore_index=True)
    sheet = conditions.take(pairs["row"].to_numpy()).assign(encounter_id=pairs["encounter"])
    return sheet, int((is_problem & ~is_linked).sum())
