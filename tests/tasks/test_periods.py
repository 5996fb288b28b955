"""Splitting at a date."""

import pytest

from icdbench.codes.settings import LabelSettings
from icdbench.errors import InputError
from icdbench.evaluation.settings import EvaluationSettings
from icdbench.report.methods import scoring_rules
from icdbench.tasks.preparing import prepare
from tests.datasets.sources import load, write_csv

HEADER = "patient_id encounter_id time text codes"
ROWS = [
    *((f"p{n}", f"early {n}", "2024-03-01", f"cough {n}", "I10") for n in range(6)),
    ("back", "first visit", "2024-01-01", "fever", "I10"),
    ("back", "second visit", "2024-10-01 00:00", "rash", "R51"),
    ("long", "long stay", "2024-09-28", "admitted", "I10"),
    ("long", "long stay", "2024-10-03", "discharged", "I10"),
    ("night", "last night", "2024-09-30T23:30:00-05:00", "fall", "I10"),
    ("unknown", "undated", "", "pain", "I10"),
    ("x", "uncoded before", "2024-01-01", "seen before", ""),
    ("y", "uncoded after", "2024-11-01", "seen after", ""),
]


@pytest.fixture
def split(tmp_path):
    def prepared(rows=ROWS, header=HEADER, unit="encounter", **settings):
        notes = load(write_csv(tmp_path / "notes.csv", header, rows), unit=unit)
        evaluation = EvaluationSettings(**{"test_from": "2024-10-01", "folds": 2} | settings)
        return notes, prepare([notes], LabelSettings(scheme="top"), evaluation, 0)

    return prepared


def sides(task):
    names, last = task.documents["encounter_id"].to_numpy(), task.whole_cohort[-1]
    earlier = {*names[last.train], *names[last.scored.get("validation", [])]}
    return {name for name in earlier if "early" not in name}, set(names[last.scored["test"]])


@pytest.mark.parametrize("design", ["cv", "holdout"])
@pytest.mark.parametrize(
    ("returning", "earlier", "later", "counted"),
    [
        ("test-only", set(), {"second visit"}, "earlier_documents_left_out_as_the_patient_returns"),
        ("train-only", {"first visit"}, set(), "later_documents_left_out_as_the_patient_returns"),
        ("both", {"first visit"}, {"second visit"}, "test_documents_of_patients_seen_earlier"),
    ],
)
def test_each_rule_for_patients_who_return(split, design, returning, earlier, later, counted):
    _, task = split(design=design, returning=returning)
    assert sides(task) == ({"last night"} | earlier, {"long stay"} | later)
    assert task.counts == {"documents_left_out_for_want_of_a_date": 1, counted: 1}


def test_nothing_of_the_later_period_is_learned_from(split):
    notes, task = split(unit="note", returning="both")
    assert "long stay" not in sides(task)[0]
    assert task.labels == ["I10"]
    assert notes.text.take(task.unlabelled_notes).to_pylist() == ["seen before"]


def test_a_copy_of_a_later_note_is_not_trained_on(split):
    text = "A long note that stands under two patients, as it does once records were merged. " * 2
    copies = [("a", "copy", "2024-01-01", text, "I10"), ("b", "new", "2024-12-01", text, "I10")]
    _, task = split(ROWS + copies, returning="both")
    assert "copy" not in sides(task)[0] and "new" in sides(task)[1]
    assert task.counts["documents_left_out_as_copies_of_held_out_ones"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test_from": "2025-01-01"}, "from January 2024 to October 2024"),
        ({"header": HEADER.replace("time", "seen")}, r"data\.columns\.time"),
        ({"rows": [(p, e, 120, t, c) for p, e, _, t, c in ROWS]}, "not as numbers"),
        ({"rows": [(*row, "train") for row in ROWS], "header": f"{HEADER} split"}, "own splits"),
        ({"rows": ROWS[6:8]}, "evaluation.returning=both"),
    ],
)
def test_data_that_cannot_be_cut(split, arguments, message):
    with pytest.raises(InputError, match=message):
        split(**arguments)


def test_a_run_scores_the_later_period_and_says_so(run, tmp_path):
    rows = [
        (
            n,
            n,
            f"2024-{n % 12 + 1:02}-05",
            *[("high pressure", "I10"), ("headache", "R51")][n % 5 % 2],
        )
        for n in range(72)
    ]
    data = write_csv(tmp_path / "year.csv", HEADER, rows)
    found = run("fullcode", data, {"evaluation.test_from": "2024-11-01"})
    tested = found.documents.query("split_all == 'test'")["encounter_id"].astype(int)
    assert sorted(tested) == [n for n in range(72) if n % 12 >= 10]
    assert "from 2024-11-01 or later" in scoring_rules(found)[0]
