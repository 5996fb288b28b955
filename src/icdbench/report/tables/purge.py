"""What fuzzy merging removed, and how often unrelated notes would have passed for copies."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.numbers import count, number, percent
from icdbench.report.wording import merging_note
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    merging = run.summary.get("merging")
    if not merging:
        raise Missing("No aggregation of this run purges notes.")
    data = pd.DataFrame([{"aggregation": name, **report} for name, report in merging.items()])
    if all(report.get("no_op") for report in merging.values()):
        rows: list[Row] = [[name, "Nothing"] for name in merging]
        caption = f"{merging_note(run, next(iter(merging)))} Nothing was computed twice."
        return Table("Merging", caption, [Column("Aggregation"), Column("Purged")], rows, data)

    rows = [
        [
            name,
            number(report["threshold"]),
            *_share(report["notes_purged"], report["notes"]),
            *_share(report["tokens_purged"], report["tokens"]),
            count(report["chance_pairs"]),
            percent(report["chance_share"]),
        ]
        for name, report in merging.items()
    ]
    columns = [Column("Aggregation"), Column("θ")]
    columns += [Column(t, group) for group in ("Notes", "Tokens") for t in ("Purged", "Share")]
    columns += [Column(title, "Different patients") for title in ("Pairs", "Reach θ")]
    caption = (
        "A note is purged when its Monge-Elkan similarity to a later note reaches θ. Pairs of "
        "different patients' notes show how often that happens by chance; where it is often, "
        "merging discards real content."
    )
    return Table("Merging", caption, columns, rows, data)


def _share(part: int, whole: int) -> Row:
    return [count(part), percent(part / whole if whole else None)]
