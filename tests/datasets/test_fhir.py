import base64
import gzip
import socket

import pytest

from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, load
from tests.datasets.year import write_resources

ICD10, ICD9 = "http://hl7.org/fhir/sid/icd-10-cm", "http://hl7.org/fhir/sid/icd-9-cm"
SNOMED = "http://snomed.info/sct"
PATIENT, VISIT = {"reference": "Patient/p"}, {"reference": "Encounter/e"}


def attachment(text, content_type="text/plain", encoding="utf-8"):
    return {"contentType": content_type, "data": base64.b64encode(text.encode(encoding)).decode()}


def document(name, *attachments, **others):
    return {
        "resourceType": "DocumentReference",
        "id": name,
        "status": "current",
        "subject": PATIENT,
        "context": {"encounter": [VISIT]},
        "content": [{"attachment": each} for each in attachments or [attachment(name)]],
    } | others


def coded(code, system=ICD10, kind="Condition", **others):
    concept = {"coding": [{"system": system, "code": code}]}
    links = {"subject": PATIENT, "encounter": VISIT}
    return {"resourceType": kind, "id": code, "code": concept} | links | others


def concept(code):
    return {"coding": [{"code": code}]}


@pytest.fixture
def export(tmp_path):
    """Write each type of resource to a file of its own, with a note and a code by default."""

    def write(*resources):
        by_kind = {"DocumentReference": [document("note")], "Condition": [coded("I10")]}
        for kind in {resource["resourceType"] for resource in resources}:
            by_kind[kind] = [each for each in resources if each["resourceType"] == kind]
        for kind, found in by_kind.items():
            write_resources(tmp_path / f"1.{kind}.ndjson", found)
        return tmp_path

    return write


def texts(folder, **data):
    return load(folder, data=data).text.to_pylist()


def test_only_current_documents_are_read(export):
    replaces = [{"code": "replaces", "target": {"reference": "DocumentReference/first"}}]
    appends = [{"code": "appends", "target": {"reference": "DocumentReference/second"}}]
    deletion = {"request": {"method": "DELETE", "url": "DocumentReference/deleted"}}
    folder = export(
        document("old", status="superseded"),
        document("wrong", status="entered-in-error"),
        document("retracted", docStatus="entered-in-error"),
        document("modified", modifierExtension=[{"url": "urn:example"}]),
        document("first"),
        document("second", relatesTo=replaces),
        document("addendum", relatesTo=appends, docStatus="preliminary"),
        document("deleted"),
        document("no visit", context={"encounter": [{"reference": "Encounter/void"}]}),
        {"resourceType": "Encounter", "id": "void", "status": "entered-in-error"},
    )
    bundle = {"resourceType": "Bundle", "type": "transaction", "entry": [deletion]}
    write_resources(folder / "deleted" / "1.ndjson", [bundle])
    assert texts(folder) == ["second", "addendum"]
    assert "left out 7 notes superseded, deleted or entered in error" in load(folder).reading


def test_of_overlapping_exports_the_last_version_counts(export):
    new, old = ({"lastUpdated": f"2024-0{month}-01T00:00:00Z"} for month in (2, 1))
    folder = export(
        document("a", attachment("new"), meta=new),
        document("a", attachment("old"), meta=old),
        coded("I10"),
        coded("I21.4", meta=old),
        coded("I21.4", meta=new, verificationStatus=concept("refuted")),
    )
    assert texts(folder) == ["new"] and codes_of(load(folder)) == {"e": {"I10"}}


def test_content_types_and_charsets(export):
    page = "<html><head><style>p{}</style></head><p>No&nbsp;fever<br>BP &lt; 90<td>a</td><td>b"
    pdf = attachment("%PDF", "application/pdf")
    wrapped = attachment("a long line " * 10)
    wrapped["data"] = f"{wrapped['data'][:76]}\r\n{wrapped['data'][76:]}"
    folder = export(
        document("1", attachment("fiebre 39°", 'Text/Plain; Charset="ISO-8859-1"', "latin-1")),
        document("2", attachment("café", "text/plain;charset=utf-16", "utf-16")),
        document("3", attachment(page, "text/html")),
        document("4", pdf, attachment("<b>rich</b>", "text/html"), attachment("plain")),
        document("5", wrapped),
        document("6", pdf),
    )
    expected = ["fiebre 39°", "café", "No fever\nBP < 90 a b", "plain", "a long line " * 10]
    assert texts(folder) == expected
    assert "1 note with no plain text or HTML" in load(folder).reading


def test_an_attachment_with_no_charset_that_is_not_utf8(export):
    folder = export(document("1", attachment("café", encoding="cp1252")))
    (settings,) = advised(lambda: load(folder), "row 1: the attachment names no charset")
    assert texts(folder, **settings) == ["café"]


