"""What the commands do, as Python functions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from icdbench.runner.fingerprints import PACKAGE, files_under, fingerprint_files
from icdbench.runner.forecast import Forecast, forecast
from icdbench.runner.grid import check_models, run_grid
from icdbench.runner.session import Place, Request, open_session
from icdbench.runner.verify import Verification, verify_run
from icdbench.runs.folder import locked
from icdbench.runs.run import Run, latest_run
from icdbench.stats.comparison import Comparison

RunLike = Run | Place


def run(
    suite: str | Path,
    data: Place = None,
    *,
    dataset: str | None = None,
    transfer: Place = None,
    vectors: Place = None,
    out: Place = None,
    cache: Place = None,
    aggregations: Sequence[str] | None = None,
    embeddings: Sequence[str] | None = None,
    classifiers: Sequence[str] | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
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
    data, transfer, vectors : path, optional
        The notes and codes; a second source to score with no refit; a word-vector file.
        Without `data`, the suite runs on synthetic data.
    dataset, protocol, seed, quick : optional
        In place of the suite's own.
    out, cache : path, optional
        By default, a folder under runs/, and .cache beside it.
    aggregations, embeddings, classifiers : list of str, optional
        In place of the suite's lists: registered names, or "module:object".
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
    named = {"aggregations": aggregations, "embeddings": embeddings, "classifiers": classifiers}
    request = Request.of(data, transfer, vectors, out, cache, jobs, scheduler)
    resolved = request.resolve(
        suite,
        settings,
        dataset=dataset,
        protocol=protocol,
        seed=seed,
        quick=quick,
        **named,
    )
    with open_session(check_models(resolved, request.folders), request) as session:
        problems = run_grid(session)
    finished = Run(session.folder)
    finished.problems = problems
    if with_report and finished.cells:
        _refresh_report(finished)
    return finished


def dry_run(
    suite: str | Path,
    data: Place = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Forecast:
    """Read the data, and forecast what `run` would do with the same arguments."""
    places = {name: options.pop(name) for name in Request.PLACES if name in options}
    request = Request.of(data, **places)
    resolved = request.resolve(suite, settings, **options)
    with open_session(check_models(resolved, request.folders), request) as session:
        return forecast(session)


def inspect(
    suite: str | Path,
    data: Place = None,
    *,
    transfer: Place = None,
    cache: Place = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Describe the cohort that `run` would use: its counts, labels and funnel."""
    request = Request.of(data, transfer, cache=cache)
    with open_session(request.resolve(suite, settings, **options), request) as session:
        manifest = session.manifest
        return {
            "dataset": manifest.dataset,
            "synthetic": manifest.synthetic,
        } | session.study.summary


def load(path: RunLike = None) -> Run:
    """Open a run folder; by default, the latest."""
    return Run(path.path if isinstance(path, Run) else path or latest_run())


def write_report(
    run: RunLike = None, *, templates: Place = None, include_text: bool = False
) -> Path:
    """Render a run's tables, figures and documents, and return the path of index.html."""
    from icdbench.report.render import render

    loaded = load(run)
    with locked(loaded.path):
        (loaded.private / "reported").unlink(missing_ok=True)
        return render(load(loaded), Path(templates) if templates else None, include_text)


def compare(
    a: str,
    b: str,
    run: RunLike = None,
    *,
    metric: str | None = None,
    label: str = "all",
    split: str | None = None,
) -> Comparison:
    """Test whether two models of a run differ. Name each as "embedding/classifier", or less."""
    from icdbench.stats.compare import compare as test

    loaded = load(run)
    return test(loaded, loaded.cell(a), loaded.cell(b), metric, label, split)


def export(
    run: RunLike = None, data: Place = None, *, transfer: Place = None, cache: Place = None
) -> Path:
    """Write a run's documents, labels and folds under private/, and return that folder."""
    from icdbench.runner.export import export_run

    return export_run(load(run), Request.of(data, transfer, cache=cache))


def add(
    name: str,
    scores: str | Path,
    run: RunLike = None,
    *,
    threshold: float | None = None,
    replace: bool = False,
) -> Run:
    """Enter a CSV or Parquet file of scores into a run as the model `name`."""
    from icdbench.runner.outside import add_scores

    loaded = load(run)
    add_scores(loaded, name, Path(scores), threshold, replace)
    _refresh_report(updated := load(loaded))
    return updated


def verify(
    run: RunLike = None,
    data: Place = None,
    *,
    transfer: Place = None,
    vectors: Place = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Repeat a run from its manifest with no cache, and say what differs."""
    return verify_run(
        load(run), Request.of(data, transfer, vectors, jobs=jobs, scheduler=scheduler)
    )


def _refresh_report(run: Run) -> None:
    """Render the report, unless the last one was made from the same results by the same code."""
    from icdbench.audit.sheet import write_false_positive_sheet
    from icdbench.runner.progress import console

    inputs = [*run.path.glob("*.*"), *files_under(run.private / "details")]
    state = fingerprint_files([*inputs, *files_under(PACKAGE / "report")])
    stamp = run.private / "reported"
    if not (stamp.exists() and stamp.read_text() == state and (run.path / "report").exists()):
        console.print("Writing the report")
        write_false_positive_sheet(run)
        write_report(run)
        stamp.write_text(state)
