"""Where things lie in a run folder, and the lock that its writers take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from icdbench.files import private_dir

# Relative to the run folder.
MANIFEST = "manifest.json"
SHAREABLE = {
    "results": "results.csv",
    "intervals": "intervals.csv",
    "seeds": "seeds.csv",  # only where a model has several
    "summary": "summary.json",
}
ORIGINALS = "private/originals"  # what those files are written from
EDITED = "private/edited"  # files that were changed by hand, and then had to make way
DOCUMENTS = "private/documents.parquet"
TRUTH = "private/truth.npy"
SPARSE_TRUTH = "private/truth.npz"  # in its place, for a large task
SCORES = "private/scores"


def has_private(folder: Path) -> bool:
    """False for a shared copy of a run, and for a run that has stored nothing yet."""
    has_truth = (folder / TRUTH).exists() or (folder / SPARSE_TRUTH).exists()
    return has_truth and (folder / DOCUMENTS).exists()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Let one writer into `folder` at a time. The lock can be nested, and dies with its process."""
    with FileLock(private_dir(folder / "private").resolve() / "lock", is_singleton=True):
        yield
