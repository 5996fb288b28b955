"""Rough forecasts for the steps that are no method's, from one core of the benchmark machine."""

from icdbench.engine.step import Cost
from icdbench.methods.costs import Workload
from icdbench.tasks.task import TaskSize


def workload(size: TaskSize, fitted: int, applied: int = 0, columns: int | None = None) -> Workload:
    """A fit to `fitted` documents. Without `columns`, the matrix has one for each term."""
    tokens = size.tokens / size.documents
    terms = min(tokens, 3.5 * tokens**0.65)  # they grow more slowly than tokens: Heaps' law
    return Workload(fitted, applied, tokens, terms, columns or terms, size.labels)


def tokenising(size: TaskSize) -> Cost:
    return Cost(1 + size.tokens / 1.3e7, size.tokens * 16e-6)


def word_vectors(size: TaskSize, documents: int, epochs: int) -> Cost:
    tokens = size.tokens * documents / size.documents
    return Cost(0.5 + tokens * epochs / 3.5e5, size.tokens * 6e-6)


def with_tokens(size: TaskSize, cost: Cost) -> Cost:
    """An embedding's own cost, and that of holding the documents."""
    return cost._replace(megabytes=cost.megabytes + size.tokens * 4e-6)


def distances(size: TaskSize, columns: float) -> Cost:
    pairs = min(size.documents, 16_000) ** 2
    return Cost(0.02 + pairs * columns * 1e-10, pairs * 16e-6)


def neighbours(train: int, test: int) -> Cost:
    return Cost(0.02 + train * (train + test) * 3e-10)


def answers(pairs: int, large: bool) -> Cost:
    """Of checking and storing a score and a prediction for so many documents × labels."""
    return Cost(pairs * 1.5e-8, pairs * (5 if large else 9) / 1e6)


def thresholds(pairs: int) -> Cost:
    return Cost(0.01 + pairs * 1e-8, pairs * 3 / 1e6)


def evaluation(labels: int, rows: int, resampled: int, draws: int) -> Cost:
    """Of the metrics of so many scored `rows`, of which `resampled` get intervals."""
    per_draw = resampled * (1e-8 + 5e-11 * labels + 2e-10 * min(labels, 500))
    seconds = 0.05 + labels * (2e-4 + 3e-8 * rows) + draws * per_draw
    megabytes = 10 + 0.002 * labels + resampled * (0.0015 + 2.4e-5 * min(labels, 256))
    return Cost(seconds, megabytes + answers(rows * labels, large=True).megabytes)
