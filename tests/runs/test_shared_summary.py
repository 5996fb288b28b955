"""The counts of summary.json, for restricted data."""

from collections import defaultdict
from itertools import product

import pandas as pd
import pytest

import icdbench
from icdbench.datasets.demographics import describe
from icdbench.runs.shared_summary import shareable_summary
from icdbench.runs.withholding import RareLabels


@pytest.fixture
def share(home):
    manifest = icdbench.load(home / "run").manifest

    def share(patients=100, funnel=(), facts=(), **cohorts):
        sizes = {"documents": patients, "patients": patients, "labels": {}}
        summary = sizes | {"funnel": funnel, "facts": dict(facts), "new": "a later addition"}
        summary["cohorts"] = {
            name: sizes | {"splits": {}, "demographics": people} for name, people in cohorts.items()
        } or {"all": sizes | {"splits": {}}}
        return shareable_summary(summary, manifest, RareLabels())

    return share


def people(patients, age=(), sex=(), median=None):
    tables = {"age": dict(age), "sex": dict(sex), "ethnicity": {}, "age_median": median}
    return {"documents": patients, "patients": patients} | tables


def test_what_is_not_known_to_be_safe_is_not_shared(share):
    shared = share(facts={"counts": {"notes_of_unknown_age": 1}})
    assert "new" not in shared
    assert shared["facts"] == {}


@pytest.mark.parametrize(
    ("patients", "expected"),
    [
        ([200, 150, 150, 100], [200, 150, 150, 100]),
        ([200, 103, 100], [200, None, 100]),
        ([112, 106, 100], [112, None, 100]),
        ([103, 103, 100], [None, None, 100]),
    ],
)
def test_no_filter_is_seen_to_remove_a_few_patients(share, patients, expected):
    steps = [{"step": "", "description": "", "notes": n, "patients": n} for n in patients]
    funnel = share(funnel=steps)["funnel"]
    assert [step["patients"] for step in funnel] == [step["notes"] for step in funnel] == expected


@pytest.mark.parametrize(
    ("histogram", "expected"),
    [
        ({"1": 60, "2": 40}, {"1": 60, "2": 40}),
        ({"1": 60, "2": 39, "42": None}, {"1": 60, "2+": 40}),
        ({"1": 60, "2": 28, "3": None, "4": None}, {"1": 60, "2": 28, "3+": 12}),
        ({"1": 99, "2": None}, {}),
    ],
)
def test_the_tail_of_a_histogram_is_pooled(share, histogram, expected):
    facts = share(facts={"admissions_per_patient": histogram})["facts"]
    assert facts["admissions_per_patient"] == expected


@pytest.mark.parametrize(
    "sex",
    [{"F": 58, "M": 40, "X": None, "Y": None}, {"F": 59, "M": 40}, {"F": 59, "M": 40, "X": None}],
)
def test_counts_that_release_0_1_0_left_to_be_worked_out_are_covered(share, sex):
    shown = share(all=people(100, sex=sex))["cohorts"]["all"]["demographics"]["sex"]
    assert (shown["F"], shown["M"]) == (sex["F"], None)


def test_the_median_is_shown_only_where_it_bounds_no_hidden_count(share):
    ages = {"under 15": None, "50–59": 300, "60–69": 400, "70–79": 285, "over 89": None}
    assert share(all=people(1000, ages, median=64))["cohorts"]["all"]["demographics"]["age_median"]
    ages = {"under 15": None, "50–59": 490, "60–69": 495, "over 89": None}
    shared = share(all=people(1000, ages, median=59.5))
    assert shared["cohorts"]["all"]["demographics"]["age_median"] is None


def test_by_brute_force_the_two_cohorts_tables_give_no_small_count_away(share):
    """Of 60 patients in two age bands, 45 are in the subset."""

    def described(young, patients):
        ages = [20] * young + [40] * (patients - young)
        columns = {"patient_id": range(patients), "age": ages, "sex": "", "ethnicity": ""}
        return describe(pd.DataFrame(columns))

    subsets = [described(young, 45) for young in range(46)]
    wholes = [described(young, 60) for young in range(61)]
    behind = defaultdict(list)
    for inside, outside in product(range(1, 23), range(16)):
        cohorts = share(cohort1=subsets[inside], cohort2=wholes[inside + outside])["cohorts"]
        shown = [cohort["demographics"] for cohort in cohorts.values()]
        behind[str(shown)].append((inside, outside, inside + outside))
    for cases in behind.values():
        for values in map(set, zip(*cases, strict=True)):
            assert len(values) > 1 or not 0 < min(values) < 11, cases
    assert any(len(cases) == 1 for cases in behind.values())  # safe tables are still shown
