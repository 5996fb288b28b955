"""format-2.zip holds a run of made-up notes, which every later release must open."""

import pytest
from sklearn.metrics import roc_auc_score

import icdbench
from tests.runs.hospital import RARE


def test_it_opens_whole_and_its_scores_give_its_results(home):
    run = icdbench.load(home / "run")
    assert (run.manifest.format, run.restored) == (2, [])
    assert [cell.classifier for cell in run.cells] == ["logreg", "majority", "=theirs"]
    assert len(run.detail("verdicts")) == 1
    results = run.main_results("auroc").set_index(["classifier", "label"])["value"]
    for cell in run.cells:
        table = run.score_table(cell, "test")
        for label in ("=1+1", RARE):
            truth = run.truth[table.index, run.labels.index(label)]
            expected = roc_auc_score(truth, table[label])
            assert results[cell.classifier, label] == pytest.approx(expected)