def test_a_url_is_looked_up_among_the_exports_binaries_and_never_followed(export, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    link = {"contentType": "text/plain", "url": "https://fhir.invalid/r4/Binary/b"}
    with pytest.raises(InputError, match="follows no URL"):
        load(export(document("1", link)))
    binary = {"resourceType": "Binary", "id": "b"} | attachment("from the binary")
    elsewhere = link | {"url": "Binary/c"}
    folder = export(document("1", link), document("2", elsewhere), document("3", link), binary)
    assert texts(folder) == ["from the binary"] * 2


def test_conditions_by_status_category_and_system(export):
    both = coded("E11.9")
    both["code"]["coding"] += [{"system": ICD9, "code": "250.00"}, {"system": SNOMED, "code": "4"}]
    linked = coded("N18.3", category=[concept("problem-list-item")])
    del linked["encounter"]
    diagnosis = [{"condition": {"reference": "Condition/N18.3"}}]
    cohort = load(
        export(
            both,
            linked,
            coded(
                "I10", "urn:oid:2.16.840.1.113883.6.90", category=[concept("encounter-diagnosis")]
            ),
            coded("J45.909", category=[concept("problem-list-item")]),
            coded("I21.4", verificationStatus=concept("refuted")),
            coded("I26.99", verificationStatus=concept("entered-in-error")),
            coded("I50.9", verificationStatus="refuted"),
            coded("K35.80", clinicalStatus=concept("resolved")),
            coded("38341003", SNOMED),
            coded("R51", encounter={"reference": "Encounter/other"}),
            {"resourceType": "Encounter", "id": "e", "diagnosis": diagnosis},
        )
    )
    assert codes_of(cohort) == {"e": {"E119", "N183", "I10", "K3580"}}
    assert {name: count for name, count in cohort.facts["counts"].items() if count} == {
        "conditions_refuted_or_in_error": 3,
        "problem_list_items_left_out": 1,
        "conditions_with_no_known_code": 1,
        "codes_without_notes": 1,
        "notes_without_time": 1,
    }


def test_procedures(export):
    pcs = "http://www.cms.gov/Medicare/Coding/ICD10"
    folder = export(
        coded("0DTJ4ZZ", pcs, "Procedure", status="completed"),
        coded("02HV33Z", pcs, "Procedure", status="not-done"),
        coded("96.04", ICD9, "Procedure"),
        coded("44970", "http://www.ama-assn.org/go/cpt", "Procedure"),
    )
    assert codes_of(load(folder, codes="both")) == {"e": {"I10", "0DTJ4ZZ", "9604", "44970"}}
    assert codes_of(load(folder)) == {"e": {"I10"}}


@pytest.mark.parametrize(
    "context",
    [
        {"encounter": [{"reference": "https://fhir.invalid/r4/Encounter/e/_history/2"}]},
        {"encounter": [{"reference": "EpisodeOfCare/x"}, VISIT]},
        {"encounter": [{"reference": "urn:uuid:e"}]},
        {"encounter": [{"identifier": {"system": "urn:csn", "value": "55"}}]},
        {"encounter": [{"reference": "Encounter?identifier=urn:csn|55"}]},
        {"encounter": VISIT},
        [VISIT],
    ],
)
def test_each_form_of_reference(export, context):
    identifier = [{"system": "urn:csn", "value": "55"}]
    encounter = {"resourceType": "Encounter", "id": "e", "identifier": identifier}
    assert codes_of(load(export(document("1", context=context), encounter))) == {"e": {"I10"}}


def test_types_dates_and_patients(export):
    loinc = {"coding": [{"code": "18842-5", "display": "Discharge summary"}]}
    cohort = load(
        export(
            document("late", date="2024-03-01T23:30:00.123-05:00", type=loinc),
            document("early", date="2024-03-02T01:00:00+01:00"),
            document("undated"),
            {"resourceType": "Encounter", "id": "e", "period": {"start": "2024-02-28"}},
            {"resourceType": "Patient", "id": "p", "gender": "female", "birthDate": "1960"},
        )
    )
    assert cohort.text.to_pylist() == ["undated", "early", "late"]
    assert cohort.notes["date"].tolist() == ["2024-02-28", "2024-03-02 01:00", "2024-03-01 23:30"]
    assert cohort.notes["type"].tolist() == ["", "", "Discharge summary"]
    assert cohort.documents[["age", "sex"]].to_numpy().tolist() == [[63, "F"]]


def test_files_of_any_name_packed_or_mixed(tmp_path):
    mixed = [{"resourceType": "Organization"}, coded("I10"), document("note")]
    plain = write_resources(tmp_path / "notes.jsonl", mixed)
    assert codes_of(load(plain)) == codes_of(load(tmp_path)) == {"e": {"I10"}}
    (tmp_path / "3f2a.ndjson.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + plain.read_bytes()))
    plain.unlink()
    (tmp_path / "log.ndjson").write_text('{"eventId": "kickoff"}\n')
    (tmp_path / "manifest.json").write_text('{\n"output": []\n}\n')
    assert codes_of(load(tmp_path)) == {"e": {"I10"}}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (document("2", {"contentType": "text/plain", "data": "Mr X!"}), "row 2: .* not base64"),
        (document("2", attachment("x", "text/plain; charset=none")), "row 2: .*charset is unknown"),
        (document("2", resourceType="documentreference"), "row 2: not a FHIR resource"),
        (document("2", subject="Mr X"), "row 2: an element of this DocumentReference"),
        (document("2", meta={"lastUpdated": 5}), "row 2: an element of this DocumentReference"),
        (document("2", date="Mr X, last week"), "row 2, column 'date'"),
    ],
)
def test_a_bad_resource_is_named_and_not_quoted(export, bad, message):
    folder = export()
    write_resources(folder / "1.DocumentReference.ndjson", [document("1"), bad])
    with pytest.raises(InputError, match=message) as error:
        load(folder)
    assert "Mr X" not in str(error.value)


def test_a_file_cut_short_and_an_export_with_no_icd(export):
    folder = export(coded("38341003", SNOMED))
    with pytest.raises(InputError, match=r"no ICD diagnoses.*SNOMED"):
        load(folder)
    path = folder / "1.Condition.ndjson"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"1\.Condition\.ndjson, row 1: not a FHIR resource"):
        load(folder)
