"""Made-up splits, in the files that Mullenbach et al. (2018) and Edin et al. (2023) publish."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import feather

from icdbench.datasets.synthetic.admissions import Admissions

SPLITS = "splits"
SHARES = {"train": 0.73, "val": 0.11, "test": 0.16}


def draw_splits(rng: np.random.Generator, admissions: Admissions) -> np.ndarray:
    """The split of each admission. A patient's admissions all have the same."""
    patients = len(admissions.people.age)
    quantile = (rng.permutation(patients) + 0.5) / patients
    split = np.searchsorted(np.cumsum(list(SHARES.values())), quantile)
    return np.array(list(SHARES))[split[admissions.patient]]


def write_caml(folder: Path, task: str, hadm_id: np.ndarray, split: np.ndarray) -> None:
    """Write the three lists of ids of the `task` "full" or "50", below `folder`."""
    target = folder / SPLITS / "caml"
    target.mkdir(parents=True, exist_ok=True)
    for name, prefix in {"train": "train", "val": "dev", "test": "test"}.items():
        lines = "".join(f"{number}\n" for number in hadm_id[split == name])
        (target / f"{prefix}_{task}_hadm_ids.csv").write_bytes(lines.encode())


def write_edin(folder: Path, name: str, hadm_id: np.ndarray, split: np.ndarray) -> None:
    """Write the table of ids and splits called `name`, below `folder`."""
    target = folder / SPLITS / "edin"
    target.mkdir(parents=True, exist_ok=True)
    table = pa.table({"_id": pa.array(hadm_id, pa.int64()), "split": pa.array(split, pa.string())})
    feather.write_feather(table, target / f"{name}.feather", compression="lz4")
