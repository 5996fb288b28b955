"""The conditions that made-up patients have, and how they occur together."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

CARDIO = ("I21", "I25", "I27", "I42", "I48", "I50", "I70", "I85")
# A raised label stays a minority, however small the data set.
MAX_RAISED_SHARE = 0.3
# Shares of the variance in the risk of a condition: the patient's general health, and the
# patient's lasting tendency to this condition. The rest is chance at each stay.
FRAILTY, LASTING = 0.15, 0.55


@dataclass(frozen=True)
class Condition:
    """A row of data/conditions.tsv. Names state the condition; clues only hint at it."""

    group: int
    inpatient_share: float
    outpatient_share: float
    icd9: list[str]
    icd10: list[str]
    names: list[str]
    clues: list[str]

    @property
    def category(self) -> str:
        return self.icd10[0][:3]

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", " ".join(self.names + self.clues))


@cache
def conditions() -> list[Condition]:
    lines = (files(__package__) / "data" / "conditions.tsv").read_text("utf-8").splitlines()
    return [
        Condition(
            group=int(row["group"]),
            inpatient_share=float(row["inpatient_percent"]) / 100,
            outpatient_share=float(row["outpatient_percent"]) / 100,
            icd9=row["icd9"].split(),
            icd10=row["icd10"].split(),
            names=row["names"].split(";"),
            clues=row["clues"].split(";"),
        )
        for row in csv.DictReader(lines, delimiter="\t")
    ]


def words_by_category() -> dict[str, list[str]]:
    return {condition.category: sorted(set(condition.words)) for condition in conditions()}


def words_by_group() -> dict[str, list[str]]:
    words: dict[str, set[str]] = {}
    for condition in conditions():
        words.setdefault(str(condition.group), set()).update(condition.words)
    return {group: sorted(found) for group, found in words.items()}


def afflict(
    rng: np.random.Generator,
    frailty: np.ndarray,
    patient: np.ndarray,
    share: float,
    lasting: float = LASTING,
) -> np.ndarray:
    """Which stays have a condition: the given share with the highest risk (a Gaussian copula).

    `frailty` has one value per patient, and `patient` one index per stay.
    """
    own = np.sqrt(FRAILTY) * frailty + np.sqrt(lasting) * rng.standard_normal(len(frailty))
    risk = own[patient] + np.sqrt(1 - FRAILTY - lasting) * rng.standard_normal(len(patient))
    count = min(int(share * len(risk) + rng.random()), len(risk))  # rounded without bias
    if count == 0:
        return np.zeros(len(risk), bool)
    return risk >= np.partition(risk, -count)[-count]


def pick_codes(
    rng: np.random.Generator, condition: np.ndarray, codes: list[list[str]]
) -> np.ndarray:
    """One of each condition's codes, the first being the most usual."""
    sizes = np.array([len(options) for options in codes])
    choice = (rng.random(len(condition)) ** 2 * sizes[condition]).astype(int)
    flat = np.concatenate(codes, dtype=object)
    return flat[(np.cumsum(sizes) - sizes)[condition] + choice]
