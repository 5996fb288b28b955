"""Jaro, Monge-Elkan and the merge with jellyfish and with rapidfuzz."""

from collections import Counter

import numpy as np
from jellyfish import jaro_similarity
from rapidfuzz.distance import Jaro
from rapidfuzz.process import cdist


def jellyfish_matrix(words_a, words_b):
    return np.array([[jaro_similarity(a, b) for b in words_b] for a in words_a])


def rapidfuzz_matrix(words_a, words_b):
    return cdist(words_a, words_b, scorer=Jaro.similarity, dtype=np.float64, workers=1)


def jellyfish_score(tokens_a, tokens_b):
    """Monge-Elkan as it is defined."""
    if not tokens_a or not tokens_b:
        return 0.0
    return sum(max(jaro_similarity(a, b) for b in tokens_b) for a in tokens_a) / len(tokens_a)


def rapidfuzz_score(counts_a, counts_b):
    """Tuned: each distinct token once, exact matches skipped, and one `cdist` for the rest."""
    if not counts_a or not counts_b:
        return 0.0
    total = counts_a.total()
    missing = [token for token in counts_a if token not in counts_b]
    if not missing:
        return 1.0
    best = rapidfuzz_matrix(missing, list(counts_b)).max(axis=1)
    weights = np.array([counts_a[token] for token in missing])
    return (total - weights @ (1 - best)) / total


def jellyfish_pairs(documents, pairs):
    return np.array([jellyfish_score(documents[a], documents[b]) for a, b in pairs])


def rapidfuzz_pairs(documents, pairs):
    counts = {row: Counter(documents[row]) for row in np.unique(pairs)}
    return np.array([rapidfuzz_score(counts[a], counts[b]) for a, b in pairs])


def keep_notes(score, notes, threshold, scope):
    """Whether each of one patient's notes stays, stopping at a note's first match."""
    span = 1 if scope == "next" else len(notes)
    return [
        not any(score(note, newer) >= threshold for newer in notes[i + 1 : i + 1 + span])
        for i, note in enumerate(notes)
    ]


def jellyfish_merge(patients, threshold, scope):
    return np.concatenate(
        [keep_notes(jellyfish_score, notes, threshold, scope) for notes in patients]
    )


def rapidfuzz_merge(patients, threshold, scope):
    counted = ([Counter(note) for note in notes] for notes in patients)
    return np.concatenate(
        [keep_notes(rapidfuzz_score, notes, threshold, scope) for notes in counted]
    )
