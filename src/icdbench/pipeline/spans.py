"""Marked spans, by their place in the documents that a classifier of text is given."""

import numpy as np

from icdbench.pipeline.features import Features
from icdbench.tasks.task import Task


def training_spans(task: Task, features: Features, rows: np.ndarray) -> np.ndarray | None:
    """Those of the documents `rows`, as `Inputs.spans`; None if there are none."""
    if features.note_places is None:
        return None
    note, label, start, end, mention = task.spans.T
    document, offset = features.note_places[note].T
    spans = np.column_stack(
        [features.positions(document), label, offset + start, offset + end, mention]
    )
    spans = spans[np.isin(document, rows)]
    return spans if len(spans) else None
