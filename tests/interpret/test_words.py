import numpy as np

from icdbench.interpret.words import important_words

TERMS = ["a", "b", "c", "d"]


def test_the_two_rankings_use_true_values_outside_the_cut():
    coefs = np.array([[[9, 2, 1, 0.5]], [[0.1, 2, 1, 0.5]], [[0.1, 1, 2, 0.5]]])
    # Rank sums 6, 2, 3 and coefficient sums 9.2, 5, 4; "d" never leads, so is no candidate.
    assert important_words(coefs, TERMS, ["x"], candidates=1) == {
        "x": {"candidates": 3, "by_rank": ["b", "c", "a"], "by_coefficient": ["a", "b", "c"]}
    }


def test_resamples_and_labels_with_no_case_nominate_nothing():
    empty = np.zeros((2, 4))
    fitted = np.array([[1, -1, 0, 2], [0, 0, 0, 0]])
    found = important_words([empty, empty, fitted], TERMS, ["rare", "absent"])
    assert found["rare"]["by_rank"] == ["d", "a"]
    assert found["absent"] == {"candidates": 0, "by_rank": [], "by_coefficient": []}
