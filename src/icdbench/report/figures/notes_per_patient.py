"""How many notes patients have (2019, Fig. 3)."""

import numpy as np

from icdbench.datasets.demographics import suppress
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.bars import HIDDEN, hidden_note, patient_bars
from icdbench.report.figures.canvas import plain
from icdbench.report.figures.style import COLUMN, RED, SMALL_TYPE, Properties
from icdbench.report.wording import sentences
from icdbench.runs.run import Run

_MARKED = 50
_TOPS = [1, 2, 5, 10, 20, _MARKED, 100, 200, 500]  # each bin's largest; one more bin takes the rest
_NAMES = ["1", "2", "3–5", "6–10", "11–20", "21–50", "51–100", "101–200", "201–500", "over 500"]


def build(run: Run) -> Figure:
    histogram = run.detail("notes_per_patient")
    if not histogram:
        raise Missing("The run did not count each patient's notes.")
    notes, patients = np.array([(int(n), count) for n, count in histogram.items()]).T
    line = _TOPS.index(_MARKED)
    binned = np.bincount(np.searchsorted(_TOPS, notes), patients, line + 2)
    counts = dict(zip(_NAMES, binned.astype(int).tolist(), strict=False))
    shareable = suppress(counts)
    if not shareable:
        raise Missing("There are too few patients to show their numbers of notes.")

    figure = plain(COLUMN, 2.2)
    axes = figure.subplots()
    patient_bars(axes, shareable, "Notes per patient")
    axes.axvline(line + 0.5, color=RED, linestyle="--", linewidth=0.9)
    place: Properties = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
    axes.text(line + 0.5, 1.01, f"{_MARKED} notes", color=RED, size=SMALL_TYPE, **place)
    caption = sentences(
        f"Patients by their number of notes before merging, in bins that widen. The mean is "
        f"{np.average(notes, weights=patients):.1f}; the dashed line is at {_MARKED}.",
        hidden_note(HIDDEN) if None in shareable.values() else "",
    )
    return Figure("Notes per patient", caption, figure)
