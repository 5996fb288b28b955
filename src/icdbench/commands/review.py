"""Reading a reviewer's verdicts back."""

from icdbench.audit.review import Precision, take_in_verdicts
from icdbench.commands.arguments import Data, as_data, as_encoding
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.engine.progress import console


def review(run: RunLike, sheet: Data, encoding: str = "utf-8") -> dict[str, Precision]:
    """Add a sheet's verdicts to a run, and to its table of false positives if it has one.

    Parameters
    ----------
    run : Run or path
        The run that wrote the sheet.
    sheet : path or DataFrame
        A table with the columns ``item`` and ``verdict``. Only verdicts that were
        changed since the sheet was written, or last handed in, count. An empty verdict leaves an
        earlier one as it was, and "?" withdraws it.
    encoding : str
        Of a CSV file.

    Returns
    -------
    dict
        The `Precision` of each finding, over all the verdicts that the run now holds.
    """
    run = load(run)
    with as_file(as_data(sheet, "sheet"), run.private) as file:
        precisions = take_in_verdicts(run, file, as_encoding(encoding))
    console.print(f"Read the verdicts of {file.name}, matched to the run's rows by item.")
    return precisions
