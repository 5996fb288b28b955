import pytest
from scipy import sparse

from icdbench.codes.hierarchy import excluded_pairs, less_specific, standing_conflicts


@pytest.mark.parametrize(
    ("vague", "specific"),
    [
        ("E11.9", "E11.622"),
        ("C64.9", "C64.1"),
        ("I50.9", "I50.22"),
        ("I50.20", "I50.22"),
        ("I50.9", "I50.20"),
        ("I50", "I50.9"),
        ("C34.90", "C34.11"),
        ("401.9", "401.1"),
        ("428.20", "428.22"),
        ("0TT0", "0TT00ZZ"),
    ],
)
def test_less_specific_runs_one_way(vague, specific):
    assert less_specific(vague, specific)
    assert not less_specific(specific, vague)


@pytest.mark.parametrize(
    ("a", "b"),
    [("C64.1", "C64.2"), ("E11.9", "E10.21"), ("I10", "I10"), ("R06.00", "R06.2"), ("a", "b")],
)
def test_other_codes_are_not_ordered(a, b):
    assert not less_specific(a, b)
    assert not less_specific(b, a)


def test_excludes1_notes_give_pairs():
    labels = ["Z87.891", "F17.210", "E11.9", "E10.9", "I10"]
    pairs = {(labels[a], labels[b]) for a, b in excluded_pairs(labels)}
    assert {("Z87.891", "F17.210"), ("E11.9", "E10.9"), ("E10.9", "E11.9")} <= pairs
    assert not any("I10" in pair for pair in pairs)


def test_labels_that_are_not_codes_have_no_conflicts():
    assert standing_conflicts(["1", "2", "oncology"], sparse.eye_array(3).tocsr()).shape == (0, 2)


def test_numbers_that_look_like_codes_have_no_conflicts():
    labels = [str(number) for number in range(1, 2000, 3)]
    assert less_specific("100", "1000")
    assert not len(standing_conflicts(labels, sparse.eye_array(len(labels)).tocsr()))
