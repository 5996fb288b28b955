"""Notes that stand under several patient ids, as after a record was merged or loaded twice.

A model that trains on one copy and is scored on another seems better than it is. But stock notes,
such as "Did not attend", recur under patients who have nothing to do with each other.
"""

import string

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet
from xxhash import xxh3_64_intdigest

from icdbench.datasets.note_set import NoteSet

# Letters and digits; about 20 words. Notes this long are seldom equal by chance.
TELLING_LENGTH = 100
# A note of more patients than both of these is a stock note, and no group grows beyond them.
_MOST_PATIENTS = 10
_LARGEST_SHARE = 0.02
_MOST_PATIENTS_IF_SHORT = 3

_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED = (string.punctuation + string.whitespace).encode()
_NOTES_AT_ONCE = 4096


def describe_notes(note_set: NoteSet) -> pd.DataFrame:
    """Each note's ``digest`` and ``length``, which ignore case, punctuation and white space."""
    digests, lengths = [], []
    for start in range(0, len(note_set.text), _NOTES_AT_ONCE):
        for note in note_set.text.slice(start, _NOTES_AT_ONCE).cast(pa.large_binary()).to_pylist():
            content = note.translate(_LOWER_CASE, _IGNORED)
            digests.append(xxh3_64_intdigest(content))
            lengths.append(len(content))
    return pd.DataFrame({"digest": np.array(digests, np.uint64), "length": lengths})


def most_sharing(patients: int) -> int:
    """How many of so many patients can share a note before it counts as a stock note."""
    return max(_MOST_PATIENTS, round(_LARGEST_SHARE * patients))


def telling_copies(notes: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The rows of notes that several patients have, and that suggest they are one patient.

    Parameters
    ----------
    notes : pandas.DataFrame
        ``digest``, ``length`` and ``patient``.
    limit : int
        See `most_sharing`.
    """
    notes = notes[notes["length"] > 0].drop_duplicates(["digest", "patient"])
    notes = notes.assign(holders=notes.groupby("digest")["patient"].transform("size"))
    is_long = notes["length"] >= TELLING_LENGTH
    notes = notes[notes["holders"] <= np.where(is_long, limit, _MOST_PATIENTS_IF_SHORT)]
    # Short notes tell too, where they are most of what a patient has.
    written = notes.groupby("patient")["length"].transform("sum")
    shared = notes["length"].where(notes["holders"] > 1, 0)
    mostly_shared = 2 * shared.groupby(notes["patient"]).transform("sum") >= written
    return notes[(notes["holders"] > 1) & (mostly_shared | (notes["length"] >= TELLING_LENGTH))]


def join_groups_with_copies(note_set: NoteSet, patients: np.ndarray) -> np.ndarray:
    """A group number for each patient, which those who share telling notes have in common.

    Parameters
    ----------
    note_set : NoteSet
    patients : ndarray of int
        The patient of each document, numbered from 0. Without copies, groups keep these numbers.
    """
    count = int(patients.max()) + 1
    document = note_set.notes["document"].to_numpy()
    notes = describe_notes(note_set).assign(patient=patients[document])[document >= 0]
    limit = most_sharing(count)
    copies = telling_copies(notes, limit)

    # The surest copies come first, before chance ones can fill a group.
    copies = copies.sort_values(["holders", "length", "patient"], ascending=[True, False, True])
    firsts = copies.groupby("digest")["patient"].transform("first")
    joined = DisjointSet(copies["patient"].tolist())
    for first, patient in zip(firsts.tolist(), copies["patient"].tolist(), strict=True):
        if joined.subset_size(first) + joined.subset_size(patient) <= limit:
            joined.merge(first, patient)

    group = np.arange(count)
    for members in joined.subsets():
        group[list(members)] = min(members)
    return pd.factorize(group, sort=True)[0]
