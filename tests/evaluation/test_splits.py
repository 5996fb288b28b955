import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from icdbench.errors import InputError
from icdbench.evaluation.splits import cross_validate, hold_out

patients = st.lists(st.integers(0, 30), min_size=20).map(np.array).filter(lambda g: len(set(g)) > 5)


@given(patients, st.integers(2, 5), st.integers(0, 99))
def test_pitfall_folds_never_split_a_patient_and_score_each_row_once(groups, folds, seed):
    rows = np.arange(len(groups))
    parts = cross_validate(rows, groups, folds, seed)
    assert sorted(np.concatenate([part.test for part in parts])) == rows.tolist()
    for part in parts:
        assert not set(groups[part.train]) & set(groups[part.test])


@given(patients, st.integers(0, 99))
def test_pitfall_a_holdout_never_splits_a_patient(groups, seed):
    train, held = hold_out(np.arange(len(groups)), groups, {"validation": 0.2, "test": 0.2}, seed)
    sides = [train, *held.values()]
    assert sum(map(len, sides)) == len(groups)
    assert sum(len(set(groups[side])) for side in sides) == len(set(groups))


def test_pitfall_a_split_made_twice_is_the_same_and_leaves_the_global_generator_alone():
    rows, state = np.arange(50), np.random.get_state()[1].copy()  # noqa: NPY002
    first, second = (cross_validate(rows, rows // 2, 5, seed=3)[0].test for _ in range(2))
    assert first.tolist() == second.tolist()
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


def test_too_few_patients_is_explained():
    with pytest.raises(InputError, match="at least 10 patients"):
        cross_validate(np.arange(8), np.arange(8), 10, 0)
