"""A model as one .npz file: plain arrays, and a JSON header. Nothing in it is pickled.

The file names its classes, but only those in `STORED` are ever built, and only the attributes
listed there are set.
"""

import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.recommended.evidence import Linear
from icdbench.classifiers.recommended.matching import TitleIndex
from icdbench.classifiers.recommended.model import Recommended
from icdbench.embeddings.counts import BagOfWords, TermWeighting, TfIdf
from icdbench.errors import InputError
from icdbench.files import atomic
from icdbench.predict.model import Model
from icdbench.registry import KINDS
from icdbench.runner.fingerprints import package_versions
from icdbench.similarity.aggregation import FuzzyAggregation, NaiveAggregation
from icdbench.text.settings import TextSettings

FORMAT = 1
_VOCABULARY = ("terms_", "document_frequency_", "n_documents_")
# What scoring needs of each class. Nothing about a single training document is among it.
STORED: dict[type, tuple[str, ...]] = {
    NaiveAggregation: (),
    FuzzyAggregation: ("threshold_",),
    BagOfWords: _VOCABULARY,
    TfIdf: _VOCABULARY,
    TermWeighting: _VOCABULARY,
    LogisticOvR: ("coef_", "intercept_", "n_features_in_", "multilabel_"),
    Recommended: (
        *("keywords_", "topic_", "rarity_", "title_index_"),
        *("slopes_", "intercepts_", "thresholds_"),
    ),
}
_TUPLES: dict[str, Any] = {"keywords_": Linear, "topic_": Linear, "title_index_": TitleIndex}
_DAMAGE = (AttributeError, BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error)


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, Any] = {}
    header: dict[str, Any] = {
        "format": FORMAT,
        "packages": package_versions(),
        "labels": model.labels,
        "text": model.text.model_dump(),
    }
    for kind in KINDS:
        header[kind] = _describe(getattr(model, kind), arrays)
    with atomic(path) as partial:
        np.savez(partial, header=np.bytes_(json.dumps(header).encode()), **arrays)


def load_model(path: Path) -> Model:
    """Open a stored model, of this format or an earlier one."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].item())
            if header["format"] <= FORMAT:
                parts = {kind: _rebuild(header[kind], arrays) for kind in KINDS}
                return Model(header["labels"], TextSettings(**header["text"]), **parts)
    except _DAMAGE:
        raise InputError(
            f"{path} is damaged, or is not a model. Delete it, and the model is fitted again."
        ) from None
    raise InputError(f"{path} was written by a newer icdbench. Upgrade to open it.")


def _describe(estimator: Any, arrays: dict[str, Any]) -> dict[str, Any] | None:
    """An estimator's entry in the header. Its arrays are added to `arrays`."""
    if estimator is None:
        return None
    values = {}
    for name in STORED[type(estimator)]:
        value = getattr(estimator, name)
        if name in _TUPLES:
            arrays |= {f"{name}.{field}": array for field, array in value._asdict().items()}
        elif isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            values[name] = value
    return {"class": type(estimator).__name__, "parameters": estimator.get_params(), **values}


def _rebuild(entry: dict[str, Any] | None, arrays: Any) -> Any:
    if entry is None:
        return None
    kind = {known.__name__: known for known in STORED}[entry["class"]]
    estimator = kind(**entry["parameters"])
    for name in STORED[kind]:
        if name in _TUPLES:
            value = _TUPLES[name](*(arrays[f"{name}.{field}"] for field in _TUPLES[name]._fields))
        else:
            value = entry[name] if name in entry else arrays[name]
        setattr(estimator, name, value)
    return estimator
