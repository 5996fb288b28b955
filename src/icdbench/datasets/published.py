"""The addresses and hashes of the published files that `icdbench fetch` downloads."""

import hashlib
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class PublishedFile(NamedTuple):
    """A file's path at its host, its size in bytes and its SHA-256."""

    path: str
    size: int
    sha256: str

    def is_at(self, path: Path) -> bool:
        """Whether the file at `path` is this one, byte for byte."""
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


_TABLES = tomllib.loads((files("icdbench.datasets") / "published.toml").read_text("utf-8"))
HOSTS: dict[str, str] = _TABLES["hosts"]
# By path within the folder of splits, which begins with the name of the host.
SPLIT_FILES = {name: PublishedFile(**table) for name, table in _TABLES["splits"].items()}
CODIESP_ZIP = "codiesp.zip"  # at its host
