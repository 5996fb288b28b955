"""A made-up year of encounters whose notes and codes are CodiEsp's, in each form of export.

The files are written with the standard library alone, after each form's specification.
"""

import base64
import csv
import json
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

LINE_WIDTH = 400  # Clarity's lines are longer, but then few of these notes would have two
RETURNING = 0.2


@dataclass(frozen=True)
class Note:
    id: str
    type: str
    time: datetime
    text: str


@dataclass(frozen=True)
class Encounter:
    id: str
    patient: str
    notes: list[Note]
    diagnoses: list[str]
    procedures: list[str]

    @property
    def month(self):
        """That of its last note."""
        return self.notes[-1].time.month


def year_of_encounters(codiesp, texts="text_files_en"):
    """The 750 cases of train and dev, spread over 2024 in order of time."""
    root = next(codiesp.rglob("trainD.tsv")).parents[1]
    codes, cases = {"D": defaultdict(list), "P": defaultdict(list)}, []
    for split in ("train", "dev"):
        cases += sorted((root / split / texts).glob("*.txt"))
        for kind, of_case in codes.items():
            for line in (root / split / f"{split}{kind}.tsv").read_text().splitlines():
                case, code = line.split()
                of_case[case].append(code.upper())

    draw = random.Random(0)
    draw.shuffle(cases)
    encounters = []
    for number, case in enumerate(cases):
        start = datetime(2024, 1, 1, 8) + timedelta(minutes=number * 362 * 1440 // len(cases))
        returns = encounters and draw.random() < RETURNING
        patient = draw.choice(encounters).patient if returns else str(1000 + number)
        first, _, rest = case.read_text("utf-8-sig").strip().partition("\n")
        notes = [Note(str(700000 + 2 * number), "Admission note", start, first)]
        if rest.strip():
            end = start + timedelta(days=2)
            notes.append(Note(str(700001 + 2 * number), "Discharge summary", end, rest))
        found = codes["D"][case.stem], codes["P"][case.stem]
        encounters.append(Encounter(str(50000 + number), patient, notes, *found))
    return encounters


def write_rows(path, header, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header.split(), *rows])
    return path


def each_note(encounters):
    return [(visit, note) for visit in encounters for note in visit.notes]


def write_plain(folder, encounters):
    """notes.csv, diagnoses.csv and procedures.csv."""
    notes = [(e.patient, e.id, n.id, n.time, n.type, n.text) for e, n in each_note(encounters)]
    write_rows(folder / "notes.csv", "patient_id encounter_id note_id time category text", notes)
    for table in ("diagnoses", "procedures"):
        rows = [(e.patient, e.id, code) for e in encounters for code in getattr(e, table)]
        write_rows(folder / f"{table}.csv", "patient_id encounter_id code", rows)
    return folder


def write_omop(folder, encounters):
    """As an ETL leaves it: local source values, and Z codes in the observation table."""
    write_rows(
        folder / "note.csv",
        "note_id person_id note_date note_datetime note_type_concept_id note_class_concept_id "
        "note_title note_text encoding_concept_id language_concept_id visit_occurrence_id",
        [
            (n.id, e.patient, n.time.date(), n.time, 32817, 0, n.type, n.text, 32678, 0, e.id)
            for e, n in each_note(encounters)
        ],
    )
    concepts, rows = {}, defaultdict(list)
    for visit in encounters:
        coded = [(code, "ICD10CM") for code in visit.diagnoses]
        coded += [(code, "ICD10PCS") for code in visit.procedures]
        for code, vocabulary in coded:
            concept = concepts.setdefault((code, vocabulary), 45_000_000 + len(concepts))
            domain = "observation" if code.startswith("Z") else "condition"
            table = rows["procedure" if vocabulary == "ICD10PCS" else domain]
            table.append((len(table) + 1, visit.patient, 0, visit.id, concept % 99991, concept))
    for domain, table in rows.items():
        name = domain if domain == "observation" else f"{domain}_occurrence"
        header = f"{name}_id person_id {domain}_concept_id visit_occurrence_id"
        header += f" {domain}_source_value {domain}_source_concept_id"
        write_rows(folder / f"{name}.csv", header, table)
    write_rows(
        folder / "CONCEPT.csv",
        "concept_id concept_name vocabulary_id concept_code",
        [(number, "A title", system, code) for (code, system), number in concepts.items()],
        delimiter="\t",
    )
    return folder


def write_resources(path, resources):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(resource) + "\n" for resource in resources))
    return path


