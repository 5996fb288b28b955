"""Reports of a run with hundreds of labels, on data that is taken for restricted."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import icdbench
from icdbench.cli.inspect import inspect
from icdbench.cli.ranking import print_ranking
from icdbench.datasets.synthetic import write_synthetic
from icdbench.report import methods
from icdbench.report.artefacts import Missing, Table
from icdbench.report.catalogue import BY_LABEL, builder
from icdbench.report.figures.style import house_style
from icdbench.report.render import render
from icdbench.runs.run import Run
from icdbench.runs.shared_run import shareable
from tests.report.runs import cells_as_text

CODES = 260
SUITE = """
extends = "fullcode"
name = "many"
embeddings = ["tfidf"]
classifiers = ["logreg", "majority"]
stats.draws = 100
transfer_dataset = "mimic4-codes"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for name, notes in (("data", 260), ("other", 120)):
        write_synthetic(
            "summaries-mimic4", folder / name, None, notes, notes, 20, codes=CODES, icd_version=10
        )
        (folder / name / "SYNTHETIC.json").unlink()
    for path in (folder / "other").glob("*.csv.gz"):
        table = pd.read_csv(path, dtype=str)
        table.assign(subject_id="9" + table["subject_id"]).to_csv(path, index=False)
    (folder / "many.toml").write_text(SUITE)
    return folder


def make_run(folder, name, **options):
    options |= {"data": folder / "data", "out": folder / name, "jobs": 1, "with_report": False}
    run = icdbench.run(folder / "many.toml", **options)
    assert not run.failed
    return run


@pytest.fixture(scope="module")
def many(folder):
    return make_run(folder, "holdout", transfer=folder / "other")


def reference(run, columns):
    """Micro F1, macro F1 and macro AUROC of the best model, by scikit-learn."""
    scored = run.scores(run.ranked()[0], "test")["test"]
    unseen = run.truth[(run.documents["split_all"] == "train").to_numpy()].sum(axis=0) == 0
    truth, predicted = run.truth[scored.rows], scored.predictions & ~unseen
    scores = np.where(unseen, 0, scored.scores)
    present = [column for column in columns if truth[:, column].any()]
    return [
        f1_score(truth[:, columns].ravel(), predicted[:, columns].ravel()),
        np.mean([f1_score(truth[:, column], predicted[:, column]) for column in present]),
        np.mean([roc_auc_score(truth[:, column], scores[:, column]) for column in present]),
    ]


def test_groups_agree_with_scikit_learn_and_hold_each_label_once(many):
    data = builder("label-groups")(many).data
    best = data[data["classifier"] == many.ranked()[0].classifier].set_index(["by", "group"])
    assert best.groupby("by")["labels"].sum().to_dict() == {"frequency": CODES, "chapter": CODES}
    training = many.truth[(many.documents["split_all"] == "train").to_numpy()].sum(axis=0)
    groups = {
        ("frequency", "11 to 50"): np.flatnonzero((training > 10) & (training <= 50)),
        ("chapter", "Circulatory system"): [i for i, x in enumerate(many.labels) if x[0] == "I"],
    }
    for group, columns in groups.items():
        found = best.loc[group, ["f1_micro", "f1_macro", "auroc_macro"]].tolist()
        assert found == pytest.approx(reference(many, list(columns)))


def test_shared_groups_pool_every_withheld_label_and_put_none_in_a_chapter(many):
    shared = shareable(many)
    rare = many.rare.everywhere
    assert 0 < len(rare) < CODES
    data = builder("label-groups")(shared).data.drop_duplicates(["by", "group"])
    withheld = data["group"] == "Withheld labels"
    assert data["labels"][withheld].tolist() == [len(rare)]
    scored = many.summary["cohorts"]["all"]["splits"]["test"]["labels"]
    expected = sum(count for label, count in scored.items() if label not in rare)
    assert set(data[~withheld].groupby("by")["positives"].sum()) == {expected}


def test_withheld_labels_of_few_patients_get_no_row(many):
    shared = shareable(Run(many.path))
    one = min(many.rare.everywhere)
    shared.label_columns = {label: 0 for label in many.labels if label != one}
    assert "Withheld labels" not in set(builder("label-groups")(shared).data["group"])


