"""Bars of patients, in which a suppressed count is a mark and no bar."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.figures.style import SLATE, Properties

HIDDEN = "*"


def patient_bars(axes: Axes, counts: Mapping[str, int | None], x_name: str) -> None:
    """Draw `counts` on `axes`, above the title `x_name`. None is a hidden count."""
    shown = {x: n for x, n in enumerate(counts.values()) if n}
    axes.bar(list(shown), list(shown.values()), color=SLATE)
    for x, n in enumerate(counts.values()):
        if n is None:
            axes.text(x, 0, HIDDEN, ha="center", va="bottom")
    slanted = max(map(len, counts)) > 3
    slant: Properties = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(range(len(counts)), list(counts), **slant)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    top = 1.05 * max(shown.values(), default=SMALLEST_COUNT)
    axes.set(xlabel=x_name, ylabel="Patients", xlim=(-0.6, len(counts) - 0.4), ylim=(0, top))


def hidden_note(mark: str) -> str:
    """What `mark` means, for a caption."""
    return f"{mark} marks a count under {SMALLEST_COUNT}, or one that would give such a count away."
