"""The question that a run asks: its documents, their labels, and how they are split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from icdbench.codes.labels import choose_labels, label_matrix
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.cohort import Cohort
from icdbench.errors import InputError
from icdbench.evaluation.splits import Partition, cross_validate, hold_out, subset
from icdbench.runner.census import census
from icdbench.runner.costs import Size
from icdbench.seeds import seed_for
from icdbench.suites.schema import EvaluationSettings

IDS = ["document_id", "patient_id", "encounter_id"]


@dataclass(frozen=True)
class Study:
    """Rows count the main side's documents, then the transfer side's."""

    documents: pd.DataFrame
    labels: list[str]
    truth: np.ndarray
    groups: np.ndarray
    own: np.ndarray  # the main side's rows
    partitions: dict[str, list[Partition]]  # by cohort, smallest first
    unsplittable: str | None  # why not, for a cohort that can only be inspected
    one_note_each: bool
    size: Size
    summary: dict[str, Any]
    dropped_notes: np.ndarray  # rows of the main side's notes
    dropped_groups: np.ndarray  # their group numbers; -1 for a patient with no document

    def dropped_notes_outside(self, held_out: np.ndarray) -> np.ndarray:
        """The dropped notes of patients who have no document among `held_out`."""
        return self.dropped_notes[~np.isin(self.dropped_groups, self.groups[held_out])]


def prepare(
    cohorts: list[Cohort], labels: LabelSettings, evaluation: EvaluationSettings, seed: int
) -> Study:
    main = cohorts[0]
    documents = pd.concat([cohort.documents for cohort in cohorts], ignore_index=True)
    own, transfer = np.split(np.arange(len(documents)), [len(main.documents)])
    documents.loc[transfer, "document_id"] = "transfer-" + documents["document_id"][transfer]
    groups = _group_numbers(cohorts)

    given, unsplittable = main.documents["split"].to_numpy(), None
    try:
        partitions = _partitions(given, groups, transfer, evaluation, seed)
    except InputError as error:
        partitions, unsplittable = {"all": [Partition("none", own, {})]}, str(error)
    training = np.unique(np.concatenate([part.train for part in [*partitions.values()][-1]]))

    names = choose_labels(main.codes, training, labels)
    truth = np.concatenate(
        [label_matrix(c.codes, len(c.documents), names, labels) for c in cohorts]
    )
    notes = [int((cohort.notes["document"] >= 0).sum()) for cohort in cohorts]
    dropped = np.flatnonzero(main.notes["document"] < 0)
    known_groups = pd.Index(main.documents["group"].unique()).sort_values()
    return Study(
        documents=documents[IDS].assign(group_number=groups, **_split_columns(partitions, groups)),
        labels=names,
        truth=truth,
        groups=groups,
        own=own,
        partitions=partitions,
        unsplittable=unsplittable,
        one_note_each=sum(notes) == len(documents),
        size=Size.of(cohorts, len(names)),
        summary=census(cohorts, documents, names, truth, partitions, labels),
        dropped_notes=dropped,
        dropped_groups=known_groups.get_indexer(main.notes["group"].iloc[dropped]),
    )


def _group_numbers(cohorts: list[Cohort]) -> np.ndarray:
    """Numbered in sorted order, so that splits do not depend on the order of a file's rows."""
    numbers: list[np.ndarray] = []
    for cohort in cohorts:
        first = int(numbers[-1].max()) + 1 if numbers else 0
        numbers.append(first + pd.factorize(cohort.documents["group"], sort=True)[0])
    return np.concatenate(numbers)


def _partitions(
    given: np.ndarray,
    groups: np.ndarray,
    transfer: np.ndarray,
    settings: EvaluationSettings,
    seed: int,
) -> dict[str, list[Partition]]:
    if settings.design == "cv":
        whole = _folds(given, groups, settings, seed, bool(len(transfer)))
    else:
        whole = [_holdout(given, groups, settings, seed)]
    small = _subset([part for part in whole if part.scored], len(given), settings, seed)
    if len(transfer):
        whole[-1] = replace(whole[-1], scored=whole[-1].scored | {"transfer": transfer})
    return {"cohort1": small or whole, "cohort2": whole} if settings.subset else {"all": whole}


def _folds(
    given: np.ndarray, groups: np.ndarray, settings: EvaluationSettings, seed: int, transfer: bool
) -> list[Partition]:
    """The folds, and a fit on all of them if there is a test or transfer set to score."""
    pool, test = np.flatnonzero(given != "test"), np.flatnonzero(given == "test")
    partitions = cross_validate(pool, groups, settings.folds, seed_for(seed, "folds"))
    if len(test) or transfer:
        partitions.append(Partition("test", pool, {"test": test} if len(test) else {}))
    return partitions


def _holdout(
    given: np.ndarray, groups: np.ndarray, settings: EvaluationSettings, seed: int
) -> Partition:
    """The source's own splits where it has them; the others are drawn from the remaining rows."""
    shares = {"validation": settings.validation, "test": settings.test}
    fixed = {split: np.flatnonzero(given == split) for split in shares if split in given}
    drawn = {split: share for split, share in shares.items() if split not in fixed}
    pool = np.flatnonzero(~np.isin(given, list(shares)))
    train, held = hold_out(pool, groups, drawn, seed_for(seed, "holdout"))
    return Partition("test", train, {split: (fixed | held)[split] for split in shares})


def _subset(
    whole: list[Partition], documents: int, settings: EvaluationSettings, seed: int
) -> list[Partition] | None:
    """Cohort 1, or None where it would be everything."""
    share = max(settings.subset or 1, settings.subset_minimum / documents)
    return [subset(part, share, seed_for(seed, "subset")) for part in whole] if share < 1 else None


def _split_columns(partitions: dict[str, list[Partition]], groups: np.ndarray) -> dict[str, Any]:
    columns = {}
    for cohort, parts in partitions.items():
        split = np.full(len(groups), "", dtype=object)
        split[parts[-1].train] = "train"
        for part in parts:
            for name, rows in part.scored.items():
                split[rows] = name
        columns[f"split_{cohort}"] = pd.array(split, dtype="str")
    return columns
