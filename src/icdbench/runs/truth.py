"""The file that says which labels each document has."""

from pathlib import Path

import numpy as np
from scipy import sparse

from icdbench.files import atomic
from icdbench.methods.precision import is_large
from icdbench.runs.places import SPARSE_TRUTH, TRUTH


def write_truth(folder: Path, truth: sparse.csr_array) -> None:
    """Store documents × labels in the run `folder`: as a plain array, unless the task is large."""
    large = is_large(*truth.shape)
    with atomic(folder / (SPARSE_TRUTH if large else TRUTH)) as partial:
        if large:
            sparse.save_npz(partial, truth)
        else:
            np.save(partial, truth.toarray())
    (folder / (TRUTH if large else SPARSE_TRUTH)).unlink(missing_ok=True)


def read_truth(folder: Path) -> sparse.csr_array:
    """What `write_truth` stored."""
    if (folder / SPARSE_TRUTH).exists():
        return sparse.csr_array(sparse.load_npz(folder / SPARSE_TRUTH))
    return sparse.csr_array(np.load(folder / TRUTH))
