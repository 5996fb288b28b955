"""Small sources in the real layouts, written with the standard library alone."""

import csv
import gzip
import io
import shutil

from icdbench.codes.labels import choose_labels, label_matrix
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings

NOTEEVENTS = (
    "ROW_ID SUBJECT_ID HADM_ID CHARTDATE CHARTTIME STORETIME CATEGORY DESCRIPTION CGID ISERROR TEXT"
)


def load(path, dataset="table-categories", data=None, **cohort):
    settings = CohortSettings(**DATASETS[dataset].cohort | cohort)
    return load_cohort(path, DataSettings(**data or {}), settings)


def labels_of(cohort, dataset, **overrides):
    settings = LabelSettings(**DATASETS[dataset].labels | overrides)
    names = choose_labels(cohort.codes, range(len(cohort.documents)), settings)
    return names, label_matrix(cohort.codes, len(cohort.documents), names, settings).toarray()


def codes_of(cohort):
    names = cohort.documents["document_id"]
    found = {name: set() for name in names}
    for document, code in zip(cohort.codes["document"], cohort.codes["code"], strict=True):
        found[names[document]].add(code)
    return found


def funnel_of(cohort):
    return {step["step"]: (step["notes"], step["patients"]) for step in cohort.funnel}


def write_csv(path, header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(), *rows])
    content = text.getvalue().encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)
    return path


def read_csv(folder, stem):
    path = next(p for p in folder.iterdir() if p.name.lower().startswith(f"{stem}."))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return [{key.lower(): cell for key, cell in row.items()} for row in csv.DictReader(file)]


def copy_folder(source, target):
    """A writable copy of files that may be read-only."""
    for path in source.rglob("*"):
        if path.is_file():
            (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / path.relative_to(source))
    return target


def note(patient, admission, text, category="Nursing", date="2104-06-01", **others):
    time, stored, error = (others.get(key, "") for key in ("time", "stored", "error"))
    return [patient, admission, date, time, stored, category, "Report", "", error, text]


def write_noteevents(folder, notes):
    rows = [[row, *cells] for row, cells in enumerate(notes, start=1)]
    return write_csv(folder / "NOTEEVENTS.csv.gz", NOTEEVENTS, rows)


def write_mimic3(folder, notes, patients=None, admissions=None, diagnoses=None):
    """By default one adult, number 1, with one coded admission, number 10."""
    patients = patients or [(1, "F", "2050-01-01 00:00:00")]
    admissions = admissions or [(1, 10, "2104-06-01 08:00:00")]
    diagnoses = diagnoses or [(admission[1], "4019") for admission in admissions]
    write_csv(folder / "PATIENTS.csv.gz", "SUBJECT_ID GENDER DOB", patients)
    write_csv(folder / "ADMISSIONS.csv.gz", "SUBJECT_ID HADM_ID ADMITTIME", admissions)
    write_csv(folder / "DIAGNOSES_ICD.csv.gz", "HADM_ID ICD9_CODE", diagnoses)
    write_noteevents(folder, notes)
    return folder
