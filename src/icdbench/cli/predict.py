"""`icdbench predict`: scores for notes that have no codes yet."""

from itertools import pairwise
from typing import Annotated

from typer import Option

from icdbench.cli import options as o


def predict(
    data: Annotated[
        str, Option(help="The new notes. A table needs only a text column.", metavar="PATH")
    ],
    run: o.RunFolder = None,
    model: Annotated[
        str | None,
        Option(
            help="recommended, or logreg on bow, tfidf or term-weighting, as in tfidf/logreg. "
            "By default, recommended if the run has it, or else the run's best.",
            metavar="NAME",
        ),
    ] = None,
    out: Annotated[
        str | None, Option(help="A CSV file. By default, under the run's private/.", metavar="FILE")
    ] = None,
    assignments: o.Assignments = None,
    train_data: o.MovedData = None,
) -> None:
    """Score new notes with a model refitted on all of a run."""
    from icdbench.predict.scoring import score_notes
    from icdbench.suites.layers import parse_assignments

    settings = parse_assignments(assignments or [])
    result = score_notes(run, data, model=model, out=out, settings=settings, train_data=train_data)
    print(f"Scored {len(result.scores):,} documents with {'/'.join(result.cell[1:])}")
    for before, step in pairwise(step for step in result.funnel if step["notes"] is not None):
        if left_out := before["notes"] - step["notes"]:
            print(f"Left out {left_out:,} notes at the filter: {step['description']}")
    for remark in result.remarks:
        print(remark)
    print(f"Model: {result.model_path}\nScores: {result.path}")
