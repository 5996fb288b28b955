import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_curve
from typer.testing import CliRunner

import icdbench
from icdbench.cli import app
from icdbench.errors import InputError
from tests.report.latex import in_two_columns
from tests.report.own.conftest import RARE
from tests.report.runs import cells_as_text


def marks_of(table):
    return table.data.set_index(["run", "classifier"])["mark"].to_dict()


def test_means_and_deviations_over_seeds_agree_with_scikit_learn(ward):
    by_seed = [
        np.mean(
            [
                f1_score(ward.truth[part.rows], part.predictions, average="micro")
                for part in ward.scores("forest", "cv", seed).values()
            ]
        )
        for seed in range(3)
    ]
    table = icdbench.table(ward, models={"majority": "", "forest": "Trees"}, metrics="f1_micro=F")
    expected = f"{np.mean(by_seed):.3f} ± {np.std(by_seed, ddof=1):.3f}"
    [[first, floor], second] = cells_as_text(table.artefact)
    assert (first, second) == ("Majority", ["Trees", expected])
    assert "±" not in floor
    assert [column.title for column in table.artefact.columns] == ["Model", "F"]
    assert "over 3 seeds; a model with no ± was fitted once" in table.caption
    assert marks_of(table) == {("", "majority"): "*", ("", "forest"): ""}


def test_runs_stand_side_by_side_and_are_tested_only_on_the_same_documents(
    ward, published, elsewhere
):
    runs = {ward: "Strict", published: "Weak", elsewhere: "Other"}
    table = icdbench.table(runs, models=["logreg", "forest"], metrics="f1_micro", marks="runs")
    assert cells_as_text(table.artefact)[1][2:] == ["–", "–"]
    data = table.data.query("classifier == 'logreg'").set_index("run")
    assert data["mark"].to_dict() == {"Strict": "", "Weak": "↓", "Other": ""}
    assert data["p"].notna().tolist() == [False, True, False]
    assert "Other is not tested" in table.caption


def test_runs_are_titled_by_what_tells_them_apart(ward, published):
    table = icdbench.table([ward, published], metrics="f1_micro", marks="none")
    groups = [column.group for column in table.artefact.columns]
    assert groups == ["", "Strict protocol", "Published protocol"]
    assert len(table.artefact.rows) == 3


def test_a_baseline_marks_both_directions(ward):
    table = icdbench.table(ward, metrics=["f1_micro", "paper_lrl"], baseline="majority")
    marks = table.data.query("classifier == 'logreg'")["mark"].tolist()
    assert marks == ["↑", "↓"]


def test_the_command_writes_each_format_and_names_stay_text(ward, elsewhere, tmp_path):
    name = r"=a_b & 50% | \x"
    files = [tmp_path / f"my table.{ending}" for ending in ("tex", "md", "csv")]
    arguments = ["table", f"{ward.path}=θ=1 #1", str(elsewhere.path), "--percent", "--stack"]
    arguments += ["--model", f"logreg={name}", "--model", "forest", "--baseline", "forest"]
    done = CliRunner().invoke(app, arguments + [f"--out={file}" for file in files])
    assert name in done.output
    text = in_two_columns(tmp_path, r'\input{"my table"}')
    assert "b & 50% |" in text
    assert r"\label{tab:my-table}" in files[0].read_text()
    assert r"| θ=1 #1 | =a\_b \& 50% \| \\x |" in files[1].read_text()
    assert pd.read_csv(files[2])["model"][0] == f"'{name}"


def test_a_shared_copy_gives_the_values_but_no_tests(ward, tmp_path):
    copy = shutil.copytree(ward.path, tmp_path / "copy", ignore=shutil.ignore_patterns("private"))
    with pytest.raises(InputError, match="--marks none"):
        icdbench.table(copy)
    assert (
        icdbench.table(copy, marks="none").markdown == icdbench.table(ward, marks="none").markdown
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "logrg"}, "Did you mean 'logreg'"),
        ({"models": ["logreg", "tfidf/logreg"]}, "one model"),
        ({"metrics": "f1_mikro"}, "Did you mean 'f1_micro'"),
        ({"metrics": "auroc"}, "Name a label"),
        ({"label": RARE}, "withholds it"),
        ({"splits": "test"}, "It has: cv"),
        ({"spread": "se"}, "'sd', 'interval' or 'none'"),
        ({"marks": "runs"}, "two runs"),
        ({"out": "table.docx"}, r"ends in \.tex, \.md, \.csv"),
    ],
)
def test_a_wrong_choice_is_explained(ward, options, message):
    with pytest.raises(InputError, match=message):
        icdbench.table(ward, **options)


def test_the_data_and_the_results_are_never_overwritten(ward, home):
    for path in (home / "notes.csv", ward.path / "results.csv"):
        with pytest.raises(InputError, match="Choose another --out"):
            icdbench.table(ward, out=path)


def test_a_curve_agrees_with_scikit_learn(elsewhere):
    figure = icdbench.figure(elsewhere, plot="roc", models="logreg=Mine")
    [test] = elsewhere.scores("logreg", "test").values()
    x, y, _ = roc_curve(elsewhere.truth[test.rows].ravel(), test.scores.ravel())
    points = figure.data[2:]
    assert points["y"].to_numpy() == pytest.approx(np.interp(points["x"], x, y))
    assert len(figure.figure.axes) == 1
    assert figure.figure.get_figwidth() < 3.6
    assert [text.get_text() for text in figure.figure.legends[0].texts] == ["Mine"]


def test_dots_are_the_tables_values_in_the_order_chosen(ward, published, tmp_path):
    choices = {"models": ["majority", "logreg"], "metrics": ["map", "f1_micro"]}
    figure = icdbench.figure([ward, published], **choices)
    values = icdbench.table(ward, **choices, marks="none").data.query("metric == 'f1_micro'")
    first, second = figure.figure.axes
    assert [tick.get_text() for tick in first.get_yticklabels()] == list(values["model"])
    assert list(second.lines[0].get_xdata()) == list(values["value"])
    assert (
        figure.save(tmp_path / "a.pdf").read_bytes() == figure.save(tmp_path / "b.pdf").read_bytes()
    )


def test_calibration_passes_over_scores_that_are_no_probabilities(ward):
    figure = icdbench.figure(ward, plot="calibration", models=["logreg", "forest=Votes"])
    assert set(figure.data["classifier"]) == {"logreg"}
    assert "The scores of Votes are not probabilities" in figure.caption
