"""The 19 groups of the 2019 paper, for ICD-9 and, through its chapters, for ICD-10."""

from bisect import bisect_right
from typing import NamedTuple

from icdbench.codes.parse import normalise


class Group(NamedTuple):
    title: str
    icd9_range: str


GROUPS = {
    "1": Group("Infectious and parasitic diseases", "001–139"),
    "2": Group("Neoplasms", "140–239"),
    "3": Group("Endocrine, nutritional, metabolic and immune", "240–279"),
    "4": Group("Blood and blood-forming organs", "280–289"),
    "5": Group("Mental disorders", "290–319"),
    "6": Group("Nervous system and sense organs", "320–389"),
    "7": Group("Circulatory system", "390–459"),
    "8": Group("Respiratory system", "460–519"),
    "9": Group("Digestive system", "520–579"),
    "10": Group("Genitourinary system", "580–629"),
    "11": Group("Pregnancy, childbirth and the puerperium", "630–679"),
    "12": Group("Skin and subcutaneous tissue", "680–709"),
    "13": Group("Musculoskeletal system and connective tissue", "710–739"),
    "14": Group("Congenital anomalies", "740–759"),
    "15": Group("Symptoms", "780–789"),
    "16": Group("Nonspecific abnormal findings", "790–796"),
    "17": Group("Ill-defined and unknown causes", "797–799"),
    "18": Group("Injury and poisoning", "800–999"),
    "19": Group("Supplementary factors and external causes", "V and E"),
}

# Where each range starts, in text order, since a category may hold letters (C4A, O9A).
# fmt: off
_STARTS: dict[int, dict[str, str | None]] = {
    9: {
        "": None, "001": "1", "140": "2", "240": "3", "280": "4", "290": "5", "320": "6",
        "390": "7", "460": "8", "520": "9", "580": "10", "630": "11", "680": "12", "710": "13",
        "740": "14", "760": None, "780": "15", "790": "16", "797": "17", "800": "18", "E": "19",
    },
    10: {
        "": None, "A": "1", "C": "2", "D50": "4", "E": "3", "F": "5", "G": "6", "I": "7",
        "J": "8", "K": "9", "L": "12", "M": "13", "N": "10", "O": "11", "P": None, "Q": "14",
        "R": "15", "R70": "16", "R98": "17", "S": "18", "U": None, "V": "19",
    },
}
# fmt: on
_BOUNDS = {version: list(starts) for version, starts in _STARTS.items()}


def group_of(code: str, version: int) -> str | None:
    """The name of the code's group; None for perinatal codes, U codes and plain labels."""
    if version not in _STARTS:
        return None
    bounds = _BOUNDS[version]
    return _STARTS[version][bounds[bisect_right(bounds, normalise(code)) - 1]]
