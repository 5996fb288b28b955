"""The audit's steps in the runner's graph: fit each fold, then explain a few of its scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from icdbench.audit.flags import apply_weights, learn_weights, sample_mentions
from icdbench.classifiers.records import FoldScores
from icdbench.evaluation.splits import Partition
from icdbench.interpret.evidence import Evidence, Note
from icdbench.runner.blueprint import Blueprint
from icdbench.runner.features import Features
from icdbench.runner.job import Job
from icdbench.runner.step import Cost, Step
from icdbench.runner.study import Study

_SECONDS_PER_EXPLANATION = 0.005


@dataclass(frozen=True, kw_only=True)
class FittedFold(FoldScores):
    """A fold's scores, with the model that gave them and the weight of each flag."""

    model: Any
    flag_weights: np.ndarray


class AuditJob(Job):
    """A cell whose fits keep their models, so that another cut of the sheet needs no refit."""

    def fits(self) -> list[Step]:
        return [
            Step(
                "fit, and weigh flags",
                fit_fold,
                self.plan.fit_cost(self.model, partition),
                **self.search.plan(values).fit_arguments(self.model, partition, partition),
            )
            for values, partition in zip(self.chosen, self.partitions, strict=True)
        ]

    def explanations(self, pairs: np.ndarray) -> list[Step]:
        """For each fold, the step that explains those of the (row, label) pairs that it scored."""
        steps = []
        for fit, partition in zip(self.fits(), self.partitions, strict=True):
            own = pairs[np.isin(pairs[:, 0], partition.test)]
            steps.append(
                Step(
                    "find evidence",
                    explain_fold,
                    Cost(0.02 + len(own) * _SECONDS_PER_EXPLANATION),
                    fitted=fit,
                    partition=partition,
                    features=self.plan.features(*self.model[:2], partition),
                    pairs=own,
                )
            )
        return steps


def fit_fold(
    blueprint: Blueprint, seed: int, study: Study, partition: Partition, features: Features
) -> FittedFold:
    """Fit the model and the flags' weights on the training rows alone, and score the others."""
    texts = [features.matrix[row] for row in partition.train]
    recorded = study.truth[partition.train]
    model = blueprint.build(seed, labels=study.labels)
    model.fit(texts, recorded, study.groups[partition.train])

    pairs = sample_mentions(model.held_out_proba_, seed)
    flags = [evidence.flags for evidence in _evidence(model, texts, pairs)]
    cells = tuple(pairs.T)
    weights = learn_weights(model.held_out_proba_[cells], flags, recorded[cells])
    del model.held_out_proba_  # documents × labels, of no more use in the cache

    scores = model.predict_proba([features.matrix[row] for row in partition.test])
    return FittedFold(scores, scores >= model.thresholds_, model=model, flag_weights=weights)


def explain_fold(
    fitted: FittedFold, partition: Partition, features: Features, pairs: np.ndarray
) -> pd.DataFrame:
    """Each pair's evidence, and its probability given its flags."""
    found = list(_evidence(fitted.model, features.matrix, pairs))
    rows, labels = pairs.T
    scores = fitted.scores[pd.Index(partition.test).get_indexer(rows), labels]
    return pd.DataFrame(
        {
            "row": rows,
            "label": labels,
            "probability": apply_weights(scores, [e.flags for e in found], fitted.flag_weights),
            "flags": [", ".join(e.flags) for e in found],
            "words": [", ".join(e.words) for e in found],
            "evidence": [e.sentence for e in found],
            "highlights": [e.highlights for e in found],
        }
    )


def _evidence(model: Any, texts: list[str], pairs: np.ndarray) -> Iterator[Evidence]:
    """The pairs are sorted, so each note is read once."""
    for row, group in groupby(pairs.tolist(), key=itemgetter(0)):
        note = Note(texts[row])
        for _, label in group:
            yield note.evidence(model.explain(texts[row], label))
