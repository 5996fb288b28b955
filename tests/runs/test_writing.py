"""Writing to a run folder that holds earlier work."""

import json
import shutil

import pandas as pd
import pytest

import icdbench
from icdbench.errors import InputError
from icdbench.runs.folder import CellResult, claim, default_folder, write_cells, write_run
from icdbench.suites.resolve import resolve
from tests.runs import hospital
from tests.runs.hospital import OWN_THRESHOLDS, RARE, naming

WRITERS = {
    "rerun": lambda home: hospital.run(home, classifiers=["majority"], settings=OWN_THRESHOLDS),
    "add": lambda home: hospital.add_model(home / "run", "another"),
    "report": lambda home: icdbench.write_report(home / "run"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_writing_to_format_1_stops_its_leak_and_loses_nothing(old_home, writer, no_pdf):
    folder = old_home / "run"
    before = icdbench.load(folder).results
    assert len(naming(folder, RARE)) > 8
    (folder / "report" / "mine.txt").write_text("mine")
    (folder / "report" / "methods.tex").write_text("reworded")
    WRITERS[writer](old_home)
    run = icdbench.load(folder)
    assert (run.manifest.format, naming(folder, RARE)) == (2, [])
    keys = [column for column in before if column != "value"]
    pd.testing.assert_frame_equal(before[keys].merge(run.results), before)
    assert (folder / "report" / "mine.txt").read_text() == "mine"
    assert (folder / "private/edited/1/report/methods.tex").read_text() == "reworded"
    assert [path.name for path in folder.glob("private/edited/*/*")] == ["report"]


def test_a_report_removes_only_what_it_wrote(home, no_pdf, caplog):
    report = icdbench.write_report(home / "run").parent
    full = home / "run" / "private" / "report"
    mine = [report / "paper.tex", report / "tables" / "mine.tex", full / "drafts" / "one.md"]
    for path in [*mine, report / "methods.tex"]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    (home / "run" / "private" / "scores" / "mine.npz").write_text("mine")
    hospital.run(home, settings={"artefacts.per-label.kind": "calibration"}, with_report=True)
    assert {path.read_text() for path in mine} == {"mine"}
    assert (home / "run" / "private" / "scores" / "mine.npz").exists()
    assert not list(report.glob("tables/per-label.*"))
    assert (home / "run/private/edited/1/report/methods.tex").read_text() == "mine"
    assert "report/methods.tex" in caplog.text


def test_format_1_is_claimed_by_its_question_whatever_its_hash_and_later_settings(old_home):
    path = old_home / "run" / "manifest.json"
    new = icdbench.load(path.parent).manifest.model_copy(update={"identity": "0" * 32})
    content = json.loads(path.read_text())
    del content["suite"]["interpret"]  # as if this section had been added since
    path.write_text(json.dumps(content))
    claim(path.parent, new)
    other = new.model_copy(update={"suite": new.suite.model_copy(update={"seed": 1})})
    with pytest.raises(InputError, match=r"differs in seed\. Choose another --out\.$"):
        claim(path.parent, other)


def test_the_default_folder_is_the_one_that_an_earlier_release_named(old_home, monkeypatch):
    monkeypatch.chdir(old_home)
    manifest = icdbench.load("run").manifest
    assert default_folder(manifest).name.startswith("suite-table-as-given-")
    earlier = shutil.copytree("run", "runs/suite-table-categories-0123abcd")
    assert default_folder(manifest).as_posix() == earlier


def test_models_of_other_documents_are_never_mixed_in(home):
    run = icdbench.load(home / "run")
    logreg = CellResult(run.records[run.cell("logreg")], run.scores("logreg"))
    with pytest.raises(InputError, match="other documents"):
        write_run(
            run.path, run.manifest, [logreg], run.documents[::-1], run.sparse_truth, run.summary, {}
        )
    assert icdbench.load(run.path).documents.equals(run.documents)


def test_a_rerun_into_a_copy_keeps_the_rows_that_it_cannot_carry_over(home):
    shutil.rmtree(home / "run" / "private")
    before = (home / "run" / "results.csv").read_bytes()
    run = hospital.run(home, classifiers=["majority"])
    assert [cell.classifier for cell in run.cells] == ["majority"]
    assert (run.private / "edited" / "1" / "results.csv").read_bytes() == before


def test_each_model_keeps_its_package_versions_and_the_report_says_so(old_home, no_pdf):
    run = icdbench.load(old_home / "run")
    old = run.manifest.packages
    newer = run.manifest.model_copy(update={"packages": old | {"numpy": "99.0"}})
    rows = run.results.query("classifier == 'majority'").iloc[:, 6:]
    ends = run.intervals.query("classifier == 'majority'").iloc[:, 4:]
    results, intervals = (list(table.itertuples(index=False)) for table in (rows, ends))
    entry = CellResult(
        run.records[run.cell("majority")], run.scores("majority"), results, intervals
    )
    write_cells(run.path, newer, [entry])
    run = icdbench.load(run.path)
    assert (run.packages("logreg"), run.packages("majority")["numpy"]) == (old, "99.0")
    methods = icdbench.write_report(run).with_name("methods.tex").read_text()
    assert f"numpy {old['numpy']} and 99.0" in methods


@pytest.mark.parametrize(
    ("was", "now", "kept"), [("a", "a", True), (None, "a", True), ("a", "b", False)]
)
def test_a_failed_fit_leaves_an_earlier_result_only_of_the_same_model(home, was, now, kept):
    run = icdbench.load(home / "run")
    record = run.records[run.cell("logreg")]
    definitions = {"embedding": was} if was else {}
    earlier = record.model_copy(update={"definitions": definitions})
    rows = [("", "", "test", "all", "auroc_macro", 0.75)]
    write_cells(run.path, run.manifest, [CellResult(earlier, run.scores("logreg"), rows)])
    failed = record.model_copy(update={"key": "", "error": "no", "definitions": {"embedding": now}})
    write_cells(run.path, run.manifest, [CellResult(failed)])
    run = icdbench.load(run.path)
    assert (record.cell in run.cells) == ("logreg" in set(run.results["classifier"])) == kept


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "codiesp-groups"),
        ({"labels.k": 7, "seed": 3}, "codiesp-groups"),
        ({"labels.scheme": "top"}, "codiesp-top50"),
        ({"labels.scheme": "top", "labels.k": 2000}, "codiesp-top2000"),
        ({"labels.scheme": "frequent", "labels.min_cases": 5}, "codiesp-categories5"),
        ({"cohort.min_words": 200}, "codiesp-groups-min-words-200"),
        ({"data.language": "es"}, "codiesp-groups-es"),
        ({"dataset": "codiesp-categories"}, "codiesp-categories"),
        ({"dataset": "codiesp-categories", "labels.scheme": "top"}, "codiesp-top50-by-note"),
    ],
)
def test_another_task_has_another_name(stored, settings, name):
    suite = resolve("codiesp", settings, "codiesp")[0]
    source = {"dataset": suite.dataset, "layout": "codiesp", "synthetic": False}
    data = stored.manifest.data.model_copy(update=source)
    assert stored.manifest.model_copy(update={"suite": suite, "data": data}).dataset == name
