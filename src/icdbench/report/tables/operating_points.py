"""What a threshold buys: precision, recall and suggestions for each document."""

import pandas as pd

from icdbench.evaluation.operating_points import THRESHOLDS, USUAL_PRECISIONS
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.held_out import held_out_note, held_out_of_models
from icdbench.report.numbers import number
from icdbench.report.wording import sentences
from icdbench.runs.run import Run
from icdbench.stats.cells import titles


def build(run: Run) -> Table:
    models = held_out_of_models(run)
    records = []
    for title, counts in zip(titles(run, list(models)), models.values(), strict=True):
        for asked in USUAL_PRECISIONS:
            place = counts.place_for(asked)
            if place is not None:
                measures = counts.precision[place], counts.recall[place], counts.per_document[place]
                records.append((title, asked, THRESHOLDS[place], *measures))
    if not records:
        raise Missing(f"No model reaches a precision of {USUAL_PRECISIONS[0]} at any threshold.")
    names = ["model", "asked", "threshold", "precision", "recall", "per_document"]
    headings = ["Model", "Asked for", "Threshold", "Precision", "Recall", "Codes each"]
    rows: list[Row] = []
    for title, asked, threshold, precision, recall, each in records:
        measured = [number(precision), number(recall), number(each, 1)]
        rows.append([title, number(asked, 2), number(threshold), *measured])
    caption = sentences(
        "For each precision that can be asked of icdbench suggest, the threshold that it chooses.",
        held_out_note(models),
        "The thresholds were chosen on these same documents, so expect a little less precision on "
        "new ones. A precision that no threshold reaches has no row.",
    )
    data, columns = pd.DataFrame(records, columns=names), list(map(Column, headings))
    return Table("Operating points", caption, columns, rows, data, blocks=True)
