"""Steps that work out what the report needs from the notes, since it never sees them."""

from collections import Counter
from typing import Any

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.evaluation.splits import Partition
from icdbench.evaluation.thresholds import apply_thresholds
from icdbench.methods.calling import Answers
from icdbench.pipeline.evaluating import by_split
from icdbench.pipeline.features import Features
from icdbench.pipeline.fitting import Refit
from icdbench.pipeline.merging import Merged, kept_notes
from icdbench.tasks.task import Task
from icdbench.text.corpus import Corpus, notes_in_documents
from icdbench.text.settings import TextSettings


def corpus(data: NoteSet) -> dict[str, int]:
    from icdbench.text.statistics import corpus_statistics

    return corpus_statistics(data.text.filter((data.notes["document"] >= 0).to_numpy()))


def notes_per_patient(data: NoteSet) -> dict[int, int]:
    per_patient = data.notes.query("document >= 0")["patient_id"].value_counts()
    return dict(sorted(Counter(per_patient.tolist()).items()))


def purge(data: NoteSet, tokens: Corpus, merged: Merged, seed: int) -> dict[str, Any] | None:
    from icdbench.similarity.purge import purge_report

    if merged.threshold is None:
        return None
    rows, document = _notes_in_documents(data)
    return purge_report(tokens.take(rows), document, merged.keep[rows], merged.threshold, seed)


def purged_pair(data: NoteSet, tokens: Corpus, merged: Merged) -> dict[str, Any] | None:
    from icdbench.similarity.purge import purged_pair as find

    if merged.threshold is None:
        return None
    rows, document = _notes_in_documents(data)
    pair = find(tokens.take(rows), document, merged.keep[rows], merged.threshold)
    if pair is None:
        return None
    older, newer = (data.text[int(rows[at])].as_py() for at in pair[:2])
    return {"older": older, "newer": newer, "score": pair[2], "threshold": merged.threshold}


def _notes_in_documents(data: NoteSet) -> tuple[np.ndarray, np.ndarray]:
    return notes_in_documents(data.notes["document"].to_numpy(), len(data.notes))


def embedding_facts(features: Features) -> dict[str, Any] | None:
    return features.facts or None


def topics(features: Features) -> dict[str, Any] | None:
    return features.topics


def tsne(
    task: Task, data: NoteSet, features: Features, rows: np.ndarray, limit: int, seed: int
) -> Any:
    from icdbench.interpret.tsne import embed_points, has_several_codes

    matrix = features.X[features.positions(rows)]
    several = has_several_codes(data.codes, rows, task.labels)
    points = embed_points(matrix, task.truth[rows].toarray(), task.labels, seed, limit, several)
    return points | {"rows": rows[points["rows"]].tolist()}


def important_words(task: Task, features: Features, refits: list[Refit]) -> Any:
    from icdbench.interpret.words import important_words as find

    coefficients: list[Any] = [refit.coefficients for refit in refits]
    if coefficients[0] is None:
        return None
    return find(coefficients, list(features.terms), task.labels)


def false_positives(
    task: Task,
    note_sets: list[NoteSet],
    merged: Merged | None,
    features: Features,
    partition: Partition,
    answers: Answers,
    thresholds: dict[str, float],
    coefficients: np.ndarray | None,
    text: TextSettings,
    seed: int,
) -> Any:
    from icdbench.interpret.false_positives import false_positives as find

    if coefficients is None:
        return None
    splits = apply_thresholds(by_split(partition, answers), thresholds, task.groups)
    notes, test = kept_notes(note_sets, merged), splits[partition.name]
    found = find(
        lambda row: notes.joined(np.array([row]))[0],
        test.rows,
        task.truth[test.rows].toarray(),
        test.predictions,
        test.scores,
        coefficients,
        list(features.terms),
        task.labels,
        text,
        seed,
    )
    ids = task.documents["document_id"]
    return [case | {"document_id": ids.iloc[case["row"]]} for case in found]
