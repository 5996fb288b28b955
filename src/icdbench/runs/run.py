"""Reading a run folder."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.errors import InputError, unknown
from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.catalogue import ALL, MACRO_METRICS, find_metric
from icdbench.files import RUNS, read_json
from icdbench.registry import TEXT
from icdbench.runs.answer_key import ScoringRules
from icdbench.runs.manifest import read_manifest as read_manifest
from icdbench.runs.names import named, short_names
from icdbench.runs.opening import changed_files, open_contents, read_shared
from icdbench.runs.places import MANIFEST, ORIGINALS, SHAREABLE, has_private
from icdbench.runs.records import (
    CELL_COLUMNS,
    CV,
    OUTSIDE,
    Cell,
    CellRecord,
    Manifest,
    Scores,
    belongs,
)
from icdbench.runs.recovery import Recovery
from icdbench.runs.rows import with_numbers
from icdbench.runs.score_files import read_scored_rows, read_scores
from icdbench.runs.truth import read_truth
from icdbench.runs.withholding import RareLabels, rare_labels

IDS = ["document_id", "patient_id", "encounter_id"]


def latest_run() -> Path:
    """The run last written in runs/ or in the current folder."""
    written = {}
    for folder in [*RUNS.glob("*/"), *Path().glob("*/")]:
        with suppress(OSError):  # not a run, or not ours to read
            if has_private(folder) or (folder / SHAREABLE["results"]).exists():
                shared = folder / MANIFEST
                manifest = shared if shared.exists() else folder / ORIGINALS / MANIFEST
                written[folder] = manifest.stat().st_mtime_ns
    if not written:
        raise InputError("There is no run in runs/. Name a run folder, or start `icdbench run`.")
    return max(written, key=written.__getitem__)


class Run:
    """A finished run, read lazily from its folder.

    It has every label, including those that the shareable files leave out. A copy without
    private/ has what those files hold.

    Parameters
    ----------
    path : str or Path
        The run folder. Files of it that were cut short, edited or deleted are restored.

    Attributes
    ----------
    manifest : Manifest
    suite : Suite
    records : dict
        The `CellRecord` of each cell, failed ones included.
    problems : list of str
        The steps that failed in the call that returned this run.
    """

    def __init__(self, path: str | Path) -> None:
        self._start(Path(path), read_manifest(Path(path)))
        if not self.manifest.cells:
            raise InputError(f"The run in {path} has not finished. Repeat its `icdbench run`.")
        if has_private(self.path) and changed_files(self.path, self.manifest):
            self._opened = open_contents(self.path)

    def _start(self, path: Path, manifest: Manifest) -> None:
        self.path, self.private = path, path / "private"
        self.manifest, self.suite = manifest, manifest.suite
        self.records: dict[Cell, CellRecord] = {record.cell: record for record in manifest.cells}
        self.problems: list[str] = []
        self.whole: Run = self  # what tests between models use, even for a `SharedRun`
        self._main_results: dict[tuple[str, str], pd.DataFrame] = {}

    def __repr__(self) -> str:
        models = {cell[1:] for cell in self.distinct}
        failed = f", {len(self.failed)} failed" if self.failed else ""
        return (
            f"<Run {str(self.path)!r}: {self.suite.name} on {self.manifest.dataset}, "
            f"models: {len(models)}{failed}; see .leaderboard, .results and .scores(name)>"
        )

    @property
    def cells(self) -> list[Cell]:
        """The cells that finished, in the suite's order."""
        return [cell for cell, record in self.records.items() if not record.error]

    @property
    def failed(self) -> dict[Cell, str]:
        """The error of each cell that failed."""
        return {cell: record.error for cell, record in self.records.items() if record.error}

    @cached_property
    def distinct(self) -> list[Cell]:
        """`cells` without a cohort's repeats of one computation (no-op merging, `majority`)."""
        return self.without_repeats(self.cells)

    @cached_property
    def models(self) -> list[Cell]:
        """The `distinct` cells of the whole cohort."""
        return [cell for cell in self.distinct if cell.cohort == self.cohorts[-1]]

    def cell(self, name: str | Cell) -> Cell:
        """The finished model that a name stands for.

        Parameters
        ----------
        name : str or Cell
            Any parts of ``cohort/aggregation/embedding/classifier``, in that order, such as
            "logreg" or "tfidf/logreg". Without a cohort, the whole one is meant.

        Raises
        ------
        InputError
            If the name fits no model, several, or one that failed.
        """
        if isinstance(name, Cell):
            if name in self.cells:
                return name
            name = name.name
        if not isinstance(name, str):
            raise InputError(f"Name a model by text, such as 'logreg', not {type(name).__name__}.")
        found = named(self.cells, name)
        if not found:
            if named(list(self.failed), name):
                raise InputError(f"The model '{name}' failed in this run. See private/errors.log.")
            raise unknown("model", name, short_names(self.distinct))
        cohort = max((cell.cohort for cell in found), key=self.cohorts.index)
        found = self.without_repeats(cell for cell in found if cell.cohort == cohort)
        if len(found) > 1:
            choices = ", ".join(cell.name.removeprefix(f"{cohort}/") for cell in found)
            raise InputError(f"'{name}' fits {len(found)} models. Choose from: {choices}.")
        return found[0]

    def ranked(
        self,
        cells: Iterable[Cell] | None = None,
        split: str | None = None,
        metric: str | None = None,
        label: str = ALL,
    ) -> list[Cell]:
        """Distinct models, best first. Ties keep the suite's order, and undefined values come last.

        Parameters
        ----------
        cells : iterable of Cell, optional
            By default, the whole cohort's.
        split : str, optional
            "cv", "validation", "test" or "transfer"; by default, the headline split.
        metric : str, optional
            By default, the suite's.
        label : str
            A label's name, for a per-label metric.
        """
        metric = metric or self.suite.stats.metric
        sign = -1 if find_metric(metric).higher_is_better else 1
        rows = self.main_results(metric, split)
        values = rows[rows["label"] == label].groupby(CELL_COLUMNS)["value"].mean().dropna()
        wanted = set(self.models if cells is None else cells)
        distinct = self.without_repeats(cell for cell in self.cells if cell in wanted)
        return sorted(distinct, key=lambda cell: sign * values[cell] if cell in values else np.inf)

    def main_results(self, metric: str, split: str | None = None) -> pd.DataFrame:
        """A metric's rows of `results`, without searches and training bootstraps.

        Parameters
        ----------
        metric : str
        split : str, optional
            By default, the headline split. "cv" gives the rows of every fold.
        """
        split = split or self.headline_split
        if (metric, split) not in self._main_results:
            rows = self.results[self.results["metric"] == metric]
            stored = [name for name in rows["split"].unique() if belongs(name, split)]
            main = rows["split"].isin(stored) & (rows["variant"] == "") & (rows["resample"] == "")
            self._main_results[metric, split] = rows[main]
        return self._main_results[metric, split]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The whole cohort's distinct models on the headline split, best first.

        The columns are ``rank``, ``name`` (as `scores` and ``compare`` take it), ``title``, the
        suite's metric, ``low`` and ``high`` (its 95% interval), and every other metric. With
        several seeds, values are means over them, and ``sd`` is that of the suite's metric.
        """
        cells, lead = self.ranked(), self.suite.stats.metric
        rows = self.intervals
        rows = rows[(rows["split"] == self.headline_split) & (rows["label"] == ALL)]
        estimates = rows.set_index([*CELL_COLUMNS, "metric"])

        def column(metric: str, name: str = "value") -> np.ndarray:
            return estimates[name].reindex([(*cell, metric) for cell in cells]).to_numpy()

        table = pd.DataFrame(
            {
                "rank": np.arange(1, len(cells) + 1),
                "name": [self._shortest_name(cell) for cell in cells],
                "title": [self.title(cell) for cell in cells],
                lead: column(lead),
                "low": column(lead, "low"),
                "high": column(lead, "high"),
            }
        )
        seeds = self.seed_results
        if not seeds.empty:
            seeds = seeds[(seeds["split"] == self.headline_split) & (seeds["metric"] == lead)]
            table["sd"] = seeds.groupby(CELL_COLUMNS)["value"].std().reindex(cells).to_numpy()
        metrics = dict.fromkeys([*MACRO_METRICS, *rows["metric"]])
        return table.assign(**{metric: column(metric) for metric in metrics})

    def _shortest_name(self, cell: Cell) -> str:
        cohort = [other for other in self.cells if other.cohort == cell.cohort]
        for name in (cell.classifier, "/".join(cell[2:]), "/".join(cell[1:])):
            if len(self.without_repeats(named(cohort, name))) == 1:
                return name
        return cell.name

    def computation(self, cell: Cell) -> tuple[str, str, str]:
        """Equal for cells that are one model under several names."""
        return cell.cohort, cell.classifier, self.records[cell].key

    def without_repeats(self, cells: Iterable[Cell]) -> list[Cell]:
        """The first of `cells` for each `computation`."""
        first: dict[tuple[str, str, str], Cell] = {}
        for cell in cells:
            first.setdefault(self.computation(cell), cell)
        return list(first.values())

    @property
    def cohorts(self) -> list[str]:
        """Smallest first; the last is the whole."""
        return [name for name in self.summary["cohorts"] if name != "transfer"]

    @property
    def headline_split(self) -> str:
        """The split that ranks the models: "cv", "test", or "validation" if there is no test."""
        if self.suite.evaluation.design == "cv":
            return CV
        has_test = "test" in self.summary["cohorts"][self.cohorts[-1]]["splits"]
        return "test" if has_test or not self.suite.evaluation.refit else "validation"

    @cached_property
    def results(self) -> pd.DataFrame:
        """The rows of results.csv: every metric of every cell, split and label."""
        return with_numbers(self._part("results"))

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """The rows of intervals.csv: bootstrap intervals. Split "cv" is the mean over the folds."""
        return with_numbers(self._part("intervals"))

    @cached_property
    def seed_results(self) -> pd.DataFrame:
        """The rows of seeds.csv: each seed's value, for the models that have several seeds."""
        return with_numbers(self._part("seeds")).astype({"seed": int})

    def seeds(self, model: str | Cell) -> list[int]:
        """The seeds of a `model`, named as for `cell`. There is one if it was fitted once."""
        return list(self.records[self.cell(model)].seeds) or self.suite.model_seeds[:1]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The counts of summary.json."""
        return dict(self._part("summary"))

    @property
    def restored(self) -> list[str]:
        """The files that had been changed or deleted, and were written again on opening."""
        return self._opened.damaged if has_private(self.path) else []

    @cached_property
    def _opened(self) -> Recovery:
        return open_contents(self.path)

    def _part(self, name: str) -> Any:
        if not has_private(self.path):
            return read_shared(self.path, self.manifest, name)
        contents = self._opened.contents
        return contents.summary if name == "summary" else contents.rows[name]

    @property
    def labels(self) -> list[str]:
        """The labels' names, in the order of the columns of `truth` and `scores`."""
        return list(self.summary["labels"])

    @cached_property
    def label_columns(self) -> dict[str, int]:
        """Each label's column in `truth` and `scores`."""
        columns = {label: column for column, label in enumerate(self.whole.labels)}
        return {label: columns[label] for label in self.labels}

    @cached_property
    def rare(self) -> RareLabels:
        """The labels that the shareable files leave out."""
        return rare_labels(self.manifest, self.labels, self.documents, self.sparse_truth)

    def packages(self, model: str | Cell) -> dict[str, str]:
        """The package versions that a `model`, named as for `cell`, was computed with."""
        return self.records[self.cell(model)].packages or self.manifest.packages

    @cached_property
    def documents(self) -> pd.DataFrame:
        """Ids of each document, and its split in each cohort. Transfer documents come last."""
        return pd.read_parquet(self.stored("documents.parquet"))

    @cached_property
    def groups(self) -> np.ndarray:
        """For each document, the number of the group that splits and bootstraps keep whole."""
        return self.documents["group_number"].to_numpy()

    @cached_property
    def sparse_truth(self) -> sparse.csr_array:
        """Which labels each document has."""
        self.stored("documents.parquet")
        return read_truth(self.path)

    @cached_property
    def truth(self) -> np.ndarray:
        """`sparse_truth` as a plain array, which takes a byte for each document and label."""
        return np.asarray(self.sparse_truth.toarray())

    def answer_key(self, cohort: str | None = None) -> AnswerKey:
        """What the models of a `cohort`, by default the whole one, are scored against."""
        run = self.whole
        rules = ScoringRules.of(run.suite, cohort or run.cohorts[-1])
        return rules.answer_key(run.documents, run.sparse_truth, run.labels)

    def scores(
        self, model: str | Cell, split: str | None = None, seed: int | None = None
    ) -> dict[str, Scores]:
        """A model's output, by the name of each split that it scored.

        Parameters
        ----------
        model : str or Cell
            See `cell`.
        split : str, optional
            Only this one: "fold-1"..., "validation", "test", "transfer", or "cv" for every fold.
        seed : int, optional
            One of the model's `seeds`; by default, the first.

        Returns
        -------
        dict of Scores
            Each has ``rows`` (of `documents` and `truth`), ``scores`` and ``predictions``.

        Raises
        ------
        InputError
            For an unknown model or seed, or a split that it did not score.
        """
        seeds, files = self.seeds(model), self.records[self.cell(model)].score_files
        if seed is not None and seed not in seeds:
            raise InputError(f"This model has no seed {seed!r}. Its seeds are {seeds}.")
        return read_scores(self.path, files[0 if seed is None else seeds.index(seed)], split)

    def scored_rows(self, model: str | Cell) -> dict[str, np.ndarray]:
        """The ``rows`` of each split of a `model`'s `scores`, without reading the scores."""
        return read_scored_rows(self.path, self.records[self.cell(model)].score_files[0])

    def score_table(
        self, model: str | Cell, split: str | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """A model's scores as one table, with a row for each document that it scored.

        Parameters
        ----------
        model, split, seed
            As for `scores`.

        Returns
        -------
        pandas.DataFrame
            ``document_id``, ``patient_id``, ``encounter_id``, ``split``, and a column for each
            label. The index is the row of `documents` and `truth`.
        """
        tables = []
        for name, scored in self.scores(model, split, seed).items():
            ids = self.documents[IDS].iloc[scored.rows].assign(split=name)
            scores = pd.DataFrame(scored.scores, index=ids.index, columns=self.whole.labels)
            tables.append(pd.concat([ids, scores], axis=1))
        return pd.concat(tables).sort_index()

    def detail(self, name: str) -> Any:
        """What the report needs from the notes, or None where the run has none by that name."""
        path = self.private / "details" / f"{name}.json"
        return read_json(path) if path.exists() else None

    def title(self, cell: Cell) -> str:
        """A cell's name for readers, with only the parts that tell it from the run's others."""
        record = self.records[cell]
        title = record.titles["classifier"]
        if record.blind or cell.embedding == OUTSIDE:
            return title
        if cell.embedding != TEXT:
            title = f"{record.titles['embedding']} + {title}"
        twins = (r for r in self.records.values() if r.cell[2:] == cell[2:])
        if any(twin.cell.cohort == cell.cohort and twin.key != record.key for twin in twins):
            title += f" ({record.titles['aggregation'].lower()})"
        return title

    def stored(self, name: str) -> Path:
        """A file under private/, which a shared copy of the run may lack."""
        path = self.private / name
        if not path.exists():
            raise InputError(f"{self.path} lacks private/{name}. Use the whole run folder.")
        return path
