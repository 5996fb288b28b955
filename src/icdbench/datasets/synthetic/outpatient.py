"""A made-up export of outpatient notes, with a record of the codes that were left out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import write_csv

from icdbench.datasets.synthetic.conditions import (
    CARDIO,
    LASTING,
    MAX_RAISED_SHARE,
    afflict,
    conditions,
    pick_codes,
    words_by_category,
)
from icdbench.datasets.synthetic.lexicon import Mention, lexicon
from icdbench.datasets.synthetic.people import (
    DAY,
    HOUR,
    YEAR,
    People,
    draw_people,
    is_first,
    running_total,
    share_out,
    timestamps,
)
from icdbench.datasets.synthetic.prose import Notes, draw_lengths, write_notes
from icdbench.datasets.synthetic.request import Labels, Request
from icdbench.datasets.synthetic.tables import write_gzipped
from icdbench.datasets.synthetic.topics import Topics, choose_topics

NOTES_PER_ENCOUNTER = 1.5
UNCODED_SHARE = 0.15  # of encounters: telephone calls and paperwork
SHORT_SHARE, SHORT_LENGTH = 0.4, 0.2  # of the notes that are not a coded visit's main note
COPIED_SHARE = 0.15
OMITTED_SHARE = 0.12  # of the conditions that a visit dealt with
SILENT_SHARE, SENTENCES_PER_CONDITION = 0.08, 2.5
CHECK_UP = "Z00.00"  # the code of a visit that has no other
STATUS = {
    Mention.AFFIRMED: "omitted",
    Mention.NEGATED: "negated",
    Mention.HISTORY: "history",
    Mention.FAMILY: "family",
}


def write_outpatient(rng: np.random.Generator, folder: Path, request: Request) -> Labels:
    people = draw_people(rng, request.patients)
    encounters = max(request.patients, round(request.notes / NOTES_PER_ENCOUNTER))
    patient = share_out(rng, encounters, np.ones(request.patients, int), spread=0.8)
    stay = share_out(rng, request.notes, np.ones(encounters, int), spread=0.5)
    billed = rng.permutation(encounters) >= int(UNCODED_SHARE * encounters)
    short = ~(is_first(stay) & billed[stay]) & (rng.random(len(stay)) < SHORT_SHARE)
    notes = Notes(
        patient=patient[stay],
        stay=stay,
        words=draw_lengths(rng, np.where(short, SHORT_LENGTH, 1), request.words),
        copied=~short & (rng.random(len(stay)) < COPIED_SHARE),
    )

    floor = min(request.min_positives / (billed[stay] & ~short).sum(), MAX_RAISED_SHARE)
    coded, omitted, raised = _conditions(rng, people, patient, billed, floor)
    topics = choose_topics(rng, coded | omitted, SENTENCES_PER_CONDITION, SILENT_SHARE, omitted)
    write_gzipped(folder / "diagnoses.csv.gz", [_diagnoses(rng, patient, billed, coded)])
    write_gzipped(folder / "notes.csv.gz", _note_tables(rng, people, patient, notes, topics))
    write_csv(_truth(topics), folder / "truth.csv")
    return Labels(raised, words_by_category())


def _conditions(
    rng: np.random.Generator, people: People, patient: np.ndarray, billed: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Encounters × conditions that were coded, the same for omitted, and the raised codes."""
    coded = np.zeros((len(patient), len(conditions())), bool)
    omitted = np.zeros_like(coded)
    visits = np.flatnonzero(billed)
    raised = []
    for column, condition in enumerate(conditions()):
        share, lasting = condition.outpatient_share, LASTING
        if condition.category in CARDIO and share < floor:
            # With no lasting tendency, the cases spread over patients and so reach every split.
            share, lasting = floor, 0
            raised.append(condition.category)
        has = afflict(rng, people.frailty, patient[visits], share / (1 - OMITTED_SHARE), lasting)
        cases = rng.permutation(visits[has])
        left_out = int(OMITTED_SHARE * len(cases) + rng.random())
        omitted[cases[:left_out], column] = True
        coded[cases[left_out:], column] = True
    return coded, omitted, raised


def _note_tables(
    rng: np.random.Generator, people: People, patient: np.ndarray, notes: Notes, topics: Topics
) -> Iterator[pa.Table]:
    since_first = running_total(rng.uniform(7, 120, len(patient)) * DAY, patient)
    start = rng.uniform(0, 10 * YEAR, len(people.age))[patient] + since_first
    time = start[notes.stay] + running_total(np.full(len(notes.stay), HOUR), notes.stay)
    age = np.minimum(people.age[patient] + since_first / YEAR, 90).astype(int)
    for rows, texts in write_notes(rng, lexicon("outpatient"), notes, topics):
        yield pa.table(
            {
                "note_id": _ids("N", rows),
                "patient_id": _ids("P", notes.patient[rows]),
                "encounter_id": _ids("E", notes.stay[rows]),
                "time": timestamps("2100-01-01", time[rows]),
                "age": age[notes.stay[rows]],
                "sex": people.sex[notes.patient[rows]],
                "ethnicity": people.ethnicity[notes.patient[rows]],
                "text": texts,
            }
        )


def _diagnoses(
    rng: np.random.Generator, patient: np.ndarray, billed: np.ndarray, coded: np.ndarray
) -> pa.Table:
    check_up = billed & ~coded.any(axis=1)
    stay, condition = np.nonzero(np.column_stack([coded, check_up]))
    codes = [condition.icd10 for condition in conditions()] + [[CHECK_UP]]
    return pa.table(
        {
            "patient_id": _ids("P", patient[stay]),
            "encounter_id": _ids("E", stay),
            "code": pick_codes(rng, condition, codes),
            "icd_version": np.full(len(stay), 10),
        }
    )


def _truth(topics: Topics) -> pa.Table:
    """Conditions that an encounter's notes name and its codes lack, with the reason."""
    listed = topics.certain & np.isin(topics.kind, list(STATUS))
    categories = pa.array([condition.category for condition in conditions()])
    statuses = pa.array([STATUS.get(kind) for kind in Mention])
    return pa.table(
        {
            "encounter_id": _ids("E", topics.stay[listed]),
            "code": categories.take(topics.condition[listed]),
            "status": statuses.take(topics.kind[listed]),
        }
    )


def _ids(prefix: str, rows: np.ndarray) -> pa.Array:
    digits = pc.utf8_lpad(pa.array(rows + 1).cast(pa.string()), 7, "0")
    return pc.binary_join_element_wise(prefix, digits, "")
