"""The step that labels and splits the documents."""

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.codes.labels import choose_labels, label_matrix, unmapped
from icdbench.codes.settings import LabelSettings
from icdbench.codes.whole_codes import whole_names
from icdbench.datasets.note_set import NoteSet
from icdbench.errors import InputError
from icdbench.evaluation.named_labels import NAMED, named_labels
from icdbench.evaluation.settings import EvaluationSettings
from icdbench.evaluation.splits import Partition
from icdbench.tasks.copies import join_groups_with_copies
from icdbench.tasks.periods import given_splits
from icdbench.tasks.splitting import LEFT_OUT, keep_copies_apart, partition, split_columns
from icdbench.tasks.task import TRANSFER, Task, TaskSize

IDS = ["document_id", "patient_id", "encounter_id"]
BYTES_PER_TOKEN = 8.5  # of raw text, for each token that is not a stop word


def prepare(
    note_sets: list[NoteSet], labels: LabelSettings, evaluation: EvaluationSettings, seed: int
) -> Task:
    """The task on the data's notes and, if there is a second of `note_sets`, the transfer's."""
    data = note_sets[0]
    documents = pd.concat([each.documents[IDS] for each in note_sets], ignore_index=True)
    own, transfer = np.split(np.arange(len(documents)), [len(data.documents)])
    documents.loc[transfer, "document_id"] = f"{TRANSFER}-" + documents["document_id"][transfer]

    # Numbered in sorted order, so that splits do not depend on the order of a file's rows.
    patients, patient_names = pd.factorize(data.documents["group"], sort=True)
    group_of_patient = join_groups_with_copies(data, patients)
    groups = group_of_patient[patients]
    settled = given_splits(data, evaluation)
    given = settled.documents
    if data.standing is None:  # published splits stay as they are, or results would not compare
        given = keep_copies_apart(given, patients, groups, evaluation)
    joined = np.bincount(group_of_patient)
    copies = (given == LEFT_OUT) & (settled.documents != LEFT_OUT)
    counts = settled.counts | {
        "patients_grouped_for_sharing_notes": int(joined[joined > 1].sum()),
        "documents_left_out_as_copies_of_held_out_ones": int(copies.sum()),
    }
    for other in note_sets[1:]:
        numbers = pd.factorize(other.documents["group"], sort=True)[0]
        groups = np.append(groups, groups.max() + 1 + numbers)

    unsplittable = None
    try:
        partitions = partition(given, groups, transfer, evaluation, seed)
    except InputError as error:
        partitions, unsplittable = {"all": [Partition("none", own, {})]}, str(error)
    whole_cohort = list(partitions.values())[-1]
    training = np.unique(np.concatenate([part.train for part in whole_cohort]))

    names = choose_labels(data.codes, training, labels)
    if labels.with_named and labels.scheme == "all":
        documents[NAMED], names = _with_named_codes(data, training, names, len(documents))
    truths = [label_matrix(each.codes, len(each.documents), names, labels) for each in note_sets]
    for each, which in zip(note_sets, ("codes", "transfer_codes"), strict=False):
        counts[f"{which}_with_no_equivalent_in_the_labels_version"] = unmapped(
            each.codes, names, labels
        )
    notes = sum(int((each.notes["document"] >= 0).sum()) for each in note_sets)
    tokens = sum(each.text.nbytes for each in note_sets) / BYTES_PER_TOKEN
    unlabelled = settled.unlabelled
    writers = pd.Index(patient_names).get_indexer(data.notes["group"].iloc[unlabelled])
    return Task(
        documents=documents.assign(group_number=groups, **split_columns(partitions, len(groups))),
        labels=names,
        truth=sparse.vstack(truths, "csr"),
        groups=groups,
        own=own,
        partitions=partitions,
        unsplittable=unsplittable,
        one_note_each=notes == len(documents),
        size=TaskSize(len(documents), tokens, len(names)),
        unlabelled_notes=unlabelled,
        unlabelled_groups=np.where(writers >= 0, group_of_patient[writers], -1),
        counts={name: count for name, count in counts.items() if count},
        readings=[each.reading for each in note_sets],
        spans=_labelled_spans(data.spans, names, labels),
        allowed=named_labels(documents, names) | (evaluation.unseen_labels == "scored"),
    )


def _with_named_codes(
    data: NoteSet, training: np.ndarray, names: list[str], n_documents: int
) -> tuple[pd.Series, list[str]]:
    """The codes that each document names, and the labels with those among them."""
    from icdbench.tasks.named_codes import named_codes  # slow to import, and seldom wanted

    trained = whole_names(data.codes[data.codes["document"].isin(training)]).unique().tolist()
    named = named_codes(data.text, data.notes["document"].to_numpy(), trained)
    listed = named.groupby("document")["label"].agg(";".join)
    return listed.reindex(range(n_documents), fill_value="").astype("str"), sorted(
        {*names, *named["label"]}
    )


def _labelled_spans(
    spans: pd.DataFrame | None, names: list[str], labels: LabelSettings
) -> np.ndarray:
    """A span counts for each label that its code does."""
    if spans is None or spans.empty:
        return np.empty((0, 5), np.int64)
    places = ["note", "start", "end", "mention"]
    codes = spans.drop(columns=places).assign(document=np.arange(len(spans)))
    span, label = label_matrix(codes, len(spans), names, labels).nonzero()
    return np.insert(spans[places].to_numpy(np.int64)[span], 1, label, axis=1)
