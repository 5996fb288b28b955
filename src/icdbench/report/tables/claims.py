"""The suite's claims, each with a verdict on this run."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.wording import sentences
from icdbench.runs.run import Run
from icdbench.stats.claims import judge


def build(run: Run) -> Table:
    verdicts = judge(run)
    if not verdicts:
        raise Missing("The suite lists no claims.")
    data = pd.DataFrame(
        [(v.claim.text, v.verdict, v.evidence, v.caveat) for v in verdicts],
        columns=["claim", "verdict", "evidence", "caveat"],
    )
    rows: list[Row] = [[v.claim.text, v.verdict.capitalize(), v.evidence] for v in verdicts]
    columns = [Column("Claim", wrap=26), Column("Verdict"), Column("Evidence", wrap=70)]
    caption = sentences(
        "A claim is supported if it holds significantly against every rival in this run, and "
        "contradicted if it fails significantly against any.",
        *dict.fromkeys(verdict.caveat for verdict in verdicts),
    )
    return Table("Claims", caption, columns, rows, data, blocks=True)
