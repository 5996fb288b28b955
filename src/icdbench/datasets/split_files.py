"""The published lists that say which MIMIC admissions train a model, and which score it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import feather

from icdbench.datasets.file_names import Files
from icdbench.datasets.published import SPLIT_FILES
from icdbench.errors import InputError

DEFAULT_FOLDER = Path("data/splits")
SPLITS = ("train", "validation", "test")
ROLE = "splits"  # begins the role of each of these files among a source's
_FETCH = "Run `icdbench fetch splits`"
_MOST_DIGITS = 18
_EDINS_NAMES = {"train": "train", "val": "validation", "test": "test"}


class SplitLists(NamedTuple):
    """The layout whose ids some lists hold, and their paths within the folder, by role."""

    layout: str
    paths: dict[str, str]


def _mullenbachs(task: str) -> SplitLists:
    paths = {}
    for split, name in zip(SPLITS, ("train", "dev", "test"), strict=True):
        paths[f"{ROLE} {split}"] = f"caml/{name}_{task}_hadm_ids.csv"
    return SplitLists("mimic3", paths)


LISTS = {
    "mimic3-50": _mullenbachs("50"),
    "mimic3-full": _mullenbachs("full"),
    "mimic3-clean": SplitLists("mimic3", {ROLE: "edin/mimiciii_clean_splits.feather"}),
    "mimic4-icd9": SplitLists("mimic4", {ROLE: "edin/mimiciv_icd9_split.feather"}),
    "mimic4-icd10": SplitLists("mimic4", {ROLE: "edin/mimiciv_icd10_split.feather"}),
}


def splits_folder(setting: str) -> Path:
    """The folder that the `setting` ``data.splits`` stands for."""
    return Path(setting).expanduser() if setting else DEFAULT_FOLDER


def find_split_files(name: str, folder: str) -> Files:
    """The files of one task's splits, by role.

    Parameters
    ----------
    name : str
        One of `LISTS`.
    folder : str
        ``data.splits``; empty for the default.
    """
    root = splits_folder(folder)
    files = {role: root / path for role, path in LISTS[name].paths.items()}
    for file in files.values():
        if not file.is_file():
            fetch = f"Run `icdbench fetch splits --out {root}`" if folder else _FETCH
            raise InputError(
                f"{name} needs its published splits, and there is no {file}. {fetch}, or "
                "name the folder that holds caml/ and edin/ with --set data.splits=PATH."
            )
    return files


def are_published(name: str, files: Files) -> bool:
    """Whether the lists among `files` are, byte for byte, those published for the task `name`."""
    return all(SPLIT_FILES[path].is_at(files[role]) for role, path in LISTS[name].paths.items())


def read_splits(files: Files) -> pd.Series:
    """The split of each admission that the lists among `files` name, by its id as text."""
    if ROLE in files:
        listed = _read_table(files[ROLE])
    else:
        listed = pd.concat([_read_ids(files[f"{ROLE} {split}"], split) for split in SPLITS])
    listed = listed.drop_duplicates()
    twice = int(listed["id"].duplicated().sum())
    if twice:
        raise InputError(
            f"The split files put {twice:,} admissions in more than one split, which would "
            f"inflate the scores. {_FETCH} into an empty folder."
        )
    return listed.astype("str").set_index("id")["split"]


def _read_ids(path: Path, split: str) -> pd.DataFrame:
    ids = path.read_bytes().split()
    if not all(word.isdigit() and len(word) <= _MOST_DIGITS for word in ids):
        raise _damaged(path, "one admission id on each line")
    return pd.DataFrame({"id": pd.array(list(map(int, ids)), dtype="int64"), "split": split})


def _read_table(path: Path) -> pd.DataFrame:
    expected = "the columns _id and split (train, val or test)"
    try:
        table = feather.read_table(path, columns=["_id", "split"], memory_map=False)
        ids = table["_id"].cast(pa.int64())
    except (pa.ArrowException, OSError):
        raise _damaged(path, expected) from None
    splits = table["split"].to_pandas().astype("str").map(_EDINS_NAMES)
    if ids.null_count or splits.isna().any():
        raise _damaged(path, expected)
    return pd.DataFrame({"id": ids.to_numpy(), "split": splits})


def _damaged(path: Path, expected: str) -> InputError:
    return InputError(f"{path} should hold {expected}, and does not. Move it away. {_FETCH} again.")
