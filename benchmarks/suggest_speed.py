"""Time of a stored model on one note and on many, and of an audit of as many.

Usage: python benchmarks/suggest_speed.py FOLDER CODIESP [--notes 100000]. Files stay in FOLDER.
"""

import argparse
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from scale import measure

import icdbench
from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.synthetic import write_synthetic


def time_command(title, *arguments):
    seconds, gigabytes = measure([sys.executable, "-m", "icdbench", *map(str, arguments)])
    print(f"{title}: {seconds:.1f} s, {gigabytes:.1f} GB")


def time_single_notes(run, data):
    texts = read_notes(data, DataSettings(), CohortSettings(unit="note")).text[:200].to_pylist()
    model, milliseconds = icdbench.load_model(run), []
    for text in texts:
        start = time.perf_counter()
        model.suggest(text)
        milliseconds.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(milliseconds[1:], [50, 95])
    print(
        f"One note, {len(model.labels):,} labels: {median:.0f} ms, and {slow:.0f} ms at the 95th "
        f"percentile. The first call takes {milliseconds[0]:.0f} ms."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("codiesp", type=Path)
    parser.add_argument("--notes", type=int, default=100_000)
    arguments = parser.parse_args()
    notes, work = arguments.notes, arguments.folder / "work"
    old, new = (arguments.folder / f"outpatient-{notes}-{seed}" for seed in (0, 1))
    for seed, data in enumerate((old, new)):
        if not (data / "SYNTHETIC.json").exists():
            write_synthetic("outpatient", data, notes // 10, notes=notes, seed=seed)
    shutil.rmtree(work, ignore_errors=True)

    real, large = work / "codiesp", work / "large"
    options = ["--full-codes", "--data", arguments.codiesp, "--out", real]
    time_command("audit --full-codes, CodiEsp", "audit", *options)
    time_single_notes(real, arguments.codiesp)
    time_command(f"audit, {notes:,} notes", "audit", "--data", old, "--out", large)
    time_single_notes(large, new)
    for command in ("predict", "suggest"):
        time_command(f"{command}, {notes:,} notes", command, large, "--data", new)
    time_command(f"suggest with CodiEsp's codes, {notes:,} notes", "suggest", real, "--data", new)
