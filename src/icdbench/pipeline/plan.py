"""Builds the steps that fit one model on one partition and score with it."""

from dataclasses import replace
from typing import Any

from icdbench.engine.step import Cost, Step, Storage
from icdbench.evaluation.splits import Partition, cross_validate, hold_out
from icdbench.evaluation.thresholds import TUNING
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.methods.loading import Method
from icdbench.methods.precision import is_large
from icdbench.pipeline import costs, distances, fitting
from icdbench.pipeline.feature_plan import FeaturePlan, remembered
from icdbench.pipeline.suite_methods import Model, members_of
from icdbench.registry import TEXT

SHARED_NEIGHBOURS = 32  # one search serves every k up to this
TUNING_SHARE = 0.2
VALIDATION_SHARE = 0.1  # of the training patients, where the design has no validation split


class Plan(FeaturePlan):
    """The steps of every model, under one setting of the suite.

    A model is fitted on `partition`, and its embedding on `outer`. The two differ only for the
    inner folds that give an ensemble its members' out-of-fold votes.
    """

    @property
    def large(self) -> bool:
        """Whether the task's scores are kept compact."""
        return is_large(self.size.documents, self.size.labels)

    @remembered
    def with_seed(self, model_seed: int) -> "Plan":
        """The same plan for another of the suite's seeds."""
        if model_seed == self.model_seed:
            return self
        return Plan(self.suite, self.inputs, self.save, model_seed)

    def classifier(self, model: Model) -> Method:
        return self.method("classifier", model.classifier)

    def members(self, model: Model) -> list[Model]:
        """An ensemble's members; none for any other model."""
        names = members_of(self.suite, self.classifier(model))
        return [model._replace(classifier=name) for name in names]

    def features(self, model: Model, outer: Partition) -> Step | None:
        """What the classifier reads; None if it reads only votes, or nothing."""
        contract = self.classifier(model).contract
        if contract.input == "nothing" or contract.members:
            return None
        if model.embedding == TEXT and contract.phrases:
            return self.with_phrases(self.merged(model.aggregation, outer))
        if model.embedding == TEXT:
            return self.joined(self.merged(model.aggregation, outer), contract.input == "tokens")
        return self.embedded(model.aggregation, model.embedding, outer)

    @remembered
    def contract(self, model: Model) -> Contract | Step:
        """How the classifier is called, or the step that finds that out."""
        method, first = self.classifier(model), self.task.whole_cohort[0]
        if not method.undecided:
            return method.contract
        return Step(
            f"find how to call: {_title(model)}",
            fitting.find_contract,
            recipe=method.recipe,
            possible=method.undecided,
            task=self.inputs.task_step,
            features=self.features(model, first),
            rows=first.train,
        )

    def fit(self, model: Model, partition: Partition) -> Step:
        """The fitted classifier, which is handed on to the steps that use it."""
        return self._fit(model, partition, partition)

    @remembered
    def scores(self, model: Model, partition: Partition) -> Step:
        """The model's answers for all that the partition scores."""
        members = [self.scores(member, partition) for member in self.members(model)]
        return Step(
            f"score: {_title(model)}",
            fitting.score,
            self._scoring_cost(model, partition),
            fit=self.fit(model, partition),
            features=self.features(model, partition),
            rows=partition.test,
            distances=self._distances(model, partition, partition),
            members=members or None,
            large=self.large,
        )

    def refits(self, model: Model, partition: Partition, resamples: int) -> Step:
        """Fits to bootstraps of the training rows, each scored on the test split."""
        cost = self._fitting_cost(model, partition)
        return Step(
            f"bootstrap: {_title(model)}",
            fitting.refit_on_resamples,
            cost._replace(seconds=cost.seconds * resamples / 2),
            test=partition.scored["test"],
            resamples=resamples,
            resampling_seed=self.seed("resamples"),
            **self._fit_arguments(model, partition, partition),
        )

    @remembered
    def inner(self, partition: Partition) -> list[Partition]:
        """Folds of a partition's training rows."""
        folds, seed = self.suite.evaluation.inner_folds, self.seed("inner", partition.name)
        parts = cross_validate(partition.train, self.task.groups, folds, seed)
        return [replace(part, name=f"{partition.name}, inner {part.name}") for part in parts]

    @remembered
    def tuning(self, partition: Partition) -> Partition:
        """A fit to most of a partition's training rows, for thresholds to be tuned on the rest."""
        shares = {TUNING: TUNING_SHARE}
        train, held_out = hold_out(partition.train, self.task.groups, shares, self.seed(TUNING))
        return Partition(TUNING, train, held_out)

    def tunes_threshold(self, model: Model) -> bool:
        """Whether the run sets the model's threshold, rather than take its own decisions."""
        contract = self.classifier(model).contract
        decides_itself = contract.own_thresholds or contract.scores == "decisions"
        return self.suite.evaluation.thresholds == "tuned" and not decides_itself

    def can_choose_on_validation(self, partition: Partition) -> bool:
        """Under ``refit``, the validation split is a result in its own right."""
        return "validation" in partition.scored and not self.suite.evaluation.refit

    @remembered
    def _fit(self, model: Model, partition: Partition, outer: Partition) -> Step:
        arguments = self._fit_arguments(model, partition, outer)
        if self.members(model):
            learning = self.members(model) if self.classifier(model).contract.learns else []
            arguments["votes"] = [self._training_votes(member, partition) for member in learning]
        kept = model.classifier in self.inputs.kept_fits
        return Step(
            f"fit: {_title(model)}",
            fitting.fit,
            self._fitting_cost(model, partition),
            Storage.HANDED_ON_AND_KEPT if kept else Storage.HANDED_ON,
            distances=self._distances(model, partition, outer),
            **arguments,
        )

    def _fit_arguments(
        self, model: Model, partition: Partition, outer: Partition
    ) -> dict[str, Any]:
        method, training = self.classifier(model), self._training(model, partition)
        arguments: dict[str, Any] = {
            "recipe": method.recipe,
            "contract": self.contract(model),
            "seed": self.seed_of(method, partition.name),
            "task": self.inputs.task_step,
            "features": self.features(model, outer),
            "rows": training.train,
        }
        if method.contract.validation:
            arguments["validation"] = training.scored["validation"]
        if method.contract.metric:
            arguments["metric"] = self.suite.stats.metric
        if method.contract.word_vectors:
            merged = self.merged(model.aggregation, outer)
            arguments["vectors"] = self.vectors(
                merged, self.scope(outer), method.contract.word_vectors
            )
        return arguments

    @remembered
    def _training(self, model: Model, partition: Partition) -> Partition:
        """The partition, with a validation split cut from its training rows if one is wanted."""
        wanted = self.classifier(model).contract.validation
        if not wanted or self.can_choose_on_validation(partition):
            return partition
        seed = self.seed("validation", partition.name)
        shares = {"validation": VALIDATION_SHARE}
        train, held_out = hold_out(partition.train, self.task.groups, shares, seed)
        return Partition(partition.name, train, partition.scored | held_out)

    def _training_votes(self, member: Model, outer: Partition) -> list[Step]:
        """Out of fold or, as in the 2019 paper, in sample."""
        strict = self.suite.protocol == "strict"
        return [
            Step(
                f"score training rows: {_title(member)}",
                fitting.vote,
                self._scoring_cost(member, part),
                fit=self._fit(member, part, outer),
                features=self.features(member, outer),
                rows=part.test if strict else part.train,
                distances=self._distances(member, part, outer),
            )
            for part in (self.inner(outer) if strict else [outer])
        ]

    def _distances(self, model: Model, partition: Partition, outer: Partition) -> Step | None:
        contract, features = self.classifier(model).contract, self.features(model, outer)
        if features is None or not (contract.distances or contract.neighbours):
            return None
        all_pairs = self._all_pairs(features, self._workload(model, partition).columns)
        if contract.distances or not partition.scored:
            return all_pairs
        k = max(SHARED_NEIGHBOURS, contract.neighbours)
        return self._neighbours(features, all_pairs, self._training(model, partition), k)

    @remembered
    def _all_pairs(self, features: Step, columns: float) -> Step:
        cost = costs.distances(self.size, columns)
        return Step("distances", distances.all_pairs, cost, Storage.TEMPORARY, features=features)

    @remembered
    def _neighbours(self, features: Step, all_pairs: Step, partition: Partition, k: int) -> Step:
        return Step(
            "neighbours",
            distances.neighbours,
            costs.neighbours(len(partition.train), len(partition.test)),
            features=features,
            partition=partition,
            distances=all_pairs,
            k=k,
        )

    def _workload(self, model: Model, partition: Partition) -> Workload:
        columns = None
        if model.embedding != TEXT:
            columns = self.method("embedding", model.embedding).contract.columns
        return costs.workload(self.size, len(partition.train), columns=columns)

    def _fitting_cost(self, model: Model, partition: Partition) -> Cost:
        return self.classifier(model).cost(self._workload(model, partition))

    def _scoring_cost(self, model: Model, partition: Partition) -> Cost:
        """A classifier's forecast covers its part in scoring too."""
        answers = costs.answers(len(partition.test) * self.size.labels, self.large)
        fit = self._fitting_cost(model, partition)
        return fit._replace(seconds=answers.seconds, megabytes=fit.megabytes + answers.megabytes)


def _title(model: Model) -> str:
    return f"{model.embedding} + {model.classifier}"
