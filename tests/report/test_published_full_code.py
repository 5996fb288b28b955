import pytest

import icdbench
from icdbench.datasets.catalogue import DATASETS
from icdbench.report.artefacts import Missing
from icdbench.report.catalogue import builder
from icdbench.report.published.full_code import TASK_REMARKS
from icdbench.report.published.values import published_results
from icdbench.report.render import render
from tests.report.runs import cells_as_text, edited

build = builder("published-fullcode")


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    return icdbench.run(
        "mimic3-50",
        out=tmp_path_factory.mktemp("published") / "run",
        classifiers=["majority"],
        settings={"synthetic.patients": 60, "synthetic.words": 20, "stats.draws": 100},
        jobs=1,
        with_report=False,
    )


def as_if_standard(run, task, language="es"):
    data = run.suite.data.model_copy(update={"language": language})
    other = edited(run, {"data": data}, synthetic=False, public=True)
    other.summary["standard_task"] = task
    return other


def row_of(table, source, model):
    [row] = [row for row in cells_as_text(table) if source in row[0] and row[1] == model]
    titles = [
        f"{column.title} {column.group}".replace("\n", " ").strip() for column in table.columns
    ]
    return dict(zip(titles, row, strict=True))


def test_synthetic_data_is_never_compared(synthetic):
    run = edited(synthetic)
    run.summary["standard_task"] = "mimic3-50"
    with pytest.raises(Missing, match="synthetic"):
        build(run)


def test_another_task_says_why_it_is_not_compared(synthetic):
    run = as_if_standard(synthetic, None)
    run.summary["why_not_standard"] = ["The data lacks some documents."]
    with pytest.raises(Missing, match=r"cannot be compared.*lacks some documents"):
        build(run)


def test_codiesp_is_compared_only_in_spanish_on_its_test_split(synthetic):
    with pytest.raises(Missing, match="Spanish"):
        build(as_if_standard(synthetic, "codiesp-d", "en"))
    run = as_if_standard(synthetic, "codiesp-d")
    table = build(run)
    assert row_of(table, "Miranda", "IAM")["Micro F1"] == "0.687"
    assert "second-hand" in table.caption
    refit = run.suite.evaluation.model_copy(update={"refit": True})
    run.suite = run.suite.model_copy(update={"evaluation": refit})
    del run.summary["cohorts"]["all"]["splits"]["test"]
    with pytest.raises(Missing, match="test split"):
        build(run)


def test_each_macro_f1_stands_under_its_own_convention(synthetic):
    table = build(as_if_standard(synthetic, "mimic3-full"))
    original, rerun = row_of(table, "Mullenbach", "CAML"), row_of(table, "Edin", "CAML")
    assert (original["Macro F1"], original["CAML macro F1"]) == ("–", "0.088")
    assert (rerun["Macro F1"], rerun["CAML macro F1"]) == ("0.113", "0.056")
    assert rerun["Micro AUROC"] == "–"  # theirs is of fewer labels
    assert original["Source"].startswith("Published")
    assert set(table.data["source"][~table.data["published"]]) == {"this run"}


def test_every_standard_task_has_results_and_remarks():
    tasks = {name for name, info in DATASETS.items() if info.standard}
    assert set(published_results("full_code")["task"]) == set(TASK_REMARKS) == tasks


def test_the_methods_cite_the_sources_shown(synthetic):
    run = as_if_standard(synthetic, "mimic3-50")
    render(run)
    assert r"\cite{mullenbach2018,edin2023}" in (run.path / "report/methods.tex").read_text()
    assert "{edin2023," in (run.path / "report/references.bib").read_text()
