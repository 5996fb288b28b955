"""The words that drive each label, over the training bootstraps (2021, Table 1)."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.label_choice import listed_labels, listing_note
from icdbench.report.numbers import count
from icdbench.report.wording import interpreted, sentences
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    words = run.detail("important_words")
    if not words:
        raise Missing(f"It needs training bootstraps of {interpreted(run)}.")
    data = pd.DataFrame(
        [
            (
                label,
                found["candidates"],
                ", ".join(found["by_rank"]),
                ", ".join(found["by_coefficient"]),
            )
            for label, found in words.items()
        ],
        columns=["label", "candidates", "by_rank", "by_coefficient"],
    )
    shown = data.set_index("label").loc[listed_labels(run, list(words))]
    rows: list[Row] = [
        [label, count(candidates), by_rank or "–", by_coefficient or "–"]
        for label, candidates, by_rank, by_coefficient in shown.itertuples()
    ]
    columns = [Column("Code"), Column("# Words")]
    columns += [
        Column(f"Top ten words ({by} metric)", wrap=48) for by in ("ranking", "coefficient")
    ]
    caption = sentences(
        f"The stems that {interpreted(run)} weighs most over {run.suite.evaluation.resamples} "
        "training bootstraps, by the sum of their ranks and of their coefficients. # Words counts "
        "the stems that reach the top 30 of any bootstrap.",
        listing_note(run, len(rows)),
    )
    return Table("Important words", caption, columns, rows, data, blocks=True, private=True)
