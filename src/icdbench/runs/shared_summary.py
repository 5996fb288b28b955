"""A run's summary without what would give a count of under 11 patients away."""

from collections.abc import Mapping
from typing import Any

from icdbench.datasets.demographics import (
    AGE_BANDS,
    ATTRIBUTES,
    SMALLEST_COUNT,
    UNKNOWN,
    age_band,
    suppress,
)
from icdbench.runs.records import Manifest
from icdbench.runs.withholding import RareLabels

# Shared as they are. A key that is not named in this file stays private.
_TOTALS = ("documents", "patients", "notes", "ungrouped", "corpus", "merging", "embeddings")
_STANDING = ("standard_task", "why_not_standard")
_HISTOGRAMS = ("admissions_per_patient", "group_mismatches")

Table = dict[str, Any]


def shareable_summary(summary: Table, manifest: Manifest, rare: RareLabels) -> Table:
    """What summary.json holds.

    Parameters
    ----------
    summary : dict
        The whole summary.
    manifest : Manifest
        Says which sources are restricted. Counts of the others are left as they are.
    rare : RareLabels
    """
    if not manifest.restricted:
        return summary
    shared = dict(summary)
    cohorts = dict(summary["cohorts"])
    transfer = cohorts.pop("transfer", None)
    if manifest.data.restricted:
        shared = {key: summary[key] for key in _TOTALS + _STANDING if key in summary}
        shared["funnel"] = _funnel(summary["funnel"])
        shared["facts"] = {
            name: _with_pooled_tail(summary["facts"][name], summary["patients"])
            for name in _HISTOGRAMS
            if name in summary["facts"]
        }
        cohorts = {name: _cohort(cohort, rare) for name, cohort in cohorts.items()}
        *subsets, whole = cohorts.values()
        for subset in subsets:
            if "demographics" in subset:
                subset["demographics"] = _of_subset(subset["demographics"], whole["demographics"])
    if transfer and manifest.transfer and manifest.transfer.restricted:
        cohorts["transfer"] = _cohort(transfer, rare, rare.in_transfer)
        cohorts["transfer"]["funnel"] = _funnel(transfer["funnel"])
    elif transfer:
        cohorts["transfer"] = transfer | _sizes_by_split(transfer, rare, frozenset())
    labels = _sizes(summary, rare, frozenset())["labels"]
    return shared | {"labels": labels, "labels_withheld": len(rare.everywhere), "cohorts": cohorts}


def _cohort(cohort: Table, rare: RareLabels, hidden: frozenset[str] = frozenset()) -> Table:
    shared = _sizes_by_split(cohort, rare, hidden)
    if "demographics" in cohort:
        shared["demographics"] = _demographics(cohort["demographics"])
    return shared


def _sizes_by_split(cohort: Table, rare: RareLabels, hidden: frozenset[str]) -> Table:
    splits = {name: _sizes(split, rare, hidden) for name, split in cohort["splits"].items()}
    return _sizes(cohort, rare, hidden) | {"splits": splits}


def _sizes(counts: Table, rare: RareLabels, hidden: frozenset[str]) -> Table:
    labels = {
        label: None if label in hidden else documents
        for label, documents in counts["labels"].items()
        if label not in rare.everywhere
    }
    return {"documents": counts["documents"], "patients": counts["patients"], "labels": labels}


def _funnel(steps: list[Table]) -> list[Table]:
    """Blank the rows from which a filter is seen to remove 1 to 10 patients.

    The last row stays, since the cohort's size says the same.
    """
    shared: list[Table] = []
    next_shown = None
    for step in reversed(steps):
        row = {key: step[key] for key in ("step", "description", "notes", "patients")}
        if next_shown is not None and 0 < step["patients"] - next_shown < SMALLEST_COUNT:
            row |= {"notes": None, "patients": None}
        else:
            next_shown = step["patients"]
        shared.insert(0, row)
    return shared


def _with_pooled_tail(histogram: Mapping[str, int | None], patients: int) -> dict[str, int]:
    """Patients by a number, with everything from the first small count on as one, such as "4+".

    To hide counts would not do: the number of documents is a second total to work them out from,
    and the keys alone would tell that somebody was admitted 42 times.
    """
    shared: dict[str, int] = {}
    left = patients
    for number in sorted(histogram, key=int):
        count = histogram[number]
        if count is None or count < SMALLEST_COUNT or 0 < left - count < SMALLEST_COUNT:
            if shared:
                shared[f"{number}+"] = left
            break
        shared[number] = count
        left -= count
    return shared


def _demographics(described: Table) -> Table:
    """Suppress again, since release 0.1.0 hid too little. What is safe already stays as it is."""
    patients = described["patients"]
    shared = {"documents": described["documents"], "patients": patients}
    for name in ATTRIBUTES:
        counts = dict(described[name])
        if counts and None not in counts.values() and sum(counts.values()) < patients:
            counts[UNKNOWN] = counts.get(UNKNOWN, 0) + patients - sum(counts.values())
        shared[name] = suppress(counts, patients)
    median = described["age_median"]
    says_nothing = median is not None and _holds_anyway(median, shared["age"], patients)
    return shared | {"age_median": median if says_nothing else None}


def _holds_anyway(median: float, ages: Mapping[str, int | None], patients: int) -> bool:
    """Whether the median lies in its band wherever the hidden patients are, so it bounds none."""
    if not ages:
        return False
    hidden = patients - sum(count or 0 for count in ages.values())
    counts = [ages.get(band) or 0 for band in AGE_BANDS.values()]
    place = list(AGE_BANDS.values()).index(age_band(median))
    one_side = max(sum(counts[:place]), sum(counts[place + 1 :]))
    return hidden == 0 or 2 * one_side + hidden < sum(counts)


def _of_subset(subset: Table, whole: Table) -> Table:
    """Keep a subset's table only where neither it, the whole's, nor their difference hides a count.

    Otherwise each of the two would put bounds on what the other hides.
    """
    if subset["patients"] == whole["patients"] and subset["documents"] == whole["documents"]:
        return whole
    shared = dict(subset)
    for name in ATTRIBUTES:
        part, everyone = subset[name], whole[name]
        safe = part.keys() == everyone.keys() and None not in [*part.values(), *everyone.values()]
        if not safe or any(0 < abs(everyone[key] - part[key]) < SMALLEST_COUNT for key in part):
            shared[name] = {}
    if not shared["age"]:
        shared["age_median"] = None
    return shared
