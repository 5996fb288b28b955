import numpy as np
import pandas as pd
import pytest

import icdbench
from icdbench.errors import InputError

SETTINGS = {"labels.min_cases": 1, "cohort.unit": "note", "data.code_system": "icd10"}
STOCK = ["Did not attend.", "Letter sent to the family doctor. " * 6]


def notes(patients=100, words=40, prefix="p", seed=0):
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{n}" for n in random.integers(300, size=words)) for _ in range(patients)]
    ids = [f"{prefix}{number:03}" for number in range(patients)]
    return pd.DataFrame(
        {"patient_id": ids, "text": texts, "codes": random.choice(["I10", "J45"], patients)}
    )


def twins(table):
    return table.assign(patient_id="twin-" + table["patient_id"])


@pytest.fixture
def start(run):
    def start(table, settings=(), **options):
        table.to_csv("notes.csv", index=False)
        options = {"embeddings": ["tfidf"], "classifiers": ["knn"]} | options
        return run("audit", "notes.csv", SETTINGS | dict(settings), **options)

    return start


@pytest.mark.parametrize("words", [6, 40])
@pytest.mark.parametrize("design", ["cv", "holdout"])
def test_the_same_notes_under_two_ids_stay_on_one_side(start, words, design):
    table = notes(words=words)
    retyped = twins(table).assign(text=table["text"].str.upper().str.replace(" ", ",\r\n"))
    stock = [table.assign(text=text) for text in STOCK]
    done = start(pd.concat([table, retyped, *stock]), {"evaluation.design": design})
    person = done.documents["patient_id"].str.removeprefix("twin-")
    assert done.documents.groupby(person)["split_all"].nunique().max() == 1
    assert done.documents["group_number"].nunique() == 100
    assert done.summary["facts"]["counts"]["patients_grouped_for_sharing_notes"] == 200


def test_copies_do_not_lift_a_model_above_chance(start):
    table = notes(200)
    done = start(pd.concat([table, twins(table)]))
    assert done.leaderboard["auroc_macro"].item() < 0.6


def test_short_notes_that_a_few_patients_share_join_nobody(start):
    table = notes()
    links = [
        table.assign(text=[f"Bed {(n + shift) // 2}." for n in range(100)]) for shift in (0, 1)
    ]
    assert start(pd.concat([table, *links])).documents["group_number"].nunique() == 100


def test_a_chain_of_long_copies_does_not_swallow_the_data(start):
    table = notes()
    chained = table.assign(text=np.roll(table["text"], 1))
    done = start(pd.concat([table, chained]))
    assert done.documents.groupby("group_number")["patient_id"].nunique().max() <= 10


def test_a_copy_of_a_sources_test_note_is_not_trained_on(start, tmp_path):
    table = notes().assign(split=["train"] * 80 + ["test"] * 20)
    done = start(pd.concat([table, twins(table[-5:]).assign(split="train")]))
    split = done.documents.set_index("patient_id")["split_all"]
    assert (split.filter(like="twin") == "").all()
    assert (split == "test").sum() == 20
    assert len(pd.read_csv(icdbench.export(done) / "folds.csv")) == 100
    assert icdbench.add("again", done.score_table("knn"), done, with_report=False).cell("again")


def test_a_transfer_set_loses_the_patients_and_notes_of_training(start):
    table, other = notes(), notes(30, prefix="q", seed=1)
    same_ids = notes(5, seed=2)
    stock = [each.assign(text=STOCK[0]) for each in (table, other)]
    pd.concat([other, same_ids, twins(table[:7]), stock[1]]).to_csv("other.csv", index=False)
    settings = {"transfer_dataset": "table-categories"}
    done = start(pd.concat([table, stock[0]]), settings, transfer="other.csv")
    transferred = done.documents.query("split_all == 'transfer'")
    assert set(transferred["patient_id"]) == set(other["patient_id"])
    assert done.summary["cohorts"]["transfer"]["funnel"][-1]["patients"] == 30

    same_ids.to_csv("other.csv", index=False)
    with pytest.raises(InputError, match="prefix"):
        start(table, settings, transfer="other.csv")


@pytest.mark.parametrize("renamed", [["text", "patient_id"], ["text"], []])
def test_the_transfer_set_is_read_with_the_data_settings(start, renamed):
    names = {"text": "BODY", "patient_id": "MRN"}
    other = notes(30, prefix="q", seed=1).assign(codes="E8809")  # a code of both versions
    other.rename(columns={name: names[name] for name in renamed}).to_csv("other.csv", index=False)
    settings = {f"data.columns.{name}": header for name, header in names.items()}
    settings["transfer_dataset"] = "table-categories"
    done = start(notes().rename(columns=names), settings, transfer="other.csv")
    assert done.summary["cohorts"]["transfer"]["documents"] == 30
