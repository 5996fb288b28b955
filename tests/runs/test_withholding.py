"""What the shareable files of restricted data leave out, and what the owner still sees."""

import csv
import io
import json
import shutil

import pandas as pd
import pytest

import icdbench
from icdbench.errors import InputError
from icdbench.report.catalogue import KINDS
from icdbench.runs.apostrophes import guarded, unguarded
from icdbench.runs.records import INTERVAL_COLUMNS
from icdbench.runs.rows import from_csv, to_csv
from tests.conftest import require
from tests.runs import hospital
from tests.runs.hospital import ELEVEN, RARE, naming

NEED_OPTIONS = {"ablation", "paper-metrics"}
CODES = {"flu": "J11.1", "=1+1": "I50.9", "038": "A41.9", RARE: "Z71.7", ELEVEN: "K35.80"}
RARE_CODE, ELEVEN_CODE = "Z717", "K3580"
BY_TRANSFER = "J111"  # common at home, and had by three patients of the transfer data


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """A run with two cohorts, transfer data and every kind of artefact."""
    require(shutil.which("pdftotext"), "pdftotext is not installed")
    home = tmp_path_factory.mktemp("everything")
    hospital.write_inputs(home)
    other = hospital.export(60, seed=1)
    other.loc[6:, "codes"] = other["codes"][6:].str.replace("flu", "038")
    other.loc[:5, "codes"] = "flu"
    for name, export in (("notes", hospital.export()), ("other", other)):
        codes = export["codes"].replace("", "Z00.0")
        for label, code in CODES.items():
            codes = codes.str.replace(label, code)
        export.assign(codes=codes).to_csv(home / f"{name}.csv", index=False)
    settings = {f"artefacts.{kind}.kind": kind for kind in KINDS if kind not in NEED_OPTIONS}
    settings |= {
        "data.code_system": "icd10",
        "labels.scheme": "prefixes",
        "labels.prefixes": list(CODES.values()),
        "transfer_dataset": "table-categories",
        "evaluation.subset": 0.8,
        "evaluation.subset_minimum": 10,
        "interpret.tsne_points": 20,
    }
    run = hospital.run(home, transfer=home / "other.csv", settings=settings)
    icdbench.write_report(run)
    return run


def test_a_label_of_ten_patients_is_in_no_shareable_file_and_one_of_eleven_is(everything):
    assert naming(everything.path, RARE_CODE) == naming(everything.path, CODES[RARE]) == []
    shown = naming(everything.path, ELEVEN_CODE)
    assert {"results.csv", "intervals.csv", "summary.json"} < set(shown)
    assert "manifest.json" in naming(everything.path, CODES[ELEVEN])
    assert "report/report.pdf" in shown


def test_the_shareable_files_say_how_many_labels_they_withhold(everything):
    for name in ("summary.json", "manifest.json"):
        assert json.loads((everything.path / name).read_text())["labels_withheld"] == 1
    saying = naming(everything.path, "Labels with under 11 patients are withheld: 1 of 5.")
    assert {"report/index.html", "report/methods.tex", "report/tables/per-label.md"} < set(saying)


def test_the_owner_has_every_label(everything):
    assert RARE_CODE in everything.labels
    assert RARE_CODE in set(everything.results["label"]) & set(everything.intervals["label"])
    for name in ("results.csv", "intervals.csv", "summary.json", "report/tables/per-label.csv"):
        assert RARE_CODE in (everything.private / name).read_text()
    assert (
        icdbench.compare("logreg", "majority", everything, metric="auroc", label=RARE_CODE).p <= 1
    )


def test_both_reports_give_the_same_means_and_tests(everything):
    for name in ("leaderboard.csv", "comparisons.csv"):
        shared, full = (
            folder / "report" / "tables" / name for folder in (everything.path, everything.private)
        )
        assert shared.read_bytes() == full.read_bytes()


def test_a_label_that_is_rare_in_the_transfer_data_loses_only_those_results(everything):
    for name in ("results.csv", "intervals.csv"):
        rows = read(everything.path / name)
        splits = set(rows["split"][rows["label"] == BY_TRANSFER])
        assert "test" in splits
        assert "transfer" not in splits
        assert "A419" in set(rows["label"][rows["split"] == "transfer"])
    transfer = json.loads((everything.path / "summary.json").read_text())["cohorts"]["transfer"]
    assert transfer["labels"][BY_TRANSFER] is None
    assert transfer["splits"]["transfer"]["labels"][BY_TRANSFER] is None
    assert everything.summary["cohorts"]["transfer"]["labels"][BY_TRANSFER] == 6
    tables = everything.path / "report" / "tables"
    assert BY_TRANSFER not in set(read(tables / "prevalence-tests.csv")["label"])
    rows = read(tables / "cohort-metrics.csv").query(
        "split == 'transfer' and label == @BY_TRANSFER"
    )
    assert set(rows["prevalence"]) | set(rows["auroc"]) == {""}


