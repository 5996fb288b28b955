"""Reading a run folder."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.errors import InputError, unknown
from icdbench.evaluation.catalogue import ALL, MACRO_METRICS, find_metric
from icdbench.files import RUNS, read_json
from icdbench.registry import TEXT
from icdbench.runs.names import named, short_names
from icdbench.runs.records import (
    CELL_COLUMNS,
    CV,
    FORMAT,
    OUTSIDE,
    Cell,
    CellRecord,
    Manifest,
    Scores,
    belongs,
)

IDS = ["document_id", "patient_id", "encounter_id"]


def read_manifest(folder: Path) -> Manifest:
    try:
        content = read_json(folder / "manifest.json")
        if content["format"] <= FORMAT:
            return Manifest.model_validate(content)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder} is not a run folder: it has no manifest.json written by `icdbench run`."
        ) from None
    raise InputError(f"{folder} was written by a newer icdbench. Upgrade to open it.")


def latest_run() -> Path:
    """The run last written in runs/ or in the current folder."""
    found = [*RUNS.glob("*/results.csv"), *Path().glob("*/results.csv")]
    if not (found := [path for path in found if path.with_name("manifest.json").exists()]):
        raise InputError("There is no run in runs/. Name a run folder, or start `icdbench run`.")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent


def read_rows(path: Path, numbers: list[str]) -> pd.DataFrame:
    """A results or intervals file: `numbers` are floats, NaN where empty; the rest is text."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    return rows.assign(**{name: rows[name].replace("", "nan").astype(float) for name in numbers})


class Run:
    """A finished run, read lazily from its folder.

    Attributes
    ----------
    results : pandas.DataFrame
        results.csv: every metric of every cell, split and label.
    intervals : pandas.DataFrame
        intervals.csv: bootstrap intervals; split "cv" is the mean over the folds.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.private = self.path / "private"
        self.manifest = read_manifest(self.path)
        self.suite = self.manifest.suite
        if not self.manifest.cells:
            raise InputError(f"The run in {path} has not finished. Repeat its `icdbench run`.")
        self.records: dict[Cell, CellRecord] = {r.cell: r for r in self.manifest.cells}
        self._main_results: dict[tuple[str, str], pd.DataFrame] = {}
        self.problems: list[str] = []  # the steps that failed in the call that returned this run

    def __repr__(self) -> str:
        failed = f", {len(self.failed)} failed" if self.failed else ""
        return (
            f"<Run {str(self.path)!r}: {self.suite.name} on {self.manifest.dataset}, "
            f"models: {len(self.distinct)}{failed}; see .leaderboard, .results and .scores(name)>"
        )

    @property
    def cells(self) -> list[Cell]:
        """The cells that finished, in the suite's order."""
        return [cell for cell, record in self.records.items() if not record.error]

    @property
    def failed(self) -> dict[Cell, str]:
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
        suite's metric, ``low`` and ``high`` (its 95% interval), and the other macro metrics.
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
                "name": short_names(cells),
                "title": [self.title(cell) for cell in cells],
                lead: column(lead),
                "low": column(lead, "low"),
                "high": column(lead, "high"),
            }
        )
        return table.assign(**{metric: column(metric) for metric in MACRO_METRICS})

    def computation(self, cell: Cell) -> tuple[str, str, str]:
        """Equal for cells that are one model under several names."""
        return cell.cohort, cell.classifier, self.records[cell].key

    def without_repeats(self, cells: Iterable[Cell]) -> list[Cell]:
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
        return CV if self.suite.evaluation.design == "cv" else "test"

    @cached_property
    def results(self) -> pd.DataFrame:
        return read_rows(self.path / "results.csv", ["value"])

    @cached_property
    def intervals(self) -> pd.DataFrame:
        return read_rows(self.path / "intervals.csv", ["value", "low", "high", "draws"])

    @cached_property
    def summary(self) -> dict[str, Any]:
        return dict(read_json(self.path / "summary.json"))

    @property
    def labels(self) -> list[str]:
        return list(self.summary["labels"])

    @cached_property
    def documents(self) -> pd.DataFrame:
        """Ids of each document, and its split in each cohort. Transfer documents come last."""
        return pd.read_parquet(self.stored("documents.parquet"))

    @cached_property
    def groups(self) -> np.ndarray:
        """For each document, the number of the group that splits and bootstraps keep whole."""
        return self.documents["group_number"].to_numpy()

    @cached_property
    def truth(self) -> np.ndarray:
        return np.asarray(np.load(self.stored("truth.npy")))

    def scores(self, model: str | Cell, split: str | None = None) -> dict[str, Scores]:
        """A model's output, by the name of each split that it scored.

        Parameters
        ----------
        model : str or Cell
            See `cell`.
        split : str, optional
            Only this one: "fold-1"..., "validation", "test", "transfer", or "cv" for every fold.

        Returns
        -------
        dict of Scores
            Each has ``rows`` (of `documents` and `truth`), ``scores`` and ``predictions``.

        Raises
        ------
        InputError
            For an unknown model, or a split that it did not score.
        """
        key = self.records[self.cell(model)].key
        with np.load(self.stored(f"scores/{key}.npz")) as arrays:
            stored = list(dict.fromkeys(name.partition(".")[0] for name in arrays))
            wanted = [name for name in stored if split is None or belongs(name, split)]
            if split is not None and not wanted:
                has_folds = any(belongs(name, CV) for name in stored)
                raise unknown("split", split, [*stored, CV] if has_folds else stored)
            found = {}
            for name in wanted:
                found[name] = Scores._make(arrays[f"{name}.{field}"] for field in Scores._fields)
        return found

    def score_table(self, model: str | Cell, split: str | None = None) -> pd.DataFrame:
        """A model's scores as one table, with a row for each document that it scored.

        Parameters
        ----------
        model, split
            As for `scores`.

        Returns
        -------
        pandas.DataFrame
            ``document_id``, ``patient_id``, ``encounter_id``, ``split``, and a column for each
            label. The index is the row of `documents` and `truth`.
        """
        tables = []
        for name, scored in self.scores(model, split).items():
            ids = self.documents[IDS].iloc[scored.rows].assign(split=name)
            scores = pd.DataFrame(scored.scores, index=ids.index, columns=self.labels)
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
