"""A reproducible benchmark suite for predicting ICD codes from clinical notes.

`run`, `load`, `inspect`, `dry_run`, `write_report`, `compare`, `export`, `add` and `verify` do
what the commands do.
"""

from importlib import import_module
from typing import Any

from icdbench.errors import InputError

_API = ("add", "compare", "dry_run", "export", "inspect", "load", "run", "verify", "write_report")
__all__ = ["InputError", *_API]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `icdbench --help` need not wait for pandas.
    if name in _API:
        return getattr(import_module("icdbench.api"), name)
    raise AttributeError(f"module 'icdbench' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(__all__)
