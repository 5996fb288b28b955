import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.proportion import proportions_ztest

import icdbench
from icdbench.methods.loading import MethodLoader
from icdbench.pipeline.suite_methods import load_method
from icdbench.registry import KINDS
from icdbench.report.catalogue import builder
from icdbench.report.findings import findings
from icdbench.report.published.values import paper
from icdbench.runs.folder import write_detail
from icdbench.runs.records import Cell, CellRecord
from icdbench.runs.run import Run
from icdbench.suites.resolve import resolve
from tests.report.runs import MARKER, NAME, cells_as_text, edited

TAGS_LR = Cell("all", "fuzzy", "term-weighting", "logreg")


def row_with(table, *start):
    [row] = [row for row in cells_as_text(table) if tuple(row[: len(start)]) == start]
    return row


def test_table_4_has_the_mean_and_standard_error_over_folds(run2019):
    accuracies = [
        1 - (part.predictions != run2019.truth[part.rows]).sum() / (20 * len(part.rows))
        for part in run2019.scores(TAGS_LR).values()
    ]
    table = builder("paper-metrics")(run2019, aggregation="fuzzy")
    [row] = [row for row in cells_as_text(table) if row[1].startswith("LR as OvR")]
    assert row[2] == f"{np.mean(accuracies):.4f} ± {sem(accuracies):.4f}"
    assert f"({len(run2019.truth)} × " in row[0]
    losses = [row[-1] for row in table.rows[:2]]
    assert [loss.bold for loss in losses] == [
        loss.value == min(x.value for x in losses) for loss in losses
    ]


def test_table_3_of_2021_agrees_with_scikit_learn(run2021):
    column = run2021.labels.index("I25")
    expected = []
    for cohort, split in [("cohort1", "test"), ("cohort2", "test"), ("cohort2", "transfer")]:
        part = run2021.scores(Cell(cohort, "naive", "tfidf", "logreg"))[split]
        truth = run2021.truth[part.rows, column]
        expected += [f"{truth.mean():.2%}", f"{roc_auc_score(truth, part.scores[:, column]):.4f}"]
    row = row_with(builder("cohort-metrics")(run2021), "TF-IDF + LR", "I25")
    assert [row[i] for i in (2, 3, 5, 6, 8, 9)] == expected


def test_prevalence_tests_agree_with_statsmodels(run2021):
    cohorts = run2021.summary["cohorts"]
    sides = [cohorts["transfer"], cohorts["cohort2"]["splits"]["train"]]
    z, _ = proportions_ztest([s["labels"]["I48"] for s in sides], [s["documents"] for s in sides])
    assert row_with(builder("prevalence-tests")(run2021), "I48")[5] == f"{z:.1f}"


def test_pitfall_a_constant_predictor_is_flagged(hostile):
    table = builder("leaderboard")(hostile)
    assert {row[1].split()[-2] for row in table.rows if "†" in row[1]} == {"always", "Majority"}
    assert "† Predicts the same labels" in table.caption
    assert any("every document by TF-IDF + always." in finding for finding in findings(hostile))


def test_pitfall_identical_models_tie_and_have_p_of_one(hostile):
    first, second, *rest = builder("leaderboard")(hostile).rows
    assert [(row[0].text, row[2].bold, row[2].mark) for row in (first, second)] == [
        ("1", True, "")
    ] * 2
    assert [(row[2].bold, row[2].mark) for row in rest] == [(False, "*")] * 2
    [row] = [row for row in cells_as_text(builder("comparisons")(hostile)) if NAME in row[0]]
    assert row[-2:] == ["1.000", "1.000"]


def test_pitfall_a_label_absent_from_a_fold_is_counted(run2019):
    parts = run2019.scores(TAGS_LR).values()
    absent = sum(np.count_nonzero(run2019.truth[part.rows].std(axis=0) == 0) for part in parts)
    assert absent > 1
    caption = builder("usual-metrics")(run2019, aggregation="fuzzy").caption
    assert f"{absent} label-fold pairs for macro AUROC" in caption


def test_an_ablation_shows_each_model_less_the_reference(hostile):
    table = builder("ablation")(hostile, reference="logreg")
    [majority] = [row for row in table.rows if "Majority" in row[0]]
    assert majority[1].value == 0.5
    assert majority[2].value == pytest.approx(0.5 - table.rows[0][1].value, abs=0.0011)


def test_only_a_full_run_on_mimic_is_called_a_replication(run2019):
    def view(quick, synthetic, notes):
        run = edited(run2019, {"quick": quick}, synthetic=synthetic)
        run.summary["funnel"][1]["notes"] = notes
        return builder("replication")(run)

    assert view(False, False, 223_556).title == "Replication"
    for table in (view(True, False, 223_556), view(False, True, 223_556), view(False, False, 900)):
        assert "eplication" not in table.title + table.caption
        assert "not comparable" in table.title


