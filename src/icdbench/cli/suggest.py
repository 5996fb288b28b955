"""`icdbench suggest`: ranked codes for new encounters."""

from typing import Annotated

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli import predict as p
from icdbench.suites.layers import parse_assignments


def suggest(
    data: p.NewData,
    run: o.RunFolder = None,
    precision: Annotated[
        float | None,
        Option(help="Use the threshold that had this precision on held-out rows.", metavar="P"),
    ] = None,
    top: Annotated[
        int | None, Option(help="Give the best K codes for each encounter.", metavar="K")
    ] = None,
    out: p.OutFile = None,
    model: p.ModelName = None,
    assignments: o.Assignments = None,
    train_data: o.MovedData = None,
    cache: o.RunCache = None,
    replace: p.Replace = False,
    any_language: p.AnyLanguage = False,
    jobs: o.Jobs = None,
) -> None:
    """Rank codes for new encounters, with titles and evidence."""
    result = icdbench.suggest(
        run,
        data,
        precision=precision,
        top=top,
        model=model,
        out=out,
        settings=parse_assignments(assignments or []),
        train_data=train_data,
        cache=cache,
        replace=replace,
        any_language=any_language,
        jobs=jobs,
    )
    served = int((result.rows["rank"] == 1).sum())
    print(
        f"Suggested {len(result.rows):,} codes for {served:,} of {result.documents:,} documents, "
        f"with {result.model.name}."
    )
    held_out = result.model.held_out if precision else None
    if precision and held_out:
        place = result.model.place_for(precision)
        print(
            f"The threshold is {result.threshold:g}. On {held_out.documents:,} held-out documents "
            f"it had precision {held_out.precision[place]:.3f} and recall "
            f"{held_out.recall[place]:.3f}, with {held_out.per_document[place]:.1f} codes each."
        )
    for remark in result.remarks:
        print(remark)
    print(f"Suggestions: {result.path}")
