"""A made-up export, which icdbench takes for restricted data, and a suite for it."""

import re
import subprocess

import numpy as np
import pandas as pd

import icdbench

RARE = "see Dr X re HIV"  # ten patients have it, on twenty documents
ELEVEN = "eleven-patients"
COMMON = {"flu": "fever", "=1+1": "sum", "038": "sepsis"}
OWN_THRESHOLDS = {"evaluation.thresholds": "own"}  # as format 1 had them
SUITE = """
dataset = "table-categories"
embeddings = ["tfidf"]
classifiers = ["logreg", "majority"]
data.code_system = "none"
labels.scheme = "as-given"
evaluation = { design = "holdout", resamples = 2 }
search.grid = { "classifier.logreg.C" = [1, 10] }
classifier.logreg.class_weight = 5
stats.draws = 100

[artefacts]
label-counts.kind = "label-counts"
per-label.kind = "per-label"
false-positives.kind = "false-positives"
"""


def export(patients=80, seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for patient in range(patients):
        labels = [label for label in COMMON if random.random() < 0.4]
        labels += [RARE] if patient < 10 else [ELEVEN] if patient < 21 else []
        age = 95 if patient < 2 else int(random.integers(50, 70))
        for visit in range(2):
            words = [COMMON.get(label, "odd") for label in labels if random.random() < 0.8]
            text = f"{' '.join(words)} seen in room{random.integers(30)} day{random.integers(99)}"
            name = f"P{seed}x{patient}"
            rows.append((name, f"{name}v{visit}", text, ";".join(labels), age))
    return pd.DataFrame(rows, columns=["patient_id", "encounter_id", "text", "codes", "age"])


def write_inputs(home):
    export().to_csv(home / "notes.csv", index=False)
    (home / "suite.toml").write_text(SUITE)


def run(home, **options):
    options = {"out": home / "run", "jobs": 1, "with_report": False} | options
    return icdbench.run(home / "suite.toml", home / "notes.csv", **options)


def add_model(folder, name):
    """Enter scores that are made from the truth and noise."""
    stored = icdbench.load(folder)
    scores = 0.3 * stored.truth + 0.6 * np.random.default_rng(1).random(stored.truth.shape)
    table = pd.DataFrame(scores, columns=stored.labels)
    table["document_id"] = stored.documents["document_id"]
    path = folder.parent / "theirs.csv"
    table[stored.documents["split_all"] != "train"].to_csv(path, index=False)
    return icdbench.add(name, path, folder)


def shareable_text(folder):
    """The text of every file outside private/, by its path."""
    texts = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not name.startswith("private/"):
            if path.suffix == ".pdf":
                texts[name] = subprocess.check_output(["pdftotext", path, "-"], text=True)
            elif path.suffix != ".png":  # each is drawn from the same figure as a PDF
                texts[name] = re.sub('base64,[^"]+', "", path.read_text())
    return texts


def naming(folder, secret):
    """The shareable files that hold `secret`, even across a line break."""
    texts = shareable_text(folder)
    return [name for name, text in texts.items() if secret in " ".join(text.split())]
