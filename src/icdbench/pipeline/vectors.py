"""Steps that give word vectors to the methods that ask for them."""

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.embeddings.vector_file import WordVectors, read_vectors
from icdbench.embeddings.word2vec import train_vectors
from icdbench.engine.input_files import InputFile
from icdbench.methods.contract import VectorTraining
from icdbench.pipeline.merging import Merged, kept_notes
from icdbench.text.corpus import Corpus


def from_file(file: InputFile, tokens: Corpus) -> WordVectors:
    """The file's vectors of the words that the notes use."""
    return read_vectors(file.path, tokens.words)


def from_notes(
    training: VectorTraining,
    seed: int,
    note_sets: list[NoteSet],
    tokens: Corpus,
    merged: Merged | None,
    fit_rows: np.ndarray,
) -> WordVectors:
    """Vectors trained on the documents `fit_rows`."""
    documents = kept_notes(note_sets, merged, tokens).joined(fit_rows)
    return train_vectors(documents, training.size, training.epochs, seed)
