"""The chapters of ICD's diagnoses and procedures."""

from bisect import bisect_right

from icdbench.codes.groups import GROUPS, group_of
from icdbench.codes.spelling import Code

PERINATAL = "Perinatal conditions"
OTHER = "Other"
OTHER_PROCEDURES = "Procedures: other"

# Where each chapter of ICD-9-CM's third volume starts.
_ICD9_PROCEDURES = {
    "00": "not elsewhere classified",
    "01": "nervous system",
    "06": "endocrine system",
    "08": "eye",
    "17": "other diagnostic and therapeutic",
    "18": "ear",
    "21": "nose, mouth and pharynx",
    "30": "respiratory system",
    "35": "cardiovascular system",
    "40": "blood and lymphatic system",
    "42": "digestive system",
    "55": "urinary system",
    "60": "male genital organs",
    "65": "female genital organs",
    "72": "obstetrics",
    "76": "musculoskeletal system",
    "85": "skin and breast",
    "87": "other diagnostic and therapeutic",
}
# An ICD-10-PCS code begins with its section.
_PCS_SECTIONS = {
    "0": "medical and surgical",
    "1": "obstetrics",
    "2": "placement",
    "3": "administration",
    "4": "measurement and monitoring",
    "5": "extracorporeal assistance",
    "6": "extracorporeal therapies",
    "7": "osteopathic",
    "8": "other",
    "9": "chiropractic",
    "B": "imaging",
    "C": "nuclear medicine",
    "D": "radiation therapy",
    "F": "rehabilitation and audiology",
    "G": "mental health",
    "H": "substance abuse treatment",
    "X": "new technology",
}


def _ordered_chapters() -> tuple[str, ...]:
    diagnoses = [group.title for group in GROUPS.values()]
    diagnoses.insert(list(GROUPS).index("15"), PERINATAL)
    kinds = [*_ICD9_PROCEDURES.values(), *_PCS_SECTIONS.values()]
    procedures = [f"Procedures: {kind}" for kind in kinds if kind != "other"]
    return tuple(dict.fromkeys([*diagnoses, OTHER, *procedures, OTHER_PROCEDURES]))


CHAPTERS = _ordered_chapters()


def chapter_of(code: Code) -> str:
    """Which of `CHAPTERS` a `code` is in. Diagnoses of both versions go by the 19 groups."""
    if code.procedure and code.version == 9:
        starts = list(_ICD9_PROCEDURES)
        start = starts[bisect_right(starts, code.code) - 1]
        return f"Procedures: {_ICD9_PROCEDURES[start]}"
    if code.procedure and code.version == 10 and code.code[0] in _PCS_SECTIONS:
        return f"Procedures: {_PCS_SECTIONS[code.code[0]]}"
    if code.procedure:
        return OTHER_PROCEDURES
    group = group_of(code.code, code.version)
    if group:
        return GROUPS[group].title
    return PERINATAL if code.code.startswith(("76", "77", "P")) else OTHER
