"""The review sheet: a CSV file for verdicts, and a page with the evidence highlighted."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
from xxhash import xxh3_64_hexdigest

from icdbench.audit.ranking import MISSING
from icdbench.files import read_json, write_json, write_text
from icdbench.report.formats.templating import Templates
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.folder import locked
from icdbench.runs.run import Run

VERDICTS = "verdicts"
IDS = ["patient_id", "encounter_id", "document_id"]
COLUMNS = [
    "rank",
    "item",
    "finding",
    *IDS,
    "code",
    "score",
    "flags",
    "words",
    "evidence",
    "verdict",
]

_LEDGER = "review.json"


def write_sheet(run: Run, findings: pd.DataFrame, remark: str) -> tuple[Path, pd.DataFrame]:
    """Write a sheet under private/, and never over one that someone has typed in.

    Parameters
    ----------
    findings
        In the sheet's order: ``row`` (of the run's documents), ``code``, ``finding``, ``score``,
        ``flags``, ``words``, ``evidence`` and ``highlights``.
    remark
        Says on the page how the rows were chosen.

    Returns
    -------
    path, rows
        The CSV file, beside which the page lies, and the rows as they were offered.
    """
    with locked(run.path):
        rows = _with_ids(run, findings)
        ledger = read_ledger(run)
        ledger["items"] |= rows.set_index("item")[["document_id", "code", "finding"]].to_dict(
            "index"
        )
        path = _write_where_safe(rows, run.private, ledger["sheets"])
        write_json(run.private / _LEDGER, ledger)
        write_text(path.with_suffix(".html"), _page(run, rows, path.stem, remark))
    return path, rows[COLUMNS]


def read_ledger(run: Run) -> dict[str, dict[str, Any]]:
    """What each item ever offered stands for, and digests of each sheet as it was written."""
    path = run.private / _LEDGER
    return dict(read_json(path)) if path.exists() else {"items": {}, "sheets": {}}


def write_false_positive_sheet(run: Run) -> Path | None:
    """Offer a run's sampled false positives for review, if it has any."""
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
    verdicts = run.detail(VERDICTS) or {}
    return rows.assign(
        rank=rows.groupby("finding").cumcount() + 1,
        # Spreadsheets turn 038 into 38 and long ids into 1.2E+15, but leave this key alone.
        item=["k" + _digest(f"{document}\n{code}".encode())[:12] for document, code in pairs],
        verdict=[
            {True: "T", False: "F", None: ""}[verdicts.get(document, {}).get(code)]
            for document, code in pairs
        ],
    )


def _write_where_safe(rows: pd.DataFrame, folder: Path, sheets: dict[str, Any]) -> Path:
    """Take the first of review.csv, review-2.csv... that is absent, or just as we left it."""
    items = _digest(" ".join(rows["item"]).encode())
    path, number = folder / "review.csv", 1
    while path.exists() and _digest(path.read_bytes()) != sheets.get(path.name, {}).get("bytes"):
        if sheets.get(path.name, {}).get("items") == items:
            return path  # these very rows are under review
        number += 1
        path = folder / f"review-{number}.csv"
    # Without the byte order mark, Excel reads the notes in the wrong encoding.
    write_csv(rows[COLUMNS].round({"score": 4}), path, encoding="utf-8-sig")
    sheets[path.name] = {"items": items, "bytes": _digest(path.read_bytes())}
    return path


def _digest(content: bytes) -> str:
    return str(xxh3_64_hexdigest(content))


def _page(run: Run, rows: pd.DataFrame, sheet: str, remark: str) -> str:
    records: list[dict[Any, Any]] = rows.to_dict("records")
    for record in records:
        text = record["evidence"]
        edges = [0, *(edge for span in record["highlights"] for edge in span), len(text)]
        record["pieces"] = [text[start:end] for start, end in pairwise(edges)]  # odd ones marked
    return Templates().fill(
        "audit.html", rows=records, sheet=sheet, remark=remark, synthetic=run.manifest.synthetic
    )
