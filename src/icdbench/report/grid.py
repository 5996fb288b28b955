"""Tables of models against metrics: their blocks, bold values and marks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from icdbench.evaluation.catalogue import METRICS
from icdbench.registry import FLOOR
from icdbench.report.artefacts import Column, Entry, Row
from icdbench.report.lookup import constant_cells
from icdbench.report.methods import seeds_note
from icdbench.report.numbers import embolden_best
from icdbench.report.wording import heading, sentences, undefined_note
from icdbench.runs.records import OUTSIDE, Cell
from icdbench.runs.run import Run
from icdbench.stats.compare import against_best

Block = dict[Cell, str]  # each row's cell and name


def by_embedding(run: Run, cells: list[Cell]) -> dict[str, Block]:
    """The 2019 paper's blocks, labelled with their matrix's shape. The floor comes once, last."""
    blocks: dict[str, Block] = {}
    for cell in (cell for cell in cells if cell.classifier != FLOOR):
        titles = run.records[cell].titles
        title = "Trained elsewhere" if cell.embedding == OUTSIDE else titles["embedding"]
        shape = run.summary["embeddings"].get("/".join(cell[:3]), {}).get("shape", ())
        if len(shape) == 2:
            title += f"\n({shape[0]:,} × {shape[1]:,})"
        blocks.setdefault(title, {})[cell] = titles["classifier"]
    floor = next((cell for cell in cells if cell.classifier == FLOOR), None)
    if floor:
        blocks["None (floor)"] = {floor: run.records[floor].titles["classifier"]}
    return blocks


def metric_columns(metrics: Sequence[str]) -> list[Column]:
    """Narrow columns for `metrics`, with the macro and micro forms under one heading."""
    families = Counter(heading(metric).split()[-1] for metric in metrics)
    columns = []
    for metric in metrics:
        average, _, family = heading(metric).rpartition(" ")
        if families[family] > 1:
            columns.append(Column(average.replace(" ", "\n"), family))
        else:
            columns.append(Column(heading(metric).replace(" ", "\n")))
    return columns


def block_rows(
    run: Run,
    block: Block,
    metrics: Sequence[str],
    entry: Callable[[Cell, str], Entry],
    tested: bool,
) -> list[Row]:
    """A name and the metrics for each cell; `tested` rows get the marks that `legend` explains."""
    marked = _marked_metric(run, metrics)
    standings = against_best(run, marked)
    rows: list[Row] = []
    for cell, name in block.items():
        entries = {metric: entry(cell, metric) for metric in metrics}
        if tested and standings.worse(cell):
            entries[marked] = replace(entries[marked], mark="*")
        flag = " †" if tested and cell in constant_cells(run) else ""
        rows.append([name + flag, *entries.values()])
    for column, metric in enumerate(metrics, start=1):
        embolden_best(rows, column, METRICS[metric].higher_is_better)
    return rows


def legend(run: Run, cells: list[Cell], metrics: Sequence[str], with_sd: bool = False) -> str:
    """What the marks and, `with_sd`, ± mean; what the means leave out; which models failed."""
    marked = _marked_metric(run, metrics)
    standings = against_best(run, marked)
    test = ""
    if standings.best and standings.comparisons:
        title = METRICS[marked].title
        any_worse = any(map(standings.worse, cells))
        subject = f"An asterisk marks each {title}" if any_worse else f"No {title} here is"
        test = (
            f"{subject} significantly worse than the run's best, "
            f"that of {run.title(standings.best)}. {standings.description}"
        )
    constant = not constant_cells(run).isdisjoint(cells)
    return sentences(
        seeds_note(run, cells) if with_sd else "",
        test,
        "† Predicts the same labels for every document." if constant else "",
        undefined_note(run, cells, metrics),
        f"Models that failed, and are not shown: {len(run.failed)}." if run.failed else "",
    )


def _marked_metric(run: Run, metrics: Sequence[str]) -> str:
    """One column is tested, since testing them all would multiply the false findings."""
    return run.suite.stats.metric if run.suite.stats.metric in metrics else metrics[0]
