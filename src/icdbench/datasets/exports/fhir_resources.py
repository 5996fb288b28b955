"""What is kept of each kind of FHIR resource: a flat row of strings.

The elements are R4's. Where STU3 or R5 has one elsewhere, it is taken from there too.
"""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from icdbench.datasets.exports.attachments import READABLE, attachment_text, media_type
from icdbench.datasets.exports.fhir_files import Resource

Row = dict[str, str]
BETWEEN_IDS = "\x1f"
YES = "yes"

_REFERENCE = re.compile(r"(?:^|/)([A-Z][A-Za-z]+)/([^/?]+)(?:/_history/[^/]+)?$")
_CONDITIONAL = re.compile(r"([A-Z][A-Za-z]+)\?identifier=(.+)")
_OID = r"2\.16\.840\.1\.113883\.6\."
# Code systems by their addresses, best first: some servers give a code's ICD-9 translation too.
_DIAGNOSES = {
    "ICD10 diagnosis": re.compile(rf"(?i)icd-?10(?!-?pcs)|{_OID}(?:90|3)$"),
    "ICD9 diagnosis": re.compile(rf"(?i)icd-?9|{_OID}(?:103|2|42)$"),
}
_PROCEDURES = {
    "ICD10PCS": re.compile(rf"(?i)icd-?10(?!-?cm)|{_OID}4$"),
    "ICD9Proc": re.compile(rf"(?i)icd-?9|{_OID}(?:104|2)$"),
    "CPT4": re.compile(rf"(?i)/cpt$|{_OID}12$"),
    "HCPCS": re.compile(rf"(?i)hcpcs|{_OID}(?:285|14)$"),
}


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _codes(concepts: Any) -> set[str]:
    """The codes of any number of CodeableConcepts, or of plain codes."""
    found = set()
    for concept in _many(concepts):
        if isinstance(concept, str):
            found.add(concept)
        else:
            found.update(coding.get("code", "") for coding in concept.get("coding", ()))
    return found


def _identifier(identifier: Resource) -> str:
    return f"{identifier.get('system', '')}|{identifier['value']}" if "value" in identifier else ""


def target(references: Any, kind: str) -> str:
    """The id, or else the identifier, of the first resource of a `kind` among some `references`."""
    for reference in _many(references):
        address = reference.get("reference", "")
        found = _REFERENCE.search(address) if "?" not in address else _CONDITIONAL.search(address)
        if found:
            if found[1] == kind:
                return unquote(found[2])
        elif reference.get("type", kind) == kind:
            if address.startswith("urn:uuid:"):
                return address.removeprefix("urn:uuid:")
            if "identifier" in reference:
                return _identifier(reference["identifier"])
    return ""


def _flag(holds: Any) -> str:
    return YES if holds else ""


def _moment(*written: Any) -> str:
    """The first that is given to the day, as a time. FHIR allows a year or a month alone."""
    found: str = next((moment for moment in written if moment and len(moment) >= 10), "")
    return f"{found}T00:00:00Z" if len(found) == 10 else found


def _attachment(document: Resource) -> Resource:
    """The best of a document's attachments. One that is not inline may be a Binary."""

    def rank(attachment: Resource) -> tuple[bool, bool, int]:
        kind = media_type(attachment.get("contentType", ""))[0]
        place = READABLE.index(kind) if kind in READABLE else len(READABLE)
        return kind not in READABLE, "data" not in attachment, place

    attachments = [content["attachment"] for content in document.get("content", ())]
    return min(attachments, key=rank, default={})


def _text(holder: Resource, encoding: str) -> Row:
    content_type = holder.get("contentType", "")
    if "data" not in holder or media_type(content_type)[0] not in READABLE:
        return {"text": "", "has_text": ""}
    return {"text": attachment_text(holder["data"], content_type, encoding), "has_text": YES}


