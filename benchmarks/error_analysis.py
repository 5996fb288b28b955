"""Time and memory of the commands for a paper, on 20,000 test documents by 8,000 labels.

Usage: python -m benchmarks.error_analysis FOLDER. The files stay in FOLDER.
"""

import sys
from pathlib import Path

import icdbench
from benchmarks.fullcode_scale import write_scores
from benchmarks.scale import measure
from icdbench.datasets.synthetic import write_synthetic

NOTES, CODES = 25_000, 8_000
SETTINGS = {"evaluation.test": 0.8, "evaluation.validation": 0.02}
COMMANDS = {
    "table": ["--metric", "f1_micro", "--metric", "f1_macro"],
    "figure": ["--plot", "precision-recall", "--model", "made-up", "--out", "{folder}/curve.pdf"],
    "errors": [],
    "confusions": [],
}


def make_run(folder):
    data = folder / "data"
    write_synthetic("summaries-mimic4", data, notes=NOTES, words=20, codes=CODES, icd_version=10)
    options = {"classifiers": ["majority"], "settings": SETTINGS, "with_report": False}
    run = icdbench.run("fullcode", data, out=folder / "run", jobs=1, **options)
    # These find about half of the codes, with as many false alarms.
    write_scores(run, folder / "scores.parquet", power=0.0015)
    icdbench.add("made-up", folder / "scores.parquet", run, threshold=0.999)


def main(folder):
    if not (folder / "run" / "report").exists():
        make_run(folder)
    run = icdbench.load(folder / "run")
    documents = run.summary["cohorts"]["all"]["splits"]["test"]["documents"]
    print(f"{documents:,} test documents, {len(run.labels):,} labels")
    for name, options in COMMANDS.items():
        arguments = [option.format(folder=folder) for option in options]
        seconds, memory = measure([sys.executable, "-m", "icdbench", name, run.path, *arguments])
        print(f"{name}: {seconds:.0f} s, {memory:.1f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
