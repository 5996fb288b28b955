"""format-1/ holds models of invented notes, as release 0.1.0 stored them, and their scores then.

format-2/ holds the same models in that format, and a recommended model with wordings and trees.
Later releases must open them, so never make them again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError
from icdbench.methods.loading import MethodLoader
from icdbench.predict.applying import Scorer, restored
from icdbench.predict.store import FORMAT, load_model
from icdbench.registry import registered

STORED = Path(__file__).with_name("format-1")


def score(path, **names):
    notes = read_notes(STORED / "synthetic-notes.csv", DataSettings(), CohortSettings(unit="note"))
    methods = {
        kind: MethodLoader([]).load(kind, name, registered(kind)[name]["use"], {})
        for kind, name in names.items()
    }
    model = load_model(path)
    scorer = Scorer(model, methods)
    return pd.DataFrame(scorer.score(scorer.merged(notes).joined()).scores, columns=model.labels)


METHODS = {
    "recommended": {"aggregation": "naive", "classifier": "recommended"},
    "logreg": {"aggregation": "fuzzy", "embedding": "term-weighting", "classifier": "logreg"},
}


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize("name", METHODS)
def test_each_format_gives_the_scores_that_it_gave(folder, name):
    found = score(STORED.with_name(folder) / f"{name}.npz", **METHODS[name])
    pd.testing.assert_frame_equal(found, pd.read_csv(STORED / f"{name}-scores.csv"), atol=1e-4)


def test_a_model_with_wordings_gives_the_scores_that_it_gave():
    folder = STORED.with_name("format-2")
    found = score(folder / "wordings.npz", **METHODS["recommended"])
    expected = pd.read_csv(folder / "wordings-scores.csv")
    pd.testing.assert_frame_equal(found, expected, atol=1e-4, check_dtype=False)


def test_a_model_of_format_1_keeps_the_cue_rules_that_it_was_fitted_with():
    method = MethodLoader([]).load(
        "classifier", "r", registered("classifier")["recommended"]["use"], {}
    )
    with restored(method, load_model(STORED / "recommended.npz")) as model:
        scores = model.predict_proba(["Heart failure: No", "No wheeze.Heart failure persists."])
    np.testing.assert_allclose(scores[:, 0], [0.82805, 0.00403], atol=1e-4)  # by release 0.1.0


def altered(tmp_path, header=None, **arrays):
    with np.load(STORED / "logreg.npz") as stored:
        content = json.loads(stored["header"].item()) | (header or {})
        np.savez(tmp_path / "model.npz", **{**stored, "header": json.dumps(content), **arrays})
    return tmp_path / "model.npz"


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    assert load_model(altered(tmp_path)).labels == ["I50", "J45", "M10"]
    with pytest.raises(InputError, match="Upgrade"):
        load_model(altered(tmp_path, {"format": FORMAT + 1}))


def test_pickled_arrays_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a model"):
        load_model(altered(tmp_path, intercept_=np.zeros(3, dtype=object)))


@pytest.mark.parametrize("kept", [0, 3, 1000])
def test_a_file_cut_short_says_how_to_recover(tmp_path, kept):
    (tmp_path / "model.npz").write_bytes((STORED / "logreg.npz").read_bytes()[:kept])
    with pytest.raises(InputError, match="Delete it"):
        load_model(tmp_path / "model.npz")
