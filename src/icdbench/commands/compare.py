"""Testing whether two models differ."""

from icdbench.commands.load import RunLike, load
from icdbench.stats import compare as testing
from icdbench.stats.comparison import Comparison


def compare(
    a: str,
    b: str,
    run: RunLike = None,
    *,
    metric: str | None = None,
    label: str = "all",
    split: str | None = None,
) -> Comparison:
    """Test whether two models of a run differ.

    Parameters
    ----------
    a, b : str
        Each as "embedding/classifier", or as much of that as tells it from the others.
    run : Run or path, optional
        By default, the latest.
    metric : str, optional
        By default, the suite's.
    label : str
        A label's name, for a per-label metric.
    split : str, optional
        Such as "test" or "transfer". By default, the run's headline split.
    """
    loaded = load(run)
    return testing.compare(loaded, loaded.cell(a), loaded.cell(b), metric, label, split)
