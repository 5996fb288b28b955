"""Grid search over any setting, on training data alone."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from icdbench.engine.step import Step
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.splits import Partition
from icdbench.pipeline.evaluating import validation_score
from icdbench.pipeline.feature_plan import PlanInputs
from icdbench.pipeline.plan import Plan
from icdbench.pipeline.suite_methods import Model
from icdbench.runs.answer_key import ScoringRules
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

Values = dict[str, Any]


@dataclass(frozen=True)
class Trials:
    """The scores of each candidate on each validation set that one fit may look at."""

    candidates: list[Values]
    steps: list[list[Step]]


class Search:
    """The plans for each combination of the searched values, and the choice among them."""

    def __init__(self, suite: Suite, inputs: PlanInputs) -> None:
        self.suite, self.inputs, self.grid = suite, inputs, suite.search.grid
        self._plans: dict[str, Plan] = {}
        self._candidates: dict[Model, list[Values]] = {}

    def plan(self, values: Values | None = None) -> Plan:
        """The plan under `values`; other searched settings take their first value."""
        values = {key: options[0] for key, options in self.grid.items()} | (values or {})
        if repr(values) not in self._plans:
            self._plans[repr(values)] = Plan(vary(self.suite, values), self.inputs)
        return self._plans[repr(values)]

    def candidates(self, model: Model) -> list[Values]:
        """Every combination of the settings that matter to a model, by changing its steps' keys."""
        if model not in self._candidates:
            partition = self.inputs.task.first_cohort[0]
            relevant = {
                key: options
                for key, options in self.grid.items()
                if len({self.plan({key: o}).fit(model, partition).key for o in options}) > 1
            }
            mixes = product(*relevant.values())
            self._candidates[model] = [dict(zip(relevant, mix, strict=True)) for mix in mixes]
        return self._candidates[model]

    def trials(self, model: Model, partition: Partition) -> Trials:
        """The steps that choose the settings of a model's fit on a partition."""
        candidates = self.candidates(model)
        if len(candidates) == 1:
            return Trials(candidates, [])
        if self.plan().can_choose_on_validation(partition):
            # One choice for all cohorts, made on the smallest.
            checks = self.inputs.task.first_cohort
        else:
            checks = self.plan().inner(partition)
        steps = [[self._score(model, values, check) for check in checks] for values in candidates]
        return Trials(candidates, steps)

    def _score(self, model: Model, values: Values, check: Partition) -> Step:
        return Step(
            "score a search candidate",
            validation_score,
            task=self.inputs.task_step,
            partition=check,
            answers=self.plan(values).scores(model, check),
            metric=self.suite.search.metric,
            rules=ScoringRules.of(self.suite, next(iter(self.inputs.task.partitions))),
            tune=self.plan(values).tunes_threshold(model),
        )

    def best(self, trials: Trials, result: Callable[[Step], float]) -> Values:
        """The candidate with the best mean score. Ties go to the first."""
        if not trials.steps:
            return trials.candidates[0]
        sign = 1 if METRICS[self.suite.search.metric].higher_is_better else -1
        means = [sign * _mean([result(step) for step in steps]) for steps in trials.steps]
        return trials.candidates[int(np.argmax(np.nan_to_num(means, nan=-np.inf)))]

    def rows(self, trials: list[Trials], result: Callable[[Step], float]) -> list[tuple[Any, ...]]:
        """Each candidate's mean validation score, as rows of results.csv."""
        rows = []
        for number, values in enumerate(trials[0].candidates):
            variant = ";".join(f"{key}={value}" for key, value in values.items())
            scores = [result(step) for each in trials for step in each.steps[number]]
            rows.append((variant, "", "validation", "all", self.suite.search.metric, _mean(scores)))
        return rows


def _mean(scores: list[float]) -> float:
    defined = [score for score in scores if not np.isnan(score)]
    return float(np.mean(defined)) if defined else float("nan")
