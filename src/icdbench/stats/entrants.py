"""Models of one run or several, and which of them can be tested against each other."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError
from icdbench.evaluation.sample import number_groups
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats import cells
from icdbench.stats.pairing import scored_rows


class Entrant(NamedTuple):
    """One model of one run."""

    run: Run
    cell: Cell

    @property
    def computation(self) -> tuple[str, str, str]:
        """Equal for entrants that are one model under several names."""
        return self.run.computation(self.cell)


def paired_groups(entrants: Iterable[Entrant], split: str | None = None) -> list[list[Entrant]]:
    """Group the models that were scored on the same documents, labels and folds.

    Parameters
    ----------
    entrants : iterable of Entrant
        Their order is kept.
    split : str, optional
        By default, each run's headline split.
    """
    groups: dict[str, list[Entrant]] = {}
    for entrant in entrants:
        run = entrant.run.whole
        # All models of a cohort score the same rows.
        first = next(cell for cell in run.cells if cell.cohort == entrant.cell.cohort)
        documents = _scored_documents(run, first, split or run.headline_split)
        groups.setdefault(documents, []).append(entrant)
    return list(groups.values())


def require_paired(entrants: Sequence[Entrant], split: str | None) -> None:
    """Refuse `entrants` that were not all scored on the same documents of a `split`."""
    if len({(entrant.run.whole, entrant.cell.cohort) for entrant in entrants}) < 2:
        return
    groups = paired_groups(entrants, split)
    if len(groups) > 1:
        a, b = (f"{group[0].cell.name} in {group[0].run.path}" for group in groups[:2])
        raise InputError(
            f"{a} and {b} were not scored on the same documents, labels and folds, so they cannot "
            "be tested against each other. Run both on the same data with the same --seed."
        )


def titles(entrants: Sequence[Entrant]) -> list[str]:
    """Names for readers that tell the `entrants` apart."""
    if len({entrant.run.whole for entrant in entrants}) == 1:
        return cells.titles(entrants[0].run, [entrant.cell for entrant in entrants])
    names = [entrant.run.title(entrant.cell) for entrant in entrants]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({e.run.path.name})" for name, e in zip(names, entrants, strict=True)]


@lru_cache(maxsize=32)
def _scored_documents(run: Run, cell: Cell, split: str) -> str:
    """Equal where a bootstrap draw picks the same documents, with the same true labels."""
    parts = scored_rows(run, cell, split)
    rows = np.concatenate([np.zeros(0, int), *map(np.sort, parts.values())])
    document, label = run.sparse_truth[rows].nonzero()
    return fingerprint(
        [
            [[name, len(part)] for name, part in parts.items()],
            run.documents["document_id"].iloc[rows].tolist(),
            number_groups(run.groups[rows]),
            run.labels,
            np.sort(document.astype(np.int64) * len(run.labels) + label),
        ]
    )
