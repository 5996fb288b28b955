"""A recipe for an estimator, which a worker can build and a cache key can name."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sklearn.base import clone

from icdbench.errors import InputError, unknown
from icdbench.parameters import Checked
from icdbench.registry import Kind
from icdbench.runner.fingerprints import files_under, fingerprint, fingerprint_files
from icdbench.runner.plugins import Location, load, locate
from icdbench.suites.schema import Suite

METHODS: dict[Kind, tuple[str, ...]] = {
    "aggregation": ("fit", "keep"),
    "embedding": ("fit", "transform"),
    "classifier": ("fit", "predict or predict_proba or decision_function"),
}
# Parameters of our own estimators that the runner fills in.
SUPPLIED = ("random_state", "labels", "vectors", "text")


@dataclass(frozen=True)
class Blueprint:
    location: Location
    arguments: dict[str, Any]

    @cached_property
    def key(self) -> str:
        # An argument may name a file or folder, such as a language model's.
        paths = [Path(v) for v in self.arguments.values() if isinstance(v, str) and "/" in v]
        inputs = [fingerprint_files(files_under(path)) for path in paths if path.exists()]
        return fingerprint([self.location.target, self.location.code, self.arguments, inputs])

    @property
    def ours(self) -> bool:
        return not self.location.code

    def build(self, seed: int = 0, **supplied: Any) -> Any:
        """A fresh estimator. `seed` goes to each `random_state` that the user left open."""
        source = load(self.location)
        if isinstance(source, type) or not hasattr(source, "fit"):
            estimator = source(**self.arguments)
        else:
            estimator = clone(source).set_params(**self.arguments)
        parameters = estimator.get_params()
        seeds = {
            name: seed
            for name, value in parameters.items()
            if name.rpartition("__")[2] == "random_state" and (value is None or self.ours)
        }
        wanted = {name: v for name, v in supplied.items() if self.ours and name in parameters}
        return estimator.set_params(
            **{name: v for name, v in (seeds | wanted).items() if name not in self.arguments}
        )


class Part:
    """A named component of a suite, checked as far as it can be without data."""

    def __init__(self, suite: Suite, kind: Kind, name: str, folders: Sequence[Path]) -> None:
        self.kind, self.name = kind, name
        self.component = suite.component(kind, name)
        location = locate(str(self.component.use), folders)
        self.blueprint = Blueprint(location, self.component.arguments)
        self.estimator = self._checked()

    def _checked(self) -> Any:
        what = f"The {self.kind} '{self.name}'"
        source = load(self.blueprint.location)
        if isinstance(source, type) and hasattr(source, "_get_param_names"):
            known = source._get_param_names()
            for parameter in self.blueprint.arguments.keys() - known:
                raise unknown(f"parameter of the {self.kind} '{self.name}':", parameter, known)
        try:
            estimator = self.blueprint.build()
            clone(estimator)
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except Exception as error:
            raise InputError(
                f"{what} cannot be built: {error}\nIt must be a scikit-learn estimator: derive it "
                "from sklearn.base.BaseEstimator, and let __init__ only store its parameters."
            ) from None
        if isinstance(estimator, Checked):
            estimator._check_settings()
        for method in METHODS[self.kind]:
            if not any(hasattr(estimator, name) for name in method.split(" or ")):
                raise InputError(f"{what} has no method {method}, which every {self.kind} needs.")
        return estimator

    def trait(self, name: str) -> Any:
        return getattr(self.estimator, name, None)

    @property
    def parameters(self) -> dict[str, Any]:
        """The plain-valued parameters, defaults included, for the manifest."""
        given = self.estimator.get_params(deep=False) | self.blueprint.arguments
        return {
            name: value
            for name, value in sorted(given.items())
            if name not in SUPPLIED and _is_plain(value)
        }


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
