"""Which metrics results.csv and intervals.csv list on which splits."""

from collections.abc import Collection
from dataclasses import dataclass

from icdbench.evaluation.catalogue import COUNTS, MEASURES
from icdbench.evaluation.scores import CV, belongs

# Above this, a label has no intervals of its own, and rows only on the headline split and transfer.
MANY_LABELS = 200

_NOT_IN_FORMAT_1 = {
    "f1_macro_caml",
    "p_at_5",
    "p_at_8",
    "p_at_15",
    "r_precision",
    "map",
    "exact_match",
}


@dataclass(frozen=True)
class Listing:
    """The rows of one model.

    Attributes
    ----------
    names : list of str
        The metrics and counts, in the order of their rows.
    resampled : list of str
        The splits that get intervals, the headline one first.
    pooled : list of str
        The names that are computed on all folds at once, and listed under "cv".
    many_labels : bool
    counts_labels : bool
        Whether a macro value is followed by the number of labels that it covers.
    widens : bool
        Whether intervals allow for folds with few positives.
    """

    names: list[str]
    resampled: list[str]
    pooled: list[str]
    many_labels: bool
    counts_labels: bool = True
    widens: bool = True

    @classmethod
    def of(cls, splits: Collection[str], labels: int, pooled: list[str]) -> "Listing":
        """The listing for the names of a model's `splits`, so many `labels` and these `pooled`."""
        resampled = [CV] if any(belongs(name, CV) for name in splits) else []
        resampled += ["test" if "test" in splits else "validation", "transfer"]
        return cls(list(MEASURES), resampled, pooled, labels > MANY_LABELS)

    @classmethod
    def of_format_1(cls) -> "Listing":
        """The listing of runs of format 1, against which their files are checked."""
        names = [name for name in MEASURES if name not in _NOT_IN_FORMAT_1]
        splits = [CV, "test", "transfer"]
        return cls(names, splits, [], many_labels=False, counts_labels=False, widens=False)

    def results(self, split: str) -> list[str]:
        """The names that results.csv lists on a `split`: a stored one, or "cv"."""
        if split == CV:
            return self.pooled
        if belongs(split, CV):
            return [name for name in self.names if name not in self.pooled]
        if self.many_labels and split not in (self.resampled[0], "transfer"):
            return [name for name in self.names if not MEASURES[name].per_label]
        return self.names

    def intervals(self, split: str) -> list[str]:
        """The metrics that intervals.csv lists on a `split`, where "cv" stands for the folds."""
        if split not in self.resampled:
            return []
        names = [name for name in self.names if name not in COUNTS]
        return [name for name in names if not (self.many_labels and MEASURES[name].per_label)]
