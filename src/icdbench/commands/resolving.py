"""From a command's arguments to a suite, and to the loader of its methods."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from icdbench.commands.arguments import Options, PathLike, Places, as_path, as_settings
from icdbench.datasets.layouts import detect
from icdbench.errors import InputError, unknown
from icdbench.methods.loading import OBJECT, MethodLoader
from icdbench.registry import KINDS, Kind
from icdbench.suites.resolve import datasets_of, resolve
from icdbench.suites.schema import Component, Suite


def resolve_suite(suite: PathLike, places: Places, options: Options) -> tuple[Suite, MethodLoader]:
    """The suite with the options laid over it."""
    given: dict[str, Any] = dict(options)
    for name in given.keys() - Options.__annotations__.keys():
        raise unknown("argument", name, Options.__annotations__)
    overrides = as_settings(given.get("settings"))
    for name in ("dataset", "protocol", "seed", "seeds"):
        if given.get(name) is not None:
            overrides[name] = given[name]
    if given.get("quick"):
        overrides["quick"] = True

    objects: dict[str, Any] = {}
    redefined: list[tuple[Kind, str]] = []
    for kind in KINDS:
        methods = given.get(f"{kind}s")
        if isinstance(methods, Mapping) and methods:
            for name, source in methods.items():
                _check_name(name, kind)
                use = source if isinstance(source, str) else f"{OBJECT}{kind}.{name}"
                overrides[f"{kind}.{name}.use"] = use
                if not isinstance(source, str):
                    objects[use] = source
                    redefined.append((kind, name))
        names = _names(methods, kind)
        if names:
            overrides[f"{kind}s"] = names

    suite = as_path(suite, "suite")
    own_dataset, dataset_for = datasets_of(suite)
    layouts = [
        _layout_name(places.data, overrides.get("dataset") or own_dataset, dataset_for),
        _layout_name(places.transfer, overrides.get("transfer_dataset"), {}),
    ]
    resolved, folders = resolve(suite, overrides, layouts[0], layouts[1])
    for kind, name in redefined:
        resolved = _as_given(resolved, kind, name, overrides)
    return resolved, MethodLoader(folders, objects)


def _names(methods: Any, kind: Kind) -> list[str]:
    if methods is None:
        return []
    if isinstance(methods, str):
        return [methods]
    if not isinstance(methods, Mapping | Sequence) or not all(isinstance(m, str) for m in methods):
        raise InputError(
            f"`{kind}s` must be a list of names, or a dict that gives each estimator a name, "
            "as in {'mine': estimator}."
        )
    return list(methods)


def _check_name(name: Any, kind: Kind) -> None:
    if not isinstance(name, str) or not name.strip() or set(name) & set("./:\"'"):
        raise InputError(
            f"The name of a {kind} must be text without . / : or quotes, not {name!r}."
        )


def _layout_name(
    data: Path | pd.DataFrame | None, dataset: Any, dataset_for: dict[str, str]
) -> str | None:
    if isinstance(data, pd.DataFrame):
        return "table"
    if data is None:
        return None
    return detect(data, dataset if isinstance(dataset, str) else None, dataset_for).name


def _as_given(suite: Suite, kind: Kind, name: str, overrides: dict[str, Any]) -> Suite:
    """An object keeps its parameters, whatever the suite's file says of another of its name."""
    prefix = f"{kind}.{name}."
    table = {key.removeprefix(prefix): v for key, v in overrides.items() if key.startswith(prefix)}
    grid = {
        key: values
        for key, values in suite.search.grid.items()
        if not key.startswith(prefix) or f"search.grid.{key}" in overrides
    }
    return suite.model_copy(
        update={
            kind: getattr(suite, kind) | {name: Component(**table)},
            "search": suite.search.model_copy(update={"grid": grid}),
        }
    )
