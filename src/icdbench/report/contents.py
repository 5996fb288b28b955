"""Building what a suite lists, once, for the reports that show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from inspect import signature

from icdbench.errors import InputError
from icdbench.report.artefacts import Figure, Missing, Table
from icdbench.report.catalogue import BY_COUNT, BY_LABEL, builder
from icdbench.report.figures.style import house_style
from icdbench.report.formats.images import Image, draw
from icdbench.report.label_choice import has_many_labels
from icdbench.report.wording import context, sentences, stamp, withheld_note
from icdbench.runs.run import Run
from icdbench.suites.schema import Artefact


@dataclass(frozen=True)
class Item:
    """A table or figure of the report, under its file stem. A figure has its `image`."""

    stem: str
    artefact: Table | Figure
    image: Image | None = None


@house_style()
def build_contents(run: Run, of_whole: Sequence[Item] = ()) -> tuple[list[Item], dict[str, str]]:
    """The items in the suite's order, and the reason for each stem that is left out.

    Parameters
    ----------
    run : Run
    of_whole : sequence of Item
        For a `SharedRun`, the whole run's items. Those that would come out the same are reused.
    """
    has_every_label = not of_whole or not (run.rare.everywhere or run.rare.in_transfer)
    built = {item.stem: item for item in of_whole if has_every_label}
    items, left_out = [], {}
    for stem, listed in _with_defaults(run).items():
        if stem in built and listed.kind not in BY_COUNT:
            items.append(built[stem])
            continue
        build = builder(listed.kind)
        try:
            signature(build).bind(run, **listed.arguments)
        except TypeError as error:
            options = ", ".join(list(signature(build).parameters)[1:]) or "none"
            raise InputError(
                f"artefacts.{stem} in the suite: {error}. Options of {listed.kind}: {options}."
            ) from None
        withheld = withheld_note(run) if listed.kind in BY_LABEL else ""
        if withheld and not run.labels:
            left_out[stem] = withheld
            continue
        try:
            artefact = build(run, **listed.arguments)
        except Missing as reason:
            left_out[stem] = sentences(str(reason), withheld)
            continue
        image = draw(artefact.figure, stamp(run)) if isinstance(artefact, Figure) else None
        caption = sentences(artefact.caption, withheld, context(run))
        items.append(Item(stem, replace(artefact, caption=caption), image))
    return items, left_out


def _with_defaults(run: Run) -> dict[str, Artefact]:
    """The suite's artefacts, and those that every report has, or every one with many labels."""

    def unless_listed(kind: str) -> dict[str, Artefact]:
        listed = run.suite.draws_on(kind) or kind in run.suite.artefacts
        return {} if listed else {kind: Artefact(kind=kind)}

    artefacts = unless_listed("leaderboard") | run.suite.artefacts
    if has_many_labels(run):
        artefacts |= unless_listed("label-groups") | unless_listed("per-label")
    return artefacts | unless_listed("deviations")
