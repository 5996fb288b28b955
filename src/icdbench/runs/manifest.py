"""Reading a run's manifest, and telling whether two runs ask the same question."""

from pathlib import Path
from typing import Any

from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.registry import KINDS
from icdbench.runs.places import MANIFEST, ORIGINALS
from icdbench.runs.records import FORMAT, Manifest
from icdbench.suites.layers import flatten
from icdbench.suites.schema import Suite


def read_manifest(folder: Path) -> Manifest:
    """The whole manifest of the run in `folder`; for a shared copy, the one that was shared.

    Raises
    ------
    InputError
        If there is none, or it is of a newer format.
    """
    shared = _parse(folder, MANIFEST)
    manifest = _parse(folder, f"{ORIGINALS}/{MANIFEST}") or shared
    if manifest is None:
        raise InputError(
            f"{folder} is not a run folder: it has no manifest.json written by `icdbench run`."
        )
    return manifest


def has_manifest(folder: Path) -> bool:
    """Whether `folder` has a file by that name, readable or not."""
    return (folder / MANIFEST).exists() or (folder / ORIGINALS / MANIFEST).exists()


def _parse(folder: Path, name: str) -> Manifest | None:
    try:
        content = read_json(folder / name)
        # Format 1 tuned no threshold, but the recommended model has always tuned its own.
        if content["format"] == 1 and {r["cell"][-1] for r in content["cells"]} != {"recommended"}:
            content["suite"]["evaluation"]["thresholds"] = "own"
        if content["format"] <= FORMAT:
            return Manifest.model_validate(content)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    raise InputError(f"{folder} was written by a newer icdbench. Upgrade to open it.")


def differences(stored: Manifest, new: Manifest) -> list[str]:
    """The dotted names of the data and settings in which a `new` run differs from a `stored` one.

    Both questions are worked out afresh, so a setting that was added since counts at its default.
    """
    if stored.identity and stored.identity == new.identity:
        return []  # a shared copy's manifest may lack settings that name rare labels
    was = dict(flatten(without_paths(stored.question())))
    now = dict(flatten(without_paths(new.question())))
    # A suite file takes its name from the file, which changes no result.
    return sorted(key for key in was | now if key != "name" and was.get(key) != now.get(key))


def only_adds_artefacts(stored: Suite, new: Suite) -> bool:
    """Whether a `new` suite is a `stored` one with more artefacts, and no model of its own."""
    tables = [
        table == getattr(stored, kind).get(name)
        for kind in KINDS
        for name, table in getattr(new, kind).items()
    ]
    keeps = all(new.artefacts.get(stem) == item for stem, item in stored.artefacts.items())
    adds = len(new.artefacts) > len(stored.artefacts)
    return keeps and adds and all(tables) and set(new.grid()) <= set(stored.grid())


def without_paths(value: Any) -> Any:
    """`value`, with each absolute path cut to its last part. A model's parameter may be one."""
    if isinstance(value, dict):
        return {key: without_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_paths(item) for item in value]
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
