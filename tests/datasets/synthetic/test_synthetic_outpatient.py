import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from icdbench.datasets.synthetic import write_synthetic
from icdbench.datasets.synthetic.conditions import conditions

PUBLISHED_PERCENT = {"I25": 4.55, "I27": 0.82, "I42": 2.01, "I48": 5.37, "I50": 2.75}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("outpatient")
    write_synthetic("outpatient", path, 1200, min_positives=50)
    return path


@pytest.fixture(scope="module")
def marker(folder):
    return json.loads((folder / "SYNTHETIC.json").read_text())


@pytest.fixture(scope="module")
def notes(folder):
    return pd.read_csv(folder / "notes.csv.gz")


@pytest.fixture(scope="module")
def codes(folder):
    return pd.read_csv(folder / "diagnoses.csv.gz").assign(code=lambda table: table.code.str[:3])


@pytest.fixture(scope="module")
def cohort(notes, codes):
    long_enough = notes.text.str.split().str.len() >= 60
    return notes[long_enough & notes.encounter_id.isin(codes.encounter_id)]


def carries(notes, codes, code):
    return notes.encounter_id.isin(codes.encounter_id[codes.code == code])


def test_has_short_uncoded_and_repeated_notes_in_three_parts(notes, codes, cohort):
    assert 0.6 < len(cohort) / len(notes) < 0.8
    assert 0.1 < 1 - notes.encounter_id.isin(codes.encounter_id).mean() < 0.2
    assert len(notes) > notes.encounter_id.nunique() > notes.patient_id.nunique()
    assert notes.groupby("patient_id").time.is_monotonic_increasing.all()
    assert codes.code.nunique() > 50
    first = notes.drop_duplicates("encounter_id").text
    assert first.str.contains(r"(?s)^SUBJECTIVE:.*EXAMINATION:.*ASSESSMENT AND PLAN:").all()


def test_codes_have_the_published_prevalence(cohort, codes):
    for code, percent in PUBLISHED_PERCENT.items():
        assert 100 * carries(cohort, codes, code).mean() == pytest.approx(percent, rel=0.25)


def test_rare_codes_are_raised_over_many_patients(cohort, codes, marker):
    assert marker["raised"] == ["I21", "I70", "I85"]
    for code in marker["raised"]:
        positives = cohort[carries(cohort, codes, code)]
        assert 35 < len(positives) < 70
        assert positives.patient_id.nunique() > 25


def test_the_truth_is_named_in_the_text_and_absent_from_the_codes(folder, notes, codes):
    truth = pd.read_csv(folder / "truth.csv")
    assert set(truth.status) == {"omitted", "negated", "history", "family"}
    assert not truth.duplicated(["encounter_id", "code"]).any()
    assert truth.merge(codes).empty
    texts = notes.groupby("encounter_id").text.agg(" ".join).to_dict()
    names = {condition.category: condition.names for condition in conditions()}
    cues = {
        "omitted": [""],
        "negated": ["No ", "Denies", "Negative", "ruled out"],
        "history": ["istory of", "Hx of"],
        "family": ["Family", "Mother", "Father", "Brother", "Sister"],
    }
    for encounter, code, status in truth.itertuples(index=False):
        naming = [s for s in texts[encounter].split(". ") if any(n in s for n in names[code])]
        assert any(cue in sentence for sentence in naming for cue in cues[status])


def test_a_linear_model_finds_the_planted_words(cohort, codes, marker):
    vectoriser = TfidfVectorizer(min_df=3)
    X = vectoriser.fit_transform(cohort.text)
    for code in ("I25", "I48", "I50"):
        model = LogisticRegression(class_weight="balanced").fit(X, carries(cohort, codes, code))
        best = vectoriser.get_feature_names_out()[np.argsort(-model.coef_[0])[:5]]
        assert set(best) <= set(marker["planted"][code])


def test_discharge_summaries_shift_in_length_and_vocabulary(notes, tmp_path):
    write_synthetic("discharge", tmp_path, 200)
    summaries = pd.read_csv(tmp_path / "NOTEEVENTS.csv.gz").TEXT
    assert summaries.str.len().mean() > 3 * notes.text.str.len().mean()

    def commonest(texts):
        return {word for word, _ in Counter(" ".join(texts).lower().split()).most_common(300)}

    reference = commonest(notes.text[:1000])
    assert len(reference & commonest(notes.text[1000:2000])) > 240
    assert len(reference & commonest(summaries)) < 200
