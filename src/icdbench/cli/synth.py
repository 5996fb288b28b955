"""`icdbench synth`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def synth(
    folder: Annotated[Path, Argument(help="Where to write the files.")],
    kind: Annotated[
        Literal["nursing", "outpatient", "discharge"],
        Option(help="Outpatient notes are plain tables; the others are MIMIC-III files."),
    ] = "nursing",
    patients: Annotated[int, Option(metavar="N")] = 600,
    notes: Annotated[int | None, Option(help="In all.", metavar="N")] = None,
    words: Annotated[int | None, Option(help="In a note, on average.", metavar="N")] = None,
    min_positives: Annotated[
        int, Option(help="Raise rare codes to about this many notes.", metavar="N")
    ] = 0,
    other_notes: Annotated[
        bool, Option("--other-notes", help="Add MIMIC's other categories, in proportion.")
    ] = False,
    seed: Annotated[int, Option(metavar="N")] = 0,
) -> None:
    """Write synthetic notes and codes in a real layout, at any size."""
    from icdbench.datasets.synthetic import write_synthetic

    write_synthetic(kind, folder, patients, seed, notes, words, min_positives, other_notes)
    print(f"Wrote synthetic {kind} data to {folder}. Use it with --data {folder}")
