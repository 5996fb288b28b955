import pandas as pd
import pytest

from icdbench.codes.labels import choose_labels, label_matrix, unmapped
from icdbench.codes.lists import diagnosis_titles
from icdbench.codes.mapping import equivalents
from icdbench.codes.settings import MAX_LABELS, LabelSettings
from icdbench.errors import InputError

CARDIO = ["I21", "I25", "I27", "I42", "I48", "I50", "I70", "I85"]


def frame(*documents, version=10):
    rows = [(n, code, version) for n, codes in enumerate(documents) for code in codes.split()]
    return pd.DataFrame(rows, columns=["document", "code", "version"])


def labels(codes, names, **settings):
    matrix = label_matrix(
        codes, codes["document"].max() + 1, names, LabelSettings(**settings)
    ).toarray()
    return [" ".join(n for n, has in zip(names, row, strict=True) if has) for row in matrix]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"scheme": "top", "k": 2}, ["I10", "I501"]),
        ({"scheme": "frequent", "min_cases": 2}, ["I10", "I50"]),
        ({"scheme": "as-given"}, ["I10", "I501", "I509", "J180", "J189"]),
        ({"scheme": "prefixes", "prefixes": "i50.9, I4,I509"}, ["I509", "I4"]),
    ],
)
def test_labels_are_chosen_on_training_documents(settings, expected):
    codes = frame("I10 I501 J180 J189", "I10 I509", "K35 J189", "K35", "K35")
    assert choose_labels(codes, [0, 1], LabelSettings(**settings)) == expected


def test_a_prefix_takes_its_subdivisions_and_a_top_code_does_not():
    codes = frame("I50", "I509", "J18")
    assert labels(codes, ["I5", "I50"], scheme="prefixes") == ["I5 I50", "I5 I50", ""]
    assert labels(codes, ["I50"], scheme="top") == ["I50", "", ""]


def test_the_papers_pairs_against_the_exact_mapping():
    codes = frame("42731", "42789", "412", "4561", "4564", "4251", "4280", version=9)
    paper = labels(codes, CARDIO, scheme="prefixes")
    exact = labels(codes, CARDIO, scheme="prefixes", mapping="exact")
    assert paper == ["I48", "I48", "", "I85", "I85", "I42", "I50"]
    assert exact == ["I48", "", "I25", "I85", "", "I42", "I50"]


def test_other_labels_are_reached_in_both_directions():
    assert labels(frame("4019", version=9), ["I10", "J18"], scheme="frequent") == ["I10"]
    assert labels(frame("I10"), ["401", "486"], scheme="frequent") == ["401"]


def test_a_category_of_both_versions_keeps_its_meaning():
    long_term_drugs, truck_accident = frame("V5861", version=9), frame("V580XXA")
    assert labels(long_term_drugs, ["V58"], scheme="frequent") == ["V58"]
    assert labels(long_term_drugs, ["I10", "V58"], scheme="frequent") == [""]
    assert labels(truck_accident, ["401", "V58"], scheme="frequent") == [""]


def test_mixed_versions_count_towards_one_label():
    codes = pd.concat([frame("4280", version=9), frame("", "I509")])
    assert choose_labels(codes, [0, 1], LabelSettings(scheme="frequent", min_cases=2)) == ["I50"]


def test_codes_newer_than_the_mappings_follow_an_ancestor():
    codes = frame("I4820", "I4819", "I481", "I4891", "I50810", "I509", "N1831", "N183", "I219")
    found = labels(codes, ["42731", "42732", "428", "585", "410"], scheme="prefixes")
    assert found == ["42731"] * 4 + ["428"] * 2 + ["585"] * 2 + ["410"]


def test_a_newer_code_does_not_take_its_cousins_diseases():
    ketoacidosis, right_heart_failure, fentanyl = "E1110", "I50810", "T40411A"
    names = ["250", "7854", "3572", "428", "42822", "965", "909", "E950"]
    found = labels(frame(ketoacidosis, right_heart_failure, fentanyl), names, scheme="prefixes")
    assert found == ["250", "428", "965"]


def test_codes_with_no_equivalent_are_counted():
    codes = frame("U071 I4820", "U071 I50810")
    assert unmapped(codes, ["428"], LabelSettings(scheme="prefixes")) == 2
    assert unmapped(codes, ["4280"], LabelSettings(scheme="top")) == 3
    assert unmapped(codes, ["I50"], LabelSettings(scheme="prefixes")) == 0
    assert sum(not equivalents(code, 10) for code in diagnosis_titles(10)) == 916


def test_the_papers_wide_pairs_apply_only_to_listed_prefixes():
    cardiac_arrest = frame("4275", "42731", version=9)
    assert labels(cardiac_arrest, ["I48"], scheme="frequent") == ["", "I48"]


def test_labels_of_mixed_versions_do_not_mark_the_version():
    old, new = frame(*["2724 4019"] * 4, version=9), frame(*[""] * 4, *["E785 I10 U071"] * 4)
    codes = pd.concat([old, new])
    assert choose_labels(codes, range(8), LabelSettings(scheme="top")) == ["E785", "I10"]
    frequent = LabelSettings(scheme="frequent", min_cases=1)
    assert choose_labels(codes, range(8), frequent) == ["E78", "I10"]


def test_a_stray_icd9_document_costs_no_label():
    codes = pd.concat([frame("2724", version=9), frame("", *["E785 U071"] * 50)])
    assert choose_labels(codes, range(51), LabelSettings(scheme="top")) == ["E785", "U071"]


def test_no_codes_give_no_positives():
    codes = frame("I10").iloc[:0]
    assert label_matrix(codes, 2, ["1"], LabelSettings()).toarray().tolist() == [[False], [False]]


@pytest.mark.parametrize(
    ("codes", "settings", "message"),
    [
        (frame("I10"), {"scheme": "frequent"}, "commonest has 1. Lower labels.min_cases"),
        (frame("I10"), {"scheme": "prefixes"}, "needs labels.prefixes"),
        (frame("I10"), {"scheme": "prefixes", "prefixes": ["heart"]}, "no ICD code starts"),
        (frame("gout", version=0), {}, "as-given"),
        (frame(" ".join(map(str, range(MAX_LABELS + 1)))), {"scheme": "as-given"}, "the limit"),
    ],
)
def test_a_scheme_that_cannot_work_says_what_to_set(codes, settings, message):
    with pytest.raises(InputError, match=message):
        choose_labels(codes, [0], LabelSettings(**settings))
