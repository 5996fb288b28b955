"""The addresses and hashes of the published files that `icdbench fetch` downloads."""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class PublishedFile(NamedTuple):
    """A file's path at its host, its size in bytes and its SHA-256."""

    path: str
    size: int
    sha256: str


_TABLES = tomllib.loads((files("icdbench.datasets") / "published.toml").read_text("utf-8"))
HOSTS: dict[str, str] = _TABLES["hosts"]
# By path within the folder of splits, which begins with the name of the host.
SPLIT_FILES = {name: PublishedFile(**table) for name, table in _TABLES["splits"].items()}
