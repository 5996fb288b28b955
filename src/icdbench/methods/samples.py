"""A few made-up documents to try estimators on."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

DOCUMENTS = 60
WORDS = ["cough", "fever", "pain", "rash", "oedema", "murmur", "stable", "resting", "improved"]
LABELS = ["R05", "R50", "R52"]  # of the first three words


def sample_texts() -> list[str]:
    """Twelve random words for each document."""
    random = np.random.default_rng(0)
    return [" ".join(random.choice(WORDS, 12)) for _ in range(DOCUMENTS)]


def sample_labels() -> np.ndarray:
    """Documents × labels: whether the label's word comes early in the text."""
    words = WORDS[: len(LABELS)]
    return np.array([[word in text[:20] for word in words] for text in sample_texts()])


def sample_matrix() -> Any:
    """The texts' sparse TF-IDF."""
    return TfidfVectorizer().fit_transform(sample_texts())
