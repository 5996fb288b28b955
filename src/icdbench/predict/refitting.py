"""Fits a model on every document of a run, with the steps that a run uses for a fold."""

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.engine.executor import Executor
from icdbench.engine.step import Cost, Step
from icdbench.evaluation.splits import Partition
from icdbench.pipeline import fitting
from icdbench.pipeline.evidence_plan import plan_boilerplate, plan_flag_weights
from icdbench.pipeline.feature_plan import PlanInputs
from icdbench.pipeline.plan import Plan
from icdbench.pipeline.suite_methods import Model
from icdbench.predict.overlap import training_digests
from icdbench.predict.store import Site, StoredModel
from icdbench.registry import TEXT
from icdbench.suites.schema import Suite
from icdbench.text.language import language_of

_NOTES_SAMPLED = 200


class FullFit:
    """The steps that fit a model on all of a task's own documents, its test set included.

    Parameters
    ----------
    suite : Suite
    inputs : PlanInputs
    model : Model
    save : bool
        Whether the model is to be stored.
    """

    def __init__(self, suite: Suite, inputs: PlanInputs, model: Model, save: bool = True) -> None:
        self._plan, self._model = Plan(suite, inputs, save), model
        self._everything = Partition("all", inputs.task.own, {})
        # Where only the classifier learns, the plan of the folds reads the very same texts.
        aggregation = self._plan.method("aggregation", model.aggregation)
        learns_alone = model.embedding == TEXT and not aggregation.contract.learns
        plan = Plan(suite, inputs) if learns_alone else self._plan
        self.fit = plan.fit(model, self._everything)
        self.boilerplate = plan_boilerplate(inputs)
        self.flag_weights = plan_flag_weights(plan, model, self._everything)
        self._state = Step("store the model", fitting.saved_state, fit=self.fit)
        self._digests = Step(
            "digest the notes", training_digests, Cost(0.1), note_set=inputs.note_sets[0]
        )

    @property
    def steps(self) -> list[Step]:
        """Those that `stored` needs. Computed together, they share one fit."""
        return [self._state, self.flag_weights, self.boilerplate, self._digests]

    def stored(self, executor: Executor) -> StoredModel:
        """The fitted model, ready to be saved."""
        plan, model = self._plan, self._model
        executor.compute("Fitting on all documents", self.steps)
        states = {"classifier": executor.result(self._state)}
        merged = plan.merged(model.aggregation, self._everything)
        assert merged is not None
        states["aggregation"] = executor.result(merged).state
        if model.embedding != TEXT:
            embedded = plan.embedded(model.aggregation, model.embedding, self._everything)
            states["embedding"] = executor.result(embedded).state
        language = language_of_notes(executor.result(plan.inputs.note_sets[0]))
        site = Site(*map(executor.result, (self.boilerplate, self.flag_weights, self._digests)))
        return StoredModel(plan.task.labels, plan.suite.text, states, language, site)


def language_of_notes(note_set: NoteSet) -> str:
    """A code such as "en", or "" if it cannot be told."""
    count = len(note_set.text)
    sample = np.linspace(0, count - 1, min(count, _NOTES_SAMPLED), dtype=int)
    return language_of([note_set.text[note].as_py() for note in sample.tolist()]) or ""
