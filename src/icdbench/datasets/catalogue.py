"""The built-in data sets."""

import tomllib
from importlib.resources import files
from typing import Any, Literal

from icdbench.settings import Settings


class DatasetInfo(Settings):
    """A data set's credit, and the ``cohort`` and ``labels`` settings that define it."""

    title: str
    citation: str
    version: str
    synthetic: Literal["nursing", "outpatient", "discharge"]
    cohort: dict[str, Any]
    labels: dict[str, Any]


_TABLES = tomllib.loads((files("icdbench.datasets") / "catalogue.toml").read_text("utf-8"))
DATASETS = {name: DatasetInfo(**table) for name, table in _TABLES.items()}
