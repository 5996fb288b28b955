"""The recommended model on CodiEsp: ablations inside train, and evidence and calibration on dev.

Usage: python -m benchmarks.recommended_codiesp CODIESP FOLDER [ablations|journals|dev].
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import icdbench
from icdbench.codes.hierarchy import excluded_pairs, specific_pairs
from icdbench.datasets.note_set import load_cohort

SWITCHES = [
    name for name in icdbench.Recommended().get_params() if name not in ("labels", "metric")
]
OVERSHOOT = 10  # characters on each side, in the official scorer of CodiEsp-X
BANDS = [0, 1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]


def train_alone(codiesp, folder, language):
    """Train as a folder of plain tables, with the article as the patient."""
    train, texts = (
        next(codiesp.rglob("trainD.tsv")).parent,
        {"es": "text_files", "en": "text_files_en"},
    )
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    codes = pd.read_csv(train / "trainD.tsv", sep="\t", names=["note_id", "codes"], dtype=str)
    notes = codes.groupby("note_id", as_index=False).agg(";".join)
    notes["patient_id"] = notes["note_id"].str.rpartition("-")[0]
    files = [train / texts[language] / f"{case}.txt" for case in notes["note_id"]]
    notes.assign(text=[file.read_bytes().decode() for file in files]).to_parquet(
        folder / "notes.parquet"
    )
    if language == "es":
        spans = mentions(train / "trainX.tsv").query("kind == 'D'").reset_index(names="mention")
        spans = spans.assign(part=spans["offsets"].str.split(";")).explode("part")
        spans[["start", "end"]] = spans["part"].str.split(expand=True)
        spans[["note_id", "code", "start", "end", "mention"]].to_csv(
            folder / "spans.csv", index=False
        )
    return folder


def mentions(file):
    names = ["note_id", "kind", "code", "words", "offsets"]
    table = pd.read_csv(file, sep="\t", names=names, dtype=str, quoting=3)
    return table.assign(kind=table["kind"].str[0], code=table["code"].str.upper())


def ablations(codiesp, folder):
    models = {f"without-{name}": icdbench.Recommended(**{name: False}) for name in SWITCHES}
    settings = {
        "data.code_system": "icd10",
        "labels.with_named": True,
        "evaluation.design": "cv",
        "evaluation.folds": 4,
        "stats.metric": "map",
        "stats.draws": 100,
    }
    for language in ("es", "en"):
        run = icdbench.run(
            "fullcode",
            train_alone(codiesp, folder / f"train-{language}", language),
            classifiers={"recommended": "recommended"} | models,
            settings=settings | {"data.language": language},
            out=folder / f"ablations-{language}",
        )
        board = run.leaderboard.set_index("title")[["map", "f1_micro"]]
        print(f"\n{language}\n{board.round(4)}")


def journals(codiesp, folder):
    """Labels that have no titles and are subjects: each case's journal, if it has 14 cases."""
    notes = pd.read_parquet(train_alone(codiesp, folder / "train-en", "en") / "notes.parquet")
    journal = notes["note_id"].str[:10]
    notes["codes"] = journal.where(journal.map(journal.value_counts()) >= 14, "")
    switches = ("characters", "pairs", "topic", "cues")
    models = {f"without-{name}": icdbench.Recommended(**{name: False}) for name in switches}
    run = icdbench.run(
        "codiesp",
        notes,
        classifiers={"recommended": "recommended"} | models,
        settings={"data.code_system": "none", "labels.scheme": "as-given", "cohort.unit": "note"},
        out=folder / "journals",
    )
    print(run.leaderboard.set_index("title")[["auroc_macro", "auprc_macro", "f1_macro"]].round(4))


def dev(codiesp, folder):
    gold = mentions(next(codiesp.rglob("devX.tsv")))
    edges = gold["offsets"].str.findall(r"\d+").map(lambda found: sorted(map(int, found)))
    gold = gold.assign(first=edges.str[0], last=edges.str[-1])
    found = []
    for suite in ("codiesp-d", "codiesp-p"):
        run = icdbench.run(suite, codiesp, classifiers=["recommended"], out=folder / suite)
        scored = run.scores("recommended")["validation"]
        print(f"\n{suite}")
        calibration(scored.scores, run.truth[scored.rows])
        for name, pairs in (("hierarchy", specific_pairs), ("Excludes1", excluded_pairs)):
            a, b = np.unique(np.sort(pairs(run.labels)), axis=0).T
            counts = [
                (Y[:, a] & Y[:, b]).sum() for Y in (scored.predictions, run.truth[scored.rows])
            ]
            print(f"Pairs against {name}: {counts[0]} predicted, {counts[1]} in the gold codes")
        found.append(evidence(codiesp, run, scored))
        score_evidence(suite, found[-1], gold[gold["kind"] == suite[-1].upper()])
    score_evidence("both", pd.concat(found), gold)


def calibration(scores, truth):
    pairs = pd.DataFrame({"score": scores.ravel(), "truth": truth.ravel()})
    bands = pairs.groupby(pd.cut(pairs["score"], BANDS, include_lowest=True), observed=True)
    print(bands.agg(pairs=("truth", "size"), mean=("score", "mean"), right=("truth", "mean")))


def evidence(codiesp, run, scored):
    """The span of each predicted pair, from a fit that is the run's own over again."""
    cohort = load_cohort(codiesp, run.suite.data, run.suite.cohort)
    texts, train = cohort.text.to_pylist(), np.flatnonzero(run.documents["split_all"] == "train")
    columns = {label.replace(".", ""): column for column, label in enumerate(run.labels)}
    spans = cohort.spans[cohort.spans["note"].isin(train)]
    spans = spans.assign(
        note=np.searchsorted(train, spans["note"]), code=spans["code"].map(columns)
    )
    model = icdbench.Recommended(run.labels, metric="map").fit(
        [texts[row] for row in train],
        run.truth[train],
        run.documents["group_number"].to_numpy()[train],
        spans[["note", "code", "start", "end", "mention"]].to_numpy(int),
        ~np.isin(np.arange(len(run.labels)), run.answer_key().missed["validation"]),
    )
    dev_texts = [texts[row] for row in scored.rows]
    assert np.array_equal(model.predict(dev_texts), scored.predictions)
    rows, labels = np.nonzero(scored.predictions)
    start, end = model.evidence(dev_texts, rows, labels).T
    cases = cohort.notes["note_id"].to_numpy()[scored.rows[rows]]
    return pd.DataFrame(
        {"note_id": cases, "code": np.array(run.labels)[labels], "start": start, "end": end}
    )


def score_evidence(name, found, gold):
    """A pair is right if its span holds one of its gold spans, and little more."""
    both = found.merge(gold, on=["note_id", "code"])
    before, after = both["first"] - both["start"], both["end"] - both["last"]
    right = both[before.between(0, OVERSHOOT) & after.between(0, OVERSHOOT)]
    hits, known, pairs = (len(t.drop_duplicates(["note_id", "code"])) for t in (right, both, gold))
    print(
        f"X, {name}: precision {hits / len(found):.3f}, recall {hits / pairs:.3f}, "
        f"F1 {2 * hits / (len(found) + pairs):.3f}; {hits / known:.3f} of the right codes' spans"
    )


PARTS = {"ablations": ablations, "journals": journals, "dev": dev}

if __name__ == "__main__":
    for part in sys.argv[3:] or PARTS:
        PARTS[part](Path(sys.argv[1]), Path(sys.argv[2]))
