import gzip
import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from icdbench.codes.groups import group_of
from icdbench.datasets.synthetic import write_synthetic
from icdbench.datasets.synthetic.admissions import GROUP_SHARES
from icdbench.datasets.synthetic.conditions import conditions


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv.gz", dtype={"ICD9_CODE": str})


def groups_by_admission(folder):
    codes = read(folder, "DIAGNOSES_ICD").dropna()
    groups = codes.ICD9_CODE.map(lambda code: str(group_of(code, 9)))
    return pd.crosstab(codes.HADM_ID, groups)[[str(group) for group in GROUP_SHARES]] > 0


@pytest.fixture(scope="module")
def nursing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nursing")
    write_synthetic("nursing", folder, 1000)
    return folder


@pytest.fixture(scope="module")
def notes(nursing):
    return read(nursing, "NOTEEVENTS")


def test_each_conditions_codes_lie_in_its_group():
    for condition in conditions():
        assert {str(group_of(code, 9)) for code in condition.icd9} == {str(condition.group)}
        assert {code[:3] for code in condition.icd10} == {condition.category}
    assert len({condition.category for condition in conditions()}) == len(conditions())


def test_headers_are_those_of_the_real_demo(nursing, shared):
    demo = shared / "data" / "mimic-iii-demo"
    for name in ("PATIENTS.csv.gz", "ADMISSIONS.csv.gz", "DIAGNOSES_ICD.csv.gz"):
        with gzip.open(demo / "1.4-uppercase-export" / name) as real:
            assert gzip.decompress((nursing / name).read_bytes()).startswith(real.readline())
    real_columns = pd.read_csv(demo / "1.4" / "NOTEEVENTS.csv").columns.str.upper()
    assert list(read(nursing, "NOTEEVENTS")) == list(real_columns)


def test_groups_have_table_3s_prevalence_and_go_together(nursing):
    groups = groups_by_admission(nursing)
    np.testing.assert_allclose(groups.mean(), list(GROUP_SHARES.values()), atol=0.005)
    assert groups.sum(axis=1).var() > 1.4 * groups.var().sum()  # 1 if they were independent


def test_has_what_the_cohort_filters_must_handle(nursing, notes):
    admissions = read(nursing, "ADMISSIONS").sort_values("ADMITTIME")
    first = admissions.drop_duplicates("SUBJECT_ID").merge(
        read(nursing, "PATIENTS"), on="SUBJECT_ID"
    )
    age = first.ADMITTIME.str[:4].astype(int) - first.DOB.str[:4].astype(int)
    assert (age >= 299).any()
    assert age.between(1, 14).any()
    assert (first.ADMISSION_TYPE == "NEWBORN").any()
    assert len(admissions) > 1.2 * len(first)
    assert (admissions.groupby("SUBJECT_ID").HADM_ID.diff() < 0).any()
    assert not first.HADM_ID.isin(notes.HADM_ID).all()
    assert set(notes.ISERROR.dropna()) == {1}
    assert notes.HADM_ID.isna().any()
    assert notes.CHARTTIME.isna().any()
    assert notes.duplicated(["HADM_ID", "TEXT"]).any()
    per_patient = notes.SUBJECT_ID.value_counts()
    assert per_patient.max() > 10 * per_patient.median()


def test_text_has_the_traits_of_real_notes(notes):
    text = " ".join(notes.TEXT)
    for trait in ['"', "\\", "\n", "[**", ".jpg", "s/p", "No evidence of", "Mother had"]:
        assert trait in text
    words = Counter(re.findall("[a-z]+", text.lower()))
    assert len(words) > 10_000  # in under a million tokens
    assert 0 < words["pateint"] + words["patinet"] + words["ptaient"] + words["paitent"] < 100
    frequencies = np.sort(list(words.values()))[::-1][10:3000]
    slope = np.polyfit(np.log(np.arange(10, 3000)), np.log(frequencies), 1)[0]
    assert -1.5 < slope < -0.8


def test_some_notes_are_copied_forward_with_edits(notes):
    ordered = notes.dropna(subset=["HADM_ID", "CHARTTIME"]).sort_values(["HADM_ID", "CHARTTIME"])
    words = [set(text.split()) for text in ordered.TEXT]
    follows = np.flatnonzero(ordered.HADM_ID.diff() == 0)
    overlap = np.array([len(words[i] & words[i - 1]) / len(words[i]) for i in follows])
    assert 0.15 < np.mean((overlap > 0.6) & (overlap < 1)) < 0.35


def test_the_signal_is_real_and_far_from_perfect(nursing, notes):
    documents = notes.groupby("HADM_ID").TEXT.agg(" ".join)
    groups = groups_by_admission(nursing).reindex(documents.index, fill_value=False)
    X = TfidfVectorizer(min_df=10, sublinear_tf=True).fit_transform(documents)
    scores = [
        roc_auc_score(
            y[800:], LogisticRegression().fit(X[:800], y[:800]).decision_function(X[800:])
        )
        for y in groups.to_numpy().T[:10]
    ]
    assert 0.65 < np.mean(scores) < 0.9


def test_other_notes_are_added_in_the_real_proportions(tmp_path):
    write_synthetic("nursing", tmp_path / "alone", 25, words=40)
    write_synthetic("nursing", tmp_path / "all", 25, words=40, other_notes=True)
    alone, everything = (read(tmp_path / name, "NOTEEVENTS") for name in ("alone", "all"))
    shares = everything.CATEGORY.value_counts(normalize=True)
    assert shares["Nursing"] == pytest.approx(0.107, abs=0.001)
    assert shares["Physician "] == pytest.approx(0.068, abs=0.001)
    assert list(everything.TEXT[everything.CATEGORY == "Nursing"]) == list(alone.TEXT)
    assert everything.ROW_ID.is_unique


def test_rare_groups_can_be_raised(tmp_path):
    write_synthetic("nursing", tmp_path, 400, words=20, min_positives=17)
    assert json.loads((tmp_path / "SYNTHETIC.json").read_text())["raised"] == ["11", "14"]
    assert groups_by_admission(tmp_path).sum().min() >= 17


def test_discharge_summaries_have_the_published_prevalences(tmp_path):
    write_synthetic("discharge", tmp_path, 1500, words=20)
    notes, codes = read(tmp_path, "NOTEEVENTS"), read(tmp_path, "DIAGNOSES_ICD")
    assert set(notes.DESCRIPTION) == {"Report", "Addendum"}
    assert notes.CHARTTIME.isna().all()
    for prefix, share in {"410": 0.1036, "414": 0.2664, "427": 0.3216, "456": 0.0177}.items():
        carriers = codes.HADM_ID[codes.ICD9_CODE.str.startswith(prefix, na=False)]
        assert notes.HADM_ID.isin(carriers).mean() == pytest.approx(share, rel=0.15)
