"""The size of the raw text (2019, Table 2)."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.numbers import count, number
from icdbench.runs.run import Run

_TITLES = {
    "notes": "Notes",
    "sentences": "Sentences",
    "words": "Words",
    "unique_words": "Unique words",
}


def build(run: Run) -> Table:
    corpus = run.summary.get("corpus")
    if not corpus:
        raise Missing("The run did not count its text.")
    data = pd.DataFrame({"parameter": list(_TITLES), "total": [corpus[key] for key in _TITLES]})
    data["per_note"] = (data.total / corpus["notes"]).where(data.parameter != "notes")
    rows: list[Row] = [
        [_TITLES[key], count(total), number(mean, 2)]
        for key, total, mean in data.itertuples(index=False)
    ]
    columns = [Column("Parameter"), Column("Total"), Column("Average per note")]
    return Table("Corpus statistics", "The documents' notes, before cleaning.", columns, rows, data)
