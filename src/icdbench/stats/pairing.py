"""Two models' output on the documents that both scored."""

from functools import cache
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.catalogue import ALL
from icdbench.evaluation.sample import Sample
from icdbench.runs.records import Cell, belongs
from icdbench.runs.run import Run

Rows = dict[str, np.ndarray]  # by fold or split


class Side(NamedTuple):
    """A cell, cut down to the rows of its partner."""

    cell: Cell
    partner_rows: int  # a number that cells with the same rows share


class Pairing:
    """Pairs cells on one split. A cell makes the same `Side` with all partners of equal rows."""

    def __init__(self, run: Run, label: str, split: str) -> None:
        self.run, self.split = run, split
        self._column = None if label == ALL else run.label_columns[label]
        self._answer_key = cache(run.answer_key)
        self._distinct_rows: list[Rows] = []
        self._rows_number: dict[str, int] = {}  # by cohort, whose models all score the same rows

    def sides(self, a: Cell, b: Cell) -> tuple[Side, Side]:
        return Side(a, self._number(b)), Side(b, self._number(a))

    def samples(self, side: Side, pooled: bool = False, seed: int | None = None) -> list[Sample]:
        """The shared rows of one `side` and `seed`: a sample for each fold, or one if `pooled`."""
        kept = self._kept(side)
        if not kept:
            return []
        scores = self.run.scores(side.cell, self.split, seed)
        shared = {name: scores[name] for name in kept}
        key = self._answer_key(side.cell.cohort)
        if pooled:
            return [key.sample(shared, kept, self._column)]
        return [key.sample({name: part}, kept, self._column) for name, part in shared.items()]

    def has_independent_rows(self, side: Side) -> bool:
        """Whether the shared rows of a `side` are a single set, with one row for each patient."""
        own = self._distinct_rows[self._number(side.cell)]
        parts = [own[name][positions] for name, positions in self._kept(side).items()]
        return len(parts) == 1 and len(np.unique(self.run.groups[parts[0]])) == len(parts[0])

    def _kept(self, side: Side) -> Rows:
        """For each fold or split with any shared rows, their positions among the cell's own."""
        partner = self._distinct_rows[side.partner_rows]
        kept = {}
        for name, rows in self._distinct_rows[self._number(side.cell)].items():
            _, positions, _ = np.intersect1d(rows, partner.get(name, []), return_indices=True)
            if len(positions):
                kept[name] = positions
        return kept

    def _number(self, cell: Cell) -> int:
        if cell.cohort not in self._rows_number:
            rows = scored_rows(self.run, cell, self.split)
            equal = (i for i, known in enumerate(self._distinct_rows) if _equal(rows, known))
            self._rows_number[cell.cohort] = next(equal, len(self._distinct_rows))
            if self._rows_number[cell.cohort] == len(self._distinct_rows):
                self._distinct_rows.append(rows)
        return self._rows_number[cell.cohort]


def scored_rows(run: Run, cell: Cell, split: str) -> Rows:
    """The rows that a `run`'s `cell` scored in a `split`, or in each of its folds."""
    return {name: rows for name, rows in run.scored_rows(cell).items() if belongs(name, split)}


def _equal(a: Rows, b: Rows) -> bool:
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
