"""Reading a run folder."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.errors import InputError
from icdbench.files import RUNS, read_json
from icdbench.registry import TEXT
from icdbench.runs.records import CV, FORMAT, OUTSIDE, Cell, CellRecord, Manifest, Scores, belongs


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
        self.problems: list[str] = []  # the steps that failed in the call that returned this run

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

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

    def scores(self, cell: Cell, only: str | None = None) -> dict[str, Scores]:
        """A cell's output by split: "fold-1"..., "validation", "test", "transfer".

        `only` keeps one split, or with "cv" the folds.
        """
        with np.load(self.stored(f"scores/{self.records[cell].key}.npz")) as arrays:
            stored = dict.fromkeys(name.partition(".")[0] for name in arrays)
            splits = [name for name in stored if only is None or belongs(name, only)]
            return {
                s: Scores(*(arrays[f"{s}.{field}"] for field in Scores._fields)) for s in splits
            }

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
