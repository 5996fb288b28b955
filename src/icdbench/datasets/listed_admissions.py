"""Keeping the admissions that a task's published splits list, as MIMIC's notes stream past."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets import texts
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.source import Selection, Source, Standing, positions
from icdbench.datasets.split_files import ROLE, SPLITS, are_published, read_splits
from icdbench.errors import InputError


class ListedAdmissions:
    """The admissions of one task's splits, and a record of the others that have a note.

    Parameters
    ----------
    name : str
        The task.
    files : dict of str to Path
        A source's files, with the lists among them.
    """

    def __init__(self, name: str, files: Files) -> None:
        self._name, self._published = name, are_published(name, files)
        self._splits = read_splits(files)
        self.ids = frozenset(self._splits.index.tolist())
        self._others: list[str] = []

    @property
    def selection(self) -> Selection:
        """The filter. It must come after any other, so that it sees only notes that count."""
        return Selection("listed", f"In the splits of {self._name}", self._keeps)

    def _keeps(self, batch: pa.Table) -> pa.Array:
        ids = pc.replace_substring_regex(batch["hadm_id"], r"\.0$", "")
        listed = np.array([each in self.ids for each in ids.to_pylist()], dtype=bool)
        if not listed.all():
            written = texts.has_words(batch["text"].chunks, 1)
            self._others += ids.filter(pa.array(written & ~listed)).to_pylist()
        return pa.array(listed)

    def applied_to(self, source: Source) -> Source:
        """The `source`, once its notes have passed `selection`, with each one's split."""
        ids = source.encounters["encounter_id"]
        split = self._splits.reindex(ids).fillna("").to_numpy()
        encounter = source.notes["encounter"].to_numpy()
        others = positions(pd.Series(pa.array(self._others, TEXT), dtype="str"), ids)
        listed = {name: int((self._splits == name).sum()) for name in SPLITS}
        departures = [] if self._published else ["The split files are not the published ones."]
        lacking = len(self.ids) - len(np.unique(encounter[encounter >= 0]))
        return replace(
            source,
            notes=source.notes.assign(split=np.where(encounter >= 0, split[encounter], "")),
            counts=source.counts | {"ids_in_the_splits_that_the_data_lacks": lacking},
            passed_over=others[others >= 0],
            standing=Standing(listed, departures),
        )


def find_listed(files: Files, name: str, encounters: pd.DataFrame) -> ListedAdmissions | None:
    """The admissions of the task `name`, if its lists are among the `files` to be read.

    Lists that name none of the `encounters` are refused, so that no note is read in vain.
    """
    if not any(role.startswith(ROLE) for role in files):
        return None
    listed = ListedAdmissions(name, files)
    if listed.ids.isdisjoint(encounters["encounter_id"].tolist()):
        raise InputError(
            f"None of the data's {len(encounters):,} admissions is in the splits of {name}. "
            "Check --data. To draw splits of your own, use --suite fullcode."
        )
    return listed
