"""A made-up MIMIC-III folder, of nursing notes or of discharge summaries."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from icdbench.datasets.synthetic.admissions import (
    GROUP_SHARES,
    Admissions,
    admissions_table,
    diagnoses_table,
    draw_admissions,
    draw_conditions,
    patients_table,
)
from icdbench.datasets.synthetic.conditions import (
    CARDIO,
    MAX_RAISED_SHARE,
    conditions,
    words_by_category,
    words_by_group,
)
from icdbench.datasets.synthetic.lexicon import Lexicon, lexicon
from icdbench.datasets.synthetic.people import HOUR, is_first, share_out
from icdbench.datasets.synthetic.prose import Notes, draw_lengths, write_notes
from icdbench.datasets.synthetic.request import Labels, Request
from icdbench.datasets.synthetic.tables import write_gzipped
from icdbench.datasets.synthetic.topics import Topics, choose_topics

NURSING, DISCHARGE = "Nursing", "Discharge summary"
# Rows of NOTEEVENTS v1.4. The trailing spaces are in the real file.
CATEGORY_ROWS = {
    "Nursing/other": 822_497,
    "Radiology": 522_279,
    NURSING: 223_556,
    "ECG": 209_051,
    "Physician ": 141_624,
    DISCHARGE: 59_652,
    "Echo": 45_794,
    "Respiratory ": 31_739,
    "Nutrition": 9_418,
    "General": 8_301,
    "Rehab Services": 5_431,
    "Social Work": 2_670,
    "Case Management ": 967,
    "Pharmacy": 103,
    "Consult": 98,
}
UNTIMED = (DISCHARGE, "ECG", "Echo")
READMISSIONS_PER_PATIENT, ADDENDUM_SHARE = 0.27, 0.075
COPIED_SHARE, ERROR_SHARE, NO_ADMISSION_SHARE, NO_TIME_SHARE = 0.25, 0.004, 0.01, 0.004
SILENT_SHARE = 0.2
SENTENCES_PER_CONDITION = {NURSING: 0.8, DISCHARGE: 1.8}  # in an average note


def write_mimic(rng: np.random.Generator, folder: Path, request: Request) -> Labels:
    category = NURSING if request.kind == "nursing" else DISCHARGE
    if category == NURSING:
        total = round(request.patients * (1 + READMISSIONS_PER_PATIENT))
    else:
        total = max(request.patients, round(request.notes * (1 - ADDENDUM_SHARE)))
    admissions = draw_admissions(rng, request.patients, total)
    present, labels = _conditions(rng, admissions, request)
    write_gzipped(folder / "PATIENTS.csv.gz", [patients_table(admissions)])
    write_gzipped(folder / "ADMISSIONS.csv.gz", [admissions_table(rng, admissions)])
    write_gzipped(folder / "DIAGNOSES_ICD.csv.gz", [diagnoses_table(rng, admissions, present)])

    counts = {category: request.notes}
    if request.other_notes:
        scale = request.notes / CATEGORY_ROWS[category]
        counts |= {name: round(rows * scale) for name, rows in CATEGORY_ROWS.items()}
    topics = choose_topics(rng, present, SENTENCES_PER_CONDITION[category], SILENT_SHARE)
    write_note_events(rng, folder, admissions, topics, counts, request.words, _usual_style)
    return labels


def write_note_events(
    rng: np.random.Generator,
    folder: Path,
    admissions: Admissions,
    topics: Topics,
    counts: dict[str, int],
    words: int,
    style_of: Callable[[str], Lexicon],
) -> None:
    """Write NOTEEVENTS, with `counts` notes of each category, in the style of that category."""
    tables = (
        table
        for name, count in counts.items()
        if count
        for table in _note_tables(rng, admissions, topics, name, count, words, style_of(name))
    )
    write_gzipped(folder / "NOTEEVENTS.csv.gz", _numbered(tables))


def _usual_style(category: str) -> Lexicon:
    return lexicon("discharge" if category in (*UNTIMED, "Radiology") else "nursing")


def _conditions(
    rng: np.random.Generator, admissions: Admissions, request: Request
) -> tuple[np.ndarray, Labels]:
    """Nursing notes are labelled per patient with groups; summaries per note with codes."""
    groups = dict(GROUP_SHARES)
    categories = {condition.category: condition.inpatient_share for condition in conditions()}
    if request.kind == "nursing":
        floor = min(request.min_positives / request.patients, MAX_RAISED_SHARE)
        rare_groups = [group for group, share in groups.items() if share < floor]
        groups |= dict.fromkeys(rare_groups, floor)
        labels = Labels([str(group) for group in rare_groups], words_by_group())
    else:
        floor = min(request.min_positives / request.notes, MAX_RAISED_SHARE)
        labels = Labels([code for code in CARDIO if categories[code] < floor], words_by_category())
        categories |= dict.fromkeys(labels.raised, floor)
    return draw_conditions(rng, admissions, groups, categories), labels


def _note_tables(
    rng: np.random.Generator,
    admissions: Admissions,
    topics: Topics,
    category: str,
    count: int,
    words: int,
    style: Lexicon,
) -> Iterator[pa.Table]:
    summary = category == DISCHARGE
    stay = _stays(rng, admissions, summary, count)
    addendum = summary & ~is_first(stay)
    notes = Notes(
        patient=admissions.patient[stay],
        stay=stay,
        words=draw_lengths(rng, np.where(addendum, 0.15, 1), words),
        copied=rng.random(count) < (0 if summary else COPIED_SHARE),
    )
    elapsed = np.ones(count) if summary else np.sort(stay + rng.random(count)) - stay
    time = admissions.start[stay] + (admissions.end - admissions.start)[stay] * elapsed
    time = time.astype("datetime64[m]").astype("datetime64[s]")
    for rows, texts in write_notes(rng, style, notes, topics):
        size = len(rows)
        untimed = np.full(size, category in UNTIMED)
        flaw_chance = np.ones((3, size)) if summary else rng.random((3, size))
        description = "Nursing Progress Note" if category == NURSING else "Report"
        table = pa.table(
            {
                "SUBJECT_ID": admissions.subject_id[stay[rows]],
                "HADM_ID": pa.array(
                    admissions.hadm_id[stay[rows]], mask=flaw_chance[0] < NO_ADMISSION_SHARE
                ),
                "CHARTDATE": time[rows].astype("datetime64[D]"),
                "CHARTTIME": pa.array(time[rows], mask=untimed | (flaw_chance[1] < NO_TIME_SHARE)),
                "STORETIME": pa.array(
                    time[rows] + np.timedelta64(HOUR, "s"), mask=untimed | (category == "Radiology")
                ),
                "CATEGORY": pa.repeat(category, size),
                "DESCRIPTION": np.where(addendum[rows], "Addendum", description),
                "CGID": pa.array(rng.integers(14_000, 22_000, size), mask=untimed),
                "ISERROR": pa.array(np.ones(size, int), mask=flaw_chance[2] >= ERROR_SHARE),
                "TEXT": texts,
            }
        )
        yield table.take(rng.permutation(size))  # the real file is not in order of time


def _stays(
    rng: np.random.Generator, admissions: Admissions, summary: bool, count: int
) -> np.ndarray:
    """The admission of each note. Where the notes suffice, no patient is left without one."""
    # Other notes are promised to the last admission only, so some first admissions have none.
    last = np.roll(is_first(admissions.patient), -1)
    least = (last | summary).astype(int)
    return share_out(rng, count, least * (count >= least.sum()), spread=0.3 if summary else 1.0)


def _numbered(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    written = 0
    for table in tables:
        yield table.add_column(0, "ROW_ID", pa.array(written + 1 + np.arange(len(table))))
        written += len(table)
