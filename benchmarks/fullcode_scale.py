"""Time, memory and disk of `mimic4-icd10` on synthetic summaries, beside the forecast.

Usage: python -m benchmarks.fullcode_scale FOLDER [SIZE...]. The files stay in FOLDER. The size
"recommended" is "whole" with that model in place of `linear`.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import icdbench
from benchmarks.scale import measure
from icdbench.datasets.synthetic import write_synthetic

# Notes and codes.
SIZES = {"whole": (122_279, 7_942), "few-notes": (12_228, 7_942), "few-codes": (122_279, 794)}
COMMAND = [sys.executable, "-m", "icdbench"]


def write_scores(run, path, power=0.01):
    """Made-up scores of every scored document, in single precision as a GPU gives them.

    The true pairs' random scores are raised to the `power`, so a lower one finds more of them.
    """
    rows = np.flatnonzero(run.documents["split_all"] != "train")
    scores = np.random.default_rng(0).random((len(rows), len(run.labels)), dtype=np.float32)
    scores[run.sparse_truth[rows].nonzero()] **= power
    table = pd.DataFrame(scores, columns=run.labels, copy=False)
    table.insert(0, "document_id", run.documents["document_id"].to_numpy()[rows])
    table.to_parquet(path, index=False)


def gigabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e9


def main(folder, size):
    model, size = ("recommended", "whole") if size == "recommended" else ("linear", size)
    notes, codes = SIZES[size]
    data, work = folder / size, folder / f"{size}-work"
    if not (data / "SYNTHETIC.json").exists():
        write_synthetic("summaries-mimic4", data, notes=notes, codes=codes, icd_version=10)
    shutil.rmtree(work, ignore_errors=True)
    settings = {"data.splits": data / "splits", "cohort.min_code_cases": 1}
    options = ["--suite", "mimic4-icd10", "--data", data, "--classifier", model]
    options += [f"--set={name}={value}" for name, value in settings.items()]

    forecast = icdbench.dry_run(
        "mimic4-icd10", data, classifiers=[model], settings=settings, cache=work / "forecast"
    )
    print(f"{size}, forecast: {forecast.seconds:.0f} s, {forecast.megabytes / 1000:.1f} GB")
    seconds, memory = measure([*COMMAND, "run", *options, "--out", work / "run"])
    print(f"{size}, run: {seconds:.0f} s, {memory:.1f} GB; {gigabytes(work / 'run'):.2f} GB stored")

    scores = work / "scores.parquet"
    write_scores(icdbench.load(work / "run"), scores)
    seconds, memory = measure([*COMMAND, "add", "made-up", scores, "--run", work / "run"])
    print(f"{size}, add: {seconds:.0f} s, {memory:.1f} GB; {gigabytes(work / 'run'):.2f} GB stored")


if __name__ == "__main__":
    for size in sys.argv[2:] or SIZES:
        main(Path(sys.argv[1]), size)
