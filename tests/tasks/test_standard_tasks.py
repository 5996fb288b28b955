"""The published tasks, on the demos' real tables with made-up summaries."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import icdbench
from icdbench.commands.session import start_session
from icdbench.datasets import split_files
from icdbench.datasets.published import PublishedFile
from icdbench.errors import InputError
from tests.datasets.sources import copy_folder, load, note, write_csv, write_noteevents

TOP_50 = """038.9 244.9 250.00 272.0 272.4 276.1 276.2 285.1 285.9 287.5 305.1 311 401.9 403.90
410.71 412 414.01 424.0 427.31 428.0 486 496 507.0 511.9 518.81 530.81 584.9 585.9 599.0 995.92
V15.82 V45.81 V58.61 33.24 36.15 37.22 37.23 38.91 38.93 39.61 39.95 45.13 88.56 88.72 96.04 96.6
96.71 96.72 99.04 99.15"""
EDINS_FILES = {
    "mimic3-clean": "mimiciii_clean_splits",
    "mimic4-icd9": "mimiciv_icd9_split",
    "mimic4-icd10": "mimiciv_icd10_split",
}
QUICK = {"classifiers": ["majority"], "jobs": 1, "with_report": False, "quick": True}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def splits(shared):
    return shared / "data" / "splits"


@pytest.fixture(scope="module")
def demos(shared, tmp_path_factory):
    """One folder with both demos, and a summary for each admission."""
    root = tmp_path_factory.mktemp("demos")
    three = copy_folder(shared / "data/mimic-iii-demo/1.4", root / "mimic3")
    (three / "NOTEEVENTS.csv").unlink()
    notes = []
    for row in pd.read_csv(three / "ADMISSIONS.csv").itertuples():
        ids, text = (row.subject_id, row.hadm_id), f"report {row.hadm_id}"
        notes.append(note(*ids, text, "Discharge summary", "2104-06-09", error="1"))
        notes.append(note(*ids, "slept well"))
        notes.append(note(*ids, f"addendum {row.hadm_id}", "Discharge summary", "2104-06-02"))
    write_noteevents(three, notes)

    four = copy_folder(shared / "data/mimic-iv-demo/2.2", root / "mimic4")
    rows = []
    for row in pd.read_csv(four / "hosp/admissions.csv").itertuples():
        rows.append([f"{row.Index}-DS", row.subject_id, row.hadm_id, f"summary {row.hadm_id}"])
    write_csv(four / "note/discharge.csv.gz", "note_id subject_id hadm_id text", rows)
    return root


def with_dot(code, version, table):
    if table == "procedures":
        return code if version == "10" else f"{code[:2]}.{code[2:]}"
    place = 4 if version == "9" and code[0] == "E" else 3
    return f"{code[:place]}.{code[place:]}".rstrip(".")


def independent_codes(demos, task, least):
    found = []
    for table in ("diagnoses", "procedures"):
        if task.startswith("mimic3"):
            rows = pd.read_csv(demos / f"mimic3/{table.upper()}_ICD.csv", dtype=str)
            rows = rows.assign(icd_code=rows["icd9_code"], icd_version="9")
        else:
            rows = pd.read_csv(demos / f"mimic4/hosp/{table}_icd.csv", dtype=str)
            rows = rows[rows["icd_version"] == task.removeprefix("mimic4-icd")]
        names = [with_dot(row.icd_code, row.icd_version, table) for row in rows.itertuples()]
        found.append(pd.DataFrame({"id": rows["hadm_id"], "code": names}))
    codes = pd.concat(found).drop_duplicates()
    if task == "mimic3-50":
        return codes[codes["code"].isin(TOP_50.split())]
    return codes[codes.groupby("code")["id"].transform("size") >= least]


def independent_splits(splits, task):
    if task in EDINS_FILES:
        table = pd.read_feather(splits / f"edin/{EDINS_FILES[task]}.feather")
        return dict(zip(table["_id"].astype(str), table["split"], strict=True))
    listed = {}
    for name, split in {"train": "train", "dev": "val", "test": "test"}.items():
        path = splits / f"caml/{name}_{task.removeprefix('mimic3-')}_hadm_ids.csv"
        listed |= dict.fromkeys(path.read_text().split(), split)
    return listed


@pytest.mark.parametrize(
    ("task", "least", "sizes"),
    [
        ("mimic3-full", 1, [118, 0, 0]),
        ("mimic3-50", 1, [25, 0, 0]),
        ("mimic3-clean", 1, [99, 6, 13]),
        ("mimic4-icd9", 1, [89, 5, 45]),
        ("mimic4-icd10", 1, [65, 2, 37]),
        # The admissions that no split lists count toward the filter too.
        ("mimic3-clean", 10, None),
        ("mimic4-icd9", 3, None),
        ("mimic4-icd10", 10, None),
    ],
)
def test_documents_splits_and_labels_equal_an_independent_count(demos, splits, task, least, sizes):
    listed = independent_splits(splits, task)
    codes = independent_codes(demos, task, least)
    codes = codes[codes["id"].isin(listed)]
    settings = {"data.splits": splits, "cohort.min_code_cases": least}
    with start_session(
        task, demos, {"settings": settings, "jobs": 1}, with_models=False
    ) as session:
        found, summary = session.task, session.summary

    ids = found.documents["encounter_id"].to_numpy()
    rows, columns = found.truth.nonzero()
    pairs = zip(ids[rows], np.array(found.labels)[columns], strict=True)
    assert set(pairs) == set(codes.itertuples(index=False, name=None))
    assert sorted(ids) == sorted(set(codes["id"]))
    assert found.labels == sorted(TOP_50.split() if task == "mimic3-50" else set(codes["code"]))
    if task in EDINS_FILES:
        given = found.documents["split_all"].replace("validation", "val")
        assert given.tolist() == [listed[each] for each in ids]
    assert summary["standard_task"] is None
    if sizes:
        counts = summary["published_splits"]["documents"].values()
        assert [count["found"] for count in counts] == sizes
        lacking = summary["facts"]["counts"]["ids_in_the_splits_that_the_data_lacks"]
        assert lacking == len(listed) - sum(sizes)


def test_addenda_follow_in_the_files_order_and_flagged_notes_stay(demos, splits):
    notes = load(demos / "mimic3", "mimic3-50", {"splits": str(splits)})
    assert [text.split()[0] for text in notes.text.to_pylist()] == ["report", "addendum"] * 25


def test_a_run_says_what_it_lacks_and_draws(demos, splits, capsys):
    run = icdbench.run("mimic3-full", demos, settings={"data.splits": splits}, **QUICK)
    said = capsys.readouterr().err
    assert "the data lacks (52,608)" in said and "test split, so one is drawn" in said
    assert set(pd.read_csv(run.path / "results.csv")["dataset"]) == {"nonstandard-mimic3-full"}
    shared = json.loads((run.path / "summary.json").read_text())
    assert shared["standard_task"] is None and len(shared["why_not_standard"]) == 3


def test_missing_splits_name_the_command_before_a_note_is_read(demos, tmp_path):
    folder = copy_folder(demos / "mimic3", tmp_path / "data")
    (folder / "NOTEEVENTS.csv.gz").write_bytes(b"not even gzip")
    with pytest.raises(InputError, match="icdbench fetch splits"):
        icdbench.inspect("mimic3-clean", folder)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("caml/dev_50_hadm_ids.csv", b"<html>", "one admission id on each line"),
        ("caml/dev_50_hadm_ids.csv", b"9" * 30, "one admission id on each line"),
        ("caml/dev_50_hadm_ids.csv", None, "more than one split"),
        ("edin/mimiciii_clean_splits.feather", b"ARROW1", "the columns _id and split"),
    ],
)
def test_damaged_splits_are_refused(demos, splits, tmp_path, name, content, problem):
    folder = copy_folder(splits, tmp_path / "data/splits")
    (folder / name).write_bytes(content or (folder / "caml/test_50_hadm_ids.csv").read_bytes())
    with pytest.raises(InputError, match=problem):
        icdbench.inspect("mimic3-50" if "caml" in name else "mimic3-clean", demos)


def test_the_other_mimic_and_a_missing_table_are_refused(demos, splits, tmp_path):
    settings = {"data.splits": splits}
    with pytest.raises(InputError, match="admissions of MIMIC-IV"):
        icdbench.inspect("mimic4-icd9", demos / "mimic3", settings=settings)
    folder = copy_folder(demos / "mimic3", tmp_path / "data")
    (folder / "PROCEDURES_ICD.csv").unlink()
    with pytest.raises(InputError, match="no procedures_icd"):
        icdbench.inspect("mimic3-50", folder, settings=settings)
    assert icdbench.inspect("fullcode", folder)["documents"] == 129


def test_procedures_read_as_numbers_are_refused(demos, tmp_path):
    table = copy_folder(demos / "mimic3", tmp_path / "data") / "PROCEDURES_ICD.csv"
    pd.read_csv(table).to_csv(table, index=False)
    with pytest.raises(InputError, match="leading zeros"):
        icdbench.inspect("fullcode", table.parent)


def test_procedures_that_are_not_read_are_no_part_of_a_run(demos, tmp_path):
    folder = copy_folder(demos / "mimic3", tmp_path / "data")
    first = icdbench.run("paper2019", folder, embeddings=["bow"], **QUICK)
    (folder / "PROCEDURES_ICD.csv").write_text("damaged")
    assert icdbench.run("paper2019", folder, embeddings=["bow"], **QUICK).path == first.path


def test_the_splits_content_names_a_run_and_their_path_does_not(demos, splits, tmp_path):
    def run(folder):
        return icdbench.run("mimic3-50", demos, settings={"data.splits": folder}, **QUICK)

    copy = copy_folder(splits, tmp_path / "secret-place")
    first = run(splits)
    assert run(copy).path == first.path
    for path in first.path.glob("*.*"):
        assert b"secret-place" not in path.read_bytes()
    icdbench.export(first)

    (copy / "caml/dev_50_hadm_ids.csv").write_text("1\n")
    assert run(copy).path != first.path
    with pytest.raises(InputError, match="splits validation differs"):
        icdbench.export(first)
    shutil.rmtree(copy)
    with pytest.raises(InputError, match="icdbench fetch splits"):
        icdbench.export(first)
    copy_folder(splits, tmp_path / "data/splits")
    icdbench.export(first)


@pytest.fixture
def whole(demos, tmp_path, monkeypatch):
    """Splits that list only admissions of the demo, taken for the published ones."""
    ids = pd.read_csv(demos / "mimic3/ADMISSIONS.csv")["hadm_id"]
    (tmp_path / "data/splits/caml").mkdir(parents=True)
    for start, name in enumerate(["train", "dev", "test"]):
        path = tmp_path / f"data/splits/caml/{name}_50_hadm_ids.csv"
        ids[start::3].to_csv(path, header=False, index=False)
        shutil.copyfile(path, path.with_name(f"{name}_full_hadm_ids.csv"))
    assert not split_files.are_published("mimic3-50", split_files.find_split_files("mimic3-50", ""))
    monkeypatch.setattr(PublishedFile, "is_at", lambda self, path: True)
    return demos


def test_a_run_with_every_listed_admission_is_the_standard_task(whole):
    found = icdbench.inspect("mimic3-50", whole)
    assert (found["dataset"], found["standard_task"]) == ("mimic3-50", "mimic3-50")
    assert found["why_not_standard"] == []
    assert "not 8,929" in icdbench.inspect("mimic3-full", whole)["why_not_standard"][0]


@pytest.mark.parametrize(
    "setting",
    [
        {"labels.scheme": "top"},
        {"cohort.codes": "diagnoses"},
        {"cohort.min_age": 1},
        {"cohort.unit": "patient"},
        {"cohort.standard_splits": "none"},
        {"evaluation.design": "cv"},
        {"evaluation.scored_labels": "present"},
        {"evaluation.refit": True},
    ],
)
def test_a_changed_setting_makes_it_another_task(whole, setting):
    found = icdbench.inspect("mimic3-50", whole, settings=setting)
    assert found["standard_task"] is None and found["dataset"].startswith("nonstandard-")
    assert next(iter(setting)) in found["why_not_standard"][0]


@pytest.mark.parametrize("kind", ["D", "P"])
def test_codiesps_labels_are_its_gold_codes(codiesp, kind):
    gold = set()
    for split, name in {"train": "train", "dev": "validation"}.items():
        for line in next(codiesp.glob(f"*/{split}/{split}{kind}.tsv")).read_text().splitlines():
            gold.add((name, line.split()[0], line.split()[1].upper()))
    with start_session(f"codiesp-{kind.lower()}", codiesp, {"jobs": 1}, False) as session:
        task, summary = session.task, session.summary
    rows, columns = task.truth.nonzero()
    cases = task.documents.iloc[rows]
    labels = np.array(task.labels)[columns]
    assert set(zip(cases["split_all"], cases["document_id"], labels, strict=True)) == gold
    assert (summary["documents"], summary["standard_task"]) == (750, f"codiesp-{kind.lower()}")


def test_codiesp_with_other_gold_codes_is_another_task(codiesp, tmp_path):
    release = next(codiesp.glob("*/dev")).parent
    for split in ("train", "dev"):
        copy_folder(release / split, tmp_path / "corpus" / split)
    gold = tmp_path / "corpus/dev/devD.tsv"
    gold.write_text(gold.read_text().replace("r52", "r51"))
    found = icdbench.inspect("codiesp-d", tmp_path / "corpus")
    assert found["why_not_standard"] == ["CodiEsp's dev/devD.tsv is not as published."]
    assert icdbench.inspect("codiesp-p", tmp_path / "corpus")["standard_task"] == "codiesp-p"


def test_fullcode_follows_a_tables_splits_and_keeps_unseen_labels():
    table = pd.DataFrame({"split": ["train"] * 6 + ["validation"] * 2 + ["test"] * 2})
    table["patient_id"] = table["text"] = [f"case {letter}" for letter in "abcdefghij"]
    table["codes"] = ["falls"] * 9 + ["falls;sepsis"]
    settings = {"data.code_system": "none", "labels.scheme": "as-given"}
    found = icdbench.inspect("fullcode", table, settings=settings)
    assert found["labels"] == {"falls": 10, "sepsis": 1}
    assert [split["documents"] for split in found["cohorts"]["all"]["splits"].values()] == [6, 2, 2]


@pytest.mark.parametrize("suite", ["fullcode", "codiesp-d", "codiesp-p", *split_files.LISTS])
def test_each_suite_runs_on_synthetic_data(suite):
    small = {"synthetic.patients": 60, "synthetic.words": 30}
    run = icdbench.run(suite, settings=small, **QUICK)
    assert run.cells and not run.problems
    assert run.manifest.dataset.startswith("synthetic-") and not run.summary["standard_task"]
