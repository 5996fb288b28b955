import numpy as np
import pandas as pd

from icdbench.datasets.demographics import describe, suppress


def test_counts_under_eleven_are_hidden():
    assert suppress({1: 11, 2: 10}) == {1: 11, 2: None}


def test_patients_are_counted_once_and_small_cells_cannot_be_worked_out():
    patients = pd.DataFrame(
        {
            "patient_id": range(50),
            "age": [29] * 30 + [30] * 17 + [90] * 3,
            "sex": ["F"] * 25 + ["M"] * 24 + [""],
            "ethnicity": ["White"] * 38 + ["Asian"] * 6 + ["Black"] * 6,
        }
    )
    assert describe(pd.concat([patients, patients])) == {
        "documents": 100,
        "patients": 50,
        "age": {"15–29": 30, "30–39": None, "over 89": None},
        "age_median": 29,
        "sex": {"F": 25, "M": 24},
        "ethnicity": {"Other": 12, "White": 38},
    }


def test_a_source_without_demographics():
    found = describe(pd.DataFrame({"patient_id": ["a"], "age": np.nan, "sex": "", "ethnicity": ""}))
    assert [found[key] for key in ("age", "age_median", "sex", "ethnicity")] == [{}, None, {}, {}]
