"""Codes as they are published, with the dot that tells a diagnosis from a procedure."""

from collections.abc import Sequence
from typing import NamedTuple

from icdbench.codes.lists import listed_stems, pcs_stems
from icdbench.codes.parse import category, normalise, versions_of
from icdbench.codes.procedures import ICD9_PROCEDURE, PCS_OR_ITS_START, is_cpt_or_hcpcs

# Begins the name of a procedure of another system that might be taken for a diagnosis.
OTHER_PROCEDURE = "procedure "
# Ends the name of an ICD-9 code that is spelt like an ICD-10 code of the same data.
OF_ICD9 = " (ICD-9)"


class Code(NamedTuple):
    """An undotted code. Its `version` is 9 or 10, or 0 if it is not ICD's."""

    code: str
    version: int
    procedure: bool = False


def dotted(code: str, version: int, procedure: bool = False) -> str:
    """A code's published spelling: 311 or 401.1 for diagnoses, 31.1 or 02HV33Z for procedures.

    Parameters
    ----------
    code : str
        Normalised.
    version : {9, 10, 0}
        A plain label, of version 0, stays as it is.
    procedure : bool
        Whether it is a procedure.
    """
    if procedure and version == 0 and not is_cpt_or_hcpcs(code):
        return OTHER_PROCEDURE + code
    if procedure:
        return f"{code[:2]}.{code[2:]}" if version == 9 else code
    start = category(code, version)
    return code if start == code else f"{start}.{code[len(start) :]}"


def are_dotted(labels: Sequence[str]) -> bool:
    """Whether `labels` are spelt as by `dotted`, so that B020 is a procedure and not B02.0."""
    return any("." in label or _is_surely_a_procedure(label) for label in labels)


def _is_surely_a_procedure(label: str) -> bool:
    if label.startswith(OTHER_PROCEDURE):
        return True
    if not PCS_OR_ITS_START.fullmatch(label) or (len(label) < 7 and versions_of(label)):
        return False
    return label in pcs_stems()


def codes_of_labels(labels: Sequence[str]) -> list[Code | None]:
    """The code that each label names, or None if it names none.

    Parameters
    ----------
    labels : sequence of str
        All the labels of a task. They are read together, since V58.6 is a code of both ICD
        versions, and B020 is a procedure only where diagnoses have their dots.
    """
    have_dots = are_dotted(labels)
    readings = [_readings(label, have_dots) for label in labels]
    certain = {found[0].version for found in readings if len(found) == 1}
    usual = 10 if 10 in certain or 9 not in certain else 9
    codes: list[Code | None] = []
    for found in readings:
        # Some E and V codes have the form of both versions, and are listed in one.
        listed = [code for code in found if code.version and _is_listed(code)] or found
        of_usual = [code for code in listed if code.version == usual] or listed
        codes.append(of_usual[0] if of_usual else None)
    return codes


def _is_listed(code: Code) -> bool:
    return code.procedure or code.code in listed_stems(code.version)


def _readings(label: str, have_dots: bool) -> list[Code]:
    if label.endswith(OF_ICD9):
        return [Code(normalise(label.removesuffix(OF_ICD9)), 9)]
    if label.startswith(OTHER_PROCEDURE):
        return [Code(label.removeprefix(OTHER_PROCEDURE), 0, procedure=True)]
    if ICD9_PROCEDURE.fullmatch(label):
        return [Code(label.replace(".", ""), 9, procedure=True)]
    diagnoses = [Code(normalise(label), version) for version in versions_of(label)]
    if not have_dots:
        return diagnoses
    diagnoses = [code for code in diagnoses if dotted(*code) == label]
    if diagnoses:
        return diagnoses
    if is_cpt_or_hcpcs(label) and label not in pcs_stems():
        return [Code(label, 0, procedure=True)]
    return [Code(label, 10, procedure=True)] if PCS_OR_ITS_START.fullmatch(label) else []
