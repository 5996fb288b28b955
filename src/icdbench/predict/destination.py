"""Where scores and suggestions go. No file that holds anything else is ever replaced unasked."""

import filecmp
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from icdbench.engine.scratch import scratch_folder
from icdbench.errors import InputError
from icdbench.files import atomic, numbered
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.run import Run


@dataclass(frozen=True)
class Output:
    """A kind of CSV file that a stored model gives.

    Attributes
    ----------
    noun : str
        What messages call its content.
    folder : str
        Under the run's private/, for files that the user does not name.
    leading : list of str
        Its first columns, by which it is known.
    encoding : str
    """

    noun: str
    folder: str
    leading: list[str]
    encoding: str

    def check(self, out: Path | None, run: Run) -> None:
        """Refuse an --out that is wrong whatever the content turns out to be."""
        if out is None:
            return
        place = out.resolve()
        is_private = place.is_relative_to(run.private.resolve())
        if place.is_relative_to(run.path.resolve()) and not is_private:
            raise InputError(
                f"{self.noun.capitalize()} name patients, and this part of the run folder is for "
                "sharing. Choose an --out under private/ or outside the run."
            )
        if out.is_dir() or out.suffix.lower() != ".csv":
            raise InputError(f"--out must name a .csv file, and {out} is not one.")
        if out.exists():
            header = ",".join(self.leading)
            with out.open(encoding="utf-8-sig", errors="replace") as file:
                if file.read(len(header)) not in (header, ""):
                    raise InputError(
                        f"{out} exists and is not a file of {self.noun}. Choose another --out."
                    )

    def write(
        self, table: pd.DataFrame, run: Run, name: str, out: Path | None, replace: bool
    ) -> Path:
        """Write a `table`, and return the file.

        Parameters
        ----------
        table : pandas.DataFrame
        run : Run
        name : str
            Without `out`, the file is <name>.csv in `folder`, numbered if that holds another table.
        out : Path or None
        replace : bool
            Whether `out` may hold another table of this kind.
        """
        with scratch_folder(run.private) as scratch:
            written = scratch / "table.csv"
            write_csv(table, written, self.encoding)

            def is_free(path: Path) -> bool:
                if not path.exists() or not path.stat().st_size:
                    return True
                return filecmp.cmp(path, written, shallow=False)

            if out is None:
                out = next(filter(is_free, numbered(run.private / self.folder / f"{name}.csv")))
            elif not (replace or is_free(out)):
                raise InputError(
                    f"{out} holds other {self.noun}, or has been edited. Choose another --out, or "
                    "pass --replace if it can go."
                )
            with atomic(out) as partial:
                partial.touch(mode=0o600)
                shutil.copyfile(written, partial)
        return out


SCORES = Output(
    "scores", "predictions", ["document_id", "patient_id", "encounter_id", "predicted"], "utf-8"
)
# Without the byte order mark, Excel reads the quotations in the wrong encoding.
SUGGESTIONS = Output(
    "suggestions", "suggestions", ["document_id", "patient_id", "encounter_id", "rank"], "utf-8-sig"
)
