"""Returning to a finished run's inputs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.registry import KINDS
from icdbench.runner.cache import default_cache
from icdbench.runner.session import Request, Session
from icdbench.runs.run import Run
from icdbench.suites.resolve import validate
from icdbench.suites.schema import Suite

INPUTS = ("data", "transfer", "vectors")


def recall(run: Run, given: Request, inputs: tuple[str, ...] = INPUTS) -> tuple[Suite, Request]:
    """A run's suite and request. A path in `given` replaces the one that the run read."""
    file = run.private / "sources.json"
    stored = read_json(file) if file.exists() else {}
    manifest = run.manifest
    needed = {
        "data": not manifest.data.synthetic,
        "transfer": manifest.transfer is not None and not manifest.transfer.synthetic,
        "vectors": manifest.vectors is not None,
    }
    paths: dict[str, Any] = {}
    for name in inputs:
        path = getattr(given, name) or (Path(stored[name]) if stored.get(name) else None)
        if (path is None and needed[name]) or (path is not None and not path.exists()):
            raise InputError(f"The run's {name} is not where it was. Give its path with --{name}.")
        paths[name] = path
    folders = [Path.cwd(), *map(Path, stored.get("folders", []))]
    request = replace(given, **paths, folders=folders, cache=given.cache or default_cache(run.path))
    # The private copy of the models' tables still has the paths that the manifest leaves out.
    tables = {kind: stored[kind] for kind in KINDS if kind in stored}
    return validate(run.suite.model_dump() | tables), request


def changed_inputs(run: Run, session: Session) -> list[str]:
    """Each input file whose content is not what the run read."""
    old, new = (manifest.question()["files"] for manifest in (run.manifest, session.manifest))
    changed = ["vectors"] if old["vectors"] != new["vectors"] else []
    for side in ("data", "transfer"):
        was, now = old[side] or {}, new[side] or {}
        changed += [
            f"{side}: {role}" for role in sorted(was | now) if was.get(role) != now.get(role)
        ]
    return changed
