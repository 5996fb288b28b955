"""The real codes that made-up summaries carry, from the most frequent to the rarest."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from icdbench.codes.lists import diagnosis_titles, procedure_titles

MAX_CODES = {9: 18_000, 10: 30_000}
PROCEDURE_SHARE = 0.23
# The 50 codes of Mullenbach et al. (2018) lead the ICD-9 list, so that their task has labels.
TOP_DIAGNOSES = """4019 4280 42731 41401 5849 25000 2724 51881 5990 53081 2720 2859 2449 486 2851
2762 496 99592 V5861 5070 0389 5859 40390 311 3051 412 2875 41071 2761 V4581 4240 5119 V1582"""
TOP_PROCEDURES = """3893 9604 966 9671 9904 3961 9672 3615 8856 3891 3995 9915 3722 3324 8872 3723
4513"""
_JOINING_WORDS = re.compile(
    "and|or|of|the|in|to|with|without|by|for|from|due|as|on|at|other|unspecified|not|elsewhere|"
    "classified|specified|nos|nec|mention"
)


@dataclass(frozen=True)
class Code:
    """An undotted code, with the words of its title that say something."""

    code: str
    version: int
    procedure: bool
    words: tuple[str, ...]


@cache
def ranked_codes(version: int) -> list[Code]:
    """`MAX_CODES` codes of this ICD `version`. The order is made up, and the same for any seed."""
    rng = np.random.default_rng(version)
    diagnoses = _ranked(rng, diagnosis_titles(version), version, procedure=False)
    procedures = _ranked(rng, procedure_titles(version), version, procedure=True)
    places = np.append(
        np.arange(len(diagnoses)) / (1 - PROCEDURE_SHARE),
        (np.arange(len(procedures)) + 1) / PROCEDURE_SHARE,
    )
    codes = diagnoses + procedures
    return [codes[index] for index in np.argsort(places, kind="stable")[: MAX_CODES[version]]]


def _ranked(
    rng: np.random.Generator, titles: dict[str, str], version: int, procedure: bool
) -> list[Code]:
    """Codes with short titles tend to come first, as the general codes are the frequent ones."""
    names = sorted(titles)
    lengths = np.array([len(titles[name]) for name in names])
    order = np.argsort(lengths * rng.lognormal(0, 0.6, len(names)), kind="stable")
    leading = (TOP_PROCEDURES if procedure else TOP_DIAGNOSES).split() if version == 9 else []
    ranked = dict.fromkeys(leading + [names[index] for index in order[: MAX_CODES[version]]])
    return [Code(name, version, procedure, _telling_words(titles[name])) for name in ranked]


def _telling_words(title: str) -> tuple[str, ...]:
    words = re.findall(r"[a-z0-9]+", title.lower())
    return tuple([word for word in words if not _JOINING_WORDS.fullmatch(word)] or words)
