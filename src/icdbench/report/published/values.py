"""Reading the files of this folder. Each is named after its paper's key in references.bib."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from icdbench.runs.run import Run

_FOLDER = Path(__file__).parent


def published_results(name: str) -> pd.DataFrame:
    """A paper's results. An empty value could not be read in the paper."""
    return pd.read_csv(_FOLDER / f"{name}.csv")


def paper(run: Run) -> dict[str, Any]:
    """The counts and settings of the paper that the run's suite follows; empty if it has none."""
    files = {path.stem: path for path in _FOLDER.glob("*.toml")}
    path = files.get(run.suite.reference)
    return tomllib.loads(path.read_text(encoding="utf-8")) if path else {}


def on_papers_data(run: Run) -> bool:
    """Whether the run read the very notes that its paper did, going by their source and number."""
    source, data = paper(run).get("source"), run.manifest.data
    if source is None or data.synthetic or data.layout != source["layout"]:
        return False
    return any(step["notes"] == source["notes"] for step in run.whole.summary["funnel"])
