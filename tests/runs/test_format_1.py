"""format-1.zip holds a synthetic run and its suite file, which every release must open."""

import pytest
from sklearn.metrics import roc_auc_score

import icdbench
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
