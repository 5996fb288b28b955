from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest

from icdbench.datasets.demographics import describe, suppress


def test_a_small_count_takes_the_next_smallest_with_it():
    assert suppress({"a": 300, "b": 40, "c": 3}) == {"a": 300, "b": None, "c": None}
    assert suppress({"a": 11, "b": 12, "c": 0}) == {"a": 11, "b": 12, "c": 0}


def test_small_counts_that_cover_for_each_other_take_none():
    assert suppress({"a": 300, "b": 7, "c": 8}) == {"a": 300, "b": None, "c": None}


@pytest.mark.parametrize("counts", [[300, 1, 1], [300, 10, 10], [300, 1, 11], [300, 1, 2]])
def test_counts_at_their_limits_are_not_left_to_be_worked_out(counts):
    assert 300 not in suppress(dict(enumerate(counts))).values()


@pytest.mark.parametrize(("groups", "largest_total"), [(2, 60), (3, 60), (4, 34)])
def test_by_brute_force_every_hidden_count_has_several_feasible_values(groups, largest_total):
    """The reader knows the total, the rule, and even which of the groups are the small ones."""
    tables_behind = defaultdict(list)
    for counts in product(range(1, largest_total), repeat=groups - 1):
        for last in range(1, largest_total - sum(counts) + 1):
            table = (*counts, last)
            shown = suppress(dict(enumerate(table)))
            assert all(count is None or count >= 11 for count in shown.values())
            small = tuple(count < 11 for count in table)
            if shown:
                tables_behind[tuple(shown.values()), sum(table), small].append(table)
    hidden = 0
    for (shown, _, small), tables in tables_behind.items():
        for place in range(groups):
            if small[place]:
                hidden += 1
                assert len({table[place] for table in tables}) > 1, (shown, tables)
    assert hidden > 50


def test_suppressing_again_changes_nothing():
    random = np.random.default_rng(0)
    for counts in random.geometric(0.05, (500, 6)).tolist():
        shown = suppress(dict(enumerate(counts)))
        assert suppress(shown, sum(counts)) == shown


def test_patients_are_counted_once_and_those_with_no_value_are_a_count_too():
    patients = pd.DataFrame(
        {
            "patient_id": range(90),
            "age": [29] * 60 + [30] * 27 + [90] * 3,
            "sex": ["F"] * 55 + ["M"] * 34 + [""],
            "ethnicity": ["White"] * 78 + ["Asian"] * 6 + ["Black"] * 6,
        }
    )
    assert describe(pd.concat([patients, patients])) == {
        "documents": 180,
        "patients": 90,
        "age": {"15–29": 60, "30–39": None, "over 89": None},
        "age_median": 29,
        "sex": {"F": 55, "M": None, "Unknown": None},
        "ethnicity": {"Other": 12, "White": 78},
    }


def test_a_source_without_demographics():
    found = describe(pd.DataFrame({"patient_id": ["a"], "age": np.nan, "sex": "", "ethnicity": ""}))
    assert [found[key] for key in ("age", "age_median", "sex", "ethnicity")] == [{}, None, {}, {}]
