"""The folder for an audit by a stored model. Each batch of encounters has its own."""

from pathlib import Path

from icdbench.datasets.note_set import NoteSet
from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError
from icdbench.files import RUNS, private_dir, write_text
from icdbench.tasks.copies import describe_notes

_MARK = "batch"  # under private/: which encounters the folder is for


class BatchFolder:
    """Verdicts are kept by document id, and another month may use the same ids again.

    The codes are no part of a batch's identity, so a corrected export keeps its verdicts.

    Parameters
    ----------
    note_set : NoteSet
    name : str
        That of the data, for the default folder.
    out : Path or None

    Raises
    ------
    InputError
        If `out` holds anything but an audit of these encounters.
    """

    def __init__(self, note_set: NoteSet, name: str, out: Path | None) -> None:
        digests = sorted(describe_notes(note_set)["digest"].tolist())
        self._identity = fingerprint([sorted(note_set.documents["document_id"].tolist()), digests])
        self.path = out or RUNS / f"audit-{name}-{self._identity[:8]}"
        mark = self.path / "private" / _MARK
        if mark.exists():
            if mark.read_text(errors="replace") != self._identity:
                raise InputError(
                    f"{self.path} holds the audit of other encounters. Choose another --out."
                )
        elif self.path.exists() and (self.path.is_file() or any(self.path.iterdir())):
            raise InputError(f"{self.path} holds other files. Choose a new folder as --out.")

    def create(self) -> Path:
        """Make the folder, and return its private/."""
        private = private_dir(self.path / "private")
        write_text(private / _MARK, self._identity)
        return private
