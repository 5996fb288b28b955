"""How well the audit finds codes that were left out, and wrong codes that were put in.

Usage: python benchmarks/audit_recovery.py CODIESP [--seeds 5] [--jobs N] [--only PART]

Measures are of the sheet itself: a fault that it does not list counts as never found.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from icdbench import audit_codes
from icdbench.classifiers.linear import LogisticOvR
from icdbench.codes.labels import choose_labels, label_matrix
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.synthetic import write_synthetic
from icdbench.embeddings.counts import TfIdf
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

FAULTS = 0.2  # for each true pair
ROWS = 10_000
STRENGTHS = (0.01, 0.1, 1, 10, 100)
LABELS = {
    "categories": LabelSettings(scheme="frequent", min_cases=30),
    "codes": LabelSettings(scheme="all"),
}
# A case whose audited codes are all hidden would count as not yet billed.
FILLER = "Z02.9"


def read_cases(folder, settings):
    """The train and dev cases, and their true diagnosis labels, both by case id."""
    cohort = load_cohort(folder, DataSettings(), CohortSettings(unit="encounter"))
    documents = cohort.documents
    rows = np.flatnonzero(documents["split"] != "test")
    codes = cohort.codes[cohort.codes["document"].isin(rows)]
    labels = choose_labels(codes, rows, settings)
    truth = label_matrix(codes, len(documents), labels, settings).toarray()
    ids = documents["document_id"].to_numpy()
    texts = pd.Series(cohort.text.to_pylist(), cohort.notes["document"])
    cases = pd.DataFrame(
        {"patient_id": documents["group"], "encounter_id": ids, "text": texts[texts.index >= 0]}
    )
    return cases.set_index(ids).iloc[rows], pd.DataFrame(truth, ids, labels).iloc[rows]


def draw(truth, weights, seed):
    """A table like `truth`, which is True at cells drawn with these `weights`."""
    count = round(FAULTS * truth.to_numpy().sum())
    chances = np.ravel(weights) / np.sum(weights)
    cells = np.random.default_rng(seed).choice(truth.size, count, replace=False, p=chances)
    chosen = np.isin(np.arange(truth.size), cells).reshape(truth.shape)
    return pd.DataFrame(chosen, truth.index, truth.columns)


def audit(cases, recorded, kind, seed, jobs):
    codes = [";".join(recorded.columns[row]) or FILLER for row in recorded.to_numpy()]
    settings = {"labels.scheme": "prefixes", "labels.prefixes": list(recorded.columns)}
    with tempfile.TemporaryDirectory() as scratch:
        found = audit_codes(
            cases.assign(codes=codes, icd_version=10),
            settings=settings if kind == "categories" else {"labels.scheme": "all"},
            top=ROWS,
            out=Path(scratch, "run"),
            seed=seed,
            jobs=jobs,
        )
        folds = found.run.documents.set_index("encounter_id")["split_all"]
    return found.rows[found.rows["code"].isin(recorded.columns)], folds[recorded.index].to_numpy()


def recovery(is_fault, faults):
    """From whether each row of a ranking is a fault, and how many there are."""
    precision = np.cumsum(is_fault) / np.arange(1, len(is_fault) + 1)
    return {
        "average precision": precision[is_fault].sum() / faults,
        "precision at 50": is_fault[:50].mean(),
    }


def of_sheet(rows, faults):
    rows = rows.sort_values("score", ascending=False, kind="stable")
    cells = faults.index.get_indexer(rows["encounter_id"]), faults.columns.get_indexer(rows["code"])
    return recovery(faults.to_numpy()[cells], faults.to_numpy().sum())


def of_scores(scores, listed, faults):
    is_fault = faults.to_numpy()[listed][np.argsort(-scores[listed], kind="stable")]
    return recovery(is_fault, is_fault.sum())


def paper_scores(cases, recorded, folds):
    """The 2021 paper's way, TF-IDF and LR with class weight 1:50, for each C."""
    corpus = tokenise(cases["text"].tolist(), TextSettings(stop_words="gensim", lemmatise=False))
    scores = {C: np.empty(recorded.shape) for C in STRENGTHS}
    for fold in np.unique(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        tfidf = TfIdf().fit(corpus.take(train))
        known, unseen = (tfidf.transform(corpus.take(rows)) for rows in (train, test))
        for C, out in scores.items():
            model = LogisticOvR(C=C, class_weight=50).fit(known, recorded.to_numpy()[train])
            out[test] = model.predict_proba(unseen)
    return scores


def compare_methods(cases, truth, kind, seed, jobs):
    is_true = truth.to_numpy()
    hidden = draw(truth, is_true, seed)
    # A wrong code is drawn as often as it is used elsewhere.
    planted = draw(truth, ~is_true * is_true.sum(axis=0), seed)
    for fault, faults in (("hidden", hidden), ("planted", planted)):
        recorded, are_planted = truth ^ faults, fault == "planted"
        rows, folds = audit(cases, recorded, kind, seed, jobs)
        rows = rows[(rows["finding"] == "unsupported") == are_planted]
        yield {"fault": fault, "method": "audit", **of_sheet(rows, faults)}
        if kind == "categories":
            listed = recorded.to_numpy() == are_planted
            for C, scores in paper_scores(cases, recorded, folds).items():
                measures = of_scores(-scores if are_planted else scores, listed, faults)
                yield {"fault": fault, "method": f"TF-IDF + LR, C = {C}", **measures}


def report_codiesp(codiesp, kind, seeds, jobs):
    cases, truth = read_cases(codiesp, LABELS[kind])
    rows = [row for seed in range(seeds) for row in compare_methods(cases, truth, kind, seed, jobs)]
    table = pd.DataFrame(rows).groupby(["fault", "method"], sort=False).agg(["mean", "std"])
    print(f"{len(truth)} cases, {truth.shape[1]} {kind}, {truth.sum().sum()} true pairs")
    print(table.round(3).to_string())


def report_synthetic_mentions(jobs):
    """Where omitted codes, and mentions that earn no code, land among the unrecorded pairs."""
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        write_synthetic("outpatient", data, patients=400, notes=3000, min_positives=100)
        found = audit_codes(data, top=ROWS, out=Path(name, "run"), jobs=jobs)
        truth = pd.read_csv(data / "truth.csv")
        truth = truth[truth["code"].isin(found.run.labels)]
    missing = found.rows.query("finding == 'missing'")
    scored = truth.merge(missing, "left", ["encounter_id", "code"]).fillna({"score": 0})
    by_status = scored.groupby("status")["score"]
    omitted = by_status.get_group("omitted").to_numpy()
    table = by_status.agg(
        pairs="size",
        median_score="median",
        below_an_omission=lambda others: (others.to_numpy()[:, None] < omitted).mean(),
    )
    print(f"Synthetic notes\n{table.round(3).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codiesp", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=[*LABELS, "synthetic"])
    arguments = parser.parse_args()
    for kind in [arguments.only] if arguments.only else ["synthetic", *LABELS]:
        if kind == "synthetic":
            report_synthetic_mentions(arguments.jobs)
        else:
            report_codiesp(arguments.codiesp, kind, arguments.seeds, arguments.jobs)
