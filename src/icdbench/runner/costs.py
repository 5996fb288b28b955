"""Rough forecasts of a step's time and memory, fitted to one core of the benchmark machine."""

from dataclasses import dataclass
from typing import Any

from icdbench.datasets.cohort import Cohort
from icdbench.runner.step import Cost

BYTES_PER_TOKEN = 8.5  # of raw text, for each token that is not a stop word


@dataclass(frozen=True)
class Size:
    documents: int
    notes: int
    tokens: float
    labels: int

    @classmethod
    def of(cls, cohorts: list[Cohort], labels: int) -> "Size":
        return cls(
            sum(len(cohort.documents) for cohort in cohorts),
            sum(len(cohort.notes) for cohort in cohorts),
            sum(cohort.text.nbytes for cohort in cohorts) / BYTES_PER_TOKEN,
            labels,
        )

    def tokens_in(self, documents: int) -> float:
        return self.tokens * documents / self.documents

    @property
    def terms_per_document(self) -> float:
        """Distinct terms grow more slowly than tokens (Heaps' law)."""
        tokens = self.tokens_in(1)
        return float(min(tokens, 3.5 * tokens**0.65))


def tokenising(size: Size) -> Cost:
    return Cost(1 + size.tokens / 1.3e7, size.tokens * 16e-6)


def merging(size: Size) -> Cost:
    return Cost(0.5 + size.tokens / 8e6, size.tokens * 10e-6)


def word_vectors(size: Size, documents: int, epochs: int) -> Cost:
    return Cost(0.5 + size.tokens_in(documents) * epochs / 3.5e5, size.tokens * 6e-6)


def width(size: Size, embedding: Any) -> float:
    """Non-zero values in a row of an embedding's matrix."""
    known = embedding.get_params()
    columns = known.get("size") or known.get("truncation") or known.get("topics")
    if "parts" in known:
        return float(200 * known["parts"])
    return float(columns) if isinstance(columns, int) else size.terms_per_document


def embedding(size: Size, estimator: Any, fitted: int, embedded: int) -> Cost:
    settings = estimator.get_params()
    tokens = size.tokens_in(fitted + embedded)
    entries = size.terms_per_document * (fitted + embedded)
    match type(estimator).__name__:
        case "Doc2Vec":
            seconds = tokens * settings["epochs"] * (0.35 + settings["size"] / 700) * 1e-6
        case "Lda":
            searched = 14 if settings["topics"] == "coherence" else 1
            seconds = searched * (settings["passes"] + 1) * (entries * 1.2e-6 + fitted * 2e-4)
        case "Hdp":
            seconds = entries * 6e-6 + (fitted + embedded) * 1e-3
        case "SentenceEmbedding":
            seconds = tokens * 3e-4
        case _:
            seconds = tokens * (3e-8 if getattr(estimator, "reads_tokens", False) else 1e-6)
    megabytes = size.tokens * 4e-6 + max(fitted, embedded) * width(size, estimator) * 16e-6
    return Cost(0.1 + seconds, megabytes)


def distances(size: Size, columns: float) -> Cost:
    pairs = min(size.documents, 16_000) ** 2
    return Cost(0.02 + pairs * columns * 1e-10, pairs * 16e-6)


def classifier(size: Size, estimator: Any, columns: float, rows: int) -> Cost:
    entries = rows * columns
    match type(estimator).__name__:
        case "Majority" | "Voting" | "Knn" | "MlKnn":
            seconds = rows * 1e-5
        case "LogisticOvR":
            seconds = entries * max(size.labels, 8) * 1e-8
        case "Mlp":
            seconds = estimator.epochs * estimator.hidden * (entries + 50 * rows) * 6e-11
        case "Stacking":
            seconds = estimator.epochs * estimator.hidden * rows * size.labels * 3e-10
        case "RbfSvm":
            seconds = rows**2 * size.labels * 4e-9
        case "Recommended":
            seconds = 1 + size.tokens_in(rows) * (2e-6 + size.labels * 1.5e-7)
            return Cost(seconds, 300 + size.tokens_in(rows) * 1e-4)
        case "Forest":
            seconds = estimator.trees * (2e-4 + rows * columns**0.5 * 6e-8)
        case _:
            seconds = 0.2 + entries * size.labels * 2e-7
    return Cost(0.02 + seconds, entries * 16e-6)


def evaluation(size: Size, rows: int, draws: int) -> Cost:
    return Cost(0.05 + rows * size.labels * draws * 5e-10, rows * (256 + 100 * size.labels) * 1e-6)
