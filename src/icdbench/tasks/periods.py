"""Splitting at a date, so that models are scored on a later period than they learned from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from icdbench.datasets.note_set import NoteSet
from icdbench.errors import InputError
from icdbench.evaluation.settings import EvaluationSettings
from icdbench.tasks.splitting import LEFT_OUT


@dataclass(frozen=True)
class GivenSplits:
    """The splits that are settled before any is drawn.

    Attributes
    ----------
    documents : ndarray of str
        Each document's; empty where it is free to be drawn.
    unlabelled : ndarray of int
        The notes that are in no document, and that a fit may see.
    counts : dict
        The documents that were left out or are worth knowing of, by reason.
    """

    documents: np.ndarray
    unlabelled: np.ndarray
    counts: dict[str, int]


def given_splits(data: NoteSet, settings: EvaluationSettings) -> GivenSplits:
    """The splits that the source `data` names, or those at the date in the `settings`."""
    unlabelled = data.notes["document"] < 0
    if settings.test_from is None:
        return GivenSplits(data.documents["split"].to_numpy(), np.flatnonzero(unlabelled), {})

    _check_can_be_cut(data)
    cut, time, group = (
        pd.Timestamp(settings.test_from),
        data.documents["time"],
        data.documents["group"],
    )
    earlier, later = (time < cut).to_numpy(), (time >= cut).to_numpy()
    if not earlier.any() or not later.any():
        raise InputError(
            f"No document is {'from' if earlier.any() else 'before'} {settings.test_from}"
            f"{' or later' if earlier.any() else ''}. Set evaluation.test_from to a date within "
            f"the data, which runs from {time.min():%B %Y} to {time.max():%B %Y}."
        )

    returns = (group.isin(group[earlier]) & group.isin(group[later])).to_numpy()
    counts = {"documents_left_out_for_want_of_a_date": int(time.isna().sum())}
    if settings.returning == "test-only":
        counts["earlier_documents_left_out_as_the_patient_returns"] = int((earlier & returns).sum())
        earlier = earlier & ~returns
    elif settings.returning == "train-only":
        counts["later_documents_left_out_as_the_patient_returns"] = int((later & returns).sum())
        later = later & ~returns
    else:
        counts["test_documents_of_patients_seen_earlier"] = int((later & returns).sum())
    if not earlier.any() or not later.any():
        raise InputError(
            f"Every patient of one period is in the other too, so evaluation.returning="
            f"{settings.returning} leaves that period empty. Choose another date; or, to let "
            "patients be on both sides, use --set evaluation.returning=both."
        )
    split = np.select([earlier, later], ["", "test"], LEFT_OUT).astype(object)
    date = data.notes["date"]
    unlabelled &= (date != "") & (date < settings.test_from.isoformat())
    return GivenSplits(split, np.flatnonzero(unlabelled), counts)


def _check_can_be_cut(data: NoteSet) -> None:
    if data.documents["time"].isna().all():
        raise InputError(
            "evaluation.test_from needs the notes' dates, and none were read. In a table, name "
            "their column with --set data.columns.time=HEADER, and write them like 2024-01-31, not "
            "as numbers. CodiEsp has no dates, and MIMIC's are shifted for each patient."
        )
    if (data.documents["split"] != "").any():
        raise InputError(
            "The data names its own splits, and evaluation.test_from asks for others. Leave out "
            "that setting; or ignore the column with --set data.columns.split= (nothing after "
            "the sign)."
        )
