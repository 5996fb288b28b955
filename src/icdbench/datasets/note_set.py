"""From a source's files to documents and their codes."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from icdbench.codes.whole_codes import procedure_rows
from icdbench.datasets import texts
from icdbench.datasets.admissions import admission_facts
from icdbench.datasets.dates import as_dates
from icdbench.datasets.diagnoses import SYSTEMS
from icdbench.datasets.filters import Funnel, Mask, filter_encounters, filter_notes
from icdbench.datasets.further_files import with_further_files
from icdbench.datasets.layouts import Layout, detect
from icdbench.datasets.rare_codes import without_rare_codes
from icdbench.datasets.reading import counted, describe_reading
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import NO_ID, Source, Standing, ranks
from icdbench.datasets.spans import place_spans, read_span_table
from icdbench.errors import InputError


@dataclass(frozen=True, repr=False)  # the default repr would print notes and ids
class NoteSet:
    """The notes that pass a cohort's filters, grouped into documents.

    Attributes
    ----------
    text
        One note per row of `notes`.
    notes
        ``note_id``, ``patient_id``, ``group``, ``type``, ``date`` and ``document``, ascending
        by document and oldest first within one. Last come the short and uncoded notes, with
        ``document`` -1: they have no labels, but unsupervised fitting may use them. A date is text
        such as ``2024-03-01`` or ``2024-03-01 14:05``. An unknown type or date is empty.
    documents
        ``document_id``, ``patient_id``, ``encounter_id``, ``group``, ``split``, ``age``, ``sex``,
        ``ethnicity`` and ``time``: that of the last note that has the document's codes. An unknown
        value is empty, NaN or NaT; age 90 means over 89.
    codes
        ``document``, ``code`` and ``version`` (9, 10, or 0 for plain labels), without repeats.
        Where procedures are read, the column ``procedure`` tells them from diagnoses.
    funnel
        The notes and patients left after each step.
    facts
        Aggregates: ``counts`` and, where the source has encounters, ``admissions_per_patient``
        and ``group_mismatches``.
    reading
        One line on what was read, how it was joined and what was left out. It names files and
        columns, and holds no id or text.
    standing
        Under published splits, how the source compares with the published task.
    spans
        Where the source marks evidence: ``note`` (a row of `notes`), ``start`` and ``end`` in
        characters, ``mention`` (a number that the parts of one share), and the code as in `codes`.
    """

    text: pa.ChunkedArray
    notes: pd.DataFrame
    documents: pd.DataFrame
    codes: pd.DataFrame
    funnel: list[dict[str, Any]]
    facts: dict[str, Any]
    reading: str
    standing: Standing | None = None
    spans: pd.DataFrame | None = None


def load_cohort(path: Path | str | Layout, data: DataSettings, cohort: CohortSettings) -> NoteSet:
    """Read coded notes, whatever their layout, and apply the cohort's filters.

    Parameters
    ----------
    path
        A file or folder, or its layout.
    data
        How to read it.
    cohort
        Which notes to keep, and what one document is.

    Returns
    -------
    NoteSet
        Its documents go by patient and time, so that splits do not depend on the order of rows.
    """
    return _load(path, data, cohort, labelled=True)


def read_notes(path: Path | str | Layout, data: DataSettings, cohort: CohortSettings) -> NoteSet:
    """Read notes to be scored. A table needs only ``text``.

    Parameters
    ----------
    path, data, cohort
        As in `load_cohort`, but empty notes and those with no code or patient are kept.

    Returns
    -------
    NoteSet
        Its documents are in the file's order. An id that the file lacks is empty, save that
        ``document_id`` is then the note's number.
    """
    return _load(path, data, cohort.model_copy(update={"drop_empty": False}), labelled=False)


def _load(
    path: Path | str | Layout, data: DataSettings, settings: CohortSettings, labelled: bool
) -> NoteSet:
    layout = path if isinstance(path, Layout) else detect(path)
    # Among labels that are not ICD codes, a row with none is a negative case, not an uncoded one.
    if not labelled or (layout.name == "table" and data.code_system == "none"):
        settings = settings.model_copy(update={"require_codes": "none"})
    if labelled:
        layout = with_further_files(layout, data, settings)
    reader = import_module(f"icdbench.datasets.readers.{layout.reader}")
    source: Source = reader.read(layout.all_files, data, settings, labelled)
    texts.release_memory()
    for name, unknown in (("type", ""), ("time", np.datetime64("NaT", "us"))):
        if name not in source.notes:
            source.notes[name] = unknown
    if labelled and settings.codes == "procedures":
        source.codes = _procedures_alone(source.codes)
    if labelled and settings.min_code_cases > 1:
        source = without_rare_codes(source, settings.min_code_cases)
    funnel, counts = Funnel(source), dict(source.counts)
    eligible = filter_encounters(source, settings, funnel, counts)
    filter_notes(source, settings, funnel)
    usable = funnel.kept

    if settings.min_words:
        long_enough = texts.has_words(source.text, settings.min_words)
        description = f"At least {settings.min_words} words"
        funnel.keep(long_enough, "min_words", description, "Lower cohort.min_words.")
    owner, codes = _owners(source, eligible, settings)
    if settings.require_codes != "none":
        system = {"any": "a", "icd9": "an ICD-9", "icd10": "an ICD-10"}[settings.require_codes]
        funnel.keep(
            np.isin(owner, codes["owner"]),
            "coded",
            f"With {system} code",
            "Check the codes; cohort.require_codes=any takes either ICD version.",
        )

    rows, document = _arrange(source, funnel.kept, owner, settings.unit, labelled)
    firsts = rows[np.flatnonzero(np.diff(document, prepend=-1))]
    documents = _documents(source, firsts, rows, document, settings.unit)
    last_times = source.notes["time"].where(usable).groupby(owner).transform("max")
    documents["time"] = last_times.to_numpy()[firsts]
    dropped = np.flatnonzero(usable & ~funnel.kept)
    rows = np.append(rows, dropped[np.argsort(source.notes["order"].to_numpy()[dropped])])
    notes = source.notes[["note_id", "patient_id", "group", "type", "time"]]
    notes = notes.take(rows).reset_index(drop=True)
    notes["date"] = as_dates(notes.pop("time"))
    notes["document"] = np.append(document, np.full(len(dropped), -1))
    text = texts.move(source.text, rows)
    reading = describe_reading(layout, source, funnel.steps, settings if labelled else None)

    facts: dict[str, Any] = {"counts": counts}
    if source.has_encounters:
        facts |= admission_facts(source, documents["patient_id"])
    codes = _document_codes(codes, owner[firsts])
    documents["document_id"] = documents["document_id"].str.replace(NO_ID, "")
    for table, name in (
        (documents, "patient_id"),
        (documents, "encounter_id"),
        (notes, "patient_id"),
    ):
        table[name] = table[name].mask(table[name].str.startswith(NO_ID), "")
    spans = None
    if "spans" in layout.all_files:
        source.spans = read_span_table(layout.all_files, data)
    if source.spans is not None:
        spans, unplaced = place_spans(source.spans, notes, text, codes)
        counts |= unplaced
        reading += f" Read {counted(spans['mention'].nunique(), 'span')} of evidence."
    steps = funnel.steps
    return NoteSet(text, notes, documents, codes, steps, facts, reading, source.standing, spans)


def _procedures_alone(codes: pd.DataFrame) -> pd.DataFrame:
    is_procedure = procedure_rows(codes)
    if not is_procedure.any():
        raise InputError("The data has no procedure codes. Use --suite fullcode for its diagnoses.")
    return codes[is_procedure]


def _owners(
    source: Source, eligible: Mask, settings: CohortSettings
) -> tuple[NDArray, pd.DataFrame]:
    """Whose codes each note takes (its patient's or its encounter's), and each owner's codes."""
    owner = np.arange(len(source.encounters))
    if settings.unit == "patient":
        owner = pd.factorize(source.encounters["patient_id"])[0]
    codes = source.codes[eligible[source.codes["encounter"]]]
    if settings.require_codes in SYSTEMS:
        codes = codes[codes["version"] == SYSTEMS[settings.require_codes]]
    codes = codes.drop(columns="encounter").assign(owner=owner[codes["encounter"]])
    return owner[source.notes["encounter"]], codes.drop_duplicates()


