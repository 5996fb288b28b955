"""How well the audit finds codes that were left out: of synthetic notes, and of CodiEsp.

Usage: python benchmarks/audit_recovery.py CODIESP [--seeds 5]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from icdbench import audit_codes
from icdbench.audit.flags import MENTIONED
from icdbench.classifiers.linear import LogisticOvR
from icdbench.codes.labels import choose_labels, label_matrix
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.synthetic import write_synthetic
from icdbench.embeddings.counts import TfIdf
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

HIDDEN = 0.2
STRENGTHS = (0.01, 0.1, 1, 10, 100)


def read_cases(folder):
    """The train and dev cases, and their true frequent categories, both by case id."""
    cohort = load_cohort(folder, DataSettings(), CohortSettings(unit="encounter"))
    documents, frequent = cohort.documents, LabelSettings(scheme="frequent", min_cases=30)
    rows = np.flatnonzero(documents["split"] != "test")
    labels = choose_labels(cohort.codes, rows, frequent)
    truth = label_matrix(cohort.codes, len(documents), labels, frequent).toarray()
    ids = documents["document_id"].to_numpy()
    texts = pd.Series(cohort.text.to_pylist(), cohort.notes["document"])
    cases = pd.DataFrame(
        {"patient_id": documents["group"], "encounter_id": ids, "text": texts[texts.index >= 0]}
    )
    return cases.set_index(ids).iloc[rows], pd.DataFrame(truth, ids, labels).iloc[rows]


def hide(truth, seed):
    cells = np.flatnonzero(truth)
    hidden = np.random.default_rng(seed).choice(cells, round(HIDDEN * len(cells)), replace=False)
    return truth & ~np.isin(np.arange(truth.size), hidden).reshape(truth.shape)


def audit_scores(data, scratch, **options):
    """Encounters × codes: the scores after and before the flags. Also each encounter's fold."""
    found = audit_codes(data, min_score=MENTIONED / 4, out=scratch / "run", **options)
    run = found.run
    ids = run.documents["encounter_id"].to_numpy()
    folds = run.scores(run.cells[0]).values()
    before = pd.concat(pd.DataFrame(fold.scores, ids[fold.rows], run.labels) for fold in folds)
    # Pairs that score too little for the sheet keep the model's score.
    missing = found.rows.query("finding == 'missing'")
    after = before.copy()
    after.update(missing.pivot(index="encounter_id", columns="code", values="score"))
    return after, before, run.documents["split_all"].set_axis(ids)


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


def recovery(truth, recorded, scores):
    """How well the scores rank the hidden codes among all pairs that have no recorded code."""
    open_pairs = ~recorded.to_numpy()
    hidden, score = truth.to_numpy()[open_pairs], np.asarray(scores)[open_pairs]
    return {
        "average precision": average_precision_score(hidden, score),
        "precision at 50": hidden[np.argsort(-score, kind="stable")[:50]].mean(),
    }


def compare_methods(cases, truth, seed, scratch):
    recorded = hide(truth, seed)
    codes = [";".join(recorded.columns[row]) for row in recorded.to_numpy()]
    cases.assign(codes=codes, icd_version=10).to_csv(scratch / "export.csv", index=False)
    settings = {"labels.scheme": "prefixes", "labels.prefixes": list(truth.columns)}
    after, before, folds = audit_scores(
        scratch / "export.csv", scratch, settings=settings, seed=seed
    )
    methods = {
        "audit": after.reindex_like(truth),
        "audit, before flags": before.reindex_like(truth),
    }
    for C, scores in paper_scores(cases, recorded, folds[truth.index].to_numpy()).items():
        methods[f"TF-IDF + LR, C = {C}"] = scores
    return [{"method": name, **recovery(truth, recorded, s)} for name, s in methods.items()]


def report_hidden_codes(codiesp, seeds):
    cases, truth = read_cases(codiesp)
    print(f"{len(truth)} cases, {truth.shape[1]} categories, {truth.sum().sum()} true pairs")
    rows = []
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as scratch:
            rows += compare_methods(cases, truth, seed, Path(scratch))
    table = pd.DataFrame(rows).groupby("method", sort=False).agg(["mean", "std"])
    print(table.round(3).to_string())
    precision = table["average precision", "mean"]
    ratio = precision["audit"] / precision.filter(like="TF-IDF").max()
    print(f"The audit's average precision is {ratio:.2f} times that of the best C.")


def report_synthetic_mentions():
    """Where omitted codes, and mentions that earn no code, land among the unrecorded pairs."""
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        write_synthetic("outpatient", data, patients=400, notes=3000, min_positives=100)
        scores = audit_scores(data, Path(name))[0].stack()
        truth = pd.read_csv(data / "truth.csv", index_col=["encounter_id", "code"])
    by_status = truth.assign(score=scores.reindex(truth.index)).dropna().groupby("status")["score"]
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
    arguments = parser.parse_args()
    report_synthetic_mentions()
    report_hidden_codes(arguments.codiesp, arguments.seeds)
