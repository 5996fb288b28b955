"""Nested settings: reading them from files and from KEY=VALUE, and laying one over another."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from icdbench.errors import InputError, unknown
from icdbench.suites.builtin import BUILT_IN

Layer = dict[str, Any]


def read_layers(suite: str | Path, beside: Path = Path()) -> list[tuple[Path, Layer]]:
    """A suite's file and the files that it extends, the most basic first."""
    layers: list[tuple[Path, Layer]] = []
    name: str | None = str(suite)
    while name is not None:
        path = BUILT_IN.get(name) or (beside / name).resolve()
        if not path.is_file():
            if path.suffix == ".toml":
                raise InputError(f"The suite file {beside / name} does not exist.")
            raise unknown("suite", name, BUILT_IN)
        if path in dict(layers):
            raise InputError(f"{path.name} extends itself. Remove one `extends`.")
        try:
            layer = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{path.name} is not valid TOML in UTF-8: {error}") from None
        name = str(layer.pop("extends")) if "extends" in layer else None
        layers.insert(0, (path, {"name": path.stem.replace(" ", "-")} | layer))
        beside = path.parent
    return layers


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. A value is read as TOML, or else as plain text."""
    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as evaluation.folds=5, not '{key}'.")
        try:
            values[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            values[key.strip()] = text.strip()
    return values


def nest(values: Mapping[str, Any]) -> Layer:
    """Dotted keys as nested tables."""
    layer: Layer = {}
    for key, value in values.items():
        # The keys of a search grid are dotted names themselves.
        parts = key.split(".", 2 if key.startswith("search.grid.") else -1)
        for part in reversed(parts):
            value = {part.strip("\"'"): value}
        layer = merge(layer, value)
    return layer


def flatten(layer: Layer, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in layer.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def merge(base: Layer, top: Layer) -> Layer:
    """Tables merge key by key; any other value of `top` replaces the one below."""
    merged = dict(base)
    for key, value in top.items():
        below = merged.get(key)
        both_tables = isinstance(below, dict) and isinstance(value, dict)
        merged[key] = merge(merged[key], value) if both_tables else value
    return merged
