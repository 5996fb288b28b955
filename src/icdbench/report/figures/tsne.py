"""A map of the training documents, for each label (2021, Fig. 2)."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import PANELS_ACROSS, plain, say
from icdbench.report.figures.choices import labels_note, shown_labels
from icdbench.report.figures.lettering import fit, label_name
from icdbench.report.figures.style import (
    PAGE,
    PALE,
    RED,
    SLATE,
    SMALL_TYPE,
    Properties,
)
from icdbench.report.wording import plural, sentences, split_title
from icdbench.runs.records import CV
from icdbench.runs.run import Run


def build(run: Run) -> Figure:
    found = run.detail("tsne")
    if not found:
        raise Missing("The run has no t-SNE map: it needs the model that [interpret] names.")
    labels, points = shown_labels(run), np.array([found["x"], found["y"]])
    columns = min(max(len(labels), 2), PANELS_ACROSS)
    rows, side = ceil(len(labels) / columns), PAGE / columns
    figure = plain(PAGE, rows * side + 1.8)
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[side] * rows + [1.5])
    size = float(np.clip(110 / np.sqrt(points.shape[1]), 1.2, 4))
    dots: Properties = {"ls": "", "marker": "o", "mew": 0, "ms": size}
    for i, label in enumerate(labels):
        axes, positive = figure.add_subplot(grid[divmod(i, columns)]), found["positive"][label]
        # As vectors, the same 10,000 points in eight panels would make a slow PDF.
        axes.plot(*points, color=PALE, rasterized=True, **dots)
        axes.plot(*points[:, positive], color=RED, **dots)
        _outline_regions(axes, found["regions"])
        name = fit(label_name(run, label), side - 1)
        axes.set_title(f"A{i + 1} {name} ({len(positive):,})")
        axes.set_axis_off()
        if not positive:
            say(axes, "No positive cases")
    _prevalences(figure.add_subplot(grid[rows, :]), run, found, labels)

    whose = f" of {split_title(run, run.cohorts[0], 'test')}" if len(run.cohorts) > 1 else ""
    fold = " in the first fold" if run.headline_split == CV else ""
    embedding = run.suite.component("embedding", run.suite.interpret.embedding).title
    svd = f", reduced to {found['svd']} dimensions by SVD" if found.get("svd") else ""
    caption = sentences(
        f"A: {plural(points.shape[1], 'training document')}{whose}{fold} under {embedding}{svd}, "
        "with each label's positives in red and their number in the heading. B: prevalence on the "
        "whole map and in the boxed regions. The regions are those richest in labels, so their "
        "prevalence is high by selection.",
        "The last bars count every code of the labels' ICD chapter, not only the labels."
        if "several_codes" in found
        else "",
        labels_note(run, len(labels)),
    )
    return Figure("t-SNE map of the training documents", caption, figure, private=True)


def _outline_regions(axes: Axes, regions: list[dict[str, Any]]) -> None:
    for number, region in enumerate(regions, start=1):
        left, bottom, right, top = region["box"]
        box = Rectangle((left, bottom), right - left, top - bottom, fill=False, lw=0.6, zorder=3)
        axes.add_patch(box)
        axes.annotate(
            str(number), (right, top), (1, -5), textcoords="offset points", size=SMALL_TYPE
        )


def _prevalences(axes: Axes, run: Run, found: dict[str, Any], labels: list[str]) -> None:
    total = len(found["x"])
    series = {"Whole map": [len(found["positive"][label]) / total for label in labels]}
    for number, region in enumerate(found["regions"], start=1):
        name = f"Region {number} ({plural(region['points'], 'document')})"
        series[name] = [region["prevalence"][label] for label in labels]
    names = [label_name(run, label) for label in labels]
    if "several_codes" in found:
        names.append("> 1 code")
        for shares, part in zip(series.values(), [found, *found["regions"]], strict=True):
            shares.append(part["several_codes"])
    fills: list[dict[str, Any]] = [{"fc": PALE}, {"fc": SLATE}, {"fc": "white", "hatch": "/////"}]
    places = np.arange(len(names))
    for i, (name, shares) in enumerate(series.items()):
        x = places + 0.26 * (i - (len(series) - 1) / 2)
        axes.bar(x, 100 * np.array(shares), 0.24, label=name, ec=SLATE, lw=0.5, **fills[i])
    room = (PAGE - 0.8) / len(names)
    axes.set_xticks(places, [fit(name, room, SMALL_TYPE) for name in names])
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set(title="B", ylabel="Prevalence (%)", xlim=(-0.5, len(names) - 0.5), ylim=(0, None))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0, borderpad=0.2)
