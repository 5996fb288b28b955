"""Two models' output on the documents that both scored."""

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
        self._columns = slice(None) if label == ALL else [run.label_columns[label]]
        self._distinct_rows: list[Rows] = []
        self._rows_number: dict[Cell, int] = {}

    def sides(self, a: Cell, b: Cell) -> tuple[Side, Side]:
        return Side(a, self._number(b)), Side(b, self._number(a))

    def samples(self, side: Side) -> list[Sample]:
        """A sample for each fold with shared rows; both sides list them in the same order."""
        run, partner = self.run, self._distinct_rows[side.partner_rows]
        samples = []
        for name, part in run.scores(side.cell, self.split).items():
            rows, kept, _ = np.intersect1d(part.rows, partner.get(name, []), return_indices=True)
            if len(rows):
                arrays = run.truth[rows], part.scores[kept], part.predictions[kept]
                truth, scores, predictions = (array[:, self._columns] for array in arrays)
                samples.append(
                    Sample.of(truth, scores, predictions, run.groups[rows], run.suite.empty_column)
                )
        return samples

    def _number(self, cell: Cell) -> int:
        if cell not in self._rows_number:
            rows = {name: part.rows for name, part in self.run.scores(cell, self.split).items()}
            equal = (i for i, known in enumerate(self._distinct_rows) if _equal(rows, known))
            self._rows_number[cell] = next(equal, len(self._distinct_rows))
            if self._rows_number[cell] == len(self._distinct_rows):
                self._distinct_rows.append(rows)
        return self._rows_number[cell]


def _equal(a: Rows, b: Rows) -> bool:
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
