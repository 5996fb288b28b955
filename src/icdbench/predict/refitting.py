"""Fits a model on every document of a run, with the steps that a run uses for a fold."""

from dataclasses import replace

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.engine.executor import Executor
from icdbench.engine.step import Step
from icdbench.evaluation.splits import Partition
from icdbench.pipeline import fitting
from icdbench.pipeline.feature_plan import PlanInputs
from icdbench.pipeline.plan import Plan
from icdbench.pipeline.suite_methods import Model
from icdbench.predict.store import StoredModel
from icdbench.registry import TEXT
from icdbench.suites.schema import Suite
from icdbench.text.language import language_of

_NOTES_SAMPLED = 200


def fit_on_everything(
    suite: Suite, inputs: PlanInputs, model: Model, executor: Executor
) -> StoredModel:
    """The model, fitted on all of the task's own documents, its test set included."""
    plan = Plan(suite, replace(inputs, kept_fits=frozenset()), save=True)
    everything = Partition("all", inputs.task.own, {})
    saved = Step("store the model", fitting.saved_state, fit=plan.fit(model, everything))
    states = {"classifier": executor.result(saved, "Fitting")}
    merged = plan.merged(model.aggregation, everything)
    assert merged is not None
    states["aggregation"] = executor.result(merged).state
    if model.embedding != TEXT:
        embedded = plan.embedded(model.aggregation, model.embedding, everything)
        states["embedding"] = executor.result(embedded).state
    language = language_of_notes(executor.result(inputs.note_sets[0]))
    return StoredModel(inputs.task.labels, suite.text, states, language)


def language_of_notes(note_set: NoteSet) -> str:
    """A code such as "en", or "" if it cannot be told."""
    count = len(note_set.text)
    sample = np.linspace(0, count - 1, min(count, _NOTES_SAMPLED), dtype=int)
    return language_of([note_set.text[note].as_py() for note in sample.tolist()]) or ""
