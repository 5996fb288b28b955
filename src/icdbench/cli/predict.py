"""`icdbench predict`: scores for notes that have no codes yet."""

from typing import Annotated

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.suites.layers import parse_assignments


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
    cache: o.RunCache = None,
    replace: Annotated[bool, Option("--replace", help="Let --out replace other scores.")] = False,
    any_language: Annotated[
        bool, Option("--any-language", help="Score notes in another language than the model's.")
    ] = False,
) -> None:
    """Score new notes with a model refitted on all of a run."""
    result = icdbench.score_notes(
        run,
        data,
        model=model,
        out=out,
        settings=parse_assignments(assignments or []),
        train_data=train_data,
        cache=cache,
        replace=replace,
        any_language=any_language,
    )
    print(f"Scored {len(result.scores):,} documents with {'/'.join(result.cell[1:])}")
    for remark in result.remarks:
        print(remark)
    print(f"Model: {result.model_path}\nScores: {result.path}")