def _arrange(
    source: Source, kept: Mask, owner: NDArray, unit: str, by_patient: bool
) -> tuple[NDArray, NDArray]:
    """The kept notes in their final order, and the document of each."""
    notes = source.notes.loc[kept, ["patient_id", "order"]]
    member = notes.index.to_numpy() if unit == "note" else owner[kept]
    if by_patient:
        began = notes["order"].groupby(member).transform("min")
        order = np.argsort(ranks(notes["patient_id"], began, notes["order"]))
    else:
        order = np.lexsort((notes["order"], pd.factorize(member)[0]))
    return notes.index.to_numpy()[order], pd.factorize(member[order])[0]


def _documents(
    source: Source, firsts: NDArray, rows: NDArray, document: NDArray, unit: str
) -> pd.DataFrame:
    notes = source.notes.take(firsts).reset_index(drop=True)
    encounters = source.encounters.take(notes["encounter"]).reset_index(drop=True)
    patient, encounter = notes["patient_id"], encounters["encounter_id"]
    name = {"patient": patient, "encounter": encounter, "note": notes["note_id"]}[unit]
    if name.str.removeprefix(NO_ID).duplicated().any():  # visits numbered from 1 for each patient
        name = patient + "/" + name
    elsewhere = (
        source.notes["encounter"].to_numpy()[rows] != notes["encounter"].to_numpy()[document]
    )
    several = np.bincount(document[elsewhere], minlength=len(firsts)) > 0
    named = {
        "document_id": name,
        "patient_id": patient,
        "encounter_id": encounter.mask(several, ""),
    }
    described = notes[["group", "split"]].join(encounters[["age", "sex", "ethnicity"]])
    return pd.DataFrame(named).join(described)


def _document_codes(codes: pd.DataFrame, owners: NDArray) -> pd.DataFrame:
    documents = pd.DataFrame({"document": np.arange(len(owners)), "owner": owners})
    codes = codes.astype({"code": "category"}).sort_values(["owner", "code", "version"])
    joined = documents.merge(codes, on="owner").drop(columns="owner")
    code = joined["code"].cat
    return joined.assign(code=code.categories.astype("str").array.take(code.codes.to_numpy()))
