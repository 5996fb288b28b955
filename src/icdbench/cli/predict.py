"""`icdbench predict`: scores for notes that have no codes yet."""

from typing import Annotated

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.suites.layers import parse_assignments

NewData = Annotated[
    str, Option(help="The new notes. A table needs only a text column.", metavar="PATH")
]
ModelName = Annotated[
    str | None,
    Option(
        help="recommended, or linear or logreg on term weights, as in tfidf/logreg. "
        "By default, recommended if the run has it, or else the run's best.",
        metavar="NAME",
    ),
]
OutFile = Annotated[
    str | None, Option(help="A CSV file. By default, under the run's private/.", metavar="FILE")
]
Replace = Annotated[bool, Option("--replace", help="Let --out replace an earlier result.")]
AnyLanguage = Annotated[
    bool, Option("--any-language", help="Score notes in another language than the model's.")
]


def predict(
    data: NewData,
    run: o.RunFolder = None,
    model: ModelName = None,
    out: OutFile = None,
    assignments: o.Assignments = None,
    train_data: o.MovedData = None,
    cache: o.RunCache = None,
    replace: Replace = False,
    any_language: AnyLanguage = False,
    jobs: o.Jobs = None,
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
        jobs=jobs,
    )
    print(f"Scored {len(result.scores):,} documents with {'/'.join(result.cell[1:])}")
    for remark in result.remarks:
        print(remark)
    print(f"Model: {result.model_path}\nScores: {result.path}")
