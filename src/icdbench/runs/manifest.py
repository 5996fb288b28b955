"""Reading a run's manifest, and telling whether two runs ask the same question."""

from pathlib import Path
from typing import Any

from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.runs.places import MANIFEST, ORIGINALS
from icdbench.runs.records import FORMAT, Manifest
from icdbench.suites.layers import flatten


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
    return sorted(key for key in was | now if was.get(key) != now.get(key))


def without_paths(value: Any) -> Any:
    """`value`, with each absolute path cut to its last part. A model's parameter may be one."""
    if isinstance(value, dict):
        return {key: without_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_paths(item) for item in value]
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