def test_include_text_shares_excerpts_but_no_rare_label(home, no_pdf):
    run = icdbench.load(home / "run")
    cases = run.detail("false_positives")
    cases.append(cases[0] | {"label": RARE})
    (run.private / "details" / "false_positives.json").write_text(json.dumps(cases))
    icdbench.write_report(run, include_text=True)
    assert naming(run.path, cases[0]["excerpt"])
    assert naming(run.path, RARE) == []


def test_a_report_is_written_when_every_label_is_rare(tmp_path, no_pdf):
    hospital.write_inputs(tmp_path)
    hospital.export().query("age < 90")[:20].to_csv(tmp_path / "notes.csv", index=False)
    kinds = ("curves", "cohort-metrics", "cohort-flow", "demographics", "notes-per-patient")
    settings = {f"artefacts.{kind}.kind": kind for kind in kinds}
    run = hospital.run(tmp_path, settings=settings, with_report=True)
    assert not any(naming(run.path, label) for label in (RARE, "flu"))
    assert (run.path / "report" / "tables" / "leaderboard.csv").exists()


def test_a_copy_without_private_opens_for_what_it_has(home):
    whole = icdbench.load(home / "run")
    expected = whole.results[whole.results["label"] != RARE].reset_index(drop=True)
    copy = shutil.copytree(whole.path, home / "copy", ignore=shutil.ignore_patterns("private"))
    run = icdbench.load(copy)
    pd.testing.assert_frame_equal(run.results, expected)
    pd.testing.assert_frame_equal(run.leaderboard, whole.leaderboard)
    assert run.labels == [label for label in whole.labels if label != RARE]
    with pytest.raises(InputError, match="whole run folder"):
        run.scores("logreg")
    assert not (copy / "private").exists()


@pytest.mark.parametrize("name", ["results.csv", "intervals.csv", "private/results.csv"])
def test_no_label_or_model_name_can_act_as_a_formula(home, name):
    rows = read(home / "run" / name)
    assert "'=1+1" in set(rows["label"])
    assert "'=theirs" in set(rows["classifier"])
    assert not rows.stack().str.startswith(("=", "+", "@")).any()


@pytest.mark.parametrize("text", ["=1", "'=1", "''-1", " @a", "'plain", "\t", "plain"])
def test_guarded_text_is_read_back_unchanged(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(("=", "-", "@"))


def test_awkward_names_are_written_as_the_csv_module_reads_them():
    labels = ['a "b"', "a,b", "a\rb", "a\nb", "NA", " 心 ", "=a,b"]
    rows = pd.DataFrame({name: labels if name == "label" else "1" for name in INTERVAL_COLUMNS})
    content = to_csv(rows)
    read_back = csv.DictReader(io.StringIO(content.decode(), newline=""))
    assert [row["label"] for row in read_back] == [*labels[:-1], "'=a,b"]
    pd.testing.assert_frame_equal(from_csv("intervals", content), rows)


def test_small_counts_are_hidden_in_a_report_that_has_every_label(stored, no_pdf):
    path = stored.path / "manifest.json"
    path.write_text(path.read_text().replace('"synthetic": true', '"synthetic": false', 1))
    icdbench.write_report(stored.path)
    [shared] = (stored.path / "report").glob("tables/*funnel*.csv")
    full = stored.private / shared.relative_to(stored.path)
    assert read(full)["patients"].tolist()[:3] == ["120", "118", "115"]
    assert read(shared)["patients"].tolist()[:3] == ["", "", "115"]


def test_each_seeds_values_leave_out_rare_labels_too(home):
    run = icdbench.load(home / "run")
    first = run.score_table(run.cells[0])[["document_id", *run.labels]]
    second = first.assign(**{ELEVEN: 0.5})
    icdbench.add("mine", [first, second], run, threshold=0.5, with_report=False)
    shared, whole = (set(read(f / "seeds.csv")["label"]) for f in (run.path, run.private))
    assert whole - shared == {RARE}
    assert ELEVEN in shared
