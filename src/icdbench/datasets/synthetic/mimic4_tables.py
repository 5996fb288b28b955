"""MIMIC-IV's tables about made-up admissions."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from icdbench.datasets.synthetic.admissions import Admissions
from icdbench.datasets.synthetic.lexicon import Lexicon
from icdbench.datasets.synthetic.people import DAY, draw, is_first, running_total
from icdbench.datasets.synthetic.prose import Notes, draw_lengths, write_notes
from icdbench.datasets.synthetic.topics import Topics

# MIMIC-IV's ids have eight digits.
SUBJECT_BASE, ADMISSION_BASE = 10_000_000, 20_000_000


def keys(admissions: Admissions, stay: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that name the patient and the admission of each `stay`."""
    return {
        "subject_id": SUBJECT_BASE + admissions.subject_id[stay],
        "hadm_id": ADMISSION_BASE + admissions.hadm_id[stay],
    }


def patients_table(admissions: Admissions) -> pa.Table:
    """One row per patient. MIMIC-IV has adults only, and gives ages over 89 as 91."""
    first = np.flatnonzero(is_first(admissions.patient))
    age = np.maximum(admissions.people.age.astype(int), 18)
    return pa.table(
        {
            "subject_id": keys(admissions, first)["subject_id"],
            "gender": admissions.people.sex,
            "anchor_age": np.where(age > 89, 91, age),
            "anchor_year": admissions.start[first].astype("datetime64[Y]").astype(int) + 1970,
            "anchor_year_group": pa.repeat("2014 - 2016", len(first)),
            "dod": pa.nulls(len(first)),
        }
    )


def admissions_table(rng: np.random.Generator, admissions: Admissions) -> pa.Table:
    """One row per admission."""
    size = len(admissions.patient)
    unknown = pa.nulls(size)
    return pa.table(
        {
            **keys(admissions, np.arange(size)),
            "admittime": admissions.start,
            "dischtime": admissions.end,
            "deathtime": unknown,
            "admission_type": draw(rng, {"EW EMER.": 0.7, "URGENT": 0.2, "ELECTIVE": 0.1}, size),
            "admit_provider_id": unknown,
            "admission_location": unknown,
            "discharge_location": unknown,
            "insurance": unknown,
            "language": unknown,
            "marital_status": unknown,
            "race": admissions.people.ethnicity[admissions.patient],
            "edregtime": unknown,
            "edouttime": unknown,
            "hospital_expire_flag": np.zeros(size, int),
        }
    )


def discharge_tables(
    rng: np.random.Generator, admissions: Admissions, style: Lexicon, topics: Topics, words: int
) -> Iterator[pa.Table]:
    """One summary per admission, a chunk at a time."""
    size = len(admissions.patient)
    lengths = draw_lengths(rng, np.ones(size), words)
    notes = Notes(admissions.patient, np.arange(size), lengths, np.zeros(size, bool))
    sequence = running_total(np.ones(size, int), admissions.patient) + 1
    for rows, texts in write_notes(rng, style, notes, topics):
        ids = keys(admissions, rows)
        numbered = zip(ids["subject_id"], sequence[rows], strict=True)
        yield pa.table(
            {
                "note_id": [f"{patient}-DS-{number}" for patient, number in numbered],
                **ids,
                "note_type": pa.repeat("DS", len(rows)),
                "note_seq": sequence[rows],
                "charttime": admissions.end[rows].astype("datetime64[D]").astype("datetime64[s]"),
                "storetime": admissions.end[rows] + np.timedelta64(DAY, "s"),
                "text": texts,
            }
        )
