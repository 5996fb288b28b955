"""The built-in data sets, and whom a report credits for the data."""

import tomllib
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from icdbench.settings import Settings


class SourceInfo(Settings):
    """Whose data a layout holds. `name` is for messages, and `notes` for titles."""

    name: str
    notes: str
    citation: str
    version: str


class StandardInfo(Settings):
    """What a published task fixes besides its cohort and labels. Empty or 0 fixes nothing."""

    evaluation: dict[str, Any]
    release: str = ""
    labels: int = 0  # how many


class DatasetInfo(Settings):
    """A data set: a cohort and a label scheme, made for one layout and usable on any.

    Attributes
    ----------
    title
        The notes, a comma, and the labels.
    layout
        The source that it was made for, one of `SOURCES`.
    citation, version
        That source's, unless the data set gives its own. Reports use `credit`.
    synthetic
        What stands in when there is no data.
    cohort, labels
        The settings that define it.
    language
        That of the texts to read, where its layout has two.
    standard
        For a published task, what else defines it.
    """

    title: str
    layout: str
    citation: str
    version: str
    synthetic: Literal["nursing", "outpatient", "discharge", "summaries-mimic3", "summaries-mimic4"]
    cohort: dict[str, Any]
    labels: dict[str, Any]
    language: Literal["en", "es"] = "en"
    standard: StandardInfo | None = None


class Credit(NamedTuple):
    """How a report names and cites its data."""

    title: str
    citation: str
    version: str


_TABLES = tomllib.loads((files("icdbench.datasets") / "catalogue.toml").read_text("utf-8"))
SOURCES = {name: SourceInfo(**table) for name, table in _TABLES.pop("sources").items()}


def _dataset(table: dict[str, Any]) -> DatasetInfo:
    inherited = SOURCES[table["layout"]].model_dump(include={"citation", "version"})
    return DatasetInfo(**inherited | table)


DATASETS = {name: _dataset(table) for name, table in _TABLES.items()}


def credit(dataset: str, layout: str | None, release: str = "") -> Credit:
    """The title, citation and version of the data that were actually read.

    Parameters
    ----------
    dataset : str
        One of `DATASETS`.
    layout : str or None
        The name of the files' layout; None for synthetic files, which stand in for the data set.
    release : str, optional
        The release that the files are from, if known.
    """
    info = DATASETS[dataset]
    if layout is None or layout == info.layout:
        return Credit(info.title, info.citation, release or info.version)
    source, labels = SOURCES[layout], info.title.partition(", ")[2]
    return Credit(f"{source.notes}, {labels}", source.citation, release or source.version)