@pytest.mark.parametrize(
    "kind", ["label-counts", "per-label", "cohort-metrics", "prevalence-tests"]
)
def test_a_table_lists_the_most_frequent_labels_and_its_csv_has_all(many, kind):
    table = builder(kind)(many)
    assert len(table.rows) <= 20 * len(many.models)
    assert set(table.data["label"]) == set(many.labels)
    commonest = max(many.labels, key=many.summary["labels"].get)
    assert any(cell.startswith(commonest) for cell in cells_as_text(table)[0])
    assert "CSV" in table.caption


def test_a_label_without_an_interval_still_has_its_value(many):
    row = cells_as_text(builder("per-label")(many))[0]
    column = many.labels.index(row[0].partition(":")[0])
    assert float(row[2]) == pytest.approx(reference(many, [column])[2], abs=5e-4)


def test_figures_read_each_models_scores_once_and_never_make_truth_dense(many, monkeypatch):
    run, reads = Run(many.path), Counter()
    read = Run.scores

    def counted(self, cell, split=None):
        reads[cell, split] += 1
        return read(self, cell, split)

    monkeypatch.setattr(Run, "scores", counted)
    monkeypatch.setattr(Run, "truth", property(lambda self: pytest.fail("dense truth")))
    with house_style():
        for view in (run, shareable(run)):
            for kind in ("calibration", *BY_LABEL):
                try:
                    made = builder(kind)(view)
                except Missing:
                    continue
                assert isinstance(made, Table) or len(made.figure.axes) <= 16
    assert {split for _, split in reads} == {"test", "transfer"}
    assert set(reads.values()) == {1}


def test_the_shareable_report_names_no_withheld_label(many):
    render(many)
    files = [
        path for path in (many.path / "report").rglob("*.*") if path.suffix in (".csv", ".tex")
    ]
    words = set(" ".join(p.read_text().replace(",", " ").replace(":", " ") for p in files).split())
    assert words.isdisjoint(many.rare.everywhere)
    assert words >= set(many.labels) - many.rare.everywhere
    full = pd.read_csv(many.path / "private/report/tables/per-label.csv")
    assert set(full["label"]) == set(many.labels)


def test_the_terminal_and_the_methods_say_how_many_labels_a_macro_value_covers(many, capsys):
    present = many.truth[(many.documents["split_all"] == "test").to_numpy()].any(axis=0).sum()
    expected = f"Macro AUROC and macro F1 cover {present} of {CODES} labels"
    print_ranking(many)
    printed = capsys.readouterr().out
    assert expected in printed
    for title in ("micro AUROC", "P@8", "P@15", "R-precision", "MAP", "exact match"):
        assert f"\n{title} " in printed
    rules = " ".join(methods.scoring_rules(many))
    assert expected in rules
    assert "every order of the tied labels" in rules
    assert "count as misses" in rules
    assert "maximise micro F1 on the validation set" in rules


def test_a_run_without_a_test_set_never_speaks_of_one(folder):
    run = make_run(folder, "refit", settings={"evaluation.refit": True})
    assert run.headline_split == "validation"
    page = render(run).read_text()
    assert "on the validation set" in page
    assert "test set" not in page.lower()
    assert "a fifth of the training patients" in (run.path / "report/methods.tex").read_text()


def test_pooled_folds_are_not_called_an_average(folder):
    run = make_run(folder, "cv", settings={"evaluation.design": "cv", "evaluation.folds": 2})
    assert "averaged over" not in render(run).read_text()
    assert "on the folds' pooled scores" in " ".join(methods.scoring_rules(run))
    data = builder("label-groups")(run, by="frequency").data
    assert set(data.groupby("classifier")["positives"].sum()) == {run.truth.sum()}


def test_inspect_lists_only_the_most_frequent_labels(folder, capsys):
    inspect(str(folder / "many.toml"), folder / "data")
    printed = capsys.readouterr().out
    assert f"most frequent of {CODES} labels" in printed
    assert len(printed.splitlines()) < 60
