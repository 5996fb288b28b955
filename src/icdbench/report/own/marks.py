"""The significance marks of a chosen table. Only scores of the same documents are tested."""

from collections.abc import Iterator
from typing import NamedTuple

from icdbench.errors import InputError
from icdbench.report.artefacts import Missing
from icdbench.report.own.lineup import Lineup, Model, find_label, find_model
from icdbench.report.own.options import TableChoices
from icdbench.report.wording import listed, sentences
from icdbench.runs.places import has_private
from icdbench.stats.best import could_be_best
from icdbench.stats.comparison import Comparison
from icdbench.stats.entrants import Entrant, paired_groups
from icdbench.stats.planned import compare_pairs

Place = tuple[int, int, str]  # the places of a split and of a model in the lineup, and a metric


class Marked(NamedTuple):
    """A value's mark, which may be empty, and the test behind it."""

    mark: str
    comparison: Comparison


class Marks(NamedTuple):
    """The values that were tested, and the sentences that explain their marks."""

    tested: dict[Place, Marked]
    legend: str


def find_marks(lineup: Lineup, metrics: list[str], choices: TableChoices) -> Marks:
    """Test the values of each column, as the `choices` say. Each column is one family."""
    if choices.marks == "none":
        return Marks({}, "")
    for run in lineup.runs:
        if not has_private(run.path):
            raise InputError(
                f"Tests need the scores in private/, which {run.path} lacks. Use the whole run "
                "folder, or give --marks none."
            )
    if choices.baseline:
        return _against_baseline(lineup, metrics, choices.label, choices.baseline)
    if choices.marks == "runs":
        return _against_first_run(lineup, metrics, choices.label)
    return _against_best(lineup, metrics, choices.label)


def _entrants(lineup: Lineup, place: int) -> dict[int, Entrant]:
    whole = lineup.scored[place].run.whole
    return {row: Entrant(whole, cell) for row, cell in lineup.present(place).items()}


def _against_best(lineup: Lineup, metrics: list[str], label: str | None) -> Marks:
    tested: dict[Place, Marked] = {}
    is_divided = False
    for place, part in enumerate(lineup.scored):
        rows = {entrant: row for row, entrant in _entrants(lineup, place).items()}
        groups = paired_groups(list(rows), part.split) if rows else []
        is_divided |= len(groups) > 1
        for group in (group for group in groups if len(group) > 1):
            for metric in metrics:
                found = could_be_best(group, metric, find_label(part, label), part.split)
                for entrant, comparison in found.comparisons.items():
                    mark = "*" if found.worse(entrant) else ""
                    tested[place, rows[entrant], metric] = Marked(mark, comparison)
    test = f"model confidence set, {_level(lineup)}"
    legend = f"No model is significantly worse than the best of its column ({test})."
    if any(marked.mark for marked in tested.values()):
        legend = f"* Significantly worse than the best of its column ({test})."
    apart = "Models are compared only with those scored on the same documents."
    return Marks(tested, sentences(legend if tested else "", apart if is_divided else ""))


def _against_baseline(lineup: Lineup, metrics: list[str], label: str | None, name: str) -> Marks:
    baseline = find_model([part.run for part in lineup.scored], name)
    shown = (model for model in lineup.models if model.cells == baseline.cells)
    title = next(shown, Model(name, [])).title
    tested: dict[Place, Marked] = {}
    untested = []
    for place, (part, cell) in enumerate(zip(lineup.scored, baseline.cells, strict=True)):
        pairs = {}
        for row, entrant in _entrants(lineup, place).items():
            if entrant.cell == cell:
                continue
            if cell and _are_paired(entrant, Entrant(part.run.whole, cell), part.split):
                pairs[row] = entrant, Entrant(part.run.whole, cell)
            else:
                untested.append(part.title if cell is None else lineup.models[row].title)
        tested.update(_tests(lineup, place, pairs, metrics, label))
    why = f"has no scores of {title} on the same documents"
    return Marks(tested, _arrows_legend(lineup, tested, title, untested, why))


def _against_first_run(lineup: Lineup, metrics: list[str], label: str | None) -> Marks:
    first = lineup.scored[0]
    if len(lineup.runs) < 2:
        raise Missing("Marks between runs need two runs or more. Name another, or other marks.")
    tested: dict[Place, Marked] = {}
    untested = []
    for place, part in enumerate(lineup.scored):
        if part.run is first.run:
            continue
        same_split = (
            at
            for at, other in enumerate(lineup.scored)
            if other.run is first.run and other.split == part.split
        )
        partner = next(same_split, None)
        partners = {} if partner is None else _entrants(lineup, partner)
        pairs = {
            row: (entrant, partners[row])
            for row, entrant in _entrants(lineup, place).items()
            if row in partners and _are_paired(entrant, partners[row], part.split)
        }
        if not pairs:
            untested.append(part.title)
        tested.update(_tests(lineup, place, pairs, metrics, label))
    reference = f"the same model under {first.title}"
    if sum(part.run is first.run for part in lineup.scored) > 1:
        reference = "the same model in the first run"
    why = "was not scored on the same documents, labels and folds as the first run"
    return Marks(tested, _arrows_legend(lineup, tested, reference, untested, why))


def _are_paired(a: Entrant, b: Entrant, split: str) -> bool:
    return len(paired_groups([a, b], split)) == 1


def _tests(
    lineup: Lineup,
    place: int,
    pairs: dict[int, tuple[Entrant, Entrant]],
    metrics: list[str],
    label: str | None,
) -> Iterator[tuple[Place, Marked]]:
    part = lineup.scored[place]
    for metric in metrics if pairs else []:
        found = compare_pairs(list(pairs.values()), metric, find_label(part, label), part.split)
        for row, comparison in zip(pairs, found, strict=True):
            if comparison is not None:
                arrow = "↑" if comparison.difference > 0 else "↓"
                mark = arrow if comparison.significant else ""
                yield (place, row, metric), Marked(mark, comparison)


def _arrows_legend(
    lineup: Lineup, tested: dict[Place, Marked], reference: str, untested: list[str], why: str
) -> str:
    test = f"paired tests, Holm-adjusted within a column, {_level(lineup)}"
    legend = f"No value differs significantly from that of {reference} ({test})."
    if any(marked.mark for marked in tested.values()):
        legend = f"↑ and ↓: significantly higher and lower than {reference} ({test})."
    return sentences(
        legend if tested else "",
        *(f"{name} is not tested, since it {why}." for name in dict.fromkeys(untested)),
    )


def _level(lineup: Lineup) -> str:
    levels = dict.fromkeys(f"{100 * run.suite.stats.alpha:g}%" for run in lineup.runs)
    return f"{listed(list(levels))} level"
