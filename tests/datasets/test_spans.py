import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import icdbench
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError

NOTES = 'note_id,patient_id,text,codes\nn1,p1,"Año: gout,\r\nold",M10.9\nn2,p2,Has asthma,J45.909\n'
SPANS = "note_id,code,start,end\nn2,j45909,4,10\nn1,M10.9,5,9\n"


def read(folder, spans):
    (folder / "notes.csv").write_bytes(NOTES.encode())
    (folder / "spans.csv").write_text(spans)
    return load_cohort(folder, DataSettings(), CohortSettings(unit="note"))


def quoted(cohort):
    texts, spans = cohort.text.to_pylist(), cohort.spans
    places = zip(spans["note"], spans["start"], spans["end"], spans["code"], strict=True)
    return {(code, texts[note][start:end]) for note, start, end, code in places}


@pytest.mark.parametrize("spans", [SPANS, "Evidence\n\n" + SPANS.replace(",", ";").title()])
def test_spans_are_read_by_characters_with_their_recorded_codes(tmp_path, spans):
    spans = spans.replace("N1", "n1").replace("N2", "n2")
    assert quoted(read(tmp_path, spans)) == {("M109", "gout"), ("J45909", "asthma")}


def test_spans_that_have_no_place_are_counted(tmp_path):
    counts = read(tmp_path, SPANS + "n9,M10.9,0,1\nn1,I10,0,3\n").facts["counts"]
    assert counts["spans_without_notes"] == counts["spans_of_codes_not_recorded"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("n2,J45.909,4,11", "row 4.*ends after its note"),
        ("n2,J45.909,4,2", "row 4.*not its length"),
        ("n2,J45.909,-1,2", "row 4.*not an offset"),
        ("n2,,1,2", "row 4.*needs the code"),
        (",I10,1,2", "row 4.*needs the id"),
    ],
)
def test_bad_spans_are_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SPANS + row)


def test_spans_of_other_notes_altogether_are_refused(tmp_path):
    with pytest.raises(InputError, match="No note_id"):
        read(tmp_path, SPANS.replace("n1", "x").replace("n2", "y"))


def test_codiesps_spans_quote_what_its_files_say(codiesp):
    cohort = load_cohort(codiesp, DataSettings(language="es"), CohortSettings(unit="note"))
    listed = set()
    for file in codiesp.glob("*/*/*X.tsv"):
        for line in file.read_text().splitlines():
            _, kind, code, words, offsets = line.split("\t")
            if kind == "DIAGNOSTICO" and ";" not in offsets and "test" not in file.name:
                listed.add((code.upper().replace(".", ""), words))
    assert len(listed & quoted(cohort)) > 0.995 * len(listed) > 3000
    assert load_cohort(codiesp, DataSettings(), CohortSettings(unit="note")).spans is None


class Checking(BaseEstimator):
    """Fails unless it gets a span for each training note, which quotes its label."""

    labels = None

    def contract(self):
        return icdbench.Contract(input="text", spans=True, label_names=True)

    def fit(self, X, y, spans):
        assert len(spans) == 2 * len(X)
        for row, label, start, end, _ in spans:
            assert y[row, label]
            assert X[row][start:end] == self.labels[label]
        return self

    def predict_proba(self, X):
        return np.full((len(X), len(self.labels)), 0.5)


def test_a_model_gets_the_spans_of_its_training_rows_in_the_joined_text(tmp_path):
    rows = []
    for number in range(60):
        word, before = ["gout", "asthma", "cough"][number % 3], f"ñ{number} " * (1 + number % 4)
        rows.append(
            [f"n{number}", number // 2, before + word, word, len(before), len(before + word)]
        )
    table = pd.DataFrame(rows, columns=["note_id", "patient_id", "text", "code", "start", "end"])
    table.iloc[:, :4].rename(columns={"code": "codes"}).to_csv(tmp_path / "notes.csv", index=False)
    table.drop(columns=["patient_id", "text"]).to_csv(tmp_path / "spans.csv", index=False)
    settings = {"data.code_system": "none", "labels.scheme": "as-given", "cohort.unit": "patient"}
    run = icdbench.run(
        "fullcode",
        tmp_path,
        classifiers={"checking": Checking()},
        settings=settings,
        out=tmp_path / "out" / "run",
        quick=True,
        jobs=1,
    )
    assert not run.failed
