"""Grid search over any setting, on training data alone."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.splits import Partition
from icdbench.runner.plan import Ground, Model, Plan
from icdbench.runner.scoring import validation_score
from icdbench.runner.step import Step
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

Values = dict[str, Any]


@dataclass(frozen=True)
class Trials:
    """The scores of each candidate on each validation set that one fit may look at."""

    candidates: list[Values]
    steps: list[list[Step]]


class Search:
    def __init__(self, suite: Suite, ground: Ground) -> None:
        self.suite, self.ground, self.grid = suite, ground, suite.search.grid
        self._plans: dict[str, Plan] = {}
        self._candidates: dict[Model, list[Values]] = {}

    def plan(self, values: Values | None = None) -> Plan:
        """The plan under `values`; other searched settings take their first value."""
        values = {key: options[0] for key, options in self.grid.items()} | (values or {})
        if repr(values) not in self._plans:
            self._plans[repr(values)] = Plan(vary(self.suite, values), self.ground)
        return self._plans[repr(values)]

    def candidates(self, model: Model) -> list[Values]:
        """Every mix of the settings that matter to a model: those that change its steps' keys."""
        if model not in self._candidates:
            partition = next(iter(self.ground.study.partitions.values()))[0]
            relevant = {
                key: options
                for key, options in self.grid.items()
                if len({self.plan({key: o}).fit(model, partition).key for o in options}) > 1
            }
            mixes = product(*relevant.values())
            self._candidates[model] = [dict(zip(relevant, mix, strict=True)) for mix in mixes]
        return self._candidates[model]

    def trials(self, model: Model, partition: Partition) -> Trials:
        candidates = self.candidates(model)
        if len(candidates) == 1:
            return Trials(candidates, [])
        if "validation" in partition.scored:
            # One choice for all cohorts, made on the smallest.
            checks = next(iter(self.ground.study.partitions.values()))
        else:
            checks = self.plan().inner(partition)
        steps = [[self._score(model, values, check) for check in checks] for values in candidates]
        return Trials(candidates, steps)

    def _score(self, model: Model, values: Values, check: Partition) -> Step:
        return Step(
            "score a search candidate",
            validation_score,
            study=self.ground.prepared,
            partition=check,
            fitted=self.plan(values).fit(model, check),
            metric=self.suite.search.metric,
            empty_column=self.suite.empty_column,
        )

    def best(self, trials: Trials, result: Callable[[Step], float]) -> Values:
        """The first of the best. Where the metric is undefined throughout, the first."""
        if not trials.steps:
            return trials.candidates[0]
        sign = 1 if METRICS[self.suite.search.metric].higher_is_better else -1
        means = [sign * mean([result(step) for step in steps]) for steps in trials.steps]
        return trials.candidates[int(np.argmax(np.nan_to_num(means, nan=-np.inf)))]

    def rows(self, trials: list[Trials], result: Callable[[Step], float]) -> list[tuple[Any, ...]]:
        """Each candidate's mean validation score, as rows of results.csv."""
        by_candidate = zip(trials[0].candidates, *(each.steps for each in trials), strict=False)
        return [
            (
                ";".join(f"{key}={value}" for key, value in values.items()),
                *("", "validation", "all", self.suite.search.metric),
                mean([result(step) for steps in per_fit for step in steps]),
            )
            for values, *per_fit in by_candidate
        ]


def mean(scores: list[float]) -> float:
    defined = [score for score in scores if not np.isnan(score)]
    return float(np.mean(defined)) if defined else float("nan")
