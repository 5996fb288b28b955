"""The sentences that the captions of chosen tables and figures share."""

from collections.abc import Iterable

from icdbench.report.own.lineup import Lineup, Scored
from icdbench.report.own.options import Choices
from icdbench.report.wording import data_name, listed, scored_on, sentences, stamp
from icdbench.runs.records import CV
from icdbench.runs.run import Run


def where(lineup: Lineup) -> str:
    """Follows a metric's name: "on the test set", or what each of the splits is."""
    titles: dict[str, list[str]] = {}
    for part in lineup.scored:
        titles.setdefault(_scored_on(part), []).append(part.title)
    if len(titles) == 1:
        return next(iter(titles))
    if len(lineup.runs) == 1:
        return listed(list(titles))
    return listed([f"{phrase} ({'; '.join(names)})" for phrase, names in titles.items()])


def _scored_on(part: Scored) -> str:
    if part.split == CV:
        return scored_on(part.run)
    transfer = part.run.manifest.transfer
    if part.split == "transfer" and transfer:
        return f"on the transfer data ({data_name(transfer)})"
    return f"on the {part.split} set"


def seeds_phrase(lineup: Lineup) -> str:
    """Such as "5 seeds" or "3 to 5 seeds"; empty where every model was fitted once."""
    counts = {
        len(part.run.seeds(cell))
        for place, part in enumerate(lineup.scored)
        for cell in lineup.present(place).values()
    } - {1}
    if not counts:
        return ""
    return f"{min(counts)} to {max(counts)} seeds" if len(counts) > 1 else f"{min(counts)} seeds"


def intervals_phrase(lineup: Lineup) -> str:
    """What the intervals are."""
    return f"95% intervals over patients{' and seeds' if seeds_phrase(lineup) else ''}"


def provenance(runs: Iterable[Run], heading: str = "Data") -> str:
    """The data and the protocols of the `runs`."""
    runs = list(runs)
    if not runs:
        return ""
    data = dict.fromkeys(data_name(run.manifest.data) for run in runs)
    protocols = list(dict.fromkeys(run.suite.protocol for run in runs))
    return f"{heading}: {'; '.join(data)}. Protocol: {listed(protocols)}."


def warnings(runs: Iterable[Run]) -> str:
    """The stamps of the `runs`, which no caption of the user's removes."""
    stamps = (part for run in runs for part in stamp(run).replace(". ", ".\n").splitlines())
    return " ".join(dict.fromkeys(stamps))


def caption(choices: Choices, *parts: str) -> str:
    """The user's own caption, or else these sentences."""
    return sentences(*parts) if choices.caption is None else choices.caption
