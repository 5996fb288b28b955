"""A run's stored model, loaded to suggest codes."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.codes.descriptions import describe_labels
from icdbench.datasets.note_set import NoteSet
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.errors import InputError
from icdbench.evaluation.operating_points import THRESHOLDS, Counts
from icdbench.evaluation.suggestions import MOST_SUGGESTIONS, Pairs, conflict_matrix, ranked_pairs
from icdbench.evaluation.thresholds import NEW_NOTES
from icdbench.interpret.boilerplate import Boilerplate
from icdbench.interpret.explaining import find_evidence
from icdbench.methods.calling import Answers
from icdbench.predict.applying import Scorer
from icdbench.predict.overlap import was_trained_on
from icdbench.predict.store import StoredModel
from icdbench.runs.operating_points import held_out_counts
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.suites.schema import Suite


def check_choice(precision: float | None, top: int | None) -> None:
    """Refuse a `precision` or `top` that no model could serve."""
    if precision is not None and top is not None:
        raise InputError("Give --precision or --top, not both.")
    if precision is not None and not (isinstance(precision, Real) and 0 < precision < 1):
        raise InputError("--precision is a share above 0 and below 1, such as 0.9.")
    if top is not None and not (isinstance(top, Integral) and top >= 1):
        raise InputError("--top must be a whole number, at least 1.")


@dataclass(repr=False, eq=False)
class TrainedModel:
    """One of a run's models, fitted on all of its documents. `icdbench.load_model` gives one.

    Attributes
    ----------
    run : Run
    cell : Cell
        The model's name in the run.
    path : Path
        The file that it is stored in.
    """

    run: Run
    cell: Cell
    path: Path
    suite: Suite
    stored: StoredModel
    scorer: Scorer

    def __repr__(self) -> str:
        return f"<TrainedModel {self.name} of {str(self.run.path)!r}, {len(self.labels):,} labels>"

    @property
    def name(self) -> str:
        """Such as naive/text/recommended."""
        return "/".join(self.cell[1:])

    @property
    def labels(self) -> list[str]:
        """The labels that it scores."""
        return self.stored.labels

    def suggest(
        self, text: str, *, precision: float | None = None, top: int | None = None
    ) -> pd.DataFrame:
        """Rank the codes for one note, or for an encounter's notes run together.

        Parameters
        ----------
        text : str
        precision : float, optional
            Give the codes above the threshold that had this precision on held-out encounters.
        top : int, optional
            Give this many codes. With neither, those that the model predicts are given.

        Returns
        -------
        pandas.DataFrame
            ``rank``, ``code``, ``title``, ``score`` and ``evidence``, which is
            ``text[start:end]``. Where no words speak for a code, ``start`` and ``end`` are empty.

        Raises
        ------
        InputError
            If no threshold had that precision.
        """
        if not isinstance(text, str):
            raise InputError(
                f"`text` must be a str, not {type(text).__name__}. For many notes, call "
                "icdbench.suggest(run, data)."
            )
        if len(text) > MAX_NOTE_BYTES:
            raise InputError(f"The text is over the limit of {MAX_NOTE_BYTES:,} characters.")
        pairs = self.choose(self.scorer.score([text]), precision, top)
        return self.describe(pairs, [text]).drop(columns="row")

    def threshold_for(self, precision: float) -> float:
        """The threshold at which held-out suggestions had this `precision`."""
        return float(THRESHOLDS[self.place_for(precision)])

    def place_for(self, precision: float) -> int:
        """Where that threshold is in the arrays of `held_out`."""
        if self.held_out is None:
            raise InputError(
                f"The run has no held-out probabilities of {self.name} to choose a threshold by. "
                f"Repeat `icdbench run` with --classifier {self.cell.classifier}, or use --top."
            )
        place = self.held_out.place_for(precision)
        if place is None:
            best = floor(100 * self.held_out.cautious_precision.max()) / 100
            advice = f"Ask for {best} or less, or use --top." if best else "Use --top."
            raise InputError(
                f"No threshold gave a precision of {precision} on the run's "
                f"{self.held_out.documents:,} held-out documents. {advice}"
            )
        return place

    @cached_property
    def held_out(self) -> Counts | None:
        """How suggestions fared on the run's held-out documents; None if it did not score them."""
        return held_out_counts(self.run, self.cell) if self.cell in self.run.cells else None

    def predictions(self, answers: Answers) -> np.ndarray:
        """Which labels are predicted: above the run's threshold, or else as the model decides."""
        record = self.run.records.get(self.cell)
        if record and NEW_NOTES in record.thresholds:
            return np.asarray(answers.scores > record.thresholds[NEW_NOTES])
        return answers.predictions

    def choose(self, answers: Answers, precision: float | None, top: int | None) -> Pairs:
        """The suggestions among some documents' `answers`, as `suggest` chooses them."""
        check_choice(precision, top)
        self.require_probabilities()
        if precision is not None:
            return ranked_pairs(answers.scores, self.conflicting, self.threshold_for(precision))
        scores = answers.scores if top else answers.scores * self.predictions(answers)
        return ranked_pairs(scores, self.conflicting, top=top or MOST_SUGGESTIONS)

    def require_probabilities(self) -> None:
        """Refuse a model whose scores are margins or votes."""
        if not self.scorer.gives_probabilities:
            raise InputError(
                f"The scores of {self.name} are not probabilities. Use `icdbench predict` for it, "
                "or a model such as recommended."
            )

    def describe(self, pairs: Pairs, texts: list[str]) -> pd.DataFrame:
        """The table of `suggest` for the `pairs` of some `texts`, with the ``row`` of each."""
        with self.scorer.explainer() as explainer:
            found = find_evidence(explainer, texts, pairs.rows, pairs.labels, self.boilerplate)
            spans = [(each.start, each.end) if each else (-1, -1) for _, each in found]
        start, end = np.array(spans, np.int64).reshape(-1, 2).T
        quoted = [texts[row][a:b] for row, (a, b) in zip(pairs.rows.tolist(), spans, strict=True)]
        return pd.DataFrame(
            {
                "row": pairs.rows,
                "rank": np.arange(len(spans)) - np.searchsorted(pairs.rows, pairs.rows) + 1,
                "code": self.descriptions["spelling"].array.take(pairs.labels),
                "title": self.descriptions["title"].array.take(pairs.labels),
                "score": pairs.scores.round(6),
                "evidence": pd.array(quoted, dtype="str"),
                "start": pd.arrays.IntegerArray(start, start < 0),
                "end": pd.arrays.IntegerArray(end, start < 0),
            }
        )

    def was_trained_on(self, note_set: NoteSet) -> np.ndarray:
        """Whether each document of a `note_set` was among the training documents."""
        trained = self.run.documents.iloc[: self.run.summary["documents"]]
        return was_trained_on(note_set, trained, self.stored.site.digests)

    @property
    def cases(self) -> np.ndarray:
        """How many training documents have each label."""
        return np.array(list(self.run.summary["labels"].values()))

    @property
    def has_plain_labels(self) -> bool:
        """Whether its labels are not ICD codes, whatever they look like."""
        return self.suite.data.code_system == "none"

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """Each label's ``spelling`` and ``title``."""
        return describe_labels(self.labels, self.has_plain_labels)

    @cached_property
    def conflicting(self) -> sparse.csr_array:
        """Which labels do not go together."""
        return conflict_matrix(self.labels, self.has_plain_labels)

    @cached_property
    def boilerplate(self) -> Boilerplate:
        """The stock lines of its training notes."""
        return Boilerplate(self.stored.site.boilerplate)

    @property
    def remarks(self) -> list[str]:
        """What a reader of its scores should know."""
        remarks = []
        if self.run.manifest.data.synthetic:
            remarks.append("The model learned from synthetic data.")
        if self.cell not in self.run.cells:
            remarks.append("The run has not evaluated this model.")
        return remarks
