"""The numbers of a report's tables and figures: the paper's own, where a suite follows one."""

import re
from collections import Counter
from typing import NamedTuple

from icdbench.report.contents import Item

_PAPERS_STEM = re.compile(r"(?P<supplement>supplement-)?(?P<kind>table|fig)(?P<number>[1-9]\d*)")
_KINDS = {"table": "Table", "fig": "Figure"}


class Number(NamedTuple):
    """`Table` or `Figure`, and what follows that word."""

    kind: str
    mark: str
    is_papers: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.mark}"


def papers_number(stem: str) -> Number | None:
    """The number that a `stem` such as table4, fig2 or supplement-fig1 states, if it does."""
    found = _PAPERS_STEM.fullmatch(stem)
    if not found:
        return None
    mark = f"S{found['number']}" if found["supplement"] else found["number"]
    return Number(_KINDS[found["kind"]], mark, is_papers=True)


def number_items(items: list[Item]) -> dict[str, Number]:
    """Each stem's number. Beside a paper's own, the others count A1, A2, ..., so none clash."""
    stated = {item.stem: papers_number(item.stem) for item in items}
    prefix = "A" if any(stated.values()) else ""
    numbers = {}
    others: Counter[str] = Counter()
    for item in items:
        kind, number = "Figure" if item.image else "Table", stated[item.stem]
        if number is None or number.kind != kind:
            others[kind] += 1
            number = Number(kind, f"{prefix}{others[kind]}")
        numbers[item.stem] = number
    return numbers
