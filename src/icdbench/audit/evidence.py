"""The audit's steps that follow each fold's fit: weigh the flags, and explain a few scores."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from icdbench.audit.flags import apply_weights, learn_weights, sample_mentions
from icdbench.interpret.evidence import Evidence, Note
from icdbench.methods.calling import Answers
from icdbench.pipeline.features import Features
from icdbench.pipeline.fitting import Fit
from icdbench.tasks.task import Task


def weigh_flags(fit: Fit, task: Task, features: Features, seed: int) -> np.ndarray:
    """The weight of each flag, from the fit's training rows alone."""
    with fit.opened() as classifier:
        [model], train = classifier.estimators, classifier.train
        pairs = sample_mentions(model.held_out_proba_, seed)
        texts = [features.X[row] for row in train]
        flags = [evidence.flags for evidence in _evidence(model, texts, pairs)]
        rows, labels = pairs.T
        recorded = task.truth[train[rows]].toarray()[np.arange(len(rows)), labels]
        return learn_weights(model.held_out_proba_[rows, labels], flags, recorded)


def explain(
    fit: Fit,
    features: Features,
    test: np.ndarray,
    answers: Answers,
    flag_weights: np.ndarray,
    pairs: np.ndarray,
) -> pd.DataFrame:
    """The evidence for (row, label) `pairs` of the rows `test`, and their probability given it."""
    with fit.opened() as classifier:
        found = list(_evidence(classifier.estimators[0], features.X, pairs))
    rows, labels = pairs.T
    scores = answers.scores[pd.Index(test).get_indexer(rows), labels]
    return pd.DataFrame(
        {
            "row": rows,
            "label": labels,
            "probability": apply_weights(scores, [e.flags for e in found], flag_weights),
            "flags": [", ".join(e.flags) for e in found],
            "words": [", ".join(e.words) for e in found],
            "evidence": [e.sentence for e in found],
            "highlights": [e.highlights for e in found],
        }
    )


def _evidence(model: Any, texts: list[str], pairs: np.ndarray) -> Iterator[Evidence]:
    """The pairs are sorted, so each note is read once."""
    for row, group in groupby(pairs.tolist(), key=itemgetter(0)):
        note = Note(texts[row])
        for _, label in group:
            yield note.evidence(model.explain(texts[row], label))
