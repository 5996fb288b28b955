"""Which of some models could be the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, isnan
from typing import Generic, TypeVar

from icdbench.evaluation.catalogue import ALL
from icdbench.runs.records import Cell
from icdbench.runs.rows import DIGITS
from icdbench.stats.comparison import Comparison, name_of_test
from icdbench.stats.confidence_set import confidence_set, pair_tests
from icdbench.stats.entrants import Entrant, require_paired
from icdbench.stats.question import Answer, answer_of, drawing_for

ADJUSTMENT = "model confidence set"

Model = TypeVar("Model", Entrant, Cell)


@dataclass(frozen=True)
class BestSet(Generic[Model]):
    """The leader of some models, and those that are not significantly worse.

    Attributes
    ----------
    ranked : list of Entrant, or of Cell within one run
        The distinct models that have a value, best first.
    comparisons : dict
        The leader's `Comparison` with each other model that could be tested.
    description : str
        A sentence on the test.
    """

    ranked: list[Model]
    comparisons: dict[Model, Comparison] = field(default_factory=dict)
    description: str = "No test was possible."

    @property
    def best(self) -> Model | None:
        return self.ranked[0] if self.ranked else None

    @property
    def members(self) -> list[Model]:
        """The models that could be the best, the leader first."""
        return [model for model in self.ranked if not self.worse(model)]

    @property
    def runner_up(self) -> Comparison | None:
        """The leader against the second."""
        return self.comparisons.get(self.ranked[1]) if len(self.ranked) > 1 else None

    def worse(self, model: Model) -> bool:
        """Whether a `model` is significantly worse than the best."""
        return model in self.comparisons and self.comparisons[model].significant


def could_be_best(
    entrants: Sequence[Entrant], metric: str | None, label: str = ALL, split: str | None = None
) -> BestSet[Entrant]:
    """Find the model confidence set, which allows for the leader being known only afterwards.

    Parameters
    ----------
    entrants : sequence of Entrant
        Models that were scored on the same documents.
    metric : str or None
        None stands for the metric of the first model's suite.
    label : str
        A label's name, for a per-label metric.
    split : str, optional
        By default, the headline split.

    Raises
    ------
    InputError
        If they were not scored on the same documents.
    """
    answers: dict[Entrant, Answer] = {}
    first: dict[tuple[str, str, str], Entrant] = {}
    for entrant in entrants:
        answer = answer_of(entrant, metric or entrants[0].run.suite.stats.metric, label, split)
        if answer.question.has_value(entrant.cell):
            answers[entrant] = answer
            first.setdefault(entrant.computation, entrant)
    require_paired(list(answers), split)
    distinct = list(first.values())
    if len(distinct) < 2:
        return BestSet(distinct)

    order, against_leader = _test([answers[entrant] for entrant in distinct])
    ranked = [distinct[place] for place in order]
    by_computation = dict(zip((e.computation for e in ranked[1:]), against_leader, strict=True))
    comparisons = {}
    for entrant in answers:  # repeats of one model share its comparison
        comparison = by_computation.get(entrant.computation)
        if comparison and not isnan(comparison.p):
            comparisons[entrant] = comparison
    if not comparisons:
        return BestSet(ranked)
    shown, test = next(iter(comparisons.values())), name_of_test(comparisons.values())
    level = f"{100 * (1 - shown.alpha):g}%"
    description = f"Test: the {level} {ADJUSTMENT} of {shown.family}, by a {test}."
    return BestSet(ranked, comparisons, description)


def _test(answers: list[Answer]) -> tuple[list[int], list[Comparison]]:
    """The places of the `answers`, best first, and the leader's comparison with each other one."""
    question, drawing = answers[0].question, drawing_for(answers)
    # The smallest p is 1 / (draws + 1).
    needed = ceil(2 / question.run.suite.stats.alpha)
    drawing = drawing._replace(draws=max(drawing.draws, needed))
    estimates = [answer.question.estimate(answer.own_side, drawing) for answer in answers]
    sign = -1 if question.metric.higher_is_better else 1
    order = sorted(range(len(answers)), key=lambda i: sign * round(estimates[i].value, DIGITS))
    answers, estimates = [answers[i] for i in order], [estimates[i] for i in order]

    by_fold = None if drawing.pooled else [answer.values for answer in answers]
    differences = pair_tests(estimates, question.folds, by_fold)
    adjusted = confidence_set(estimates, differences, drawing.seed)
    family = f"{len(answers):,} models"
    return order, [
        Comparison.of(answers[0], answers[j], differences[0, j], adjusted[j], family, ADJUSTMENT)
        for j in range(1, len(answers))
    ]
