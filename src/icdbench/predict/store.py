"""A fitted model as one .npz file: plain arrays, and a JSON header.

Nothing in it is pickled, and it names no code: the run says which estimators take on its state.
"""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from icdbench.engine.fingerprints import package_versions
from icdbench.errors import InputError
from icdbench.files import atomic
from icdbench.interpret.flags import NO_WEIGHTS
from icdbench.registry import KINDS
from icdbench.text.settings import TextSettings

FORMAT = 2
_DAMAGE = (AttributeError, BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error)
_FORMAT_1_EMBEDDING_ARRAYS = ("document_frequency_",)
_SITE = "site"


class Site(NamedTuple):
    """What was learned of the training notes, besides the model. Older files have none of it.

    Attributes
    ----------
    boilerplate : ndarray of uint64
        The digests of their stock lines.
    flag_weights : ndarray
        What a negated, historical or family mention is worth.
    digests : ndarray of uint64
        Those of the training documents.
    """

    boilerplate: np.ndarray = np.empty(0, np.uint64)
    flag_weights: np.ndarray = NO_WEIGHTS
    digests: np.ndarray = np.empty(0, np.uint64)


@dataclass(frozen=True, repr=False)  # the default repr would print words of the notes
class StoredModel:
    """What scoring needs besides the estimators' code.

    Attributes
    ----------
    labels : list of str
    text : TextSettings
    states : dict
        By kind, what each estimator's ``save_state`` returned. A classifier of text has no
        embedding.
    language : str or None
        That of the training notes: "" if it could not be told, and None if it was not recorded.
    site : Site
    """

    labels: list[str]
    text: TextSettings
    states: dict[str, dict[str, Any]]
    language: str | None
    site: Site = field(default_factory=Site)


def save_model(model: StoredModel, path: Path) -> None:
    """Write a model to `path`. Each value of a state must be an array or fit into JSON."""
    arrays: dict[str, Any] = {f"{_SITE}/{name}": v for name, v in model.site._asdict().items()}
    values: dict[str, dict[str, Any]] = {kind: {} for kind in model.states}
    for kind, state in model.states.items():
        for name, value in state.items():
            if isinstance(value, np.ndarray):
                arrays[f"{kind}/{name}"] = value
            else:
                values[kind][name] = value.item() if isinstance(value, np.generic) else value
    header = {
        "format": FORMAT,
        "packages": package_versions(),
        "labels": model.labels,
        "text": model.text.model_dump(),
        "language": model.language,
        "values": values,
    }
    try:
        with atomic(path) as partial:
            encoded = np.bytes_(json.dumps(header).encode())
            np.savez(partial, allow_pickle=False, header=encoded, **arrays)
    except (TypeError, ValueError):
        raise InputError(
            "save_state() must return a dict of NumPy arrays of numbers or strings, and of values "
            "that fit into JSON."
        ) from None


def load_model(path: Path) -> StoredModel:
    """Open a stored model, of this format or an earlier one."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as content:
            header = json.loads(content["header"].item())
            if header["format"] <= FORMAT:
                arrays = {name: content[name] for name in content if name != "header"}
                if header["format"] == 1:
                    header, arrays = _from_format_1(header, arrays)
                return _assemble(header, arrays)
    except _DAMAGE:
        raise InputError(
            f"{path} is damaged, or is not a model. Delete it, and the model is fitted again."
        ) from None
    raise InputError(f"{path} was written by a newer icdbench. Upgrade to open it.")


def _assemble(header: dict[str, Any], arrays: dict[str, Any]) -> StoredModel:
    states = header["values"] | {_SITE: {}}
    for place, array in arrays.items():
        kind, _, name = place.partition("/")
        states[kind][name] = array
    site, text = Site(**states.pop(_SITE)), TextSettings(**header["text"])
    return StoredModel(header["labels"], text, states, header["language"], site)


def _from_format_1(
    header: dict[str, Any], arrays: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Format 1 also named each class and its parameters, and did not say whose an array is."""
    values = {}
    for kind in KINDS:
        if header[kind] is not None:
            values[kind] = {
                k: v for k, v in header[kind].items() if k not in ("class", "parameters")
            }
    if header["classifier"]["class"] == "Recommended":
        values["classifier"]["rules_version_"] = 1
    placed = {}
    for name, array in arrays.items():
        kind = "embedding" if name in _FORMAT_1_EMBEDDING_ARRAYS else "classifier"
        placed[f"{kind}/{name}"] = array
    return header | {"values": values, "language": None}, placed
