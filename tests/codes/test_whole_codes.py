import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from icdbench.codes.descriptions import describe_labels
from icdbench.codes.labels import choose_labels, label_matrix, unmapped
from icdbench.codes.lists import diagnosis_titles, procedure_titles
from icdbench.codes.settings import LabelSettings
from icdbench.codes.spelling import Code, are_dotted, codes_of_labels, dotted
from icdbench.codes.titles import official_titles, titles_below_each
from icdbench.errors import InputError

CODES = pd.DataFrame(
    [
        (0, "311", 9, False),
        (0, "4011", 9, True),
        (1, "311", 9, True),
        (1, "4011", 9, True),
        (2, "4011", 9, False),
        (2, "E8788", 9, False),
    ],
    columns=["document", "code", "version", "procedure"],
)


def labelled(codes, training, **settings):
    settings = LabelSettings(**settings)
    names = choose_labels(codes, training, settings)
    matrix = label_matrix(codes, codes["document"].max() + 1, names, settings)
    assert isinstance(matrix, sparse.csr_array) and matrix.dtype == bool
    return [" ".join(np.array(names)[row]) for row in matrix.toarray()]


def test_a_procedure_and_a_diagnosis_with_the_same_digits_are_two_labels():
    assert labelled(CODES, [0], scheme="all") == ["311 40.11", "31.1 40.11", "401.1 E878.8"]


def test_the_top_codes_go_by_the_training_documents():
    assert labelled(CODES, [0, 1], scheme="top", k=1) == ["40.11", "40.11", ""]


def test_schemes_of_diagnoses_pass_over_procedures():
    assert labelled(CODES, [0], scheme="groups") == ["5", "", "7 19"]
    assert labelled(CODES, [0], scheme="prefixes", prefixes=["401"]) == ["", "", "401"]
    with pytest.raises(InputError, match="takes diagnoses"):
        labelled(CODES[CODES["procedure"]], [0], scheme="groups")


def test_labels_as_given_can_include_those_that_training_lacks():
    codes = pd.DataFrame({"document": [0, 1], "code": ["falls", "1.5 mg"], "version": 0})
    assert labelled(codes, [0], scheme="as-given") == ["falls", ""]
    assert labelled(codes, [0], scheme="as-given", with_unseen=True) == ["falls", "1.5 mg"]


def test_a_code_that_both_versions_spell_alike_is_two_labels():
    codes = pd.DataFrame({"document": [0, 1], "code": "V100", "version": [9, 10]})
    assert labelled(codes, [0], scheme="all") == ["V10.0 (ICD-9)", "V10.0"]


def test_another_sources_codes_of_the_other_version_are_counted():
    other = pd.DataFrame({"document": 0, "code": ["4011", "I10"], "version": [9, 10]})
    settings = LabelSettings(scheme="top")
    assert label_matrix(other, 1, ["31.1", "401.1"], settings).toarray().tolist() == [[0, 1]]
    assert unmapped(other, ["31.1", "401.1"], settings) == 1


def test_thirty_thousand_labels_are_the_most():
    codes = pd.DataFrame({"document": range(30_001), "version": 0})
    codes["code"] = "label " + codes["document"].astype("str")
    assert len(choose_labels(codes[1:], [1], LabelSettings(scheme="all"))) == 30_000
    with pytest.raises(InputError, match=r"30,001 labels.*min_code_cases"):
        choose_labels(codes, [1], LabelSettings(scheme="all"))


@pytest.mark.parametrize("version", [9, 10])
def test_every_official_code_is_read_back_from_its_label(version):
    codes = [Code(code, version) for code in diagnosis_titles(version)]
    assert not are_dotted([code.code for code in codes])
    codes += [Code(code, version, True) for code in procedure_titles(version)]
    assert codes_of_labels([dotted(*code) for code in codes]) == codes


@pytest.mark.parametrize(
    ("labels", "spelling", "title", "chapter"),
    [
        (["311", "31.1"], "311", "Depressive disorder", "Mental disorders"),
        (["31.1", "311"], "31.1", "Temporary tracheostomy", "Procedures: respiratory system"),
        (["4011", "311"], "401.1", "Benign essential hypertension", "Circulatory system"),
        (["B020", "I10"], "B02.0", "Zoster encephalitis", "Infectious and parasitic diseases"),
        (["B020", "BW03"], "B020", "Computerized Tomography (CT Scan) of B", "Procedures: imaging"),
        (["02HV33Z"], "02HV33Z", "Insertion of Infusion", "Procedures: medical and surgical"),
        (["P599"], "P59.9", "Neonatal jaundice", "Perinatal conditions"),
        (["99213", "E11.9"], "99213", "", "Procedures: other"),
        (["7"], "7", "Circulatory system", "Circulatory system"),
        (["falls"], "falls", "", "Other"),
    ],
)
def test_a_label_is_described(labels, spelling, title, chapter):
    first = describe_labels(labels).iloc[0]
    assert (first["spelling"], first["chapter"]) == (spelling, chapter)
    assert first["title"].startswith(title) and bool(first["title"]) == bool(title)


def test_plain_labels_are_not_taken_for_codes():
    assert describe_labels(["4011"], plain=True).iloc[0].tolist() == ["4011", "", "Other"]


def test_a_model_gets_a_procedures_titles_and_not_its_lookalikes():
    titles = official_titles(with_procedures=True)["title"]
    found = [titles[rows].tolist() for rows in titles_below_each(["31.1", "311", "BW03"])]
    assert found == [
        ["Temporary tracheostomy"],
        ["Depressive disorder, not elsewhere classified"],
        ["Plain Radiography of Chest"],
    ]
