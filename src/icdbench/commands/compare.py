"""Testing whether two models differ."""

from collections.abc import Sequence

from icdbench.commands.load import RunLike, load
from icdbench.errors import InputError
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
    planned: Sequence[Sequence[str]] | None = None,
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
    planned : list of pairs of str, optional
        Every pair of models that you chose to compare before you saw the results; by default, the
        suite's ``planned``. A pair among them is adjusted over just those, not over all pairs.
    """
    loaded = load(run)
    pairs = None
    if planned is not None:
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in planned):
            raise InputError(
                "Each planned comparison names two models: --planned mine,logreg, or in Python "
                "planned=[('mine', 'logreg')]."
            )
        pairs = [(loaded.cell(first), loaded.cell(second)) for first, second in planned]
    return testing.compare(loaded, loaded.cell(a), loaded.cell(b), metric, label, split, pairs)
