"""format-1/ holds models of invented notes, as release 0.1.0 stored them, and their scores then.

Later releases must open them, so never make them again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from icdbench.datasets.cohort import read_notes
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError
from icdbench.predict.store import FORMAT, load_model

STORED = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("name", ["recommended", "logreg"])
def test_format_1_gives_the_scores_that_it_gave(name):
    notes = read_notes(STORED / "synthetic-notes.csv", DataSettings(), CohortSettings(unit="note"))
    model, expected = load_model(STORED / f"{name}.npz"), pd.read_csv(STORED / f"{name}-scores.csv")
    assert model.labels == list(expected)
    np.testing.assert_allclose(model.score(notes), expected, atol=1e-4)


def altered(tmp_path, header=None, **arrays):
    with np.load(STORED / "logreg.npz") as stored:
        content = json.loads(stored["header"].item()) | (header or {})
        np.savez(tmp_path / "model.npz", **{**stored, "header": json.dumps(content), **arrays})
    return tmp_path / "model.npz"


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    assert load_model(altered(tmp_path)).labels == ["I50", "J45", "M10"]
    with pytest.raises(InputError, match="Upgrade"):
        load_model(altered(tmp_path, {"format": FORMAT + 1}))


def test_only_listed_classes_are_built(tmp_path):
    entry = {"class": "sklearn.dummy.DummyClassifier", "parameters": {}}
    with pytest.raises(InputError, match="not a model"):
        load_model(altered(tmp_path, {"classifier": entry}))


def test_pickled_arrays_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a model"):
        load_model(altered(tmp_path, intercept_=np.zeros(3, dtype=object)))


@pytest.mark.parametrize("kept", [0, 3, 1000])
def test_a_file_cut_short_says_how_to_recover(tmp_path, kept):
    (tmp_path / "model.npz").write_bytes((STORED / "logreg.npz").read_bytes()[:kept])
    with pytest.raises(InputError, match="Delete it"):
        load_model(tmp_path / "model.npz")
