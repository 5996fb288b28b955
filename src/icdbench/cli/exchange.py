"""`icdbench export`, `add` and `remove`: models trained elsewhere."""

from typing import Annotated

from typer import Argument, Option

import icdbench
from icdbench.cli import options as o


def export(
    run: o.RunFolder = None,
    data: o.MovedData = None,
    transfer: o.Transfer = None,
    cache: o.RunCache = None,
) -> None:
    """Write documents, labels and folds for an outside model."""
    folder = icdbench.export(run, data, transfer=transfer, cache=cache)
    print(f"Wrote the documents, labels and folds to {folder}")
    print(
        "Score each document whose split is not 'train', with a model that has not seen its split."
    )
    print("Then: icdbench add NAME SCORES, with the columns document_id and one for each label.")


def add(
    name: Annotated[str, Argument(help="The model's name in tables.")],
    scores: Annotated[
        list[str],
        Argument(help="CSV or Parquet: document_id, and a column per label. One for each seed."),
    ],
    run: o.RunOption = None,
    threshold: Annotated[
        float | None, Option(help="Predict a label above this score. By default, it is tuned.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a model of this name.")] = False,
    encoding: o.Encoding = "utf-8",
) -> None:
    """Enter a model's scores into every table and test of a run."""
    from icdbench.cli.ranking import print_ranking

    print_ranking(
        icdbench.add(name, scores, run, threshold=threshold, replace=replace, encoding=encoding)
    )


def remove(
    name: Annotated[str, Argument(help="The name that the model was added under.")],
    run: o.RunOption = None,
) -> None:
    """Take an added model out of a run."""
    print(f"Removed {name} from {icdbench.remove(name, run).path}")
