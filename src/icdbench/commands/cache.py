"""Finding and clearing caches, which hold the notes."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from icdbench.engine.cache import Cache
from icdbench.errors import InputError
from icdbench.files import RUNS, read_json, write_json


@dataclass(frozen=True)
class CacheUse:
    """A cache and its size.

    Attributes
    ----------
    path : Path
    entries : int
    megabytes : float
    local : bool
        Whether it was asked for, lies under the current folder, or was used from there.
    """

    path: Path
    entries: int
    megabytes: float
    local: bool


def caches(cache: str | os.PathLike[str] | None = None) -> list[CacheUse]:
    """The caches that are not empty.

    Parameters
    ----------
    cache : path, optional
        A cache, or a run folder that names one. By default, every cache that this user has used.
    """
    local = _local_caches() if cache is None else [_named_cache(Path(cache).expanduser())]
    found = dict.fromkeys(local, True)
    if cache is None:
        here = Path.cwd().resolve()
        for path, used_from in _remembered():
            is_local = path.is_relative_to(here) or used_from == here
            found[path] = found.get(path, False) or is_local

    uses: dict[Path, CacheUse] = {}
    for path, is_local in found.items():
        with suppress(InputError, OSError):  # the folder is not a cache, or is someone else's
            store = Cache(path)
            entries, size = store.size()
            if entries:
                uses.setdefault(store.path, CacheUse(store.path, entries, size / 1e6, is_local))
    return list(uses.values())


def clear_caches(cache: str | os.PathLike[str] | None = None) -> list[CacheUse]:
    """Empty the local ones of `caches`, and return them as they were. Run folders stay whole.

    Parameters
    ----------
    cache : path, optional
        As for `caches`.
    """
    local = [use for use in caches(cache) if use.local]
    for use in local:
        Cache(use.path).clear()
    return local


def default_cache(out: Path | None = None) -> Path:
    """The cache beside a run folder."""
    return (out.resolve().parent if out else RUNS) / ".cache"


def cache_of_run(folder: Path) -> Path:
    """The cache that a run was given, or else the one beside it."""
    sources = folder / "private" / "sources.json"
    given = read_json(sources).get("cache") if sources.exists() else None
    return Path(given) if given else default_cache(folder)


def remember_cache(cache: Cache) -> None:
    """Note a cache's path in the user's home, where that can be written to."""
    use = [str(cache.path), str(Path.cwd().resolve())]
    with suppress(OSError, RuntimeError):
        file = _register() / f"{xxh3_64_hexdigest(repr(use).encode())}.json"
        if not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_json(file, use)


def _register() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state, "icdbench", "caches")


def _remembered() -> list[tuple[Path, Path]]:
    """Each cache that was noted, with the folder that it was used from."""
    uses = []
    for file in sorted(_register().glob("*.json")):
        with suppress(OSError, ValueError):
            path, used_from = map(Path, read_json(file))
            uses.append((path, used_from))
    return uses


def _named_cache(path: Path) -> Path:
    if not path.is_dir():
        raise InputError(f"{path} is neither a cache nor a run folder.")
    return cache_of_run(path) if (path / "manifest.json").exists() else path


def _local_caches() -> list[Path]:
    """The default cache, and those of the runs in or just below the current folder."""
    paths = [default_cache(), Path(".cache")]
    for pattern in ("private/sources.json", "*/private/sources.json", "*/*/private/sources.json"):
        for sources in Path().glob(pattern):
            run = sources.parent.parent
            with suppress(OSError, ValueError):
                paths += [cache_of_run(run), default_cache(run)]
    return [path.resolve() for path in paths]
