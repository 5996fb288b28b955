"""The result of comparing two models, in numbers and in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from icdbench.evaluation.bootstrap import LEVEL
from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.runs.records import CV, Cell
from icdbench.stats.differences import Difference
from icdbench.stats.entrants import titles
from icdbench.stats.question import Answer

HOLM = "Holm-adjusted"


def format_p(p: float) -> str:
    """`p = 0.012`, or a bound."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@dataclass(frozen=True)
class Comparison:
    """Model `a` against model `b`.

    Attributes
    ----------
    title_a, title_b : str
        The models' names in prose.
    metric, label, split : str
        What was compared. `label` is "all" unless one was asked for.
    test : str
        The name of the test.
    value_a, value_b : float
        The metric on the documents, or folds, that both scored; with seeds, its mean over them.
    difference, low, high : float
        ``value_a - value_b`` and its 95% interval, which is not adjusted for the family.
    p, adjusted_p : float
        Two-sided; and after the `adjustment` over `family`.
    alpha : float
        The level that `adjusted_p` is judged at.
    caveat : str
        Why the result is no finding about real notes, or "".
    """

    a: Cell
    b: Cell
    title_a: str
    title_b: str
    metric: str
    label: str
    split: str
    test: str
    value_a: float
    value_b: float
    difference: float
    low: float
    high: float
    p: float
    adjusted_p: float
    family: str
    alpha: float
    caveat: str
    adjustment: str = HOLM

    @classmethod
    def of(
        cls,
        a: Answer,
        b: Answer,
        tested: Difference,
        adjusted: float,
        family: str,
        adjustment: str = HOLM,
    ) -> "Comparison":
        question, run = a.question, a.question.run
        title_a, title_b = titles([a.entrant, b.entrant])
        low, high = tested.interval()
        caveat = "Quick run" if run.suite.quick else ""
        return cls(
            a=a.cell,
            b=b.cell,
            title_a=title_a,
            title_b=title_b,
            metric=question.metric_name,
            label=question.label,
            split=question.split,
            test=tested.test,
            value_a=tested.a,
            value_b=tested.b,
            difference=tested.value,
            low=low,
            high=high,
            p=tested.p,
            adjusted_p=float(adjusted),
            family=family,
            alpha=run.suite.stats.alpha,
            caveat="Synthetic data" if run.manifest.synthetic else caveat,
            adjustment=adjustment,
        )

    @property
    def significant(self) -> bool:
        return self.adjusted_p < self.alpha

    @property
    def favours_a(self) -> bool:
        return self.effect_size > 0

    @property
    def effect_size(self) -> float:
        """The share of the weaker model's gap to a perfect score that the other closes.

        From -1 to 1, and positive where `a` is the better one.
        """
        metric = METRICS[self.metric]
        perfect = metric.bounds[metric.higher_is_better]
        gap_a, gap_b = abs(perfect - self.value_a), abs(perfect - self.value_b)
        return (gap_b - gap_a) / max(gap_a, gap_b) if self.difference else 0.0

    @property
    def sentence(self) -> str:
        """The result as it could stand in a paper."""
        measure = METRICS[self.metric].title
        if self.label != ALL:
            measure += f" for label {self.label}"
        place = "Under cross-validation" if self.split == CV else f"On the {self.split} set"
        if self.significant:
            finding = f"was significantly {'better' if self.favours_a else 'worse'} than"
        else:
            finding = "did not differ significantly from"
        caveat = f" ({self.caveat.lower()})" if self.caveat else ""
        return (
            f"{place}{caveat}, {self.title_a} {finding} {self.title_b} in {measure} "
            f"({self.value_a:.4f} against {self.value_b:.4f}; {self.estimate}; {self.test}, "
            f"{format_p(self.p)}; {self.adjustment} {format_p(self.adjusted_p)} "
            f"over {self.family})."
        )

    @property
    def estimate(self) -> str:
        return (
            f"difference {self.difference:+.4f}, {LEVEL:.0%} CI {self.low:+.4f} to {self.high:+.4f}"
        )


def name_of_test(comparisons: Iterable[Comparison]) -> str:
    """The test behind some `comparisons`. The longest name covers seeds, if any of them does."""
    return max((comparison.test for comparison in comparisons), key=len)
