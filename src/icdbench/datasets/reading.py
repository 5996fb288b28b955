"""One line that tells the user what was read, how it was joined, and what was left out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from icdbench.codes.whole_codes import procedure_rows
from icdbench.datasets.settings import CohortSettings
from icdbench.datasets.source import Source

if TYPE_CHECKING:
    from icdbench.datasets.layouts import Layout

MOST_NAMES = 4
# What each step of the funnel leaves out. Any other step is named by its description.
LEFT_OUT = {
    "category": "of another category",
    "icd10_admissions": "of admissions not coded in ICD-10",
    "listed": "of admissions that the splits do not list",
    "versions": "with a later version in the export",
    "withdrawn": "superseded, deleted or entered in error",
    "attached": "with no plain text or HTML in the export",
    "in_list": "that the list of codes does not name",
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
    layout: "Layout",
    source: Source,
    funnel: Sequence[dict[str, Any]],
    cohort: CohortSettings | None,
) -> str:
    """The line for a cohort.

    Parameters
    ----------
    layout, source
        The files, and what their reader made of them.
    funnel
        The notes left after each step.
    cohort
        Says which codes are wanted; None for notes that are only to be scored.
    """
    sentences = [source.reading or _published(layout, funnel[0]["notes"])]
    if cohort and cohort.codes == "both":
        sentences += _kinds_of_code(source, cohort)
    left_out = []
    for before, step in pairwise(funnel):
        lost = before["notes"] - step["notes"]
        if lost and step["step"] not in ("repeated", "lines"):  # those are parts of notes that stay
            reason = LEFT_OUT.get(step["step"], f"at the step '{step['description']}'")
            left_out.append(f"{counted(lost, 'note')} {reason}")
    kept = f"Kept {counted(funnel[-1]['notes'], 'note')}"
    sentences.append(f"{kept}; left out {', '.join(left_out) or 'none'}.")

    counts = [f"{name.replace('_', ' ')} ({n:,})" for name, n in source.counts.items() if n]
    if counts:
        sentences.append(f"Also counted: {', '.join(counts)}.")
    return " ".join(" ".join(sentences).split())  # a header may hold a line break


def _kinds_of_code(source: Source, cohort: CohortSettings) -> list[str]:
    versions = set(source.codes["version"].unique().tolist()) - {0}
    if not versions:  # plain labels
        return []
    count = int(procedure_rows(source.codes).sum())
    sentences = [f"The codes include {counted(count, 'procedure') if count else 'no procedures'}."]
    if len(versions) > 1 and cohort.require_codes in ("any", "none"):
        sentences.append("They mix ICD-9 and ICD-10; --set cohort.require_codes=icd10 keeps one.")
    return sentences


def _published(layout: "Layout", notes: int) -> str:
    if layout.name == "codiesp":
        return f"Read {counted(notes, 'case')} of CodiEsp, joined to their codes by case."
    others = sorted(path.name for role, path in layout.files.items() if role != "notes")
    release = f" (release {layout.release})" if layout.release else ""
    return (
        f"Read {counted(notes, 'row')} of {layout.files['notes'].name}{release}, "
        f"joined to {listed(others)} by patient and admission."
    )


def did_not_read(parts: Sequence[str]) -> str:
    """A sentence, after a space, on the `parts` of files that were passed over; empty if none."""
    return f" Did not read {listed(parts)}." if parts else ""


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
