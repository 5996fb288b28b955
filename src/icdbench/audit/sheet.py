"""The review sheet: a CSV file for verdicts, and a page with the evidence highlighted."""

import json
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from icdbench.audit.ledger import Ledger, Offer, read_ledger, read_verdicts, write_ledger
from icdbench.audit.ranking import MISSING
from icdbench.files import write_text
from icdbench.report.formats.templating import Templates
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.edits import checksum, is_as_written, set_aside
from icdbench.runs.folder import locked
from icdbench.runs.run import Run

IDS = ["patient_id", "encounter_id", "document_id"]
COLUMNS = [
    "rank",
    "item",
    "sheet",
    "finding",
    *IDS,
    "code",
    "score",
    "flags",
    "words",
    "evidence",
    "verdict",
]
LETTERS = {True: "T", False: "F", None: ""}


def write_sheet(run: Run, findings: pd.DataFrame, remark: str) -> tuple[Path, pd.DataFrame]:
    """Write a sheet under private/, and never over one that someone has typed in.

    Parameters
    ----------
    run : Run
    findings : pandas.DataFrame
        In the sheet's order: ``row`` (of the run's documents), ``code``, ``finding``, ``score``,
        ``flags``, ``words``, ``evidence`` and ``highlights``.
    remark : str
        Says on the page how the rows were chosen.

    Returns
    -------
    path, rows
        The CSV file, beside which the page lies, and the rows as they were offered.
    """
    with locked(run.path):
        ledger = read_ledger(run)
        rows = _with_ids(run, findings)
        for row in rows[["item", "document_id", "code", "finding"]].to_dict("records"):
            ledger.items[row.pop("item")] = {str(name): value for name, value in row.items()}
        prefilled = dict(zip(rows["item"], rows["verdict"], strict=True))
        # The mark travels with each row, into copies, and says what the row was prefilled with.
        mark = "s" + checksum(json.dumps(prefilled).encode())[:8]
        rows["sheet"] = mark
        path = _write_where_safe(rows, run.private, ledger.sheets)
        ledger.offers[mark] = Offer(name=path.stem, verdicts=prefilled)
        _write_page(run, path, _page(run, rows, path.stem, remark), ledger)
        write_ledger(run, ledger)
    return path, rows[COLUMNS]


def write_false_positive_sheet(run: Run) -> Path | None:
    """Offer the `run`'s sampled false positives for review, and return the sheet if it has any."""
    cases = run.detail("false_positives")
    if not cases:
        return None
    findings = pd.DataFrame(cases).rename(
        columns={"label": "code", "excerpt": "evidence", "cause": "flags"}
    )
    findings = findings.assign(finding=MISSING, words="", highlights=[[]] * len(cases))
    return write_sheet(run, findings, "The false positives that the report samples.")[0]


def _with_ids(run: Run, findings: pd.DataFrame) -> pd.DataFrame:
    documents = run.documents.iloc[findings["row"]]
    rows = findings.assign(**{name: documents[name].to_numpy() for name in IDS})
    pairs = list(zip(rows["document_id"], rows["code"], strict=True))
    verdicts = read_verdicts(run)
    return rows.assign(
        rank=rows.groupby("finding").cumcount() + 1,
        # Spreadsheets turn 038 into 38 and long ids into 1.2E+15, but leave this key alone.
        item=["k" + checksum(f"{document}\n{code}".encode())[:12] for document, code in pairs],
        verdict=[LETTERS[verdicts.get(document, {}).get(code)] for document, code in pairs],
    )


def _write_where_safe(rows: pd.DataFrame, folder: Path, sheets: dict[str, dict[str, str]]) -> Path:
    """Take the first of review.csv, review-2.csv... that is absent, or just as we left it."""
    items = checksum(" ".join(rows["item"]).encode())
    path, number = folder / "review.csv", 1
    while path.exists() and not is_as_written(path, sheets.get(path.name, {}).get("bytes")):
        if sheets.get(path.name, {}).get("items") == items:
            return path  # these very rows are under review
        number += 1
        path = folder / f"review-{number}.csv"
    # Without the byte order mark, Excel reads the notes in the wrong encoding.
    write_csv(rows[COLUMNS].round({"score": 4}), path, encoding="utf-8-sig")
    sheets.setdefault(path.name, {}).update(items=items, bytes=checksum(path.read_bytes()))
    return path


def _write_page(run: Run, sheet: Path, text: str, ledger: Ledger) -> None:
    page, new = sheet.with_suffix(".html"), checksum(text.encode())
    checksums = ledger.sheets[sheet.name]
    of_old_release = "page" not in checksums and page.stem in ledger.offers
    is_ours = (
        of_old_release or is_as_written(page, checksums.get("page")) or is_as_written(page, new)
    )
    if page.exists() and not is_ours:
        set_aside(run.path, [f"private/{page.name}"], "The earlier page may have been edited.")
    write_text(page, text)
    checksums["page"] = new


def _page(run: Run, rows: pd.DataFrame, sheet: str, remark: str) -> str:
    records: list[dict[Any, Any]] = rows.to_dict("records")
    for record in records:
        text = record["evidence"]
        edges = [0, *chain.from_iterable(record["highlights"]), len(text)]
        record["pieces"] = [text[start:end] for start, end in pairwise(edges)]  # odd ones marked
    return Templates().fill(
        "audit.html", rows=records, sheet=sheet, remark=remark, synthetic=run.manifest.synthetic
    )
