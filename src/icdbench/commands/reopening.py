"""Returning to a finished run's inputs, whose paths are kept in private/sources.json."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from icdbench.commands.arguments import Places
from icdbench.commands.cache import cache_of_run
from icdbench.commands.frames import FILE_NAME
from icdbench.commands.session import Session, open_cache, open_session
from icdbench.datasets.split_files import ROLE, splits_folder
from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.methods.loading import MethodLoader
from icdbench.registry import KINDS
from icdbench.runs.folder import update_json
from icdbench.runs.run import Run
from icdbench.suites.resolve import validate
from icdbench.suites.schema import Suite

INPUTS = ("data", "transfer", "vectors")


def record_sources(session: Session) -> None:
    """Note where the run's inputs, cache and plug-ins are."""
    sources: dict[str, Any] = {}
    for name in (*INPUTS, "cache"):
        path = getattr(session.places, name)
        sources[name] = path and str(path.resolve())
    if any(role.startswith(ROLE) for role in session.manifest.data.files):
        sources["splits"] = str(splits_folder(session.suite.data.splits).resolve())
    folders = [*session.loader.folders, *stored_folders(session.folder)]
    sources["folders"] = list(dict.fromkeys(str(folder.resolve()) for folder in folders))
    # The manifest's copy of the models' tables leaves out their paths.
    sources |= session.suite.model_dump(mode="json", include=set(map(str, KINDS)))
    update_json(session.folder / "private" / "sources.json", sources, KINDS)


def _sources(folder: Path) -> dict[str, Any]:
    file = folder / "private" / "sources.json"
    return dict(read_json(file)) if file.exists() else {}


def stored_folders(folder: Path) -> list[Path]:
    """Where the run in `folder` looked for plug-ins."""
    return [Path(path) for path in _sources(folder).get("folders", [])]


def stored_suite(run: Run) -> Suite:
    """A run's suite, with the paths that its manifest leaves out."""
    sources = _sources(run.path)
    content = run.suite.model_dump() | {k: sources[k] for k in KINDS if k in sources}
    # Splits that have gone are looked for where `icdbench fetch splits` puts them.
    if "splits" in sources and Path(sources["splits"]).is_dir():
        content["data"]["splits"] = sources["splits"]
    return validate(content)


def stored_loader(run: Run) -> MethodLoader:
    """A loader that finds the run's plug-ins where they were, or else in the current folder."""
    return MethodLoader([*stored_folders(run.path), Path.cwd()])


def stored_places(
    run: Run, given: Places, inputs: tuple[str, ...] = INPUTS, option: str | None = None
) -> Places:
    """Where a run's `inputs` and its cache are.

    Parameters
    ----------
    run : Run
    given : Places
        Those that have moved.
    inputs : tuple of str
        The ones that are needed.
    option : str, optional
        The option by which the user can give the data, if not --data.
    """
    manifest, sources = run.manifest, _sources(run.path)
    was_given = {
        "data": not manifest.data.synthetic,
        "transfer": manifest.transfer is not None and not manifest.transfer.synthetic,
        "vectors": manifest.vectors is not None,
    }
    paths: dict[str, Any] = {}
    for name in inputs:
        if getattr(given, name) is not None:
            continue
        path = Path(sources[name]) if sources.get(name) else None
        if path and path.name == FILE_NAME and not path.exists():
            raise InputError(
                f"The run's {name} was a DataFrame, and has left the cache. Give it again."
            )
        if not path.exists() if path else was_given[name]:
            raise InputError(
                f"The run's {name} is not where it was. Give its path with {option or '--' + name}."
            )
        paths[name] = path
    return replace(given, **paths, cache=given.cache or cache_of_run(run.path))


@contextmanager
def reopen(
    run: Run, suite: Suite, given: Places, inputs: tuple[str, ...], option: str = "--data"
) -> Iterator[Session]:
    """A session on the very documents of a run.

    Parameters
    ----------
    run : Run
    suite : Suite
        The run's, or a variant with the same documents.
    given, inputs, option
        As for `stored_places`.
    """
    places = stored_places(run, given, inputs, None if option == "--data" else option)
    cache = open_cache(places)
    with open_session(suite, stored_loader(run), places, cache, jobs=1) as session:
        changed = [name for name in changed_inputs(run, session) if name.startswith(inputs)]
        if changed:
            raise InputError(
                f"These are not the files that the run read ({changed[0]} differs). "
                f"Give the original ones with {option}."
            )
        session.tell_what_was_read()
        ids = session.task.documents["document_id"]
        if ids.tolist() != run.documents["document_id"][: len(ids)].tolist():
            raise InputError(
                "This release draws other documents from the run's files than the one that made "
                "the run. Repeat `icdbench run`, and use the new run."
            )
        yield session


def changed_inputs(run: Run, session: Session) -> list[str]:
    """Each input file whose content is not what the run read."""
    old, new = run.manifest.question()["files"], session.file_fingerprints
    vectors = session.vectors.key if session.vectors else None
    changed = ["vectors"] if old["vectors"] != vectors else []
    for side in ("data", "transfer"):
        was, now = old[side] or {}, new.get(side, {})
        for role in sorted(was | now):
            if was.get(role) != now.get(role):
                changed.append(f"{side}: {role}")
    return changed