def _document(resource: Resource, encoding: str) -> Row:
    context = resource.get("context", {})
    if isinstance(context, list):
        context = {"encounter": context, "period": resource.get("period", {})}
    attachment, kind = _attachment(resource), resource.get("type", {})
    names = [kind.get("text"), *(coding.get("display") for coding in kind.get("coding", ()))]
    replaced = [
        target(relation.get("target"), "DocumentReference")
        for relation in resource.get("relatesTo", ())
        if "replaces" in _codes(relation.get("code"))
    ]
    statuses = _codes([resource.get("status", ""), resource.get("docStatus", "")])
    start = context.get("period", {}).get("start")
    return _text(attachment, encoding) | {
        "patient_id": target(resource.get("subject"), "Patient"),
        "encounter_id": target(context.get("encounter"), "Encounter"),
        "time": _moment(attachment.get("creation"), resource.get("date"), start),
        "category": next(filter(None, names), "").strip(),
        "binary": target({"reference": attachment.get("url", "")}, "Binary"),
        "replaces": BETWEEN_IDS.join(replaced),
        "is_void": _flag("entered-in-error" in statuses),
        "is_superseded": _flag("superseded" in statuses),
    }


def _coded(resource: Resource, systems: dict[str, re.Pattern[str]]) -> Row:
    encounter = resource.get("encounter", resource.get("context"))
    row = {
        "patient_id": target(resource.get("subject"), "Patient"),
        "encounter_id": target(encounter, "Encounter"),
    }
    codings = [each for each in resource.get("code", {}).get("coding", ()) if each.get("code")]
    for system, address in systems.items():
        codes = [each["code"] for each in codings if address.search(each.get("system", ""))]
        if codes:
            return row | {"code": ";".join(codes), "system": system}
    return row | {"code": "", "system": ""}


def _condition(resource: Resource, encoding: str) -> Row:
    status, category = _codes(resource.get("verificationStatus")), _codes(resource.get("category"))
    return _coded(resource, _DIAGNOSES) | {
        "is_void": _flag(status & {"entered-in-error", "refuted"}),
        "is_of_encounter": _flag("encounter-diagnosis" in category),
        "is_problem": _flag(category & {"problem-list-item", "health-concern"}),
    }


def _procedure(resource: Resource, encoding: str) -> Row:
    is_void = resource.get("status") in ("entered-in-error", "not-done", "preparation")
    return _coded(resource, _PROCEDURES) | {"is_void": _flag(is_void or resource.get("notDone"))}


def _identifiers(resource: Resource) -> str:
    return BETWEEN_IDS.join(map(_identifier, resource.get("identifier", ())))


def _encounter(resource: Resource, encoding: str) -> Row:
    conditions = []
    for diagnosis in resource.get("diagnosis", ()):
        for condition in _many(diagnosis.get("condition")):
            is_r5 = isinstance(condition.get("reference"), dict)
            conditions.append(target(condition["reference"] if is_r5 else condition, "Condition"))
    period = resource.get("period") or resource.get("actualPeriod") or {}
    return {
        "identifiers": _identifiers(resource),
        "conditions": BETWEEN_IDS.join(conditions),
        "time": _moment(period.get("start")),
        "is_void": _flag(resource.get("status") == "entered-in-error"),
    }


def _patient(resource: Resource, encoding: str) -> Row:
    birth = resource.get("birthDate", "")
    middle = {4: "-07-01", 7: "-15"}.get(len(birth), "")
    sex = resource.get("gender", "")
    return {"identifiers": _identifiers(resource), "birth": birth + middle, "sex": sex}


# Each takes a resource, and the encoding of attachments that name none.
ROWS: dict[str, Callable[[Resource, str], Row]] = {
    "DocumentReference": _document,
    "Binary": _text,
    "Condition": _condition,
    "Procedure": _procedure,
    "Encounter": _encounter,
    "Patient": _patient,
}


def deletions(bundle: Resource) -> list[tuple[str, str]]:
    """The type and id of each resource that a `bundle` deletes, as a later export's does."""
    requests = [entry.get("request", {}) for entry in bundle.get("entry", ())]
    found = [_REFERENCE.search(each["url"]) for each in requests if each.get("method") == "DELETE"]
    return [(match[1], match[2]) for match in found if match]
