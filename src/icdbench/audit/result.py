"""What an audit returns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.audit.record import Record
from icdbench.runs.run import Run
from icdbench.text.cues import KINDS


@dataclass(frozen=True)
class Coverage:
    """How much of the data an audit covered.

    Attributes
    ----------
    documents : int
        Those that were audited.
    uncoded : int
        Those of them that have no code at all.
    left_out : int
        Those that were not audited, since the model was trained on them or on their notes.
    recorded : int
        The codes that the audited documents have.
    audited : int
        Those of them that fall under one of the model's labels.
    """

    documents: int
    uncoded: int
    left_out: int
    recorded: int
    audited: int

    @classmethod
    def of(cls, record: Record, rows: np.ndarray) -> "Coverage":
        """That of the documents `rows` of a `record`."""
        labels_of_codes = record.labels_of_codes(rows)
        return cls(
            documents=len(rows),
            uncoded=int((~record.is_coded[rows]).sum()),
            left_out=len(record.is_coded) - len(rows),
            recorded=labels_of_codes.shape[0],
            audited=int(np.count_nonzero(labels_of_codes.sum(axis=1))),
        )

    @property
    def share(self) -> float:
        """The share of the recorded codes that was audited."""
        return self.audited / self.recorded if self.recorded else float("nan")

    def __str__(self) -> str:
        if not self.recorded:
            return "These documents have no recorded codes."
        return (
            f"The audit covers {self.audited:,} of the {self.recorded:,} recorded codes "
            f"({100 * self.audited // self.recorded}%)."
        )


@dataclass(frozen=True, repr=False)  # the default repr would print notes
class Audit:
    """What an audit found.

    Attributes
    ----------
    run : Run
        The run that holds the model, with its cross-validated or held-out metrics.
    sheet : Path
        The CSV file. The page has the same name, and ends in ``.html``.
    rows : pandas.DataFrame
        The sheet's rows.
    odds_ratios : dict
        What each flag multiplies the model's odds by, against no flag.
    coverage : Coverage
    synthetic : bool
        Whether the audited notes are synthetic.
    agreement : pandas.DataFrame or None
        For a stored model, how its suggestions compare with the new encounters' recorded codes.
    """

    run: Run
    sheet: Path
    rows: pd.DataFrame
    odds_ratios: dict[str, float]
    coverage: Coverage
    synthetic: bool
    agreement: pd.DataFrame | None = None

    @property
    def folder(self) -> Path:
        """The folder that `icdbench.review` takes. Without a stored model, it is the run's."""
        return self.sheet.parents[1]


def odds_ratios(flag_weights: np.ndarray) -> dict[str, float]:
    """By flag, from its `flag_weights`."""
    return dict(zip(KINDS, np.exp(flag_weights[: len(KINDS)]).tolist(), strict=True))
