"""Jaro, Monge-Elkan and the merge, on CodiEsp's background cases. These make up the gate."""

import re
from collections import Counter

import numpy as np
import pytest

from benchmarks.peers import similarity as peers
from icdbench.similarity import jaro_matrix, monge_elkan_pairs
from icdbench.similarity.aggregation import FuzzyAggregation
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

pytestmark = pytest.mark.gate

THRESHOLD = 0.825
UNSTEMMED = TextSettings(stem=False, lemmatise=False)


def same_so_far(ours, theirs):
    """The jellyfish loop does only the first part of a workload."""
    np.testing.assert_allclose(ours[: len(theirs)], theirs, rtol=0, atol=1e-12)


def test_jaro(versus, background_cases, short):
    vocabulary = tokenise(background_cases[:500], UNSTEMMED).words
    size = 1000 if short else 3000
    a, b = np.random.default_rng(0).choice(vocabulary, (2, size), replace=False).tolist()
    versus(
        "Jaro",
        ours=lambda: jaro_matrix(a, b),
        peers={
            "rapidfuzz cdist": lambda: peers.rapidfuzz_matrix(a, b),
            "jellyfish loop": lambda: peers.jellyfish_matrix(a[: size // 5], b),
        },
        check=same_so_far,
        rounds=5,
        scale={"jellyfish loop": 5},
    )


def test_monge_elkan(versus, background_cases, short):
    """Every side starts from lists of strings, so ours includes numbering the tokens."""
    cases = background_cases[:400] if short else background_cases
    documents = [re.findall(r"\w+", case.lower()) for case in cases]
    pairs = np.random.default_rng(0).integers(len(cases), size=(600 if short else 4000, 2))
    part = 8 if short else 100
    comparisons = np.array([len(documents[a]) * len(documents[b]) for a, b in pairs])
    versus(
        "Monge-Elkan",
        ours=lambda: monge_elkan_pairs(documents, pairs),
        peers={
            "tuned rapidfuzz": lambda: peers.rapidfuzz_pairs(documents, pairs),
            "jellyfish loop": lambda: peers.jellyfish_pairs(documents, pairs[:part]),
        },
        check=same_so_far,
        rounds=3 if short else 5,
        scale={"jellyfish loop": comparisons.sum() / comparisons[:part].sum()},
    )


@pytest.mark.parametrize("scope", ["next", "later"])
def test_merge(versus, background_cases, short, scope):
    """Every side starts from tokenised notes: word ids for ours, and strings for the peers."""
    sizes = 30 + np.arange(12 if short else 100) % 31
    notes = tokenise(patients_notes(background_cases, sizes), UNSTEMMED)
    document = np.repeat(np.arange(len(sizes)), sizes)
    patients = [list(notes.take(document == number).word_lists()) for number in range(len(sizes))]
    merge = FuzzyAggregation(THRESHOLD, scope).fit(notes, document)
    part = 1 if short else 5
    comparisons = [token_comparisons(patient, scope) for patient in patients]
    versus(
        f"Merge, scope {scope}",
        ours=lambda: merge.keep(notes, document),
        peers={
            "tuned rapidfuzz": lambda: peers.rapidfuzz_merge(patients, THRESHOLD, scope),
            "jellyfish loop": lambda: peers.jellyfish_merge(patients[:part], THRESHOLD, scope),
        },
        check=lambda ours, theirs: np.array_equal(ours[: len(theirs)], theirs),
        rounds=3 if short else 5,
        scale={"jellyfish loop": sum(comparisons) / sum(comparisons[:part])},
    )


def patients_notes(cases, sizes):
    """Made-up patients of real text. Half the notes copy the last one and change some sentences."""
    random = np.random.default_rng(0)
    for size in sizes:
        note = []
        for case in random.choice(len(cases), size):
            fresh = cases[case].split(". ")
            if note and random.random() < 0.5:
                changed = random.uniform(0.05, 0.5)
                note = [random.choice(fresh) if random.random() < changed else s for s in note]
            else:
                note = fresh
            yield ". ".join(note)


def token_comparisons(notes, scope):
    """How many times the jellyfish loop would call Jaro for one patient."""
    comparisons = []

    def counted(a, b):
        comparisons.append(a.total() * b.total())
        return peers.rapidfuzz_score(a, b)

    peers.keep_notes(counted, list(map(Counter, notes)), THRESHOLD, scope)
    return sum(comparisons)
