"""`icdbench table`, `figure`, `errors` and `confusions`: a paper's own tables and figures."""

from textwrap import fill
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import icdbench
from icdbench.cli import options as o

if TYPE_CHECKING:
    from icdbench.report.own.exhibit import Exhibit

_NAMED = "NAME[=TITLE]"

Runs = Annotated[
    list[str] | None,
    Argument(help="Run folders, side by side. By default, the latest.", metavar="RUN[=TITLE]"),
]
Models = Annotated[list[str] | None, Option(help="Repeat it, in the order wanted.", metavar=_NAMED)]
Metrics = Annotated[list[str] | None, Option(help="Such as f1_micro. Repeatable.", metavar=_NAMED)]
Splits = Annotated[
    list[str] | None, Option(help="cv, validation, test or transfer. Repeatable.", metavar=_NAMED)
]
Split = Annotated[str | None, Option(help="cv, validation, test or transfer.", metavar="NAME")]
Label = Annotated[str | None, Option(help="Show this one label's metrics.", metavar="NAME")]
Digits = Annotated[int | None, Option(help="Decimal places.", metavar="N")]
Percent = Annotated[bool, Option("--percent", help="Show 81.2 for 0.812.")]
Title = Annotated[str | None, Option(help="The start of the caption.", metavar="TEXT")]
Caption = Annotated[str | None, Option(help="The rest of the caption.", metavar="TEXT")]
Width = Annotated[str | None, Option(help="In a paper of two columns.", metavar="column|page")]
IncludeSmall = Annotated[
    bool, Option("--include-small", help="Show rare labels and small groups. Not for sharing.")
]
TableFiles = Annotated[
    list[str] | None, Option(help="A .tex, .md or .csv file. Repeatable.", metavar="FILE")
]


def table(
    runs: Runs = None,
    model: Models = None,
    metric: Metrics = None,
    out: TableFiles = None,
    split: Splits = None,
    label: Label = None,
    spread: Annotated[
        str | None,
        Option(help="After each value. By default, the SD over seeds.", metavar="sd|interval|none"),
    ] = None,
    marks: Annotated[
        str | None,
        Option(
            help="Test against a column's best (the default), or the first run.",
            metavar="best|runs|none",
        ),
    ] = None,
    baseline: Annotated[
        str | None, Option(help="Test against this model instead.", metavar="NAME")
    ] = None,
    stack: Annotated[bool, Option("--stack", help="Set runs one above the other.")] = False,
    digits: Digits = None,
    percent: Percent = False,
    title: Title = None,
    caption: Caption = None,
    width: Width = None,
    include_small: IncludeSmall = False,
) -> None:
    """Make a table of chosen models and metrics, from one run or several."""
    made = icdbench.table(
        runs,
        models=model,
        metrics=metric,
        splits=split,
        label=label,
        spread=spread,
        marks=marks,
        baseline=baseline,
        stack=stack,
        digits=digits,
        percent=percent,
        title=title,
        caption=caption,
        width=width,
        include_small=include_small,
        out=out,
    )
    _print(made, out)


def figure(
    out: Annotated[
        list[str], Option(help="A .pdf, .png, .csv or .tex file. Repeatable.", metavar="FILE")
    ],
    runs: Runs = None,
    plot: Annotated[
        str, Option(help="What to draw.", metavar="scores|roc|precision-recall|calibration")
    ] = "scores",
    model: Models = None,
    metric: Metrics = None,
    split: Splits = None,
    label: Label = None,
    percent: Percent = False,
    title: Title = None,
    caption: Caption = None,
    width: Width = None,
    include_small: IncludeSmall = False,
) -> None:
    """Draw chosen models, from one run or several."""
    made = icdbench.figure(
        runs,
        plot=plot,
        models=model,
        metrics=metric,
        splits=split,
        label=label,
        percent=percent,
        title=title,
        caption=caption,
        width=width,
        include_small=include_small,
        out=out,
    )
    _print(made, out)


def errors(
    run: o.RunFolder = None,
    by: Annotated[
        list[str] | None,
        Option(
            help="frequency, chapter, length, sex, age, ethnicity or your own column. Repeatable.",
            metavar=_NAMED,
        ),
    ] = None,
    columns: Annotated[
        str | None, Option(help="A table of ids and further columns.", metavar="FILE")
    ] = None,
    encoding: o.Encoding = "utf-8",
    model: Models = None,
    metric: Metrics = None,
    out: Annotated[
        list[str] | None,
        Option(help="A .tex, .md, .csv, .pdf or .png file. Repeatable.", metavar="FILE"),
    ] = None,
    split: Split = None,
    label: Label = None,
    plot: Annotated[bool, Option("--plot", help="Make a figure, not a table.")] = False,
    digits: Digits = None,
    percent: Percent = False,
    title: Title = None,
    caption: Caption = None,
    width: Width = None,
    include_small: IncludeSmall = False,
) -> None:
    """Show how models do on groups of labels and of documents."""
    if plot and not out:
        raise icdbench.InputError("A plot needs a file. Add --out errors.pdf.")
    made = icdbench.error_analysis(
        run,
        by=by,
        columns=columns,
        encoding=encoding,
        models=model,
        metrics=metric,
        split=split,
        label=label,
        plot=plot,
        digits=digits,
        percent=percent,
        title=title,
        caption=caption,
        width=width,
        include_small=include_small,
        out=out,
    )
    _print(made, out)


def confusions(
    run: o.RunFolder = None,
    model: Models = None,
    top: Annotated[int, Option(help="How many pairs to list.", metavar="N")] = 15,
    out: TableFiles = None,
    split: Split = None,
    title: Title = None,
    caption: Caption = None,
    width: Width = None,
    include_small: IncludeSmall = False,
) -> None:
    """List the codes most often confused."""
    made = icdbench.confusions(
        run,
        models=model,
        split=split,
        top=top,
        title=title,
        caption=caption,
        width=width,
        include_small=include_small,
        out=out,
    )
    _print(made, out)


def _print(exhibit: "Exhibit", files: list[str] | None) -> None:
    from icdbench.report.artefacts import Table
    from icdbench.report.formats.terminal import as_text

    if isinstance(exhibit.artefact, Table):
        print(as_text(exhibit.artefact), end="\n\n")
    print(fill(f"{exhibit.title}. {exhibit.caption}", 100))
    for file in files or []:
        print(f"Wrote {file}")
