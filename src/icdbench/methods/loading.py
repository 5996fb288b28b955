"""From a name and its settings to a checked aggregation, embedding or classifier."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from icdbench.engine.fingerprints import fingerprint
from icdbench.engine.step import Cost
from icdbench.errors import InputError, unknown
from icdbench.methods.contract import Contract, covers, declared_contract
from icdbench.methods.costs import Workload, forecast_cost
from icdbench.methods.named_files import fingerprint_named_files
from icdbench.methods.objects import capture
from icdbench.methods.origins import Origin, locate
from icdbench.methods.recipe import Recipe, instantiate
from icdbench.methods.wrapping import (
    possible_contracts,
    try_embedding,
    wrap_on_samples,
    wrap_transformer,
)
from icdbench.parameters import Checked
from icdbench.registry import Kind

# In a suite's `use`, this prefix and a name stand for an object that Python passed in.
OBJECT = "<object>:"

_REQUIRED: dict[Kind, tuple[str, ...]] = {
    "aggregation": ("fit", "keep"),
    "embedding": ("fit", "transform"),
    "classifier": ("fit", "predict or predict_proba or decision_function"),
}
_FILLED_IN = ("random_state", "labels", "vectors")


@dataclass(frozen=True)
class Method:
    """An aggregation, embedding or classifier, checked as far as it can be without data.

    Attributes
    ----------
    kind, name : str
    recipe : Recipe
    estimator : object
        An unfitted one, to ask questions of.
    definition : str
        Changes with its parameters, the user's code behind it, and the files that it names.
    undecided : list of Contract
        The ways of calling it, if only real data can show which is right.
    """

    kind: Kind
    name: str
    recipe: Recipe
    estimator: Any
    definition: str
    undecided: list[Contract]

    @property
    def contract(self) -> Contract:
        return self.recipe.contract

    @property
    def can_be_saved(self) -> bool:
        """Whether it can be stored as plain arrays, and score again from those."""
        contract = self.contract
        stands_alone = contract.labels == "all" and not contract.members
        return stands_alone and covers(self.estimator, "save_state", "fit")

    @property
    def takes_seed(self) -> bool:
        """Whether the run's seed reaches it, so that another seed can give another fit."""
        with self.recipe.origin.active():
            return bool(self.recipe.open_seeds(self.estimator))

    @property
    def parameters(self) -> dict[str, Any]:
        """The plain-valued parameters, defaults included, for the manifest."""
        given = self.estimator.get_params(deep=False) | self.recipe.arguments
        return {
            name: value
            for name, value in sorted(given.items())
            if name not in _FILLED_IN and _is_plain(value)
        }

    def cost(self, workload: Workload) -> Cost:
        with self.recipe.origin.active():
            return forecast_cost(self.kind, self.estimator, self.contract, workload)


class MethodLoader:
    """Loads methods, and reads the code behind each just once.

    Parameters
    ----------
    folders : sequence of Path
        Where users' files are looked for.
    objects : mapping
        The Python object behind each `use` that starts with `OBJECT`.
    """

    def __init__(self, folders: Sequence[Path], objects: Mapping[str, Any] | None = None) -> None:
        self.folders, self._objects = list(folders), dict(objects or {})
        self._origins: dict[str, Origin] = {}
        self._methods: dict[str, Method] = {}

    def load(
        self, kind: Kind, name: str, use: str, arguments: dict[str, Any], on_text: bool = False
    ) -> Method:
        """Build and check a method, or raise InputError.

        Parameters
        ----------
        kind, name : str
        use : str
            ``module:object``, ``file.py:object``, or a key of `objects`.
        arguments : dict
            Its parameters.
        on_text : bool
            The suite says that this classifier takes text.
        """
        request = repr((kind, name, use, arguments, on_text))
        if request not in self._methods:
            try:
                origin = self._origin(use)
                with origin.active():
                    self._methods[request] = _method(kind, name, origin, arguments, on_text)
            except InputError as error:
                raise InputError(f"The {kind} '{name}' cannot be used. {error}") from None
        return self._methods[request]

    def _origin(self, use: str) -> Origin:
        if use not in self._origins:
            if use in self._objects:
                self._origins[use] = capture(self._objects[use])
            elif use.startswith(OBJECT):
                raise InputError("It was given as a Python object. Give that object again.")
            else:
                self._origins[use] = locate(use, self.folders)
        return self._origins[use]


def _method(
    kind: Kind, name: str, origin: Origin, arguments: dict[str, Any], on_text: bool
) -> Method:
    estimator = _checked_estimator(kind, origin.load(), arguments)
    contract, undecided = declared_contract(estimator), []
    if contract is None and kind == "classifier":
        possible = possible_contracts(estimator, on_text)
        contract = wrap_on_samples(estimator, possible)
        if contract is None:
            contract = possible[0]
            undecided = possible if len(possible) > 1 else []
    elif contract is None:
        contract = wrap_transformer(estimator)
        if kind == "embedding":
            try_embedding(clone(estimator))
    elif kind == "classifier":
        if not hasattr(estimator, contract.scoring_method):
            raise InputError(f"Its contract promises {contract.scoring_method}(), which it lacks.")
        if on_text and contract.input == "matrix":
            contract = replace(contract, input="text", rows=False)

    files = fingerprint_named_files(estimator.get_params() | arguments)
    try:
        definition = fingerprint([origin.definition, arguments, files])
    except TypeError:
        raise InputError(
            "Its settings must be numbers, text, lists or tables. To give it other objects, "
            f"pass the estimator itself, as in {kind}s={{'mine': estimator}}."
        ) from None
    recipe = Recipe(origin, arguments, contract, fingerprint([definition, origin.key, contract]))
    return Method(kind, name, recipe, estimator, definition, undecided)


def _checked_estimator(kind: Kind, source: Any, arguments: dict[str, Any]) -> Any:
    if isinstance(source, type) and hasattr(source, "_get_param_names"):
        known = source._get_param_names()
        for parameter in arguments.keys() - known:
            raise unknown("parameter", parameter, known)
    try:
        estimator = instantiate(source, arguments)
        clone(estimator)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except Exception as error:
        raise InputError(
            f"Building it failed: {error}\nIt must be a scikit-learn estimator: derive it from "
            "sklearn.base.BaseEstimator, and let __init__ only store its parameters."
        ) from None
    if isinstance(estimator, Checked):
        estimator._check_settings()
    for required in _REQUIRED[kind]:
        if not any(hasattr(estimator, name) for name in required.split(" or ")):
            raise InputError(f"It has no method {required}, which every {kind} needs.")
    return estimator


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
