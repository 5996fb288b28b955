"""The record of the review sheets that a run has written, and of those that came back."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from icdbench.errors import InputError
from icdbench.files import read_json, write_json
from icdbench.runs.run import Run

VERDICTS = "verdicts"
_FILE = "review.json"
_RADIO_BUTTON = re.compile(r'<input type="radio" name="(k\w+)" value="(.)"( checked)?>')


class Offer(BaseModel):
    """A sheet as it was written."""

    name: str  # of its files, without their endings
    verdicts: dict[str, str]  # by item: "T" or "F" where it was prefilled, or else ""
    marked: bool = True  # False for a sheet of release 0.1.0, which has no `sheet` column


class Ledger(BaseModel):
    """The content of private/review.json.

    Attributes
    ----------
    items : dict
        The ``document_id``, ``code`` and ``finding`` that each item ever offered stands for.
    sheets : dict
        By file name, the checksums of a sheet's ``items``, ``bytes`` and ``page`` as written.
    offers : dict of Offer
        By the mark in their ``sheet`` column.
    received : dict
        By the path of each file handed in, the latest last: its verdicts by "mark item".
    """

    items: dict[str, dict[str, str]] = {}
    sheets: dict[str, dict[str, str]] = {}
    offers: dict[str, Offer] = {}
    received: dict[str, dict[str, str]] = {}


def read_ledger(run: Run) -> Ledger:
    """The `run`'s ledger; empty if it has written no sheet."""
    path = run.private / _FILE
    if not path.exists():
        return Ledger()
    try:
        ledger = Ledger.model_validate(read_json(path))
    except ValueError:
        raise InputError(
            f"{path} is damaged. Rename it, and repeat the command that wrote the sheet: "
            "the sheets and the verdicts are kept."
        ) from None
    if not ledger.offers:
        ledger.offers = _offers_of_pages(run.private, list(ledger.sheets))
    return ledger


def write_ledger(run: Run, ledger: Ledger) -> None:
    """Store the `run`'s `ledger`. The caller holds the lock."""
    write_json(run.private / _FILE, ledger.model_dump())


def read_verdicts(run: Run) -> dict[str, dict[str, Any]]:
    """The `run`'s verdicts, by document id and code."""
    try:
        return dict(run.detail(VERDICTS) or {})
    except ValueError:
        raise InputError(
            f"{run.private / 'details' / VERDICTS}.json is damaged. Restore it from a backup; or "
            "rename it, and hand in each sheet again, oldest first."
        ) from None


def _offers_of_pages(folder: Path, sheets: list[str]) -> dict[str, Offer]:
    """Release 0.1.0 did not record what it prefilled, but each sheet's page still shows it."""
    offers = {}
    for sheet in sheets:
        page = (folder / sheet).with_suffix(".html")
        verdicts: dict[str, str] = {}
        text = page.read_text("utf-8", errors="replace") if page.exists() else ""
        for item, value, checked in _RADIO_BUTTON.findall(text):
            verdicts[item] = value if checked else verdicts.get(item, "")
        offers[page.stem] = Offer(name=page.stem, verdicts=verdicts, marked=False)
    return offers
