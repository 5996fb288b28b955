"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option


def _path(text: str) -> object:
    return Option(help=text, metavar="PATH", show_default=False)


SuiteName = Annotated[str, Option(help="A built-in suite, or a TOML file.", metavar="NAME|FILE")]
Data = Annotated[
    str | None, _path("MIMIC-III, MIMIC-IV, CodiEsp or a table. Without it: synthetic data.")
]
MovedData = Annotated[str | None, _path("The run's data, if it has moved.")]
Transfer = Annotated[str | None, _path("A second source, scored with no refit.")]
Vectors = Annotated[str | None, _path("Word vectors in word2vec's binary or text format.")]
Out = Annotated[str | None, _path("The run folder. By default, one under runs/.")]
CacheFolder = Annotated[str | None, _path("The step cache. By default, .cache beside the run.")]
RunCache = Annotated[str | None, _path("The step cache. By default, the run's.")]
Encoding = Annotated[str, Option(help="Of a CSV file.", metavar="NAME")]
Dataset = Annotated[
    str | None, Option(help="The cohort and labels; see `icdbench list`.", metavar="NAME")
]
Assignments = Annotated[
    list[str] | None, Option("--set", help="Change a setting. Repeatable.", metavar="KEY=VALUE")
]
Seed = Annotated[int | None, Option(help="The seed of splits and models.", metavar="N")]
Jobs = Annotated[int | None, Option(help="Worker processes. By default, all cores.", metavar="N")]
Scheduler = Annotated[str | None, Option(help="Use this Dask scheduler.", metavar="ADDRESS")]
Quick = Annotated[bool, Option("--quick", help="Fewer folds and epochs, less synthetic data.")]
RunFolder = Annotated[str | None, Argument(help="By default, the latest run.", metavar="[RUN]")]
RunOption = Annotated[
    str | None, Option("--run", help="The run folder. By default, the latest.", metavar="DIR")
]