def test_published_values_are_the_papers(run2019, run2021):
    full = edited(run2019, {"quick": False}, synthetic=False)
    full.summary["funnel"][1]["notes"] = 223_556
    table, model = builder("replication")(full), "Term weighting + LR as OvR (fuzzy)"
    theirs, ours, difference = (row[2] for row in table.rows if row[0] == model)
    assert theirs.text == "0.8239"
    assert difference.value == pytest.approx(ours.value - 0.8239, abs=1.1e-4)
    assert cells_as_text(builder("funnel")(run2019, published=True))[1][-2:] == ["223,556", "7,704"]

    table = builder("published-2021")(run2021)
    assert row_with(table, "TF-IDF + LR\nTransfer", "I21")[2::2] == ["0.8648", "0.6229"]
    assert row_with(table, "TF-IDF + LR\nTraining bootstrap", "I21")[2] == "0.8952 (0.8768, 0.9075)"


def test_merging_that_changes_nothing_is_called_a_no_op(run2019):
    run = edited(run2019)
    run.summary["merging"] = {"fuzzy": {"no_op": True}}
    assert "no-op" in builder("purge")(run).caption
    assert "no-op" in builder("paper-metrics")(run, aggregation="fuzzy").caption


def test_a_reviewers_verdict_fills_the_empty_column(hostile, tmp_path):
    run = Run(shutil.copytree(hostile.path, tmp_path / "run"))
    assert {row[2] for row in builder("false-positives")(run).rows} == {""}
    case = next(case for case in run.detail("false_positives") if MARKER in case["excerpt"])
    write_detail(run.path, "verdicts", {case["document_id"]: {case["label"]: False}})
    judged = [row for row in builder("false-positives")(run).rows if row[2]]
    assert [(row[0], row[2]) for row in judged] == [(case["label"], "F")]


def test_deviations_follow_the_runs_settings(run2019):
    table = builder("deviations")(run2019)
    assert row_with(table, "KNN", "Change")[3] == "classifier.knn.k is 5, not 15."
    assert row_with(table, "Evaluation", "Change")[3] == "evaluation.folds is 3, not 10."
    assert "Adds majority" in row_with(table, "Classifiers")[3]
    assert row_with(table, "Merging")[1] == "Reading"
    assert "LDA" not in [row[0] for row in table.rows]


@pytest.mark.parametrize("name", ["run2019", "run2021"])
def test_a_papers_own_suite_changes_none_of_its_settings(name, request):
    run = edited(request.getfixturevalue(name))
    run.suite, _ = resolve(run.suite.name, {})
    run.records = {}
    for names in run.suite.grid():
        parts = {
            kind: load_method(run.suite, MethodLoader([]), kind, name)
            for kind, name in zip(KINDS, names, strict=True)
        }
        parameters = {kind: part.parameters for kind, part in parts.items()}
        cell = Cell("all", *names)
        run.records[cell] = CellRecord(cell=cell, parameters=parameters)
    found = builder("deviations")(run).data
    assert set(found.topic[found.kind == "Change"]) <= {"Data", "Classifiers"}
    readings = {topic for topic, point in paper(run)["points"].items() if "reading" in point}
    assert set(found.topic[found.kind == "Reading"]) == readings


def test_a_test_set_beside_the_folds_a_failed_model_and_an_absent_label_are_shown(tmp_path):
    rows = [
        (
            f"p{i}",
            "fever" if i % 3 else "cough",
            "A10" if i % 2 else "B20",
            "test" if i < 20 else "train",
        )
        for i in range(60)
    ]
    columns = ["patient_id", "text", "codes", "split"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "notes.csv", index=False)
    run = icdbench.run(
        "codiesp",
        tmp_path / "notes.csv",
        out=tmp_path / "run",
        embeddings=["bow"],
        classifiers=["logreg", "broken"],
        settings={
            "labels": {"scheme": "prefixes", "prefixes": ["A10", "B20", "C30"]},
            "classifier": {"broken": {"use": "sklearn.svm:SVC", "kernel": "precomputed"}},
            "evaluation.folds": 2,
            "stats.draws": 100,
        },
        jobs=1,
        with_report=False,
    )
    [cell] = run.cells
    test = run.scores(cell)["test"]
    expected = average_precision_score(run.truth[test.rows, :2], test.scores[:, :2])
    board = builder("leaderboard")(run)
    assert (board.columns[-1].group, board.rows[0][-1].value) == ("Test set", round(expected, 3))
    assert [row[0] for row in builder("usual-metrics")(run).rows] == [
        "Cross-validation",
        "Test set",
    ]
    labels = cells_as_text(builder("per-label")(run))
    assert [row[1] for row in labels] == ["20", "20", "0"]
    assert labels[-1][2] == "–"
    said = " ".join(findings(run))
    assert "broken failed" in said
    assert "no scored positive, left out of AUROC: “C30”" in said
