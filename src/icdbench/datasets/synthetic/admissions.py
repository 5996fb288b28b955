"""Made-up hospital admissions, and MIMIC-III's three tables about them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from icdbench.datasets.synthetic.conditions import afflict, conditions, pick_codes
from icdbench.datasets.synthetic.people import (
    DAY,
    YEAR,
    People,
    draw,
    draw_people,
    is_first,
    running_total,
    share_out,
    timestamps,
)

# Patients in groups 1 to 19, of 6,532: Table 3 of Gangavarapu et al. (2019).
GROUP_PATIENTS = (
    1856, 1319, 4785, 2705, 2614, 2611, 5393, 3301, 2903, 2912,
    31, 781, 1637, 269, 2432, 647, 299, 2978, 4853,
)  # fmt: skip
GROUP_SHARES = {group: count / 6532 for group, count in enumerate(GROUP_PATIENTS, start=1)}
PREGNANCY = 11
MINOR_SHARE = 0.015
PERINATAL_CODE = "7742"
CODE_REPEATED_SHARE, CODE_MISSING_SHARE = 0.002, 0.0005


@dataclass(frozen=True)
class Admissions:
    """One value per admission, by ascending patient and time."""

    people: People
    patient: np.ndarray
    hadm_id: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @property
    def subject_id(self) -> np.ndarray:
        return self.patient + 1

    @property
    def newborn(self) -> np.ndarray:
        return is_first(self.patient) & (self.people.age[self.patient] == 0)


def draw_admissions(rng: np.random.Generator, patients: int, total: int) -> Admissions:
    people = draw_people(rng, patients)
    minors = rng.choice(patients, round(MINOR_SHARE * patients), replace=False)
    age = people.age.copy()
    age[minors] = rng.uniform(1, 14, len(minors))
    age[minors[::2]] = 0
    patient = share_out(rng, total, np.ones(patients, int), spread=1.1)
    length = (0.5 + rng.lognormal(1.5, 0.7, total)) * DAY
    gap = rng.uniform(10, 500, total) * DAY
    start = rng.uniform(0, 90 * YEAR, patients)[patient] + running_total(length + gap, patient)
    return Admissions(
        people=replace(people, age=age),
        patient=patient,
        hadm_id=100_001 + rng.permutation(total),  # not in order of time
        start=timestamps("2100-01-01", start),
        end=timestamps("2100-01-01", start + length),
    )


def draw_conditions(
    rng: np.random.Generator,
    admissions: Admissions,
    group_shares: dict[int, float],
    category_shares: dict[str, float],
) -> np.ndarray:
    """Admissions × conditions. Groups are drawn first, then the conditions within each."""
    people, patient = admissions.people, admissions.patient
    present = np.zeros((len(patient), len(conditions())), bool)
    fertile = (people.sex == "F") & (people.age > 18) & (people.age < 50)
    for group, share in group_shares.items():
        rows = np.flatnonzero(fertile[patient]) if group == PREGNANCY else np.arange(len(patient))
        among_rows = share * len(patient) / max(len(rows), 1)
        rows = rows[afflict(rng, people.frailty, patient[rows], among_rows)]
        members = [i for i, condition in enumerate(conditions()) if condition.group == group]
        for member in members:
            within = category_shares[conditions()[member].category] / GROUP_SHARES[group]
            present[rows, member] = afflict(rng, people.frailty, patient[rows], within)
        present[rows, members[0]] |= ~present[np.ix_(rows, members)].any(axis=1)
    return present


def patients_table(admissions: Admissions) -> pa.Table:
    people = admissions.people
    first = admissions.start[is_first(admissions.patient)].astype("datetime64[D]")
    # MIMIC hides ages over 89 by moving the birth to 300 years before the first admission.
    days = np.where(people.age >= 90, 300, people.age) * YEAR / DAY
    numbers = np.arange(len(first)) + 1
    never = pa.nulls(len(first))
    return pa.table(
        {
            "ROW_ID": numbers,
            "SUBJECT_ID": numbers,
            "GENDER": people.sex,
            "DOB": (first - np.ceil(days).astype("timedelta64[D]")).astype("datetime64[s]"),
            **dict.fromkeys(("DOD", "DOD_HOSP", "DOD_SSN"), never),
            "EXPIRE_FLAG": np.zeros(len(first), int),
        }
    )


def admissions_table(rng: np.random.Generator, admissions: Admissions) -> pa.Table:
    size = len(admissions.patient)
    unknown = pa.nulls(size)
    urgency = draw(rng, {"EMERGENCY": 0.82, "ELECTIVE": 0.15, "URGENT": 0.03}, size)
    origins = {"EMERGENCY ROOM ADMIT": 0.7, "TRANSFER FROM HOSP/EXTRAM": 0.3}
    table = pa.table(
        {
            "ROW_ID": np.arange(size) + 1,
            "SUBJECT_ID": admissions.subject_id,
            "HADM_ID": admissions.hadm_id,
            "ADMITTIME": admissions.start,
            "DISCHTIME": admissions.end,
            "DEATHTIME": unknown,
            "ADMISSION_TYPE": np.where(admissions.newborn, "NEWBORN", urgency),
            "ADMISSION_LOCATION": draw(rng, origins, size),
            "DISCHARGE_LOCATION": draw(rng, {"HOME": 0.6, "SNF": 0.4}, size),
            "INSURANCE": draw(rng, {"Medicare": 0.55, "Private": 0.35, "Medicaid": 0.1}, size),
            **dict.fromkeys(("LANGUAGE", "RELIGION", "MARITAL_STATUS"), unknown),
            "ETHNICITY": admissions.people.ethnicity[admissions.patient],
            **dict.fromkeys(("EDREGTIME", "EDOUTTIME", "DIAGNOSIS"), unknown),
            "HOSPITAL_EXPIRE_FLAG": np.zeros(size, int),
            "HAS_CHARTEVENTS_DATA": np.ones(size, int),
        }
    )
    return table.sort_by("HADM_ID")


def diagnoses_table(
    rng: np.random.Generator, admissions: Admissions, present: np.ndarray
) -> pa.Table:
    stay, condition = np.nonzero(present)
    code = pick_codes(rng, condition, [condition.icd9 for condition in conditions()])
    repeated = rng.random(len(stay)) < CODE_REPEATED_SHARE
    newborn = np.flatnonzero(admissions.newborn)
    blank = np.flatnonzero(rng.random(len(present)) < CODE_MISSING_SHARE)
    stay = np.concatenate([stay, stay[repeated], newborn, blank])
    extra = np.array([PERINATAL_CODE] * len(newborn) + [None] * len(blank), dtype=object)
    code = np.concatenate([code, code[repeated], extra])
    order = np.lexsort((rng.random(len(stay)), stay))
    stay, codes = stay[order], pa.array(code[order], pa.string())
    sequence = running_total(np.ones(len(stay), int), stay) + 1
    return pa.table(
        {
            "ROW_ID": np.arange(len(stay)) + 1,
            "SUBJECT_ID": admissions.subject_id[stay],
            "HADM_ID": admissions.hadm_id[stay],
            "SEQ_NUM": pa.array(sequence, mask=codes.is_null().to_numpy(zero_copy_only=False)),
            "ICD9_CODE": codes,
        }
    )
