"""Two models' output on the documents that both scored."""

from functools import cache
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.catalogue import ALL
from icdbench.evaluation.sample import Sample
from icdbench.runs.records import Cell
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

    def samples(self, side: Side, pooled: bool = False) -> list[Sample]:
        """The shared rows of one `side`: a sample for each fold, or a single `pooled` one."""
        partner = self._distinct_rows[side.partner_rows]
        shared, kept = {}, {}
        for name, part in self.run.scores(side.cell, self.split).items():
            _, positions, _ = np.intersect1d(part.rows, partner.get(name, []), return_indices=True)
            if len(positions):
                shared[name], kept[name] = part, positions
        key = self._answer_key(side.cell.cohort)
        if pooled and shared:
            return [key.sample(shared, kept, self._column)]
        return [key.sample({name: part}, kept, self._column) for name, part in shared.items()]

    def _number(self, cell: Cell) -> int:
        if cell.cohort not in self._rows_number:
            rows = {name: part.rows for name, part in self.run.scores(cell, self.split).items()}
            equal = (i for i, known in enumerate(self._distinct_rows) if _equal(rows, known))
            self._rows_number[cell.cohort] = next(equal, len(self._distinct_rows))
            if self._rows_number[cell.cohort] == len(self._distinct_rows):
                self._distinct_rows.append(rows)
        return self._rows_number[cell.cohort]


def _equal(a: Rows, b: Rows) -> bool:
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
