"""Downloading the published splits of MIMIC."""

from pathlib import Path

from icdbench.datasets import published
from icdbench.datasets.fetching.download import download, not_as_published
from icdbench.errors import InputError
from icdbench.files import atomic


def fetch_splits(folder: Path) -> int:
    """Download the split files that `folder` lacks, and return how many those were."""
    lacking = {}
    for name, file in published.SPLIT_FILES.items():
        path = folder / name
        if not path.exists() and not path.is_symlink():
            lacking[name] = file
        elif not file.is_at(path):
            raise InputError(
                f"{path} is not the published file, and may be your own. Move it away, or choose "
                "another folder with --out."
            )
    for name, file in lacking.items():
        url = f"{published.HOSTS[name.partition('/')[0]]}/{file.path}"
        with atomic(folder / name) as partial:
            if download(url, partial, file.size) != file.sha256:
                raise not_as_published(url, "its SHA-256 differs")
    return len(lacking)
