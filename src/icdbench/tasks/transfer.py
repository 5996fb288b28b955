"""Keeps a transfer set apart from the data that the models are fitted on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from icdbench.datasets import texts
from icdbench.datasets.note_set import NoteSet
from icdbench.datasets.reading import counted
from icdbench.datasets.source import funnel_step
from icdbench.errors import InputError
from icdbench.tasks.copies import describe_notes, most_sharing, telling_copies


def apart_from(data: NoteSet, transfer: NoteSet) -> NoteSet:
    """The transfer set without the patients whose id or notes the data has too."""
    by_id = transfer.documents["patient_id"].str.lower().isin(data.notes["patient_id"].str.lower())
    by_notes = transfer.documents["patient_id"].isin(_patients_with_copies(data, transfer))
    if by_notes.all():
        raise InputError("--transfer is the same data as --data. Give another source.")
    kept = ~(by_id | by_notes).to_numpy()
    if not kept.any():
        raise InputError(
            "Every patient id of --transfer is also in --data, and a transfer set must hold other "
            "patients. If the two sources only number theirs alike, put a prefix on one's ids."
        )
    return transfer if kept.all() else _with_documents(transfer, kept)


def _patients_with_copies(data: NoteSet, transfer: NoteSet) -> pd.Series:
    ours, theirs = (pd.factorize(each.notes["patient_id"]) for each in (data, transfer))
    first = len(ours[1])  # the transfer's patients are numbered after the data's
    own_notes = describe_notes(data).assign(patient=ours[0])
    other_notes = describe_notes(transfer).assign(patient=first + theirs[0])
    notes = pd.concat([own_notes, other_notes], ignore_index=True)
    copies = telling_copies(notes, most_sharing(first + len(theirs[1])))
    copies = copies[(copies["patient"] >= first) & copies["digest"].isin(own_notes["digest"])]
    return pd.Series(theirs[1][copies["patient"].to_numpy() - first])


def _with_documents(note_set: NoteSet, kept: np.ndarray) -> NoteSet:
    renumbered = np.cumsum(kept) - 1

    def of_kept_documents(table: pd.DataFrame) -> pd.DataFrame:
        document = table["document"].to_numpy()
        return table.assign(document=renumbered[document])[(document >= 0) & kept[document]]

    notes = of_kept_documents(note_set.notes)
    description = "Neither the patient nor the notes are in the training data"
    step = funnel_step("apart", description, len(notes), notes["patient_id"].nunique())
    return replace(
        note_set,
        text=texts.move(list(note_set.text.chunks), notes.index.to_numpy()),
        notes=notes.reset_index(drop=True),
        documents=note_set.documents[kept].reset_index(drop=True),
        codes=of_kept_documents(note_set.codes).reset_index(drop=True),
        funnel=[*note_set.funnel, step],
        reading=f"{note_set.reading} Then left out {counted(int((~kept).sum()), 'document')} of "
        "patients whose id or notes are in the training data.",
    )
