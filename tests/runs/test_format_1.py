"""format-1.zip holds a synthetic run and its suite file, which every release must open."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import icdbench
from icdbench.runs.records import CELL_COLUMNS
from icdbench.suites.resolve import resolve


def test_every_cells_scores_give_its_stored_results(stored):
    assert len(stored.cells) == 11
    results = stored.results.query("metric == 'auroc_macro' and variant == '' and resample == ''")
    values = results.set_index(["cohort", "aggregation", "embedding", "classifier", "split"])[
        "value"
    ]
    for cell in stored.cells:
        for split, (rows, scores, _) in stored.scores(cell).items():
            expected = roc_auc_score(stored.truth[rows], scores)
            assert values[*cell, split] == pytest.approx(expected)


def test_its_report_has_every_artefact_and_its_models_compare(stored):
    report = icdbench.write_report(stored).parent
    assert {path.stem for path in report.glob("*/*.tex")} >= set(stored.suite.artefacts)
    assert icdbench.compare("tfidf/logreg", "random", stored).difference > 0


def test_its_suite_file_resolves_to_the_stored_settings(stored):
    suite = resolve(stored.path.with_name("stored.toml"), {})[0]
    assert suite.grid() == stored.suite.grid()
    for section in ("labels", "evaluation", "search", "synthetic", "classifier"):
        assert getattr(suite, section) == getattr(stored.suite, section)


def test_it_is_reproduced_by_the_metrics_that_it_was_stored_with(old_home, monkeypatch):
    monkeypatch.chdir(old_home)
    found = icdbench.verify(old_home / "run", old_home / "notes.csv", cache=old_home / "cache")
    assert found.reproduced
    assert found.checked > 100


def test_its_models_are_scored_like_one_that_joins_them(stored, no_pdf):
    def cells_with(run, metric):
        return len(run.results.query("metric == @metric").groupby(CELL_COLUMNS))

    before = stored.results.set_index([c for c in stored.results if c != "value"])["value"]
    assert cells_with(stored, "map") == 0
    scores = pd.DataFrame(0.1 + 0.5 * stored.truth, columns=stored.labels)
    scores["document_id"] = stored.documents["document_id"]
    scored = ~stored.documents[f"split_{stored.cohorts[-1]}"].isin(["", "train"])
    icdbench.add("theirs", scores[scored], stored.path)

    run = icdbench.load(stored.path)
    assert cells_with(run, "map") == len(run.cells) == 12
    after = run.results.set_index(before.index.names)["value"]
    micro = before[before.index.get_level_values("metric").isin(["f1_micro", "auroc_micro"])]
    assert after[micro.index].tolist() == pytest.approx(micro.tolist(), nan_ok=True)
    searched = before[before.index.get_level_values("variant") != ""]
    assert len(searched) > 0
    assert after[searched.index].tolist() == searched.tolist()
