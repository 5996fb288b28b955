"""The ICD codes behind the rows of an OMOP database.

A row's standard concept is SNOMED's. What was coded is in its source concept, or else its source
value. An ICD code also goes to the table of the concept that it maps to, so that most Z codes are
among the observations.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.codes.lists import icd9_procedures, listed_stems, pcs_stems
from icdbench.codes.parse import normalise, versions_of
from icdbench.codes.procedures import is_cpt_or_hcpcs
from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.exports.assembly import code_rows, looked_up
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_batches, read_sheet
from icdbench.errors import InputError

# Each vocabulary, as a table's icd_version would name it.
SYSTEMS = {
    **dict.fromkeys(["ICD10CM", "ICD10", "ICD10GM", "ICD10CN", "CIM10", "KCD7"], "ICD10 diagnosis"),
    "ICD9CM": "ICD9 diagnosis",
    **{name: name for name in ("ICD10PCS", "ICD9Proc", "CPT4", "HCPCS")},
}
OTHER = "other"
WHERE_CODES_ARE = (
    "OMOP's own concepts are SNOMED's, so the codes are taken from condition_source_concept_id, "
    "which needs the table concept in this folder, or else from condition_source_value."
)
FIRST_LOCAL_CONCEPT = 2_000_000_000  # a site's own concepts say nothing of the source value
LEAST_LISTED = 0.8  # of the plain numbers that are real codes, if they are no site's own ids
_NOT_DIAGNOSED = r"(?i)ruled[ _-]?out|refuted|in[ _-]?error|deleted"
_VOCABULARY_FIRST = r"(?i)^(?:ICD[ _-]?(?:9|10)[ _-]?(?:CM|PCS|Proc)?|CPT4?|HCPCS)\s*[:|/]\s*"


def read_code_rows(
    files: Files, encoding: str, note_classes: pd.Series
) -> tuple[list[pa.Table], dict[str, int], pd.DataFrame]:
    """The rows that have a code, counts of those left out, and the concepts that were needed.

    Parameters
    ----------
    files, encoding
        The database's tables.
    note_classes
        Further concepts to look up.
    """
    main: dict[str, Sheet] = {
        table: read_sheet(parts_of(table, files), _columns(table), encoding)
        for table in ("condition_occurrence", "procedure_occurrence")
        if table in files
    }
    used = [cells.ids(sheet, "concept") for sheet in main.values()]
    concepts = read_concepts(files, encoding, pd.concat([note_classes, *used]))
    tables, counts = [], Counter[str]()
    for table, sheet in main.items():
        is_withdrawn = sheet["status"].str.contains(_NOT_DIAGNOSED).to_numpy()
        counts["conditions_ruled_out_or_deleted"] += int(is_withdrawn.sum())
        sheet = sheet.only(~is_withdrawn)
        tables.append(_coded(sheet, concepts, table))
        if table == "condition_occurrence" and not len(tables[-1]):  # Z codes alone would mislead
            raise InputError(f"{sheet.path.name} has no ICD diagnoses. {WHERE_CODES_ARE}")
        counts[f"{table.partition('_')[0]}s_with_no_known_code"] = len(sheet) - len(tables[-1])
    for table in ("observation", "measurement"):
        for sheet in _batches(files, table, encoding):
            found = _coded(sheet, concepts, table)
            tables.append(found.filter(pc.ends_with(found["icd_version"], "diagnosis")))
    return tables, dict(counts), concepts


def read_concepts(files: Files, encoding: str, used: pd.Series) -> pd.DataFrame:
    """Of the millions of concepts among `files`, in `encoding`, those of `SYSTEMS` or `used`."""
    names = ["concept_id", "vocabulary_id", "concept_code"]
    # OHDSI's own download quotes no cell, and has names with a quote at one end.
    columns = replace(Columns.named(names, ["concept_name"]), tabs_are_unquoted=True)
    wanted, systems = pa.array(used.unique(), TEXT), pa.array(SYSTEMS, TEXT)
    kept = []
    paths = parts_of("concept", files)
    for batch in read_batches(paths, columns, encoding):
        is_used = pc.is_in(batch["concept_id"], wanted)
        kept.append(batch.filter(pc.or_(is_used, pc.is_in(batch["vocabulary_id"], systems))))
    sheet = Sheet.of(paths or files["note"], columns, kept)
    return pd.DataFrame(
        {
            "id": cells.ids(sheet, "concept_id"),
            "name": sheet["concept_name"],
            "code": sheet["concept_code"],
            "system": sheet["vocabulary_id"].map(SYSTEMS).fillna(OTHER).astype("str"),
        }
    )


def with_visits(sheet: Sheet) -> Sheet:
    """The `sheet` without the visit 0, which some sites write for none."""
    return sheet.assign(encounter_id=cells.ids(sheet, "encounter_id").replace("0", ""))


def _columns(table: str) -> Columns:
    domain = table.partition("_")[0]
    spellings: dict[str, tuple[str, ...]] = {
        "patient_id": ("person_id",),
        "encounter_id": ("visit_occurrence_id",),
        "value": (f"{domain}_source_value",),
        "concept": (f"{domain}_source_concept_id",),
        "status": (f"{domain}_status_source_value",),
    }
    return Columns(spellings, ["patient_id"])


def _batches(files: Files, table: str, encoding: str) -> Iterator[Sheet]:
    """These tables can have hundreds of millions of rows, of which few are diagnoses."""
    columns = _columns(table)
    for path in parts_of(table, files):
        for batch in read_batches(path, columns, encoding):
            yield Sheet.of(path, columns, [batch])


def _coded(sheet: Sheet, concepts: pd.DataFrame, table: str) -> pa.Table:
    which, used = pd.factorize(cells.ids(sheet, "concept"))
    used = pd.Series(used, dtype="str")
    system = looked_up(used, concepts["id"], concepts["system"])
    code = looked_up(used, concepts["id"], concepts["code"])
    number = pd.to_numeric(used, errors="coerce")
    system = system.mask((system == OTHER) & ~number.between(1, FIRST_LOCAL_CONCEPT - 1), "")
    code = code.mask(system.isin(["", OTHER]), "")
    code, system = (pd.Series(column.array.take(which)) for column in (code, system))

    is_open = (system == "").to_numpy()
    values = _source_values(sheet["value"][is_open], table)
    code[is_open], system[is_open] = values["code"].array, values["system"].array
    return code_rows(with_visits(sheet), code, system)


def _source_values(values: pd.Series, table: str) -> pd.DataFrame:
    """The ``code`` and ``system`` of those `values` that are codes."""
    which, distinct = pd.factorize(values)
    written = cells.substitute(pd.Series(distinct, dtype="str"), _VOCABULARY_FIRST, "")
    found = [_leading_codes(value, table) for value in written.tolist()]
    codes = pd.DataFrame(found, columns=["code", "system"], dtype="str")
    system = codes["system"]
    is_number = written.str.fullmatch(r"\d{3,5}") & (system != "CPT4")
    if is_number.any() and (system[is_number] != "").mean() < LEAST_LISTED:
        codes[is_number] = ""  # such as Epic's diagnosis ids, some of which spell an ICD-9 code
    return codes.take(np.asarray(which))


def _leading_codes(value: str, table: str) -> tuple[str, str]:
    """The codes that begin a source value, which may go on with a title; and their system."""
    if re.match(r"\d+ +\w", value):  # a dose or a year
        return "", ""
    words = re.split(r"[\s,;|:]+", value.upper())
    system = _system_of(words[0], table)
    codes = takewhile(lambda word: system and _system_of(word, table) == system, words)
    return ";".join(codes), system


def _system_of(word: str, table: str) -> str:
    """What a word of a source value is; empty if it is no known code."""
    if not 3 <= len(word) <= 8:
        return ""
    code = normalise(word)
    is_listed = any(code in listed_stems(version) for version in versions_of(word))
    if table == "condition_occurrence":
        is_unmistakable = bool(versions_of(word)) and bool(re.search(r"\w\.\w", word))
        return "diagnosis" if is_listed or is_unmistakable else ""
    # Elsewhere, B12 is a test and 3893 a procedure.
    if is_listed and re.match(r"Z|[A-Z]\w+\.", word):
        return "diagnosis"
    if table != "procedure_occurrence":
        return ""
    if len(code) == 7 or not is_cpt_or_hcpcs(word):
        is_icd9 = re.fullmatch(r"\d\d\.?\d\d?", word) and code in icd9_procedures()
        return "ICD9Proc" if is_icd9 else "ICD10PCS" if code in pcs_stems() else ""
    return "CPT4"
