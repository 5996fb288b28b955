"""A task: documents, their labels, and how they are split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.evaluation.splits import Partition

TRANSFER = "transfer"


@dataclass(frozen=True)
class TaskSize:
    """The counts that forecasts are made from. `tokens` is an estimate, without stop words."""

    documents: int
    tokens: float
    labels: int


@dataclass(frozen=True, repr=False)  # the default repr would print ids
class Task:
    """What every model of a run is asked. Rows count the data's documents, then the transfer's.

    Attributes
    ----------
    documents : pandas.DataFrame
        Each one's ids, ``group_number``, and split in each cohort.
    labels : list of str
    truth : CSR array of bool, shape (documents, labels)
    groups : ndarray of int
        Splits and bootstraps keep a group whole. It is a patient, or patients who share notes.
    own : ndarray of int
        The rows that are not the transfer's.
    partitions : dict
        The fits of each cohort, the smallest cohort first.
    unsplittable : str or None
        Why there are no splits, for data that can only be inspected.
    one_note_each : bool
        Whether no document has several notes.
    size : TaskSize
    unlabelled_notes, unlabelled_groups : ndarray of int
        The notes that are in no document, and their groups: -1 for a patient with no document.
    counts : dict
        What was done about copied notes, and the codes that no label can take.
    readings : list of str
        A line on how the data was read, and one on the transfer set.
    spans : ndarray of int
        A row for each marked span and its label: the note, label, start, end and mention.
    allowed : ndarray of bool
        The labels that are scored even if no training document has them.
    """

    documents: pd.DataFrame
    labels: list[str]
    truth: sparse.csr_array
    groups: np.ndarray
    own: np.ndarray
    partitions: dict[str, list[Partition]]
    unsplittable: str | None
    one_note_each: bool
    size: TaskSize
    unlabelled_notes: np.ndarray
    unlabelled_groups: np.ndarray
    counts: dict[str, int]
    readings: list[str]
    spans: np.ndarray
    allowed: np.ndarray

    @property
    def first_cohort(self) -> list[Partition]:
        """The partitions of the smallest cohort."""
        return next(iter(self.partitions.values()))

    @property
    def whole_cohort(self) -> list[Partition]:
        """The partitions of the cohort that has every document."""
        return list(self.partitions.values())[-1]

    def unlabelled_notes_outside(self, held_out: np.ndarray) -> np.ndarray:
        """The unlabelled notes of patients who have no document among the rows `held_out`."""
        return self.unlabelled_notes[~np.isin(self.unlabelled_groups, self.groups[held_out])]
