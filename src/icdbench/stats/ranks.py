"""The rank test behind a run's critical-difference diagram."""

from icdbench.evaluation.catalogue import find_metric
from icdbench.runs.records import CELL_COLUMNS, Cell
from icdbench.runs.run import Run
from icdbench.stats.cells import titles
from icdbench.stats.friedman import RankTest, can_rank, friedman


def rank_cells(
    run: Run, metric: str | None = None, cells: list[Cell] | None = None, split: str | None = None
) -> RankTest | None:
    """Rank models over the labels, or over the folds for a metric with no per-label form.

    Either way the blocks are dependent, so the result is descriptive. Models are named by their
    titles. Returns None with fewer than three models or two blocks.
    """
    name = (metric or run.suite.stats.metric).removesuffix("_macro")
    chosen = find_metric(name)
    rows = run.whole.main_results(name, split)
    block, blocks = ("label", "labels") if chosen.per_label else ("split", "folds")
    table = rows.pivot_table("value", index=block, columns=CELL_COLUMNS)
    cells = run.models if cells is None else cells
    ranked = run.without_repeats(cell for cell in cells if cell in table.columns)
    table = table[ranked].set_axis(titles(run, ranked), axis=1).rename_axis(blocks)
    if not can_rank(table):
        return None
    return friedman(table, chosen.higher_is_better, run.suite.stats.alpha, independent=False)
