"""Made-up discharge summaries at the shape of the full-code tasks, in either MIMIC's layout."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from icdbench.datasets.synthetic import mimic4_tables
from icdbench.datasets.synthetic.admissions import (
    Admissions,
    admissions_table,
    draw_admissions,
    patients_table,
)
from icdbench.datasets.synthetic.code_list import is_top
from icdbench.datasets.synthetic.coding import Coding, draw_coding
from icdbench.datasets.synthetic.mimic import ADDENDUM_SHARE, DISCHARGE, write_note_events
from icdbench.datasets.synthetic.people import running_total
from icdbench.datasets.synthetic.request import Labels, Request
from icdbench.datasets.synthetic.split_files import draw_splits, write_caml, write_edin
from icdbench.datasets.synthetic.tables import write_gzipped
from icdbench.datasets.synthetic.title_language import TitleLexicon, coded_topics

ICD10_SHARE = 0.37  # of MIMIC-IV's admissions: the latest ones


def icd_versions(request: Request) -> tuple[int, ...]:
    """The ICD versions of the summaries that `request` asks for."""
    if request.kind == "summaries-mimic3":
        return (9,)
    return (request.icd_version,) if request.icd_version else (9, 10)


def write_summaries(rng: np.random.Generator, folder: Path, request: Request) -> Labels:
    """Write the tables and the split files that `request` asks for into `folder`."""
    write = _write_mimic3 if request.kind == "summaries-mimic3" else _write_mimic4
    write(rng, folder, request)
    return Labels(raised=[], planted={})


def _write_mimic3(rng: np.random.Generator, folder: Path, request: Request) -> None:
    total = max(request.patients, round(request.notes * (1 - ADDENDUM_SHARE)))
    admissions = draw_admissions(rng, request.patients, total)
    coding = draw_coding(rng, admissions, np.full(total, 9), request.codes, request.min_positives)
    write_gzipped(folder / "PATIENTS.csv.gz", [patients_table(admissions)])
    write_gzipped(folder / "ADMISSIONS.csv.gz", [admissions_table(rng, admissions)])
    for name, procedure in {"DIAGNOSES": False, "PROCEDURES": True}.items():
        stay, sequence, codes = _code_rows(coding, procedure)
        table = {
            "ROW_ID": np.arange(len(stay)) + 1,
            "SUBJECT_ID": admissions.subject_id[stay],
            "HADM_ID": admissions.hadm_id[stay],
            "SEQ_NUM": sequence,
            "ICD9_CODE": codes,
        }
        write_gzipped(folder / f"{name}_ICD.csv.gz", [pa.table(table)])

    style = TitleLexicon(coding.codes)
    topics = coded_topics(rng, coding)
    counts = {DISCHARGE: request.notes}
    write_note_events(rng, folder, admissions, topics, counts, request.words, lambda _: style)

    split = draw_splits(rng, admissions)
    for task, stays in {"full": np.arange(total), "50": _with_top_code(coding)}.items():
        write_caml(folder, task, admissions.hadm_id[stays], split[stays])
        write_edin(folder, f"mimiciii_{task}_splits", admissions.hadm_id[stays], split[stays])
    write_edin(folder, "mimiciii_clean_splits", admissions.hadm_id, split)


def _write_mimic4(rng: np.random.Generator, folder: Path, request: Request) -> None:
    admissions = draw_admissions(rng, request.patients, request.notes)
    version = _versions(admissions, request)
    coding = draw_coding(rng, admissions, version, request.codes, request.min_positives)
    write_gzipped(folder / "patients.csv.gz", [mimic4_tables.patients_table(admissions)])
    write_gzipped(folder / "admissions.csv.gz", [mimic4_tables.admissions_table(rng, admissions)])
    for name, procedure in {"diagnoses": False, "procedures": True}.items():
        stay, sequence, codes = _code_rows(coding, procedure)
        table = mimic4_tables.keys(admissions, stay) | {"seq_num": sequence}
        if procedure:
            table["chartdate"] = admissions.start[stay].astype("datetime64[D]")
        table |= {"icd_code": codes, "icd_version": version[stay]}
        write_gzipped(folder / f"{name}_icd.csv.gz", [pa.table(table)])

    style = TitleLexicon(coding.codes)
    topics = coded_topics(rng, coding)
    notes = mimic4_tables.discharge_tables(rng, admissions, style, topics, request.words)
    write_gzipped(folder / "discharge.csv.gz", notes)

    split = draw_splits(rng, admissions)
    for number in icd_versions(request):
        stays = np.flatnonzero(version == number)
        hadm_id = mimic4_tables.keys(admissions, stays)["hadm_id"]
        write_edin(folder, f"mimiciv_icd{number}_split", hadm_id, split[stays])


def _versions(admissions: Admissions, request: Request) -> np.ndarray:
    if request.icd_version:
        return np.full(len(admissions.start), request.icd_version)
    seconds = admissions.start.astype(int)
    return np.where(seconds > np.quantile(seconds, 1 - ICD10_SHARE), 10, 9)


def _code_rows(coding: Coding, procedure: bool) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """The admission, the number within it and the code of each diagnosis, or each procedure."""
    wanted = np.array([code.procedure == procedure for code in coding.codes])[coding.code]
    stay = coding.stay[wanted]
    names = pa.array([code.code for code in coding.codes])
    return stay, running_total(np.ones(len(stay), int), stay) + 1, names.take(coding.code[wanted])


def _with_top_code(coding: Coding) -> np.ndarray:
    top = np.array([is_top(code.code, code.version, code.procedure) for code in coding.codes])
    return np.unique(coding.stay[top[coding.code]])
