"""The runs, splits and models that stand side by side, with their names for readers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.errors import InputError, unknown
from icdbench.evaluation.catalogue import ALL
from icdbench.report.artefacts import Missing
from icdbench.report.label_choice import descriptions
from icdbench.report.lookup import transfer_labels
from icdbench.report.wording import listed
from icdbench.runs.names import named, short_names
from icdbench.runs.records import CV, Cell, belongs
from icdbench.runs.run import Run
from icdbench.stats.cells import titles

_SPLIT_TITLES = {
    CV: "Cross-validation",
    "validation": "Validation set",
    "test": "Test set",
    "transfer": "Transfer",
}


class Scored(NamedTuple):
    """One split of one run: a group of columns, a panel or a series."""

    run: Run
    split: str
    title: str


class Model(NamedTuple):
    """A row or a line. It has a cell for each `Scored`, or None where that run lacks the model."""

    title: str
    cells: list[Cell | None]


@dataclass(frozen=True)
class Lineup:
    """The chosen `models` on each of the `scored` splits."""

    scored: list[Scored]
    models: list[Model]

    @classmethod
    def of(
        cls, runs: Sequence[tuple[Run, str]], models: dict[str, str], splits: dict[str, str]
    ) -> "Lineup":
        """Line up the choices, each of which has a title that may be empty.

        Parameters
        ----------
        runs : sequence of (Run, str)
        models : dict
            By default, every model, in the order of the first run's ranking.
        splits : dict
            By default, each run's headline split.
        """
        scored = _scored(runs, splits)
        each = [part.run for part in scored]
        found = [find_model(each, *model) for model in models.items()] or _all_models(each)
        if not found:
            raise Missing("No model finished.")
        if len({tuple(model.cells) for model in found}) < len(found):
            raise Missing("Two of the names stand for one model. Name it once.")
        return cls(scored, _with_titles(found, each))

    @property
    def runs(self) -> list[Run]:
        return list(dict.fromkeys(part.run for part in self.scored))

    def present(self, place: int) -> dict[int, Cell]:
        """The cells of the `Scored` at `place`, by the place of their model."""
        cells = (model.cells[place] for model in self.models)
        return {row: cell for row, cell in enumerate(cells) if cell is not None}

    def first(self, count: int) -> "Lineup":
        """With only so many models."""
        return replace(self, models=self.models[:count])


def find_model(runs: list[Run], name: str, title: str = "") -> Model:
    """The model that `name` stands for in each of the `runs` that has one."""
    try:
        cells = [run.cell(name) if named(run.cells, name) else None for run in runs]
    except InputError as error:  # it fits several, which must not cost a run its report
        raise Missing(str(error)) from None
    if any(cells):
        return Model(title, cells)
    if any(named(list(run.failed), name) for run in runs):
        raise Missing(f"The model '{name}' failed. See private/errors.log in its run.")
    known = {short for run in runs for short in short_names(run.models)}
    known |= {cell.classifier for run in runs for cell in run.models}
    raise Missing(str(unknown("model", name, known)))


def find_label(part: Scored, name: str | None) -> str:
    """The label that `name` stands for, with or without its dot; `ALL` for None."""
    if name is None:
        return ALL
    run = part.run
    shown = transfer_labels(run) if part.split == "transfer" else run.labels
    spellings = descriptions(run)["spelling"][shown]
    fitting = [label for label, spelt in spellings.items() if name.upper() in (label, spelt)]
    if name in shown or fitting:
        return name if name in shown else str(fitting[0])
    withheld = f", or withholds it for having under {SMALLEST_COUNT} patients"
    raise Missing(
        f"The run on {run.manifest.dataset} has no such label"
        f"{withheld if len(shown) < len(run.whole.labels) else ''}. "
        f"Its labels are {listed(shown, 5)}."
    )


def _scored(runs: Sequence[tuple[Run, str]], splits: dict[str, str]) -> list[Scored]:
    usual = _run_titles([run for run, _ in runs])
    scored = []
    for (run, given), default in zip(runs, usual, strict=True):
        has = _splits_of(run)
        for split, title in (splits or {run.headline_split: ""}).items():
            if split in has:
                of_split = title or (_SPLIT_TITLES[split] if len(splits) > 1 else "")
                of_run = given or (default if len(runs) > 1 else "")
                scored.append(Scored(run, split, ", ".join(filter(None, [of_run, of_split]))))
        if splits and has.isdisjoint(splits):
            raise _no_split(run, next(iter(splits)))
    for split in splits.keys() - {part.split for part in scored}:
        raise _no_split(runs[0][0], split)
    return scored


def _splits_of(run: Run) -> set[str]:
    stored = run.results["split"].unique()
    return {CV if belongs(name, CV) else name for name in stored}


def _no_split(run: Run, split: str) -> Missing:
    has = ", ".join(sorted(_splits_of(run)))
    return Missing(f"The run on {run.manifest.dataset} has no split '{split}'. It has: {has}.")


def _run_titles(runs: list[Run]) -> list[str]:
    """As little as tells the runs apart."""
    aspects: list[Callable[[Run], str]] = [
        lambda run: run.manifest.dataset,
        lambda run: f"{run.suite.protocol.capitalize()} protocol",
        lambda run: run.suite.name,
        lambda run: f"Seed {run.suite.seed}",
    ]
    parts: list[tuple[str, ...]] = [()] * len(runs)
    for aspect in aspects:
        longer = [(*part, aspect(run)) for part, run in zip(parts, runs, strict=True)]
        if len(set(longer)) > len(set(parts)):
            parts = longer
    if len(set(parts)) < len(runs):
        return [run.path.resolve().name for run in runs]
    return [", ".join(part) for part in parts]


def _all_models(runs: list[Run]) -> list[Model]:
    models = []
    listed: set[tuple[Run, tuple[str, str, str]]] = set()
    for run in dict.fromkeys(runs):
        for cell in run.ranked():
            if (run, run.computation(cell)) not in listed:
                cells = [_namesake(other, cell, run.records[cell].blind) for other in runs]
                pairs = zip(runs, cells, strict=True)
                listed.update((other, other.computation(c)) for other, c in pairs if c)
                models.append(Model("", cells))
    return models


def _namesake(run: Run, cell: Cell, blind: bool) -> Cell | None:
    """A model that ignores the text is the same on any embedding."""
    same = cell._replace(cohort=run.cohorts[-1])
    if same in run.cells:
        return same
    return next((c for c in run.models if blind and c.classifier == cell.classifier), None)


def _with_titles(models: list[Model], runs: list[Run]) -> list[Model]:
    """Those with no title get the one of the first run that has them."""
    usual: dict[int, str] = {}
    for place, run in enumerate(runs):
        cells = {row: cell for row, model in enumerate(models) if (cell := model.cells[place])}
        usual = dict(zip(cells, titles(run, list(cells.values())), strict=True)) | usual
    return [model._replace(title=model.title or usual[row]) for row, model in enumerate(models)]
