"""Synthetic term counts for the classifier benchmarks: Zipf's law, topics and noisy labels."""

import numpy as np
from scipy import sparse

TOPICS = 40
TOPIC_TERMS = 300


def synthetic_counts(documents, terms, words, prevalences, seed=0):
    """Counts with about `words` tokens a document, and labels that depend on its topics."""
    random = np.random.default_rng(seed)
    lengths = np.maximum(random.gamma(3, words / 3, documents).astype(int), 10)
    rows = np.arange(documents, dtype=np.int32).repeat(lengths)
    own_topics = random.integers(TOPICS, size=(documents, 4))
    topic_terms = random.integers(terms, size=(TOPICS, TOPIC_TERMS))

    def zipf(n, size):
        return (5 * (1 + n / 5) ** random.random(size) - 5).astype(np.int32)

    columns = random.permutation(terms).astype(np.int32)[zipf(terms, len(rows))]
    topical = np.flatnonzero(random.random(len(rows)) < 0.15)
    topics = own_topics[rows[topical], random.integers(4, size=len(topical))]
    columns[topical] = topic_terms[topics, zipf(TOPIC_TERMS, len(topical))]
    counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (documents, terms))

    effects = random.normal(size=(TOPICS, len(prevalences))) ** 3
    risk = effects[own_topics].sum(axis=1)
    risk = risk / risk.std(axis=0) + 0.7 * random.normal(size=risk.shape)
    cuts = [np.quantile(column, 1 - p) for column, p in zip(risk.T, prevalences, strict=True)]
    return counts, risk > cuts
