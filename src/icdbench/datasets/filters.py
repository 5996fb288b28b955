"""The cohort's filters, and the funnel that counts what each one leaves."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icdbench.datasets import texts
from icdbench.datasets.settings import CohortSettings
from icdbench.datasets.source import Source, funnel_step
from icdbench.errors import InputError

Mask = NDArray[np.bool_]
FIRST_ADMISSION = {"admission": "First admission", "with-notes": "First admission with notes"}


class Funnel:
    """The notes kept so far, and the record of each step."""

    def __init__(self, source: Source) -> None:
        self.steps = list(source.funnel)
        self.kept = np.ones(len(source.notes), dtype=bool)
        self._patient = pd.factorize(source.notes["patient_id"])[0]
        if not len(source.notes):
            raise self._nothing_left("Check cohort.category and the data set's name.")

    def patients(self, notes: Mask) -> int:
        """The number of patients among the `notes`."""
        return int(np.count_nonzero(np.bincount(self._patient[notes])))

    def keep(self, notes: Mask, step: str, description: str, fix: str = "") -> None:
        """Keep only some notes.

        Parameters
        ----------
        notes
            Which notes pass.
        step, description
            The step's name, and what it keeps.
        fix
            Advice for the error if no note is left.
        """
        self.kept = self.kept & notes
        count = int(self.kept.sum())
        self.steps.append(funnel_step(step, description, count, self.patients(self.kept)))
        if not count:
            raise self._nothing_left(fix)

    def _nothing_left(self, fix: str) -> InputError:
        if len(self.steps) == 1:
            return InputError("The data hold no notes. Check the path.")
        before, last = self.steps[-2:]
        return InputError(
            f'The step "{last["description"]}" leaves none of {before["notes"]:,} notes. {fix}'
        )


def earliest(encounters: pd.DataFrame, among: Mask | None = None) -> Mask:
    """Which encounters are their patient's first, of all or of those `among`."""
    order = encounters["order"] if among is None else encounters["order"].where(among)
    return (order == order.groupby(encounters["patient_id"]).transform("min")).to_numpy()


def filter_encounters(
    source: Source, settings: CohortSettings, funnel: Funnel, counts: dict[str, int]
) -> Mask:
    """Keep the notes of eligible encounters, and return which encounters those are.

    Parameters
    ----------
    source, settings
        What was read, and the filters to apply.
    funnel, counts
        Both are added to.
    """
    encounters, of_note = source.encounters, source.notes["encounter"].to_numpy()
    linked = of_note >= 0
    if not linked.all():
        counts["notes_without_patient_or_admission"] = int((~linked).sum())
        funnel.keep(
            linked,
            "linked",
            "With a known patient and encounter",
            "Check that the ids are filled in, and that the files belong together.",
        )

    eligible = np.ones(len(encounters), dtype=bool)
    if settings.min_age and encounters["age"].notna().any():
        age = encounters["age"].to_numpy()
        counts["notes_of_unknown_age"] = int(np.isnan(age[of_note[linked]]).sum())
        eligible = ~(age < settings.min_age)
        description = f"Aged {settings.min_age} or over"
        funnel.keep(eligible[of_note], "age", description, "Lower cohort.min_age.")

    if settings.first != "all" and source.has_encounters:
        has_notes = np.bincount(of_note[linked], minlength=len(encounters)) > 0
        readings = {
            "admission": earliest(encounters),
            "with-notes": earliest(encounters, has_notes),
        }
        for reading, first in readings.items():
            notes, name = funnel.kept & first[of_note], reading.replace("-", "_")
            counts[f"notes_first_{name}"] = int(notes.sum())
            counts[f"patients_first_{name}"] = funnel.patients(notes)
        eligible = eligible & readings[settings.first]
        description = FIRST_ADMISSION[settings.first]
        fix = "Set cohort.first=with-notes."
        funnel.keep(eligible[of_note], "first_admission", description, fix)
    return eligible


def filter_notes(source: Source, settings: CohortSettings, funnel: Funnel) -> None:
    """Drop notes that no model should see: empty, flagged as wrong, or entered twice.

    Parameters
    ----------
    source, settings
        What was read, and the filters to apply.
    funnel
        Gets a step for each filter.
    """
    if settings.drop_empty:
        filled = texts.has_words(source.text, 1)
        if not filled[funnel.kept].all():
            funnel.keep(filled, "empty", "Not empty", "Check which column holds the text.")

    wrong = source.notes["error"].to_numpy()
    if settings.drop_errors and wrong.any():
        funnel.keep(~wrong, "errors", "Not flagged as errors", "Set cohort.drop_errors=false.")

    if settings.drop_duplicates:
        oldest_first = np.argsort(source.notes["order"].to_numpy())
        rows = oldest_first[funnel.kept[oldest_first]]
        original = np.ones(len(source.notes), dtype=bool)
        original[texts.repeats(source.text, rows, source.notes["encounter"].to_numpy())] = False
        funnel.keep(original, "duplicates", "Without duplicates")
