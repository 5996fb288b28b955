"""Steps that work out what the report needs from the notes, since it never sees them."""

from collections import Counter
from typing import Any

import numpy as np

from icdbench.classifiers.folds import FoldScores
from icdbench.datasets.cohort import Cohort
from icdbench.evaluation.splits import Partition
from icdbench.runner.features import Features
from icdbench.runner.notes import Merged, Notes
from icdbench.runner.scoring import by_split
from icdbench.runner.study import Study
from icdbench.text.corpus import Corpus
from icdbench.text.settings import TextSettings


def corpus(cohort: Cohort) -> dict[str, int]:
    from icdbench.text.statistics import corpus_statistics

    return corpus_statistics(cohort.text.filter((cohort.notes["document"] >= 0).to_numpy()))


def notes_per_patient(cohort: Cohort) -> dict[int, int]:
    per_patient = cohort.notes.query("document >= 0")["patient_id"].value_counts()
    return dict(sorted(Counter(per_patient.tolist()).items()))


def _merge_input(cohort: Cohort, tokens: Corpus, merged: Merged) -> tuple[np.ndarray, list[Any]]:
    document = cohort.notes["document"].to_numpy()
    rows = np.flatnonzero(document >= 0)
    return rows, [tokens.take(rows), document[rows], merged.keep[rows], merged.threshold]


def purge(cohort: Cohort, tokens: Corpus, merged: Merged, seed: int) -> dict[str, Any] | None:
    from icdbench.similarity.purge import purge_report

    arguments: list[Any] = [*_merge_input(cohort, tokens, merged)[1], seed]
    return None if merged.threshold is None else purge_report(*arguments)


def purged_pair(cohort: Cohort, tokens: Corpus, merged: Merged) -> dict[str, Any] | None:
    from icdbench.similarity.purge import purged_pair as find

    rows, arguments = _merge_input(cohort, tokens, merged)
    if merged.threshold is None or (pair := find(*arguments)) is None:
        return None
    older, newer = (cohort.text[int(rows[at])].as_py() for at in pair[:2])
    return {"older": older, "newer": newer, "score": pair[2], "threshold": merged.threshold}


def embedding_facts(features: Features) -> dict[str, Any] | None:
    return features.facts or None


def topics(features: Features) -> dict[str, Any] | None:
    return features.topics


def tsne(study: Study, features: Features, rows: np.ndarray, limit: int, seed: int) -> Any:
    from icdbench.interpret.tsne import embed_points

    matrix = features.matrix[features.positions(rows)]
    points = embed_points(matrix, study.truth[rows], study.labels, seed, limit)
    return points | {"rows": rows[points["rows"]].tolist()}


def important_words(study: Study, features: Features, refits: list[FoldScores]) -> Any:
    from icdbench.interpret.words import important_words as find

    coefficients: list[Any] = [refit.coef for refit in refits]
    if features.terms is None or coefficients[0] is None:
        return None
    return find(coefficients, list(features.terms), study.labels)


def false_positives(
    study: Study,
    cohorts: list[Cohort],
    merged: Merged | None,
    features: Features,
    partition: Partition,
    fitted: FoldScores,
    text: TextSettings,
    seed: int,
) -> Any:
    from icdbench.interpret.false_positives import false_positives as find

    if features.terms is None or fitted.coef is None:
        return None
    notes, test = Notes(cohorts, merged), by_split(partition, fitted)[partition.name]
    found = find(
        lambda row: notes.text_of(np.array([row]))[0],
        *(test.rows, study.truth[test.rows], test.predictions, test.scores, fitted.coef),
        *(list(features.terms), study.labels, text, seed),
    )
    ids = study.documents["document_id"]
    return [row | {"document_id": ids.iloc[row["row"]]} for row in found]
