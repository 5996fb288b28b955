"""A figure of chosen models, on one run or several."""

from collections.abc import Sequence

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.choices import MOST_MODELS
from icdbench.report.figures.reliability import BINS
from icdbench.report.own import captions
from icdbench.report.own.dots import scores_figure
from icdbench.report.own.lines import curve_points, curves, curves_figure
from icdbench.report.own.lineup import Lineup
from icdbench.report.own.options import MOST_LINES, FigureChoices
from icdbench.report.own.values import chosen_metrics, label_phrase, stored_values
from icdbench.report.wording import listed
from icdbench.runs.records import CV
from icdbench.runs.run import Run

_MOST_ROWS = 20
_TITLES = {
    "roc": "ROC curves",
    "precision-recall": "Precision-recall curves",
    "calibration": "Calibration",
}


def chosen_figure(runs: Sequence[tuple[Run, str]], choices: FigureChoices) -> Figure:
    """The plot that the `choices` name, of the `runs` with their titles."""
    everyone = Lineup.of(runs, choices.models, dict(choices.splits.items()))
    if len(everyone.scored) > MOST_LINES:
        raise Missing(f"A figure has room for {MOST_LINES} runs and splits. Choose fewer.")
    room = _MOST_ROWS if choices.plot == "scores" else MOST_MODELS
    lineup = everyone if choices.models else everyone.first(room)
    shortened = ""
    if len(lineup.models) < len(everyone.models):
        shortened = f"Only the best {room} of {len(everyone.models)} models are shown."
    build = _scores if choices.plot == "scores" else _curves
    return build(lineup, choices, shortened)


def _scores(lineup: Lineup, choices: FigureChoices, shortened: str) -> Figure:
    usual = lineup.runs[0].suite.stats.metric if choices.label is None else "auroc"
    metrics = chosen_metrics(choices, [usual])
    values = stored_values(lineup, list(metrics), choices.label)
    seeds = captions.seeds_phrase(lineup)
    caption = captions.caption(
        choices,
        f"Values{label_phrase(lineup, choices.label)} {captions.where(lineup)}"
        + (f", as means over {seeds}." if seeds else "."),
        f"Bars are {captions.intervals_phrase(lineup)}." if values["low"].notna().any() else "",
        shortened,
    )
    title = choices.title or f"{listed(list(metrics.values()))} by model"
    figure = scores_figure(lineup, values, metrics, choices)
    return Figure(title, caption, figure, data=values.reset_index(drop=True))


def _curves(lineup: Lineup, choices: FigureChoices, shortened: str) -> Figure:
    found = curves(lineup, choices)
    drawn = {row for _, row in found}
    lacking = [model.title for row, model in enumerate(lineup.models) if row not in drawn]
    what = "All pairs of a document and a label"
    if choices.label is not None:
        what = f"Scores{label_phrase(lineup, choices.label)}"
    seeds = captions.seeds_phrase(lineup)
    if choices.plot == "calibration":
        has_folds = all(part.split == CV for part in lineup.scored)
        notes = [
            f"{what} {'in all folds' if has_folds else captions.where(lineup)}"
            + (f", pooled over {seeds}," if seeds else ",")
            + f" in {BINS} bins of equal width.",
            f"Bins of under {SMALLEST_COUNT} are not drawn.",
            "A calibrated model follows the diagonal.",
            f"The scores of {listed(lacking)} are not probabilities." if lacking else "",
        ]
    else:
        notes = [
            f"{what}, {captions.where(lineup)}" + (f", as means over {seeds}." if seeds else "."),
            "The diagonal is chance." if choices.plot == "roc" else "",
            f"No curve is defined for {listed(lacking)}." if lacking else "",
        ]
    title, caption = (
        choices.title or _TITLES[choices.plot],
        captions.caption(choices, *notes, shortened),
    )
    figure = curves_figure(lineup, found, choices)
    return Figure(title, caption, figure, data=curve_points(lineup, found))
