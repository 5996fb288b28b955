"""A run's stored model, loaded to suggest codes."""

from functools import cached_property, lru_cache
from math import floor
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.codes.descriptions import describe_labels
from icdbench.datasets.note_set import NoteSet
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.errors import InputError
from icdbench.evaluation.operating_points import THRESHOLDS, Counts
from icdbench.evaluation.suggestions import MOST_SUGGESTIONS, Pairs, ranked_pairs
from icdbench.evaluation.thresholds import NEW_NOTES
from icdbench.interpret.boilerplate import Boilerplate
from icdbench.interpret.explaining import find_evidence
from icdbench.methods.calling import Answers
from icdbench.methods.loading import MethodLoader
from icdbench.pipeline.suite_methods import Model, methods_of
from icdbench.predict.applying import Scorer
from icdbench.predict.overlap import was_trained_on
from icdbench.predict.store import load_model
from icdbench.runs.operating_points import conflict_matrix, held_out_counts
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


class TrainedModel:
    """One of a run's models, fitted on all of its documents. `icdbench.load_model` gives one.

    Parameters
    ----------
    run : Run
    cell : Cell
        The model's name in the run.
    path : Path
        The file that it is stored in.
    suite : Suite
        The run's, with the values that its search chose.
    folders : list of Path
        Where the run's plug-ins are.
    """

    def __init__(self, run: Run, cell: Cell, path: Path, suite: Suite, folders: list[Path]) -> None:
        self.run, self.cell, self.path, self.suite = run, cell, path, suite
        self._folders = folders
        self.stored = load_model(path)
        methods = methods_of(suite, MethodLoader(folders), Model(*cell[1:]))
        self.scorer = Scorer(self.stored, {method.kind: method for method in methods})

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it from its file, and only once."""
        suite = self.suite.model_dump_json()
        return _reopened, (self.run.path, self.cell, self.path, suite, tuple(self._folders))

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
        check_choice(precision, top)
        threshold = None if precision is None else self.threshold_for(precision)
        return self.suggest_each([text], threshold, top).drop(columns="row")

    def suggest_each(
        self, texts: list[str], threshold: float | None, top: int | None
    ) -> pd.DataFrame:
        """The tables of `suggest` for some `texts`, as one, with the ``row`` of each text."""
        return self._describe(self.choose(self.score(texts), threshold, top), texts)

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

    def score(self, texts: list[str]) -> Answers:
        """The answers for some `texts`. A label is predicted at the run's threshold, if any."""
        answers, record = self.scorer.score(texts), self.run.records.get(self.cell)
        if record and NEW_NOTES in record.thresholds:
            return Answers(answers.scores, answers.scores > record.thresholds[NEW_NOTES])
        return answers

    def choose(self, answers: Answers, threshold: float | None, top: int | None) -> Pairs:
        """Among some `answers`: those from a `threshold`, the `top` ones, or the predicted."""
        self.require_probabilities()
        if threshold is not None:
            return ranked_pairs(answers.scores, self.conflicting, threshold)
        scores = answers.scores if top else answers.scores * answers.predictions
        return ranked_pairs(scores, self.conflicting, top=top or MOST_SUGGESTIONS)

    def require_probabilities(self) -> None:
        """Refuse a model whose scores are margins or votes."""
        if not self.scorer.gives_probabilities:
            raise InputError(
                f"The scores of {self.name} are not probabilities. Use `icdbench predict` for it, "
                "or a model such as recommended."
            )

    def _describe(self, pairs: Pairs, texts: list[str]) -> pd.DataFrame:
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
        return conflict_matrix(self.run)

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


@lru_cache(maxsize=1)
def _reopened(
    folder: Path, cell: Cell, path: Path, suite: str, folders: tuple[Path, ...]
) -> TrainedModel:
    return TrainedModel(Run(folder), cell, path, Suite.model_validate_json(suite), list(folders))
