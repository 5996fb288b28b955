"""Runs on a made-up export, which icdbench takes for restricted data."""

import numpy as np
import pandas as pd
import pytest

import icdbench

# A note says "pressure" for either kind of hypertension, so the models confuse them.
WORDS = {"I10": "pressure", "I11.0": "pressure", "E11.9": "sugar", "J45.909": "wheeze"}
RARE, SMALL_WARD = "B20", "Secure unit"
SUITE = """
dataset = "table-codes"
embeddings = ["tfidf"]
classifiers = ["logreg", "forest", "majority"]
classifier.logreg.C = 100
classifier.forest = { use = "sklearn.ensemble:RandomForestClassifier", n_estimators = 3 }
data.columns.patient_id = "MRN"
evaluation = { design = "cv", folds = 2, thresholds = "own" }
stats = { metric = "f1_micro", draws = 200 }
"""


def export(seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for patient in range(150):
        age = 95 if patient < 4 else 20 if patient < 17 else int(random.integers(50, 80))
        sex = "X" if patient == 20 else "F" if patient % 3 else "M"
        for visit in range(2):
            codes = [code for code in ("E11.9", "J45.909") if random.random() < 0.4]
            codes += [random.choice(["I10", "I11.0"], p=[0.6, 0.4])] * (random.random() < 0.6)
            words = [WORDS[code] for code in codes if random.random() < 0.9]
            words += [f"filler{n}" for n in random.integers(9, size=random.integers(3, 30))]
            codes += [RARE] * (patient < 5) or ["R69"] * (not codes)
            ward = SMALL_WARD if 30 <= patient < 35 else ["East", "West", "North"][patient // 70]
            ids = f"P{patient}", f"V{patient}-{visit}"
            rows.append((*ids, " ".join(words), ";".join(codes), age, sex, ward))
    columns = ["MRN", "encounter_id", "text", "codes", "age", "sex", "Ward"]
    return pd.DataFrame(rows, columns=columns)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("own")
    export().to_csv(home / "notes.csv", index=False)
    (home / "suite.toml").write_text(SUITE)
    return home


def make_run(home, name, data="notes.csv", **options):
    options = {"out": home / name, "jobs": 1, "with_report": False} | options
    run = icdbench.run(home / "suite.toml", home / data, **options)
    assert not run.failed
    return run


@pytest.fixture(scope="session")
def ward(home):
    return make_run(home, "ward", seeds=3)


@pytest.fixture(scope="session")
def published(home):
    """The same documents and folds as `ward`, and a much weaker logistic regression."""
    settings = {"classifier.logreg.C": 0.001}
    return make_run(
        home, "published", protocol="published", classifiers=["logreg"], settings=settings
    )


@pytest.fixture(scope="session")
def elsewhere(home):
    export(seed=1).to_csv(home / "other.csv", index=False)
    settings = {"evaluation.design": "holdout"}
    return make_run(home, "elsewhere", "other.csv", classifiers=["logreg"], settings=settings)


def pooled(run, model, seed=None):
    """The export's rows, their truth and a model's predictions, over all folds."""
    parts = run.scores(model, "cv", seed).values()
    rows = np.concatenate([part.rows for part in parts])
    table = export().set_index("encounter_id").loc[run.documents["encounter_id"].iloc[rows]]
    return table, run.truth[rows], np.concatenate([part.predictions for part in parts]) > 0
