"""The held-out suggestions that the table and the figure of operating points share."""

from functools import lru_cache

from icdbench.evaluation.operating_points import Counts
from icdbench.report.artefacts import Missing
from icdbench.report.lookup import ranked_or_missing
from icdbench.runs.operating_points import held_out_counts
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

_MOST_MODELS = 3


def held_out_of_models(run: Run) -> dict[Cell, Counts]:
    """The counts of a `run`'s best few models that read the text and give probabilities."""
    models = _of_whole(run.whole)
    if not models:
        raise Missing("No model's scores are probabilities.")
    return models


def held_out_note(models: dict[Cell, Counts]) -> str:
    """What the counts of these `models` are of, for a caption."""
    documents = next(iter(models.values())).documents
    return (
        f"All labels are pooled over the {documents:,} held-out documents. A code that conflicts "
        "with a likelier one is not suggested."
    )


@lru_cache(maxsize=1)
def _of_whole(whole: Run) -> dict[Cell, Counts]:
    models: dict[Cell, Counts] = {}
    for cell in ranked_or_missing(whole):
        if len(models) < _MOST_MODELS and not whole.records[cell].blind:
            counts = held_out_counts(whole, cell)
            if counts:
                models[cell] = counts
    return models
