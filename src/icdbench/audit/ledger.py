"""The record of the review sheets that were written in a folder, and of those that came back."""

import re
from pathlib import Path

from pydantic import BaseModel

from icdbench.errors import InputError
from icdbench.files import read_json, write_json

_FILE = "private/review.json"
_RADIO_BUTTON = re.compile(r'<input type="radio" name="(k\w+)" value="(.)"( checked)?>')


class Item(BaseModel):
    """A row that was offered. Earlier releases recorded only its first three fields."""

    document_id: str
    code: str
    finding: str
    patient_id: str | None = None
    encounter_id: str | None = None
    title: str = ""
    replaces: str = ""
    browser_key: str = ""  # under which a browser keeps verdicts on it


class Offer(BaseModel):
    """A sheet as it was written."""

    name: str  # of its files, without their endings
    verdicts: dict[str, str]  # by item: what it was prefilled with, or ""
    marked: bool = True  # False for a sheet of release 0.1.0, which has no `sheet` column


class Ledger(BaseModel):
    """The content of private/review.json.

    Attributes
    ----------
    items : dict of Item
        Every row ever offered, by the key in its ``item`` column.
    sheets : dict
        By file name, the checksums of a sheet's ``items``, ``bytes`` and ``page`` as written.
    offers : dict of Offer
        By the mark in their ``sheet`` column.
    received : dict
        By the path of each file handed in, the latest last: its typed verdicts by "mark item",
        and by "mark item reviewer" where they have a name.
    """

    items: dict[str, Item] = {}
    sheets: dict[str, dict[str, str]] = {}
    offers: dict[str, Offer] = {}
    received: dict[str, dict[str, str]] = {}


def has_ledger(folder: Path) -> bool:
    """Whether a sheet was written in `folder`."""
    return (folder / _FILE).exists()


def read_ledger(folder: Path) -> Ledger:
    """The `folder`'s ledger; empty if no sheet was written there."""
    path = folder / _FILE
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
        ledger.offers = _offers_of_pages(path.parent, list(ledger.sheets))
    return ledger


def write_ledger(folder: Path, ledger: Ledger) -> None:
    """Store the `folder`'s `ledger`. The caller holds the lock."""
    write_json(folder / _FILE, ledger.model_dump())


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