def write_fhir(folder, encounters):
    """An R4 bulk export, with the notes in two files."""
    documents, resources = [], {"Condition": [], "Procedure": []}
    for visit in encounters:
        subject = {"reference": f"Patient/{visit.patient}"}
        encounter = {"reference": f"Encounter/{visit.id}"}
        for note in visit.notes:
            data = base64.b64encode(note.text.encode()).decode()
            attachment = {"contentType": "text/plain; charset=utf-8", "data": data}
            documents.append(
                {
                    "resourceType": "DocumentReference",
                    "id": note.id,
                    "status": "current",
                    "type": {"text": note.type},
                    "subject": subject,
                    "date": f"{note.time.isoformat()}-05:00",
                    "content": [{"attachment": attachment}],
                    "context": {"encounter": [encounter]},
                }
            )
        for kind, codes, system in (
            ("Condition", visit.diagnoses, "http://hl7.org/fhir/sid/icd-10-cm"),
            ("Procedure", visit.procedures, "http://www.cms.gov/Medicare/Coding/ICD10"),
        ):
            for code in codes:
                resource = {"resourceType": kind, "id": str(len(resources[kind]))}
                resource |= {"status": "completed"} if kind == "Procedure" else {}
                resource |= {"code": {"coding": [{"system": system, "code": code}]}}
                resources[kind].append(resource | {"subject": subject, "encounter": encounter})
    write_resources(folder / "DocumentReference.000.ndjson", documents[0::2])
    write_resources(folder / "DocumentReference.001.ndjson", documents[1::2])
    for kind, found in resources.items():
        write_resources(folder / f"{kind}.000.ndjson", found)
    return folder


def numbered_lines(encounters):
    """Each line of each note, in no order, as a query without ORDER BY gives them."""
    lines = []
    for visit, note in each_note(encounters):
        for number, start in enumerate(range(0, len(note.text), LINE_WIDTH), start=1):
            lines.append((visit, note, number, note.text[start : start + LINE_WIDTH]))
    random.Random(0).shuffle(lines)
    return lines


def write_clarity(folder, encounters):
    """Clarity's own tables. They have no procedures."""
    write_rows(
        folder / "HNO_NOTE_TEXT.csv",
        "NOTE_CSN_ID LINE NOTE_ID NOTE_TEXT",
        [(f"9{n.id}", number, n.id, text) for _, n, number, text in numbered_lines(encounters)],
    )
    write_rows(
        folder / "HNO_INFO.csv",
        "NOTE_ID PAT_ID PAT_ENC_CSN_ID IP_NOTE_TYPE_C_NAME DATE_OF_SERVIC_DTTM",
        [(n.id, e.patient, e.id, n.type, n.time) for e, n in each_note(encounters)],
    )
    ids, rows = {}, []
    for visit in encounters:
        for line, code in enumerate(visit.diagnoses, start=1):
            rows.append((visit.patient, visit.id, line, ids.setdefault(code, 100 + len(ids))))
    write_rows(folder / "PAT_ENC_DX.csv", "PAT_ID PAT_ENC_CSN_ID LINE DX_ID", rows)
    codes = [(number, 1, code) for code, number in ids.items()]
    write_rows(folder / "EDG_CURRENT_ICD10.csv", "DX_ID LINE CODE", codes)
    return folder


def write_clarity_query(folder, encounters):
    """The results of two queries on Clarity, under the analyst's own names."""
    write_rows(
        folder / "cardio_note_pull.csv",
        "PAT_ID PAT_ENC_CSN_ID NOTE_ID NOTE_TYPE ENTRY_INSTANT_DTTM LINE NOTE_TEXT",
        [
            (e.patient, e.id, n.id, n.type, n.time, number, text)
            for e, n, number, text in numbered_lines(encounters)
        ],
    )
    rows = [(e.patient, e.id, code) for e in encounters for code in e.diagnoses]
    write_rows(folder / "final_billing.csv", "PAT_ID PAT_ENC_CSN_ID CURRENT_ICD10_LIST", rows)
    return folder


def write_text_files(folder, encounters):
    """A file for each note, and a list of their diagnoses."""
    (folder / "texts").mkdir(parents=True)
    rows = []
    for visit, note in each_note(encounters):
        (folder / "texts" / f"{note.id}.txt").write_bytes(note.text.encode())
        codes = ";".join(visit.diagnoses)
        rows.append((f"{note.id}.txt", visit.patient, visit.id, note.time, note.type, codes))
    write_rows(folder / "labels.csv", "file patient_id encounter_id time category codes", rows)
    return folder
