"""Time and peak memory of whole runs on synthetic files, at a tenth of a paper's size and at all.

Usage: python benchmarks/scale.py FOLDER [nursing] [outpatient]. The files stay in FOLDER.
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from icdbench.datasets.synthetic import write_synthetic

# Patients, notes and words in a note. Of the outpatient notes, some 2 million pass the filters.
SIZES = {"nursing": (7_704, 223_556, 358), "outpatient": (133_644, 2_600_000, 200)}
RUNS = {
    "nursing": "--suite paper2019 --aggregation fuzzy --embedding term-weighting "
    "--classifier logreg",
    "outpatient": "--suite paper2021 --embedding tfidf",
}


def measure(command):
    """Seconds, and the most gigabytes that the process and its workers held, mapped files too."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.5)
    if process.returncode:
        sys.exit(f"The run failed with status {process.returncode}.")
    return time.perf_counter() - start, peak / 1e9


def run(folder, kind, divisor):
    patients, notes, words = SIZES[kind]
    data, work = folder / f"{kind}-{divisor}", folder / "work"
    if not (data / "SYNTHETIC.json").exists():
        write_synthetic(kind, data, patients // divisor, notes=notes // divisor, words=words)
    shutil.rmtree(work, ignore_errors=True)
    options = [*RUNS[kind].split(), "--data", data, "--out", work / "run"]
    return measure([sys.executable, "-m", "icdbench", "run", *options])


if __name__ == "__main__":
    for kind in sys.argv[2:] or SIZES:
        tenth, whole = (run(Path(sys.argv[1]), kind, divisor) for divisor in (10, 1))
        for name, unit, small, large in zip(
            ("time", "memory"), ("s", "GB"), tenth, whole, strict=True
        ):
            print(
                f"{kind} {name}: {small:.1f} {unit}, then {large:.1f} {unit} ({large / small:.1f}×)"
            )
