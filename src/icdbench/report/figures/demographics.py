"""Patients by age, admissions and later code groups (2019, Fig. 2)."""

from collections.abc import Mapping

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.bars import HIDDEN, hidden_note, patient_bars
from icdbench.report.figures.canvas import plain, say
from icdbench.report.figures.style import PAGE
from icdbench.report.wording import plural, sentences
from icdbench.runs.run import Run

_MOST_BARS = 12

Counts = Mapping[str, int | None]


def build(run: Run) -> Figure:
    cohort, facts = run.summary["cohorts"][run.cohorts[-1]], run.summary["facts"]
    panels = [
        ("(a) Age", "Years", cohort.get("demographics", {}).get("age", {})),
        ("(b) Admissions", "Admissions", _by_number(facts.get("admissions_per_patient", {}))),
        ("(c) Group mismatches", "Groups", _by_number(facts.get("group_mismatches", {}))),
    ]
    if not any(counts for *_, counts in panels):
        raise Missing("The data has no ages or admissions that can be shown.")

    figure = plain(PAGE, 2.1)
    for axes, (title, x_name, counts) in zip(figure.subplots(1, 3), panels, strict=True):
        axes.set_title(title)
        if counts:
            patient_bars(axes, counts, x_name)
        else:
            axes.set(xticks=[], yticks=[])
            say(axes, "Not available")
    hidden = any(None in counts.values() for *_, counts in panels)
    caption = sentences(
        f"The {plural(cohort['patients'], 'patient')} by (a) age, (b) number of "
        "admissions, and (c) number of code groups that later admissions have and the first lacks.",
        hidden_note(HIDDEN) if hidden else "",
    )
    return Figure("The patients", caption, figure)


def _by_number(histogram: Counts) -> Counts:
    """A bar for each whole number. The last takes the tail, and is hidden if any part of it is."""
    has_pooled_tail = any(key.endswith("+") for key in histogram)
    histogram = {key.removesuffix("+"): count for key, count in histogram.items()}
    numbers = sorted(map(int, histogram))
    if not numbers:
        return {}
    last = min(numbers[-1], numbers[0] + _MOST_BARS - 1)
    counts = {str(n): histogram.get(str(n), 0) for n in range(numbers[0], last)}
    tail = [histogram[str(n)] for n in numbers if n >= last]
    name = f"{last}+" if numbers[-1] > last or has_pooled_tail else str(last)
    return counts | {name: None if None in tail else sum(filter(None, tail))}
