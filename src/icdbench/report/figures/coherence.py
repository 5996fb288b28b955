"""Topic coherence against the number of topics."""

from typing import Any

from matplotlib.ticker import MaxNLocator

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import CHOSEN, Legend, plain
from icdbench.report.figures.style import COLUMN, DASHES, MARKERS, SLATE, Properties
from icdbench.report.wording import sentences
from icdbench.runs.run import Run


def build(run: Run) -> Figure:
    found = _sweeps(run)
    if not found:
        raise Missing(
            "No topic model tried several numbers of topics. "
            "The suite paper2019-topics does, as does --set embedding.lda.topics=coherence."
        )
    shown = found[: len(DASHES)]
    # These are embeddings, so they take none of the models' colours.
    looks: list[Properties] = [
        {"color": SLATE, "marker": m, "ls": d} for m, d in zip(MARKERS, DASHES, strict=False)
    ]
    entries = [(name, style) for (name, *_), style in zip(shown, looks, strict=False)]
    legend = Legend([*entries, ("Chosen", CHOSEN)], COLUMN)
    figure = plain(COLUMN, 2 + legend.height)
    legend.draw(figure)
    axes = figure.subplots()
    for (_, sweep, chosen), style in zip(shown, looks, strict=False):
        axes.plot(list(sweep), list(sweep.values()), **style)
        if chosen in sweep:
            axes.plot(chosen, sweep[chosen], **CHOSEN)
    axes.set(xlabel="Topics", ylabel="Cᵥ coherence")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.margins(y=0.1)
    caption = sentences(
        "C_v coherence for each number of topics tried, in each embedding's first fit. "
        "Higher is better; rings mark the number chosen.",
        f"The first {len(shown)} of {len(found)} are shown." if shown != found else "",
    )
    return Figure("Topic coherence", caption, figure)


def _sweeps(run: Run) -> list[tuple[str, dict[int, float], Any]]:
    """The name, the coherence by topics, and the choice, of each embedding that tried several."""
    described = run.summary.get("embeddings", {})
    cells = {"/".join(c[:3]): c for c in run.distinct if c.cohort == run.cohorts[-1]}
    several = len({cell.aggregation for key, cell in cells.items() if key in described}) > 1
    sweeps = []
    for key, cell in cells.items():
        facts, titles = described.get(key) or {}, run.records[cell].titles
        tried = facts.get("coherence_by_topics", {}).items()
        sweep = dict(sorted((int(topics), value) for topics, value in tried if value is not None))
        if len(sweep) > 1:
            name = titles["embedding"]
            if several:
                name += f" ({titles['aggregation'].lower()})"
            sweeps.append((name, sweep, facts.get("topics")))
    return sweeps
