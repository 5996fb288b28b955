"""What a reader should know first, in sentences."""

from math import isnan

from icdbench.evaluation.catalogue import METRICS
from icdbench.registry import FLOOR
from icdbench.report.label_choice import RARE, has_many_labels
from icdbench.report.lookup import cohort_counts, constant_cells, estimate
from icdbench.report.numbers import with_interval
from icdbench.report.wording import (
    listed,
    merging_note,
    outside_note,
    plural,
    scored_on,
    sentences,
    transfer_withheld_note,
    versions_note,
    withheld_note,
)
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.claims import Verdict, judge
from icdbench.stats.compare import against_best
from icdbench.stats.comparison import Comparison


def findings(run: Run) -> list[str]:
    """The leader and its rivals, the claims' verdicts, and whatever should temper them."""
    cells = run.ranked()
    found = [
        _leader(run, cells),
        _rivals(run, cells),
        *map(_claim, judge(run)),
        *(_merging(run, name) for name in run.summary.get("merging", {})),
        _constants(run, cells),
        _rare_labels(run),
        withheld_note(run),
        transfer_withheld_note(run),
        _same_cohorts(run),
        versions_note(run),
        outside_note(run),
        *(f"{cell.name} failed: {error}" for cell, error in run.failed.items()),
    ]
    return [finding for finding in found if finding]


def _leader(run: Run, cells: list[Cell]) -> str:
    metric = run.suite.stats.metric
    if not cells or isnan(estimate(run, cells[0], metric).value):
        return f"No model has a value of {METRICS[metric].title}."
    scores = {cell: with_interval(*estimate(run, cell, metric)).text for cell in cells}
    floor = next((cell for cell in cells[1:] if cell.classifier == FLOOR), None)
    place = f"ranks first of {len(cells)} models, with" if len(cells) > 1 else "has"
    guess = "Predicting each label's majority"
    if floor and run.records[floor].thresholds:
        guess = "Predicting the same frequent labels for every document"
    return sentences(
        f"{run.title(cells[0])} {place} {METRICS[metric].title} {scores[cells[0]]} "
        f"{scored_on(run)}. Parentheses hold 95% intervals.",
        f"{guess} gives {scores[floor]}." if floor else "",
    )


def _rivals(run: Run, cells: list[Cell]) -> str:
    standings = against_best(run)
    tested = [cell for cell in cells if cell in standings.comparisons]
    if not tested:
        return ""
    close = [run.title(cell) for cell in tested if not standings.worse(cell)]
    beaten = len(tested) - len(close)
    whom = f"{beaten} of the other {len(tested)}" if close else "every other model"
    return sentences(
        _lead(standings.runner_up) if standings.runner_up else "",
        f"It is significantly better than {whom}." if beaten else "",
        f"{listed(close, 4)} could also be the best." if close else "",
        standings.description,
    )


def _lead(second: Comparison) -> str:
    # Where lower is better, the lead is the difference with its sign turned.
    sign = 1 if METRICS[second.metric].higher_is_better else -1
    low, high = sorted([sign * second.low, sign * second.high])
    lead = with_interval(sign * second.difference, low, high, 4).text
    return f"Its lead over the runner-up, {second.title_b}, is {lead}."


def _claim(judged: Verdict) -> str:
    # A run of part of the grid has fewer rivals than the claim speaks of.
    rivals = plural(len(judged.comparisons), "rival")
    scope = f", against this run's {rivals}" if judged.verdict == "supported" else ""
    return sentences(f"“{judged.claim.text}”: {judged.verdict}{scope}.", judged.caveat)


def _merging(run: Run, aggregation: str) -> str:
    chance = run.summary["merging"][aggregation].get("chance_share")
    by_chance = f"{chance:.1%} of pairs of different patients' notes reach θ." if chance else ""
    return sentences(merging_note(run, aggregation), by_chance)


def _constants(run: Run, cells: list[Cell]) -> str:
    names = [run.title(c) for c in cells if c in constant_cells(run) and c.classifier != FLOOR]
    if not names:
        return ""
    return f"The same labels are predicted for every document by {listed(names, 4)}."


def _rare_labels(run: Run) -> str:
    if has_many_labels(run):
        return _long_tail(run.whole)
    positives = cohort_counts(run, run.cohorts[-1], run.headline_split)["labels"]
    absent = [f"“{label}”" for label, count in positives.items() if not count]
    rare = [f"“{label}”" for label, count in positives.items() if 0 < count < RARE]
    return sentences(
        f"Labels with no scored positive, left out of AUROC: {listed(absent)}." if absent else "",
        f"Labels with under {RARE} scored positives, measured roughly: {listed(rare)}."
        if rare
        else "",
    )


def _long_tail(run: Run) -> str:
    positives = cohort_counts(run, run.cohorts[-1], run.headline_split)["labels"].values()
    absent = sum(count == 0 for count in positives)
    rare = sum(0 < count < RARE for count in positives)
    return sentences(
        f"Of {len(positives):,} labels, {absent:,} have no scored positive, and are left out of "
        "macro AUROC and macro F1."
        if absent
        else "",
        f"Labels with under {RARE} scored positives, measured roughly: {rare:,}." if rare else "",
    )


def _same_cohorts(run: Run) -> str:
    sizes = [run.summary["cohorts"][cohort]["documents"] for cohort in run.cohorts]
    same = len(sizes) > 1 and sizes[0] == sizes[-1]
    return "There are too few documents for a subset, so the two cohorts are one." if same else ""
