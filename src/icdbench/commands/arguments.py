"""The arguments that commands share, checked so that a wrong one is an InputError."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from icdbench.errors import InputError

PathLike = str | os.PathLike[str]
Data: TypeAlias = PathLike | pd.DataFrame
# Names, or a name for each estimator, class, function that returns one, or "module:object".
Methods = str | Sequence[str] | Mapping[str, Any]


class Options(TypedDict, total=False):
    """The keywords of `icdbench.run` that choose the data, the settings and the workers."""

    dataset: str | None
    transfer: Data | None
    vectors: PathLike | None
    out: PathLike | None
    cache: PathLike | None
    aggregations: Methods | None
    embeddings: Methods | None
    classifiers: Methods | None
    protocol: str | None
    settings: Mapping[str, Any] | None
    seed: int | None
    seeds: int | None
    jobs: int | None
    scheduler: str | None
    quick: bool


@dataclass(frozen=True, eq=False, repr=False)  # the default repr would print a DataFrame's notes
class Places:
    """Where a run's inputs and outputs are. `data` is None for the built-in synthetic data."""

    data: Path | pd.DataFrame | None = None
    transfer: Path | pd.DataFrame | None = None
    vectors: Path | None = None
    out: Path | None = None
    cache: Path | None = None

    @classmethod
    def of(
        cls,
        data: Data | None = None,
        transfer: Data | None = None,
        vectors: PathLike | None = None,
        out: PathLike | None = None,
        cache: PathLike | None = None,
    ) -> "Places":
        """From arguments as users give them."""
        return cls(
            None if data is None else as_data(data, "data"),
            None if transfer is None else as_data(transfer, "transfer"),
            None if vectors is None else as_path(vectors, "vectors"),
            None if out is None else as_path(out, "out"),
            None if cache is None else as_path(cache, "cache"),
        )


def as_path(value: Any, name: str) -> Path:
    """The argument called `name`, as a path."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"`{name}` must be a path, not {type(value).__name__}.")
    if value == "":
        raise InputError(f"The path of the {name} is empty. Is a shell variable unset?")
    return Path(value).expanduser()


def as_data(value: Any, name: str) -> Path | pd.DataFrame:
    """The argument called `name`, as a path or a DataFrame."""
    if isinstance(value, pd.DataFrame):
        return value
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"`{name}` must be a path or a DataFrame, not {type(value).__name__}.")
    return as_path(value, name)


def as_settings(value: Any) -> dict[str, Any]:
    """Settings by their dotted names, with NumPy's values and paths as a suite file has them."""
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise InputError("`settings` must be a dict such as {'evaluation.folds': 5}.")
    return {key: _plain(item) for key, item in value.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def as_encoding(value: Any) -> str:
    """The name of one of Python's text encodings."""
    try:
        "a".encode(value)
    except (LookupError, TypeError):
        raise InputError(f"Unknown encoding {value!r}. Try cp1252 or utf-16.") from None
    return str(value)


def check_jobs(jobs: Any) -> None:
    """Refuse a number of worker processes that is not one."""
    if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
        raise InputError("--jobs must be a whole number, at least 1.")
