"""Running a suite."""

from collections.abc import Mapping
from typing import Any

from icdbench.commands.arguments import Data, Methods, Options, PathLike
from icdbench.commands.cells import plan_cells, run_cells
from icdbench.commands.models import store_for_later_use
from icdbench.commands.report import refresh_report
from icdbench.commands.session import start_session
from icdbench.runs.run import Run


def run(
    suite: PathLike,
    data: Data | None = None,
    *,
    dataset: str | None = None,
    transfer: Data | None = None,
    vectors: PathLike | None = None,
    out: PathLike | None = None,
    cache: PathLike | None = None,
    aggregations: Methods | None = None,
    embeddings: Methods | None = None,
    classifiers: Methods | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quick: bool = False,
    with_report: bool = True,
) -> Run:
    """Run a suite, and return its run folder.

    Parameters
    ----------
    suite : str or Path
        A built-in suite's name, or a TOML file.
    data, transfer : path or DataFrame, optional
        The notes and codes, and a second source to score with no refit. Without `data`, the suite
        runs on synthetic data.
    vectors : path, optional
        A file of word vectors.
    dataset, protocol, seed, quick : optional
        In place of the suite's own.
    seeds : int, optional
        Fit each model this many times on the same splits, and report the mean. A model that takes
        no seed is fitted once.
    out, cache : path, optional
        By default, a folder under runs/, and .cache beside it.
    aggregations, embeddings, classifiers : list or dict, optional
        In place of the suite's lists: registered names or "module:object"; or a dict from names
        of your choice to those, or to estimator objects.
    settings : dict, optional
        Any setting by its dotted name, such as ``{"classifier.logreg.C": 10}``.
    jobs : int, optional
        Worker processes; by default, one for each core.
    scheduler : str, optional
        The address of a Dask scheduler to use instead.
    with_report : bool
        Also render the report, if it is not up to date.

    Returns
    -------
    Run
        A model that fails raises nothing: see `Run.failed` and `Run.problems`.

    Raises
    ------
    InputError
        For bad data or settings.
    """
    options = Options(
        dataset=dataset,
        transfer=transfer,
        vectors=vectors,
        out=out,
        cache=cache,
        aggregations=aggregations,
        embeddings=embeddings,
        classifiers=classifiers,
        protocol=protocol,
        settings=settings,
        seed=seed,
        seeds=seeds,
        jobs=jobs,
        scheduler=scheduler,
        quick=quick,
    )
    with start_session(suite, data, options) as session:
        problems = run_cells(session, plan_cells(session))
        store_for_later_use(session)
    finished = Run(session.folder)
    finished.problems = problems
    if with_report and finished.cells:
        refresh_report(finished)
    return finished
