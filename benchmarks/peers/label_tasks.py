"""Tasks with thousands of labels, as term counts: one synthetic, and two of real text."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer

from icdbench.text.tokenise import tokenise

TOPICS = 200
TOPIC_TERMS = 200
LABELS_PER_NOTE = 15
FAMILY = 5  # labels that share some of their terms, as the codes of one category do
NOTES_AT_ONCE = 2000


class Task(NamedTuple):
    """Term counts and 0/1 labels, as CSR matrices. The first `train` rows are for training."""

    counts: sparse.csr_matrix
    truth: sparse.csr_matrix
    train: int


def codiesp_d(codiesp):
    """CodiEsp's diagnosis codes on its English text, from train to dev."""
    texts, codes, sizes = [], [], []
    for split in ("train", "dev"):
        folder = next(codiesp.glob(f"*/{split}"))
        table = pd.read_csv(folder / f"{split}D.tsv", sep="\t", names=["case", "code"])
        cases = table.groupby("case")["code"].agg(set)
        texts += [(folder / f"text_files_en/{name}.txt").read_text("utf-8") for name in cases.index]
        codes += list(cases)
        sizes.append(len(cases))
    truth = MultiLabelBinarizer(sparse_output=True).fit_transform(codes)
    return Task(tokenise(texts).counts(), sparse.csr_matrix(truth, dtype=bool), sizes[0])


def hidden_words(texts, seed=0):
    """A tenth of each text's terms are taken out of it, and are its labels.

    Only terms of 5 texts or more, and of at most a tenth of them, are ever hidden.
    """
    random = np.random.default_rng(seed)
    counts = tokenise(texts).counts()[random.permutation(len(texts))]
    frequency = np.bincount(counts.indices)
    eligible = (frequency >= 5) & (frequency <= len(texts) / 10)
    hidden = eligible[counts.indices] & (random.random(counts.nnz) < 0.1)
    truth = sparse.csr_matrix((hidden, counts.indices, counts.indptr), counts.shape, copy=True)
    counts.data[hidden] = 0
    for matrix in (counts, truth):
        matrix.eliminate_zeros()
    return Task(counts, truth[:, np.unique(truth.indices)], len(texts) * 3 // 4)


def synthetic(train, test, labels, terms, words, seed=0):
    """Notes of Zipfian filler, the words of three topics, and the words of their labels.

    A label belongs to a topic. A note mentions four in five of its labels, and a third as many
    that it does not have.
    """
    random = np.random.default_rng(seed)
    topic_terms = _zipf(random, terms, (TOPICS, TOPIC_TERMS), 300)
    family_terms = _zipf(random, terms, (labels // FAMILY + 1, 3), 1000)
    family = random.permutation(labels) // FAMILY
    label_terms = np.hstack([family_terms[family], _zipf(random, terms, (labels, 5), 1000)])
    alphabetical = random.permutation(terms)

    def draw_labels(topics, mean):
        notes = np.arange(len(topics)).repeat(1 + random.poisson(mean - 1, len(topics)))
        drawn = _zipf(random, labels, len(notes), 8)
        own_topic = topics[notes, random.integers(3, size=len(notes))]
        topical = (drawn >= TOPICS) & (random.random(len(notes)) < 0.7)
        moved = drawn - drawn % TOPICS + own_topic
        return notes, np.where(topical & (moved < labels), moved, drawn)

    def some_notes(size):
        topics = _zipf(random, TOPICS, (size, 3), 40)
        notes = np.arange(size).repeat(random.gamma(6, words / 6, size).astype(int))
        tokens = _zipf(random, terms, len(notes), 25, exponent=1.5)
        topical = np.flatnonzero(random.random(len(notes)) < 0.15)
        topic = topics[notes[topical], random.integers(3, size=len(topical))]
        tokens[topical] = topic_terms[topic, _zipf(random, TOPIC_TERMS, len(topical), 5)]

        coded_notes, coded = draw_labels(topics, LABELS_PER_NOTE)
        stray_notes, stray = draw_labels(topics, LABELS_PER_NOTE / 3)
        told = random.random(len(coded)) < 0.8
        lengths = 1 + random.poisson(2, told.sum() + len(stray))
        mention_notes = np.concatenate([coded_notes[told], stray_notes]).repeat(lengths)
        mentioned = np.concatenate([coded[told], stray]).repeat(lengths)
        mentions = label_terms[mentioned, random.integers(8, size=len(mentioned))]

        notes = np.concatenate([notes, mention_notes])
        tokens = alphabetical[np.concatenate([tokens, mentions])]
        return _tally(notes, tokens, (size, terms)), _tally(coded_notes, coded, (size, labels)) > 0

    starts = range(0, train + test, NOTES_AT_ONCE)
    parts = [some_notes(min(NOTES_AT_ONCE, train + test - start)) for start in starts]
    counts, truth = zip(*parts, strict=True)
    return Task(sparse.vstack(counts, "csr"), sparse.vstack(truth, "csr"), train)


def _zipf(random, n, size, offset, exponent=1.2):
    """Ranks below n, each about as likely as (rank + offset) ** -exponent."""
    power = 1 - exponent
    ranks = random.uniform((n + offset) ** power, offset**power, size) ** (1 / power) - offset
    return np.minimum(ranks.astype(np.int32), n - 1)


def _tally(rows, columns, shape):
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)
