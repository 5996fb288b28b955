"""Reading a reviewer's verdicts back."""

import codecs
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from icdbench.audit.sheet import VERDICTS, read_ledger
from icdbench.datasets.columns import Columns
from icdbench.datasets.tables import read_sheet
from icdbench.errors import InputError
from icdbench.runs.folder import locked, write_detail
from icdbench.runs.run import Run
from icdbench.stats.proportions import binomial_interval

# Both columns are ASCII, so this reads them whichever encoding a spreadsheet saved the notes in.
_ENCODING = "latin-1"
_MARK = codecs.BOM_UTF8.decode(_ENCODING)
_COLUMNS = Columns(
    {name: (name, _MARK + name) for name in ("item", "verdict")}, ["item", "verdict"]
)
_MEANINGS: dict[str, bool | None] = {
    **dict.fromkeys(["t", "true", "y", "yes", "1"], True),
    **dict.fromkeys(["f", "false", "n", "no", "0"], False),
    "?": None,
}


class Precision(NamedTuple):
    """The share of judged rows that were right, with its exact 95% interval."""

    right: int
    judged: int
    value: float
    low: float
    high: float


def review(run: Run | str | Path, sheet: str | Path) -> dict[str, Precision]:
    """Add a sheet's verdicts to a run, and to its table of false positives if it has one.

    Parameters
    ----------
    run : Run or path
        The run that wrote the sheet.
    sheet : path
        A CSV file or workbook with the columns ``item`` and ``verdict``. An empty verdict leaves
        an earlier one as it was, and "?" withdraws it.

    Returns
    -------
    dict
        The `Precision` of each finding, over all the verdicts that the run now holds.
    """
    run = run if isinstance(run, Run) else Run(Path(run).expanduser())
    items = read_ledger(run)["items"]
    if not items:
        raise InputError(f"{run.path} has no rows to review. Give the run that wrote the sheet.")
    given = _read(Path(sheet).expanduser(), items)
    with locked(run.path):
        stored = run.detail(VERDICTS) or {}
        verdicts: dict[str, dict[str, bool]] = defaultdict(dict)
        judged: dict[str, list[bool]] = defaultdict(list)
        for item, meaning in items.items():
            document, code = meaning["document_id"], meaning["code"]
            verdict = given.get(item, stored.get(document, {}).get(code))
            if verdict is not None:
                verdicts[document][code] = verdict
                judged[meaning["finding"]].append(verdict)
        write_detail(run.path, VERDICTS, verdicts)
        if run.detail("false_positives"):
            from icdbench.report.render import render

            render(run)
    return {name: _precision(sum(judged[name]), len(judged[name])) for name in sorted(judged)}


def _precision(right: int, judged: int) -> Precision:
    return Precision(right, judged, right / judged, *binomial_interval(right, judged))


def _read(path: Path, items: dict[str, Any]) -> dict[str, bool | None]:
    sheet = read_sheet(path, _COLUMNS, _ENCODING)
    item, typed = sheet["item"].str.lower(), sheet["verdict"].str.lower()
    filled = typed != ""
    if not filled.any():
        raise InputError(
            f"{path.name} has no verdict. Type T or F in its verdict column, and save."
        )
    sheet.refuse(filled & ~typed.isin(_MEANINGS), "verdict", "type T, F or ?, or leave it empty.")
    sheet.refuse(
        filled & ~item.isin(items),
        "item",
        "not an item of this run. Give the run that wrote the sheet, and do not edit this column.",
    )
    verdicts = typed[filled].map(_MEANINGS)
    disputed = verdicts.groupby(item[filled]).nunique(dropna=False).loc[lambda n: n > 1].index
    sheet.refuse(item.isin(disputed), "verdict", "the item has two different verdicts. Keep one.")
    return {key: _MEANINGS[word] for key, word in zip(item[filled], typed[filled], strict=True)}
