"""A sample of false positives, with their evidence (2021, Table 2)."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.label_choice import listed_labels
from icdbench.report.wording import interpreted, sentences
from icdbench.runs.run import Run

_VERDICTS = {True: "T", False: "F", None: ""}


def build(run: Run) -> Table:
    cases = run.detail("false_positives")
    if cases is None:
        raise Missing(f"It needs {interpreted(run)} scored on a held-out set.")
    if not cases:
        raise Missing(f"{interpreted(run)} made no false positive that can be shown.")
    verdicts = run.detail("verdicts") or {}
    data = pd.DataFrame(cases)[["label", "excerpt", "score"]]  # no ids: this table may be shared
    data["verdict"] = [
        _VERDICTS[verdicts.get(case["document_id"], {}).get(case["label"])] for case in cases
    ]
    data["cause_by_rule"] = [case["cause"] for case in cases]
    labels = listed_labels(run, list(data["label"].unique()))
    shown = data[data["label"].isin(labels)]
    rows: list[Row] = [
        [label, f"“{excerpt}”" if excerpt else "–", verdict, cause.capitalize()]
        for label, excerpt, _, verdict, cause in shown.itertuples(index=False)
    ]
    columns = [
        Column("Code"),
        Column("Evidence", wrap=72),
        Column("T/F"),
        Column("Issue (by rule)"),
    ]
    caption = sentences(
        f"Codes that {interpreted(run)} predicts but that were not recorded. T/F is a reviewer's "
        "verdict on whether the code applies, and is empty until one is given. An issue is a cue "
        "found by rule: evidence, not a verdict.",
        f"Only the {len(labels)} most frequent codes are listed; the table's CSV file has all."
        if len(shown) < len(data)
        else "",
    )
    return Table("False positives", caption, columns, rows, data, blocks=True, private=True)
