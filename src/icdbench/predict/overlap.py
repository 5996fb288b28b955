"""Which new documents a model was trained on, under their own ids or others."""

import numpy as np
import pandas as pd

from icdbench.datasets.note_set import NoteSet
from icdbench.tasks.copies import TELLING_LENGTH, describe_notes

_MOST_PATIENTS = 3  # a text that more patients have is a stock note
_ENCOUNTER = ["patient_id", "encounter_id"]


def training_digests(note_set: NoteSet) -> np.ndarray:
    """What a stored model keeps of its training texts, to know them again."""
    texts = _describe(note_set)
    holders = texts.groupby("alone")["with_patient"].transform("nunique")
    is_telling = (texts["length"] >= TELLING_LENGTH) & (holders <= _MOST_PATIENTS)
    return np.union1d(texts["alone"][is_telling], texts["with_patient"])


def was_trained_on(note_set: NoteSet, trained: pd.DataFrame, digests: np.ndarray) -> np.ndarray:
    """Whether each document is a training encounter, or has the whole text of one.

    Parameters
    ----------
    note_set : NoteSet
    trained : pandas.DataFrame
        The ids of the training documents.
    digests : ndarray
        From `training_digests`.
    """
    documents, texts = note_set.documents, _describe(note_set)
    has_id = (documents["encounter_id"] != "").to_numpy()
    known = pd.MultiIndex.from_frame(trained[_ENCOUNTER])
    same_ids = pd.MultiIndex.from_frame(documents[_ENCOUNTER]).isin(known)
    same_patient_and_text = texts["with_patient"].isin(digests).to_numpy()
    is_copy = texts["alone"].isin(digests).to_numpy()
    return np.asarray(np.where(has_id, same_ids, same_patient_and_text) | is_copy)


def _describe(note_set: NoteSet) -> pd.DataFrame:
    """Each document's length, and a digest of its text alone and of that with its patient."""
    document = note_set.notes["document"].to_numpy()
    texts = describe_notes(note_set)[document >= 0].groupby(document[document >= 0]).sum()
    alone = texts["digest"].to_numpy(np.uint64)
    patients = pd.util.hash_array(note_set.documents["patient_id"].to_numpy(object))
    return pd.DataFrame(
        {"alone": alone, "with_patient": alone ^ patients, "length": texts["length"].to_numpy()}
    )
