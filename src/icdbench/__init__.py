"""A reproducible benchmark suite for predicting ICD codes from clinical notes.

Each command has a function here. `icdbench.run` and `icdbench.load` are the ones to start with.
"""

from importlib import import_module
from typing import Any

from icdbench.errors import InputError

_HOMES = {
    **dict.fromkeys(("run", "dry_run", "inspect", "load", "write_report"), "api"),
    **dict.fromkeys(("compare", "export", "add", "verify"), "api"),
    "audit_codes": "audit.workflow",
    "review": "audit.review",
    "score_notes": "predict.scoring",
}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `icdbench --help` need not wait for pandas.
    if name in _HOMES:
        return getattr(import_module(f"icdbench.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'icdbench' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(__all__)
