"""One line that tells the user what was read, how it was joined, and what was left out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from icdbench.codes.whole_codes import procedure_rows
from icdbench.datasets.layouts import Layout
from icdbench.datasets.source import Source

MOST_NAMES = 4
# What each step of the funnel leaves out. Any other step is named by its description.
LEFT_OUT = {
    "category": "of another category",
    "icd10_admissions": "of admissions not coded in ICD-10",
    "listed": "of admissions that the splits do not list",
    "linked": "with no known patient or encounter",
    "age": "of patients under the age limit",
    "first_admission": "of later admissions",
    "empty": "with no text",
    "errors": "flagged as wrong",
    "duplicates": "entered twice",
    "min_words": "with too few words",
    "coded": "with no usable code",
}


def describe_reading(
    layout: Layout, source: Source, funnel: Sequence[dict[str, Any]], kinds: str
) -> str:
    """The line for a cohort.

    Parameters
    ----------
    layout, source
        The files, and what their reader made of them.
    funnel
        The notes left after each step.
    kinds
        ``cohort.codes``; empty if no codes are wanted.
    """
    sentences = [source.reading or _published(layout, funnel[0]["notes"])]
    if kinds == "both":
        sentences += _kinds_of_code(source)
    left_out = []
    for before, step in pairwise(funnel):
        lost = before["notes"] - step["notes"]
        if lost and step["step"] != "repeated":  # those rows are part of a note that stays
            reason = LEFT_OUT.get(step["step"], f"at the step '{step['description']}'")
            left_out.append(f"{counted(lost, 'note')} {reason}")
    kept = f"Kept {counted(funnel[-1]['notes'], 'note')}"
    sentences.append(f"{kept}; left out {', '.join(left_out) or 'none'}.")

    counts = [f"{name.replace('_', ' ')} ({n:,})" for name, n in source.counts.items() if n]
    if counts:
        sentences.append(f"Also counted: {', '.join(counts)}.")
    return " ".join(" ".join(sentences).split())  # a header may hold a line break


def _kinds_of_code(source: Source) -> list[str]:
    if not source.codes["version"].any():  # plain labels
        return []
    procedures = int(procedure_rows(source.codes).sum())
    return [
        f"The codes include {counted(procedures, 'procedure') if procedures else 'no procedures'}."
    ]


def _published(layout: Layout, notes: int) -> str:
    if layout.name == "codiesp":
        return f"Read {counted(notes, 'case')} of CodiEsp, joined to their codes by case."
    others = sorted(path.name for role, path in layout.files.items() if role != "notes")
    release = f" (release {layout.release})" if layout.release else ""
    return (
        f"Read {counted(notes, 'row')} of {layout.files['notes'].name}{release}, "
        f"joined to {listed(others)} by patient and admission."
    )


def counted(count: int, noun: str) -> str:
    """The `count` with its `noun`, as in "1 note" and "1,200 notes"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str]) -> str:
    """The `names` as in a sentence. Of many, only the first and the last are given."""
    if len(names) > MOST_NAMES:
        return f"{names[0]}, {names[-1]} and {len(names) - 2} others"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return "".join(names)
