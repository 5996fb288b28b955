"""Whether each code is as common in the transfer data as in the training documents."""

import numpy as np
import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.label_choice import has_many_labels, listed_labels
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
    split = run.documents[f"split_{run.cohorts[-1]}"].to_numpy()
    own = len(split) - run.summary["cohorts"]["transfer"]["documents"]
    transfer = np.arange(own, len(split))
    train = np.arange(own) if run.headline_split == CV else np.flatnonzero(split == "train")

    shown, tested = transfer_labels(run), _tested_labels(run.whole)
    data = _tests(run.whole, tested, train, transfer)
    data = data[data["label"].isin(shown)]
    if data.empty:
        raise Missing("No label is frequent enough to be tested.")
    tests = data.to_dict("records")
    if has_many_labels(run):
        others = _shares(run.whole, train, transfer).drop(tested).reset_index()
        data = pd.concat([data, others[others["label"].isin(shown)]])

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
    many = "Only the most frequent codes are tested; the table's CSV file has every prevalence."
    return Table(
        "Prevalence in transfer",
        sentences(caption, many if has_many_labels(run) else "", transfer_withheld_note(run)),
        columns,
        rows,
        data,
    )


def _tested_labels(whole: Run) -> list[str]:
    """The same for the shareable report and the full one, so that Holm's adjustment is too."""
    if not has_many_labels(whole):
        return whole.labels
    withheld = whole.rare.everywhere | whole.rare.in_transfer
    return listed_labels(whole, [x for x in whole.labels if x not in withheld] or whole.labels)


def _tests(whole: Run, labels: list[str], train: np.ndarray, transfer: np.ndarray) -> pd.DataFrame:
    """Two rows for each label: the test by note, then that by patient."""
    truth = whole.sparse_truth[:, [whole.label_columns[label] for label in labels]].toarray()
    records = []
    for label, flags in zip(labels, truth.T, strict=True):
        a, b = flags[transfer], flags[train]
        by_note = two_proportions(int(a.sum()), len(a), int(b.sum()), len(b))
        by_patient = clustered_proportions(a, whole.groups[transfer], b, whole.groups[train])
        shares = {"label": label, "training": b.mean(), "transfer": a.mean()}
        records += [shares | by_note._asdict(), shares | by_patient._asdict()]
    data = pd.DataFrame(records)
    return data.assign(adjusted_p=data.groupby("test").p.transform(lambda p: holm(p.tolist())))


def _shares(whole: Run, train: np.ndarray, transfer: np.ndarray) -> pd.DataFrame:
    sides = {"training": train, "transfer": transfer}
    shares = {
        name: whole.sparse_truth[rows].sum(axis=0) / len(rows) for name, rows in sides.items()
    }
    return pd.DataFrame(shares, index=pd.Index(whole.labels, name="label"))
