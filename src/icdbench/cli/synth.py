"""`icdbench synth`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def synth(
    folder: Annotated[Path, Argument(help="Where to write the files.")],
    kind: Annotated[
        Literal["nursing", "outpatient", "discharge", "summaries-mimic3", "summaries-mimic4"],
        Option(
            help="nursing or discharge (MIMIC-III's files), outpatient (plain tables), or "
            "summaries-mimic3 or summaries-mimic4 (long notes with thousands of codes).",
            metavar="KIND",
        ),
    ] = "nursing",
    patients: Annotated[
        int | None, Option(help="600, or for summaries as many as suit --notes.", metavar="N")
    ] = None,
    notes: Annotated[int | None, Option(help="In all.", metavar="N")] = None,
    words: Annotated[int | None, Option(help="In a note, on average.", metavar="N")] = None,
    min_positives: Annotated[
        int, Option(help="Raise rare codes to about this many notes.", metavar="N")
    ] = 0,
    other_notes: Annotated[
        bool, Option("--other-notes", help="Add MIMIC's other categories, in proportion.")
    ] = False,
    codes: Annotated[
        int | None, Option(help="Summaries: distinct codes of each ICD version.", metavar="N")
    ] = None,
    icd_version: Annotated[
        int | None, Option(help="summaries-mimic4: use this version alone.", metavar="9|10")
    ] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
) -> None:
    """Write synthetic notes and codes in a real layout, at any size."""
    from icdbench.datasets.synthetic import write_synthetic
    from icdbench.datasets.synthetic.folder import SUMMARY_KINDS
    from icdbench.datasets.synthetic.split_files import SPLITS

    write_synthetic(
        kind, folder, patients, seed, notes, words, min_positives, other_notes, codes, icd_version
    )
    options = f"--data {folder}"
    if kind in SUMMARY_KINDS:
        options += f" --set data.splits={folder / SPLITS}"
    print(f"Wrote synthetic {kind} data to {folder}. Use it with {options}")
