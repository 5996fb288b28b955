"""Whether each code is as common in the transfer data as in the training documents."""

import numpy as np
import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import transfer_labels
from icdbench.report.numbers import number, p_value, percent, with_interval
from icdbench.report.wording import data_name, sentences, transfer_withheld_note
from icdbench.runs.records import CV
from icdbench.runs.run import Run
from icdbench.stats.holm import holm
from icdbench.stats.proportions import clustered_proportions, two_proportions


def build(run: Run) -> Table:
    if run.manifest.transfer is None:
        raise Missing("The run has no transfer data; give --transfer.")
    own = len(run.truth) - run.summary["cohorts"]["transfer"]["documents"]
    transfer = np.arange(len(run.truth)) >= own
    split = run.documents[f"split_{run.cohorts[-1]}"].to_numpy()
    train = ~transfer if run.headline_split == CV else split == "train"

    records = []
    for label, flags in zip(run.whole.labels, run.truth.T, strict=True):
        a, b = flags[transfer], flags[train]
        by_note = two_proportions(int(a.sum()), len(a), int(b.sum()), len(b))
        by_patient = clustered_proportions(a, run.groups[transfer], b, run.groups[train])
        shares = {"label": label, "training": b.mean(), "transfer": a.mean()}
        records += [shares | by_note._asdict(), shares | by_patient._asdict()]
    data = pd.DataFrame(records)
    data["adjusted_p"] = data.groupby("test").p.transform(lambda p: holm(p.tolist()))

    data = data[data["label"].isin(transfer_labels(run))]

    tests = data.to_dict("records")
    rows: list[Row] = [
        [
            by_note["label"],
            percent(by_note["training"], 2),
            percent(by_note["transfer"], 2),
            with_interval(
                100 * clustered["difference"],
                100 * clustered["low"],
                100 * clustered["high"],
                2,
                "+",
            ),
            number(by_note["effect_size"], 2),
            *(number(by_note["z"], 1), p_value(by_note["adjusted_p"])),
            *(number(clustered["z"], 1), p_value(clustered["adjusted_p"])),
        ]
        for by_note, clustered in zip(tests[::2], tests[1::2], strict=True)
    ]
    columns = [Column("Code"), *(Column(t, "Prevalence") for t in ("Training", "Transfer"))]
    columns += [Column("Difference in points (95% CI)"), Column("Cohen's h")]
    columns += [Column(t, group) for group in ("By note", "By patient") for t in ("z", "p")]
    caption = (
        f"The transfer data ({data_name(run.manifest.transfer)}) against the training documents. "
        "The two-proportion z-test by note is descriptive, since one patient's notes are not "
        "independent; the test by patient, and the interval, allow for that. Each p is "
        "Holm-adjusted over the codes."
    )
    return Table(
        "Prevalence in transfer",
        sentences(caption, transfer_withheld_note(run)),
        columns,
        rows,
        data,
    )
