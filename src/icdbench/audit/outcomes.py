"""What a folder's verdicts come to: precision, agreement, conflicts and accepted changes."""

from collections import Counter, defaultdict
from itertools import combinations
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from icdbench.audit.ledger import Item, Ledger
from icdbench.audit.verdicts import ACCEPT, REJECT, UNSURE, Verdict, VerdictLog
from icdbench.audit.worklist import CHANGES, IDS
from icdbench.stats.proportions import binomial_interval

_NO_NAME = "(no name)"
_CHANGE = [*IDS, "change", "code", "title", "replaces"]


class Precision(NamedTuple):
    """The share of judged rows that were right, with its exact 95% interval."""

    right: int
    judged: int
    value: float
    low: float
    high: float


class Agreement(NamedTuple):
    """Two reviewers, on the rows that `both` decided. `kappa` is Cohen's, or NaN if undefined."""

    first: str
    second: str
    both: int
    agreed: int
    kappa: float


class Review(dict[str, Precision]):
    """The `Precision` of each finding, by its name, and what else the verdicts come to.

    Attributes
    ----------
    counts : dict
        How many rows are "accepted", "rejected", "in conflict", "unsure" and "not judged".
    agreement : list of Agreement
        For each two reviewers who decided a row in common.
    conflicts : pandas.DataFrame
        The rows that one reviewer accepts and another rejects, and that nobody has settled.
    conflicts_file : Path or None
        A sheet of those rows, for a further reviewer to fill in.
    changes : pandas.DataFrame
        The accepted rows, each with who accepted it and when.
    """

    counts: dict[str, int]
    agreement: list[Agreement]
    conflicts: pd.DataFrame
    conflicts_file: Path | None = None
    changes: pd.DataFrame


def summarise(ledger: Ledger, held: VerdictLog) -> Review:
    """What the verdicts `held` say of the `ledger`'s items."""
    states = {item: _state(held, item) for item in ledger.items}
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    conflicts, changes = [], []
    for item, state in states.items():
        meaning = ledger.items[item]
        tallies[meaning.finding][state] += 1
        if state == "in conflict":
            said = "; ".join(f"{_name(each)}: {each.verdict}" for each in held.decisions(item))
            conflicts.append({"item": item, **_change(meaning), "verdicts": said})
        elif state == "accepted":
            accepting = [each for each in held.decisions(item) if each.verdict == ACCEPT]
            by = "; ".join(map(_name, accepting))
            at = max(each.time for each in accepting)
            changes.append({**_change(meaning), "accepted_by": by, "accepted_at": at, "item": item})

    review = Review()
    for finding, tally in sorted(tallies.items()):
        right, judged = tally["accepted"], tally["accepted"] + tally["rejected"]
        if judged:
            interval = binomial_interval(right, judged)
            review[finding] = Precision(right, judged, right / judged, *interval)
    total = Counter(states.values())
    names = ("accepted", "rejected", "in conflict", "unsure", "not judged")
    review.counts = {name: total[name] for name in names}
    review.agreement = _agreement(ledger, held)
    review.conflicts = pd.DataFrame(conflicts, columns=["item", *_CHANGE, "verdicts"], dtype="str")
    accepted = pd.DataFrame(
        changes, columns=[*_CHANGE, "accepted_by", "accepted_at", "item"], dtype="str"
    )
    review.changes = accepted.sort_values([*IDS, "code"], ignore_index=True)
    return review


def _state(held: VerdictLog, item: str) -> str:
    outcome = held.outcome(item)
    if outcome:
        return {ACCEPT: "accepted", REJECT: "rejected"}[outcome]
    if held.is_disputed(item):
        return "in conflict"
    is_unsure = any(each.verdict == UNSURE for each in held.latest_of_all(item))
    return "unsure" if is_unsure else "not judged"


def _change(item: Item) -> dict[str, Any]:
    return item.model_dump(include=set(_CHANGE)) | {"change": CHANGES[item.finding]}


def _name(verdict: Verdict) -> str:
    return verdict.reviewer or _NO_NAME


def _agreement(ledger: Ledger, held: VerdictLog) -> list[Agreement]:
    spellings: dict[str, str] = {}
    pairs: dict[tuple[str, ...], list[tuple[bool, bool]]] = defaultdict(list)
    for item in ledger.items:
        for first, second in combinations(held.decisions(item), 2):
            names = [spellings.setdefault(v.reviewer.lower(), _name(v)) for v in (first, second)]
            pairs[tuple(names)].append((first.verdict == ACCEPT, second.verdict == ACCEPT))
    return [_between(one, other, accepts) for (one, other), accepts in sorted(pairs.items())]


def _between(one: str, other: str, accepts: list[tuple[bool, bool]]) -> Agreement:
    both = len(accepts)
    agreed = sum(first == second for first, second in accepts)
    first, second = (sum(column) / both for column in zip(*accepts, strict=True))
    by_chance = first * second + (1 - first) * (1 - second)
    kappa = (agreed / both - by_chance) / (1 - by_chance) if by_chance < 1 else nan
    return Agreement(one, other, both, agreed, kappa)
