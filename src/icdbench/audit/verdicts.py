"""Every verdict that was handed in, with who gave it and when, and what the verdicts come to."""

import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel, TypeAdapter

from icdbench.errors import InputError
from icdbench.files import read_json, write_json
from icdbench.runs.edits import checksum
from icdbench.runs.folder import write_detail

ACCEPT, REJECT, UNSURE, WITHDRAW = "accept", "reject", "unsure", "withdraw"
DECISIONS = (ACCEPT, REJECT)

_FORMAT = 1
_LOG = "private/verdict-log.json"
_OUTCOMES = "private/details/verdicts.json"  # for the report; all that release 0.1.0 stored


class Verdict(BaseModel, frozen=True):
    """What one reviewer said of one code. `reviewer` and `time` are empty where unknown."""

    document_id: str
    code: str
    verdict: Literal["accept", "reject", "unsure", "withdraw"]
    reviewer: str = ""
    time: str = ""  # as `as_time` spells it, so that later times sort last


class Settlement(NamedTuple):
    """Whose verdict stands where reviewers disagree, and when that was decided."""

    reviewer: str
    time: str


class _Stored(BaseModel):
    format: int = _FORMAT
    verdicts: list[Verdict] = []
    settlements: dict[str, Settlement] = {}


def item_of(document_id: str, code: str) -> str:
    """A row's key. Spreadsheets turn 038 into 38 and long ids into 1.2E+15, but leave it alone."""
    return "k" + checksum(f"{document_id}\n{code}".encode())[:12]


def as_name(text: str) -> str:
    """A reviewer's name as it is stored. The page's `tidyName` does the same."""
    composed = unicodedata.normalize("NFC", text)
    return " ".join("".join(sign if sign.isprintable() else " " for sign in composed).split())


def as_time(moment: pd.Timestamp) -> str:
    """A `moment` in UTC, spelt as the page spells it."""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class VerdictLog:
    """A folder's verdicts. None is ever removed: a reviewer's latest on an item is their own.

    Parameters
    ----------
    folder : Path
        Where the sheet was written.

    Attributes
    ----------
    is_new : bool
        Whether the folder has no stored verdicts.
    settlements : dict of Settlement
        By item.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._verdicts: dict[Verdict, None] = {}  # a set that keeps its order
        self._latest: dict[str, dict[str, Verdict]] = defaultdict(dict)
        self.is_new = not (folder / _LOG).exists() and not (folder / _OUTCOMES).exists()
        stored = _read_log(folder / _LOG) if (folder / _LOG).exists() else _of_outcomes(folder)
        self.settlements = stored.settlements
        for verdict in stored.verdicts:
            self.add(verdict)

    def __contains__(self, verdict: Verdict) -> bool:
        return verdict in self._verdicts

    def add(self, verdict: Verdict) -> None:
        """Record `verdict`. It replaces the reviewer's own, unless that was given later."""
        if verdict in self:
            return
        self._verdicts[verdict] = None
        item = item_of(verdict.document_id, verdict.code)
        earlier = self.latest(item, verdict.reviewer)
        if earlier is None or earlier.time <= verdict.time:
            self._latest[item][verdict.reviewer.lower()] = verdict

    def latest(self, item: str, reviewer: str) -> Verdict | None:
        """The last that a `reviewer` said of an `item`, even if it was a withdrawal."""
        return self._latest.get(item, {}).get(reviewer.lower())

    def latest_of_all(self, item: str) -> list[Verdict]:
        """`latest` for each reviewer of an `item`, by name."""
        return [verdict for _, verdict in sorted(self._latest.get(item, {}).items())]

    def decisions(self, item: str) -> list[Verdict]:
        """The reviewers' own verdicts that accept or reject an `item`."""
        return [each for each in self.latest_of_all(item) if each.verdict in DECISIONS]

    def is_disputed(self, item: str) -> bool:
        """Whether one reviewer accepts an `item` and another rejects it, settled or not."""
        return len({each.verdict for each in self.decisions(item)}) > 1

    def outcome(self, item: str) -> str:
        """`ACCEPT` or `REJECT`; empty for an `item` that is undecided, or in conflict."""
        decisions = self.decisions(item)
        if not self.is_disputed(item):
            return decisions[0].verdict if decisions else ""
        if item not in self.settlements:
            return ""
        last_word = self.latest(item, self.settlements[item].reviewer)
        return last_word.verdict if last_word and last_word in decisions else ""

    def settle(self, reviewer: str, time: str) -> int:
        """From this `time`, let a `reviewer` stand in the disputes that they judged; count them."""
        settled = 0
        for item in self._latest:
            own = self.latest(item, reviewer)
            if own and own.verdict in DECISIONS and self.is_disputed(item):
                self.settlements[item] = Settlement(own.reviewer, time)
                settled += 1
        return settled

    def save(self) -> None:
        """Store the verdicts, and then their outcomes. The caller holds the lock."""
        stored = _Stored(verdicts=list(self._verdicts), settlements=self.settlements)
        write_json(self._folder / _LOG, stored.model_dump())
        outcomes: dict[str, dict[str, bool]] = defaultdict(dict)
        for item in self._latest:
            outcome = self.outcome(item)
            if outcome:
                judged = self.decisions(item)[0]
                outcomes[judged.document_id][judged.code] = outcome == ACCEPT
        write_detail(self._folder, "verdicts", outcomes)


def _read_log(path: Path) -> _Stored:
    try:
        content = read_json(path)
        if content["format"] > _FORMAT:
            raise InputError(f"{path} was written by a later release. Upgrade icdbench.")
        return _Stored.model_validate(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError):
        raise _damaged(path) from None


def _of_outcomes(folder: Path) -> _Stored:
    """Where only the outcomes are stored, they are the verdicts of a reviewer with no name."""
    path = folder / _OUTCOMES
    if not path.exists():
        return _Stored()
    try:
        outcomes = TypeAdapter(dict[str, dict[str, bool]]).validate_json(path.read_bytes())
    except ValueError:
        raise _damaged(path) from None
    verdicts = [
        Verdict(document_id=document, code=code, verdict="accept" if accepted else "reject")
        for document, codes in outcomes.items()
        for code, accepted in codes.items()
    ]
    return _Stored(verdicts=verdicts)


def _damaged(path: Path) -> InputError:
    which = "it" if path.match(_OUTCOMES) else f"it and {_OUTCOMES}"
    return InputError(
        f"{path} is damaged. Restore it from a backup; or rename {which}, "
        "and hand in each file of verdicts again, oldest first."
    )
