import json
import re

import pandas as pd
import pytest

from icdbench.codes.lists import diagnosis_titles, procedure_titles
from icdbench.datasets.layouts import detect
from icdbench.datasets.synthetic import write_synthetic
from icdbench.errors import InputError


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv.gz", dtype=str).rename(columns=str.lower)


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def mimic3(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mimic3")
    write_synthetic("summaries-mimic3", folder, notes=600, codes=700, min_positives=3)
    return folder


@pytest.fixture(scope="module")
def mimic4(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mimic4")
    write_synthetic("summaries-mimic4", folder, notes=600, words=400, codes=300)
    return folder


def test_notes_are_long_and_varied_and_some_are_addenda(mimic3):
    notes = read(mimic3, "NOTEEVENTS")
    assert len(notes) == 600
    assert notes["text"].str.split().str.len().mean() == pytest.approx(1500, rel=0.05)
    terms = notes["text"].str.lower().str.findall("[a-z]+").map(set)
    assert 480 < terms.map(len).mean() < 620
    assert set(notes["description"]) == {"Report", "Addendum"}


def test_codes_are_real_and_long_tailed(mimic3):
    diagnoses, procedures = read(mimic3, "DIAGNOSES_ICD"), read(mimic3, "PROCEDURES_ICD")
    assert set(diagnoses["icd9_code"]) <= set(diagnosis_titles(9))
    assert set(procedures["icd9_code"]) <= set(procedure_titles(9))
    assert procedures["icd9_code"].str.startswith("0").any()
    both = pd.concat([diagnoses.assign(kind="d"), procedures.assign(kind="p")])
    assert not both.duplicated(["hadm_id", "kind", "icd9_code"]).any()
    counts = both.groupby(["kind", "icd9_code"]).size()
    assert (len(counts), counts.min()) == (700, 3)
    assert counts.max() > 30 * counts.median()
    assert set(both["hadm_id"]) == set(read(mimic3, "ADMISSIONS")["hadm_id"])
    assert len(both) / both["hadm_id"].nunique() == pytest.approx(15, rel=0.15)


def test_both_families_of_split_keep_patients_whole(mimic3):
    admissions = read(mimic3, "ADMISSIONS").astype({"hadm_id": int})
    edin = pd.read_feather(mimic3 / "splits/edin/mimiciii_clean_splits.feather")
    joined = admissions.merge(edin, left_on="hadm_id", right_on="_id", validate="1:1")
    assert len(joined) == len(admissions) > admissions["subject_id"].nunique()
    assert joined.groupby("subject_id")["split"].nunique().max() == 1
    shares = joined.drop_duplicates("subject_id")["split"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"train": 0.73, "val": 0.11, "test": 0.16}, abs=0.01)
    full, top = (
        set(pd.read_csv(mimic3 / f"splits/caml/dev_{task}_hadm_ids.csv", header=None)[0])
        for task in ("full", "50")
    )
    assert top <= full == set(edin["_id"][edin["split"] == "val"])


def test_each_mimic4_admission_has_one_version_and_is_in_its_split_file(mimic4):
    codes = pd.concat([read(mimic4, "diagnoses_icd"), read(mimic4, "procedures_icd")])
    assert codes.groupby("hadm_id")["icd_version"].nunique().max() == 1
    assert sorted(read(mimic4, "discharge")["hadm_id"]) == sorted(set(codes["hadm_id"]))
    for version in ("9", "10"):
        split = pd.read_feather(mimic4 / f"splits/edin/mimiciv_icd{version}_split.feather")
        assert set(split["_id"].astype(str)) == set(
            codes["hadm_id"][codes["icd_version"] == version]
        )


def test_titles_are_a_signal_but_no_perfect_one(mimic4):
    notes = read(mimic4, "discharge").set_index("hadm_id")["text"].str.lower()
    diagnoses = read(mimic4, "diagnoses_icd").query("icd_version == '10'")
    with_code, without = [], []
    for code in diagnoses["icd_code"].value_counts().index[:10]:
        word = max(re.findall("[a-z]+", diagnosis_titles(10)[code].lower()), key=len)
        coded = notes.index.isin(diagnoses["hadm_id"][diagnoses["icd_code"] == code])
        with_code.append(notes[coded].str.contains(word).mean())
        without.append(notes[~coded].str.contains(word).mean())
    assert 0 < 2 * sum(without) < sum(with_code) < 9


def test_the_layouts_are_recognised_as_synthetic(mimic3, mimic4):
    for folder, name in ((mimic3, "mimic3"), (mimic4, "mimic4")):
        layout = detect(folder)
        assert (layout.name, layout.synthetic) == (name, True)
        marker = json.loads((folder / "SYNTHETIC.json").read_text())
        assert {"SYNTHETIC.json", *marker["files"]} == set(contents(folder))


def test_a_seed_fixes_every_byte_and_earlier_files_are_replaced(tmp_path):
    write_synthetic("summaries-mimic3", tmp_path / "reused", 1, words=10)
    for name in ("reused", "fresh"):
        write_synthetic("summaries-mimic4", tmp_path / name, 3, words=20, icd_version=10)
    assert contents(tmp_path / "reused") == contents(tmp_path / "fresh")
    assert set(read(tmp_path / "fresh", "diagnoses_icd")["icd_version"]) == {"10"}


def test_real_split_files_are_not_overwritten(tmp_path):
    real = tmp_path / "splits/caml/dev_50_hadm_ids.csv"
    real.parent.mkdir(parents=True)
    real.write_text("111912\n")
    with pytest.raises(
        InputError, match=r"splits/caml/dev_50_hadm_ids\.csv, which is not synthetic"
    ):
        write_synthetic("summaries-mimic3", tmp_path, 5)
    assert real.read_text() == "111912\n"


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("nursing", {"codes": 5}, "take a number of codes"),
        ("summaries-mimic3", {"icd_version": 10}, "choice of ICD version"),
        ("summaries-mimic4", {"icd_version": 11}, "9 or 10"),
        ("summaries-mimic4", {"codes": 20_000}, "between 1 and 18,000"),
        ("summaries-mimic3", {"other_notes": True}, "other categories"),
    ],
)
def test_options_that_do_not_fit_are_refused(kind, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_synthetic(kind, tmp_path, 5, **options)
