"""Small real runs, made once for all the report's tests."""

import numpy as np
import pandas as pd

import icdbench
from icdbench.runs.run import Run

MARKER, PATIENT, FOLDER = "zqmarkerword", "PT77", "ward_seven_files"
NAME = "a_b & 50% <i>#1</i>"
LABELS = {
    "</script><img/src=x>": MARKER,
    "=1+1": "fever",
    r"\end{tabular}$^~": "cough",
    "心脏_Сердце": "angina",
    "W" * 90: "rash",
}
SUITE = f"""
title = 'Notes & <b>codes</b> at 100% {{of}} \\LaTeX'
dataset = "table-categories"
embeddings = ["tfidf"]
classifiers = ["logreg", '{NAME}', "always", "majority"]
cohort.unit = "note"
data.code_system = "none"
labels.scheme = "as-given"
evaluation = {{ design = "holdout", resamples = 2, thresholds = "own" }}
stats.draws = 400
classifier.logreg = {{ class_weight = 3 }}
classifier.'{NAME}' = {{ use = "logreg", class_weight = 3 }}
classifier.always = {{ use = "sklearn.dummy:DummyClassifier", strategy = "constant", constant = 1 }}

[artefacts]
metrics = {{ kind = "usual-metrics" }}
per-label = {{ kind = "per-label" }}
label-counts = {{ kind = "label-counts" }}
comparisons = {{ kind = "comparisons" }}
ablation = {{ kind = "ablation", reference = "logreg" }}
words = {{ kind = "important-words" }}
errors = {{ kind = "false-positives" }}
by-cohort = {{ kind = "cohort-metrics" }}
prevalence = {{ kind = "prevalence-tests" }}
calibration = {{ kind = "calibration" }}
"""


def hostile_run(folder):
    """Data that is not public, with a planted word, ids and path, and awkward names."""
    random = np.random.default_rng(0)
    rows = []
    for note in range(300):
        labels = [label for label in LABELS if random.random() < 0.35] or ["=1+1"]
        said = [LABELS[label] for label in LABELS if (label in labels) != (random.random() < 0.15)]
        text = f"Seen today with {' and '.join(said)} in room{random.integers(20)}."
        rows.append((f"{PATIENT}{note // 2:04}", text, ";".join(labels)))
    data = folder / FOLDER / "notes.csv"
    data.parent.mkdir()
    pd.DataFrame(rows, columns=["patient_id", "text", "codes"]).to_csv(data, index=False)
    (folder / "mine.toml").write_text(SUITE, encoding="utf-8")
    return _run(folder / "mine.toml", folder, data=data)


def paper2019_run(folder):
    return _run(
        "paper2019",
        folder,
        embeddings=["term-weighting"],
        classifiers=["knn", "logreg", "majority"],
        quick=True,
        settings={
            "synthetic.patients": 90,
            "synthetic.notes": 250,
            "classifier.knn.k": 5,
            "stats.draws": 100,
        },
    )


def paper2021_run(folder):
    return _run(
        "paper2021",
        folder,
        embeddings=["bow", "tfidf"],
        quick=True,
        settings={
            "synthetic.patients": 300,
            "synthetic.notes": 1200,
            "synthetic.min_positives": 15,
            "synthetic.transfer_patients": 40,
            "evaluation.subset_minimum": 300,
            "evaluation.resamples": 3,
            "classifier.logreg.C": 1,
            "interpret.tsne_points": 40,
            "stats.draws": 100,
        },
    )


def _run(suite, folder, **options):
    run = icdbench.run(suite, out=folder / "run", jobs=1, with_report=False, **options)
    assert not run.failed
    return run


def edited(run, suite=None, **data):
    """A second view of the run, as if its suite or data had been otherwise."""
    other = Run(run.path)
    other.suite = run.suite.model_copy(update=suite)
    source = run.manifest.data.model_copy(update=data)
    other.manifest = run.manifest.model_copy(update={"suite": other.suite, "data": source})
    return other


def cells_as_text(table):
    return [[getattr(cell, "text", cell) for cell in row] for row in table.rows]
