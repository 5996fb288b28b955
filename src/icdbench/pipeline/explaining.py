"""Steps that find a fit's evidence, and that learn what evidence is worth at a site."""

import numpy as np
from scipy import sparse

from icdbench.datasets.note_set import NoteSet
from icdbench.interpret.boilerplate import Boilerplate, learn_boilerplate
from icdbench.interpret.explaining import Quote, can_explain, quote_evidence
from icdbench.interpret.flags import NO_WEIGHTS, learn_weights, sample_mentions
from icdbench.pipeline.features import Features
from icdbench.pipeline.fitting import Fit
from icdbench.tasks.task import Task

SECONDS_PER_QUOTE = 0.005

_NOTES_SAMPLED = 4000


def find_boilerplate(note_set: NoteSet, task: Task) -> np.ndarray:
    """The digests of the stock lines in an even sample of the notes."""
    document = note_set.notes["document"].to_numpy()
    count = int((document >= 0).sum())
    sample = np.linspace(0, count - 1, min(count, _NOTES_SAMPLED), dtype=int)
    notes = [note_set.text[note].as_py() for note in sample.tolist()]
    return learn_boilerplate(notes, task.groups[document[sample]], task.truth[document[sample]])


def weigh_flags(
    fit: Fit, task: Task, features: Features, boilerplate: np.ndarray, seed: int
) -> np.ndarray:
    """The weight of each flag, from the probabilities that a fit to text held out in training."""
    with fit.opened() as classifier:
        [model], train = classifier.estimators, classifier.train
        explains = classifier.contract.input == "text" and can_explain(model)
        if not (explains and hasattr(model, "held_out_proba_")):
            return NO_WEIGHTS
        held_out = model.held_out_proba_
        held_out = sparse.csr_array(held_out) if sparse.issparse(held_out) else held_out
        rows, labels = sample_mentions(held_out, seed)
        if not len(rows):
            return NO_WEIGHTS
        texts = [features.X[row] for row in train]
        quotes = quote_evidence(model, texts, rows, labels, Boilerplate(boilerplate))
        flags = [quote.flags for quote in quotes]
        return learn_weights(held_out[rows, labels], flags, task.truth[train[rows], labels])


def quote(
    fit: Fit, texts: list[str], rows: np.ndarray, labels: np.ndarray, boilerplate: np.ndarray
) -> list[Quote]:
    """The evidence for each pair of one of the `rows` of `texts` and a label."""
    with fit.opened() as classifier:
        model = classifier.estimators[0]
        return quote_evidence(model, texts, rows, labels, Boilerplate(boilerplate))
