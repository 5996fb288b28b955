"""The real codes that made-up summaries carry, from the most frequent to the rarest."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from icdbench.codes.lists import diagnosis_titles, procedure_titles
from icdbench.codes.spelling import dotted
from icdbench.codes.whole_codes import MIMIC3_TOP_50

MAX_CODES = {9: 18_000, 10: 30_000}
PROCEDURE_SHARE = 0.23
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


def is_top(code: str, version: int, procedure: bool) -> bool:
    """Whether a code is one of mimic3-50's. They lead the list, so that this task has labels."""
    return version == 9 and dotted(code, version, procedure) in MIMIC3_TOP_50


def _ranked(
    rng: np.random.Generator, titles: dict[str, str], version: int, procedure: bool
) -> list[Code]:
    """Codes with short titles tend to come first, as the general codes are the frequent ones."""
    names = sorted(titles)
    lengths = np.array([len(titles[name]) for name in names])
    order = np.argsort(lengths * rng.lognormal(0, 0.6, len(names)), kind="stable")
    leading = [name for name in names if is_top(name, version, procedure)]
    ranked = dict.fromkeys(leading + [names[index] for index in order[: MAX_CODES[version]]])
    return [Code(name, version, procedure, _telling_words(titles[name])) for name in ranked]


def _telling_words(title: str) -> tuple[str, ...]:
    words = re.findall(r"[a-z0-9]+", title.lower())
    return tuple([word for word in words if not _JOINING_WORDS.fullmatch(word)] or words)
