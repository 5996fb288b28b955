"""What a column seems to hold, going by its header."""

import re

_NUMBER = r"(?:id|no|nr|nbr|num|number|key|identifier|code|hash|ref)"
_PATIENT = re.compile(
    rf".*mrn.*|empi|mpi|pid|upn|(?:[a-z]*(?:patient|person|subject|member)|pat|pt|nhs|hospital"
    rf"|medicalrecord|study|paciente){_NUMBER}|patient|subject|person|id(?:patient|paciente)"
)
_ENCOUNTER = re.compile(
    r".*csn(?:id)?|fin|har|(?:[a-z]*(?:encounter|visit|admission|episode|stay|account|claim)|enc"
    rf"|hadm|adm|acct|case|spell|visitoccurrence){_NUMBER}|encounter|visit|admission|episode|stay"
)
_NOTE = re.compile(rf"(?:note|doc|document|report){_NUMBER}")
_TEXT = re.compile(r"(?:note|doc|document|report|full|free|clinical)*(?:text|txt|body|narrative)")
_ALSO_IN_TITLES = ("patient", "person", "subject", "visit", "admission", "encounter", "episode")
_NOTE_TYPE = re.compile(
    r"category|(?:ip)?(?:note|doc|document|report)(?:type|category|class|kind|title)(?:c?name)?"
)
_EVENT = (
    r"(?:note|chart|service|visit|encounter|enc|contact|admit|admission|discharge|document|doc"
    r"|report|created|authored|written|signed|store|appointment|appt)"
)
_TIME = re.compile(
    rf"{_EVENT}?(?:date|time|timestamp|dt|dttm|ts)+(?:of{_EVENT})?|{_EVENT}(?:at|on)|dos"
)
_CODE_TYPE = re.compile(
    r"(?:icd|dx|diag|diagnosis|code|coding)+(?:type|system|set|version|ver)|vocabulary(?:id)?"
)

_DIAGNOSIS = r"icd|dx|diagnos[ie]s|diag|dgns|comorbidit(?:y|ies)"
_RANK = (
    r"principal|principle|prncpal|princ|primary|prim|pri|main|secondary|sec|tertiary|other|oth"
    r"|additional|addl|extra|first|second|third|fourth|fifth"
)
_OCCASION = r"final|discharge|encounter|visit|billing|billed|assigned|current|all"
_CODE = r"codes|code|cd|cm|list|column|\d++(?:st|nd|rd|th)?"
_OF_DIAGNOSES = re.compile(rf"(?:[psoi](?=\d*dx)|{_DIAGNOSIS}|{_RANK}|{_OCCASION}|{_CODE})+")
_OF_CODES = re.compile(rf"(?:{_RANK}|{_CODE})+")  # a billing_code or a visit_code is another thing
_PROCEDURE = r"procedures?|procs?|prcdr|pcs|cpt|hcpcs|px"
_OF_PROCEDURES = re.compile(rf"(?:{_PROCEDURE}|icd|pr|{_RANK}|{_OCCASION}|{_CODE})+")
_ABOUT_CODES = re.compile(
    r"poa|present|desc|name|title|text|date|time|type|vers|vrsn|seq|flag|count$|proc|prcdr|pcs"
    r"|cpt|ccs|drg|group|categ|chapter|predict|suggest|admit|admis|admtg|(?:id|dt)\d*$"
    r"|icd\d*(?:cm)?(?:pr|px|op)(?:code|cd)?\d*$"
)


def _letters_and_digits(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.lower())


def is_like_patient_id(header: str) -> bool:
    """Whether `header` is one such as MRN or subject_id."""
    return bool(_PATIENT.fullmatch(_letters_and_digits(header)))


def is_like_encounter_id(header: str) -> bool:
    """Whether `header` is one such as CSN or hadm_id."""
    return bool(_ENCOUNTER.fullmatch(_letters_and_digits(header)))


def is_like_note_id(header: str) -> bool:
    """Whether `header` is one such as document_id."""
    return bool(_NOTE.fullmatch(_letters_and_digits(header)))


def is_like_note_type(header: str) -> bool:
    """Whether `header` is one such as note_type."""
    return bool(_NOTE_TYPE.fullmatch(_letters_and_digits(header)))


def is_like_time(header: str) -> bool:
    """Whether `header` is one such as note_date."""
    return bool(_TIME.fullmatch(_letters_and_digits(header)))


def tells_notes_apart(header: str) -> bool:
    """Whether `header` seems to be that of a note's time, its encounter or its own id."""
    return is_like_time(header) or is_like_encounter_id(header) or is_like_note_id(header)


def is_like_text(header: str) -> bool:
    """Whether `header` is one such as note_text."""
    return bool(_TEXT.fullmatch(_letters_and_digits(header)))


def is_familiar(header: str) -> bool:
    """Whether `header` is one by which the header row of a table of notes or codes is known."""
    tests = (is_like_patient_id, is_like_encounter_id, is_like_note_id, is_like_text, is_of_codes)
    is_plain_word = _letters_and_digits(header) in _ALSO_IN_TITLES
    return not is_plain_word and any(test(header) for test in tests)


def is_like_code_type(header: str) -> bool:
    """Whether `header` is one such as code_type or dx_version."""
    return bool(_CODE_TYPE.fullmatch(_letters_and_digits(header)))


def mentions_diagnoses(header: str) -> bool:
    """Whether `header` may be that of diagnoses, and not of their dates, titles or flags."""
    key = _letters_and_digits(header)
    return bool(re.search(_DIAGNOSIS, key)) and not _ABOUT_CODES.search(key)


def is_of_codes(header: str) -> bool:
    """Whether `header` says codes or diagnoses, with no more than a rank or a number."""
    key = _letters_and_digits(header)
    if re.search(_DIAGNOSIS, key):
        return bool(_OF_DIAGNOSES.fullmatch(key))
    return "code" in key and bool(_OF_CODES.fullmatch(key))


def is_of_procedures(header: str) -> bool:
    """Whether `header` says procedures, as ``procedure_codes`` and ``ICD9_PR1`` do."""
    key = _letters_and_digits(header)
    says_so = re.search(rf"{_PROCEDURE}|pr\d|icd\d*(?:cm)?pr(?!i|n)", key)
    return bool(says_so and _OF_PROCEDURES.fullmatch(key))


def family(header: str) -> str:
    """What `header` shares with its numbered kin: DX1, dx_02 and DX all give ``dx``."""
    return re.sub(r"column\d+$|\d+", "", _letters_and_digits(header))
