"""All the steps of one cell: one model on one cohort."""

from collections.abc import Callable
from typing import Any

from icdbench.engine.step import Step
from icdbench.pipeline import costs, evaluating
from icdbench.pipeline.plan import Plan
from icdbench.pipeline.search import Search
from icdbench.pipeline.suite_methods import Model, definitions_of
from icdbench.registry import KINDS, TEXT
from icdbench.runs.answer_key import ScoringRules
from icdbench.runs.records import Cell, CellRecord, Scores
from icdbench.runs.score_files import file_names

Result = Callable[[Step], Any]


class CellPlan:
    """Until `choose` is called, searched settings stand at their first values.

    Parameters
    ----------
    cell : Cell
    search : Search
    """

    def __init__(self, cell: Cell, search: Search) -> None:
        self.cell, self.search = cell, search
        self.suite, self.inputs = search.suite, search.inputs
        self.model = Model(cell.aggregation, cell.embedding, cell.classifier)
        self.partitions = self.inputs.task.partitions[cell.cohort]
        self.trials = [search.trials(self.model, partition) for partition in self.partitions]
        self.chosen = [trials.candidates[0] for trials in self.trials]

    @property
    def search_steps(self) -> list[Step]:
        """The steps whose results `choose` needs."""
        return [step for trials in self.trials for steps in trials.steps for step in steps]

    def choose(self, result: Result) -> None:
        """Settle the searched settings of each partition. `result` gives a step's value."""
        self.chosen = [self.search.best(trials, result) for trials in self.trials]

    @property
    def plan(self) -> Plan:
        """The plan of the first partition, which the report's descriptions are drawn from."""
        return self.search.plan(self.chosen[0])

    @property
    def blind(self) -> bool:
        """Whether the classifier ignores the text."""
        return self.plan.classifier(self.model).contract.input == "nothing"

    @property
    def _in_first_cohort(self) -> bool:
        return self.cell.cohort == next(iter(self.inputs.task.partitions))

    @property
    def seeds(self) -> list[int]:
        """The seeds to fit with: only the first, if no seed reaches the model's steps."""
        first, *others = self.suite.model_seeds
        if others and _keys(self.scores(first)) != _keys(self.scores(others[0])):
            return [first, *others]
        return [first]

    def scores(self, seed: int | None = None) -> list[Step]:
        """The answers on each partition, by default of the first `seed`. All share one search."""
        pairs = zip(self.chosen, self.partitions, strict=True)
        return [self._plan(values, seed).scores(self.model, part) for values, part in pairs]

    def _plan(self, values: dict[str, Any], seed: int | None) -> Plan:
        plan = self.search.plan(values)
        return plan if seed is None else plan.with_seed(seed)

    def thresholds(self, seed: int | None = None) -> Step | None:
        """A `seed`'s threshold for each split; None where the model's own decisions stand."""
        plan = self._plan(self.chosen[0], seed)
        if not plan.tunes_threshold(self.model):
            return None
        partitions, answers = list(self.partitions), self.scores(seed)
        if self.suite.evaluation.refit and self.suite.evaluation.design == "holdout":
            partitions.append(self.plan.tuning(partitions[0]))
            answers.append(plan.scores(self.model, partitions[-1]))
        pairs = sum(len(partition.test) for partition in partitions) * self.plan.size.labels
        return Step(
            "tune thresholds",
            evaluating.tune,
            costs.thresholds(pairs),
            task=self.inputs.task_step,
            partitions=partitions,
            answers=answers,
        )

    def outcome(self) -> Step:
        """The cell's metrics and intervals."""
        rows = {name: len(scored) for p in self.partitions for name, scored in p.scored.items()}
        total = sum(rows.values())
        resampled = total - (rows.get("validation", 0) if "test" in rows else 0)
        cost = costs.evaluation(self.plan.size.labels, total, resampled, self.suite.stats.draws)
        seeds = self.seeds
        return Step(
            "metrics and intervals",
            evaluating.evaluate,
            cost._replace(seconds=cost.seconds * len(seeds)),
            task=self.inputs.task_step,
            partitions=self.partitions,
            model_seeds=seeds,
            answers=[self.scores(seed) for seed in seeds],
            thresholds=[self.thresholds(seed) or {} for seed in seeds],
            rules=ScoringRules.of(self.suite, self.cell.cohort),
            draws=self.suite.stats.draws,
            seed=self.suite.seed,
        )

    def refits(self) -> Step | None:
        """Training bootstraps, for the first cohort of a hold-out design."""
        resamples, partition = self.suite.evaluation.resamples, self.partitions[0]
        if not (resamples and self._in_first_cohort and "test" in partition.scored):
            return None
        if self.plan.members(self.model):
            return None
        return self.plan.refits(self.model, partition, resamples)

    def resample_rows(self) -> Step | None:
        """The training bootstraps' rows of results.csv."""
        refits = self.refits()
        return refits and Step(
            "bootstrap metrics",
            evaluating.evaluate_resamples,
            task=self.inputs.task_step,
            rules=ScoringRules.of(self.suite, self.cell.cohort),
            test=self.partitions[0].scored["test"],
            refits=refits,
        )

    def search_rows(self, result: Result) -> list[tuple[Any, ...]]:
        """The search's rows of results.csv. Where cohorts share a search, the first lists it."""
        shared = self.plan.can_choose_on_validation(self.partitions[0])
        if (shared and not self._in_first_cohort) or not self.search_steps:
            return []
        return self.search.rows(self.trials, result)

    def finished(self, result: Result) -> tuple[CellRecord, dict[int, dict[str, Scores]]]:
        """The manifest's record of the finished cell, and its scores by seed and split."""
        seeds = self.seeds
        answers = [[result(step) for step in self.scores(seed)] for seed in seeds]
        tunings = [self.thresholds(seed) for seed in seeds]
        thresholds: list[dict[str, float]] = [result(step) if step else {} for step in tunings]
        task = self.inputs.task
        fits = dict(evaluating.decided_fits(task, self.partitions, seeds, answers, thresholds))
        model = [self.model.classifier, self.blind or self.model.embedding]
        contract = self.plan.contract(self.model)
        chosen = zip(self.partitions, self.chosen, strict=True)
        record = self._record(
            thresholds=thresholds[0],
            called=(result(contract) if isinstance(contract, Step) else contract).describe(),
            chosen={partition.name: values for partition, values in chosen if values},
            **file_names(model, fits),
        )
        return record, fits

    def failure_record(self, error: str) -> CellRecord:
        """The manifest's record of the cell, which has failed."""
        return self._record(error=error)

    def _record(self, **fields: Any) -> CellRecord:
        titles, parameters = {}, {}
        for kind, name in zip(KINDS, self.model, strict=True):
            titles[kind] = str(self.suite.component(kind, name).title)
            is_text = (kind, name) == ("embedding", TEXT)
            parameters[kind] = {} if is_text else self.plan.method(kind, name).parameters
        return CellRecord(
            cell=self.cell,
            blind=self.blind,
            titles=titles,
            parameters=parameters,
            definitions=definitions_of(self.suite, self.inputs.loader, self.model),
            **fields,
        )


def _keys(steps: list[Step]) -> list[str]:
    return [step.key for step in steps]
