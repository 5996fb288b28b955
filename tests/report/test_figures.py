import warnings

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, precision_recall_curve, roc_curve

from icdbench.report.artefacts import Missing
from icdbench.report.catalogue import FIGURES, builder
from icdbench.report.figures.critical_difference import visible_bars
from icdbench.report.figures.lettering import fit, inches
from icdbench.report.figures.reliability import reliability
from icdbench.report.figures.tracing import FALSE_POSITIVE_RATES, RECALLS, trace
from icdbench.report.formats.images import draw
from icdbench.runs.run import Run


def scored(decimals):
    rng = np.random.default_rng(0)
    truth = rng.random(2003) < 0.2
    return truth, (1 / (1 + np.exp(1 - truth - rng.normal(size=len(truth))))).round(decimals)


@pytest.mark.parametrize("decimals", [1, 9])
def test_curves_agree_with_scikit_learn(decimals):
    truth, scores = scored(decimals)
    curves = trace(truth, scores)
    false_rates, true_rates, _ = roc_curve(truth, scores)
    expected = np.interp(FALSE_POSITIVE_RATES, false_rates, true_rates)
    np.testing.assert_allclose(curves.true_positive_rates, expected)
    precisions, recalls, _ = precision_recall_curve(truth, scores)
    expected = [precisions[recalls >= recall - 1e-12][-1] for recall in RECALLS[1:]]
    np.testing.assert_allclose(curves.precisions[1:], expected)
    assert trace(np.zeros_like(truth), scores) is None


def test_calibration_agrees_with_scikit_learn():
    truth, scores = scored(9)
    bins = reliability([(truth[:700], scores[:700]), (truth[700:], scores[700:])])
    expected = calibration_curve(truth, scores, n_bins=10)
    np.testing.assert_allclose(
        np.array([bins.observed, bins.predicted])[:, bins.counts > 0], expected
    )
    assert bins.brier == pytest.approx(brier_score_loss(truth, scores))


def test_cliques_are_cut_to_the_models_shown():
    cliques = [list("ab"), list("bcde"), list("cdef"), list("efg")]
    assert visible_bars(cliques, list("abcd")) == [(0, 1), (1, 3)]


def test_long_names_keep_both_ends_and_missing_glyphs_are_transliterated():
    name = fit("_$start" + "x" * 500 + "end$", 1.5)
    assert name.startswith("_$start") and name.endswith("end$") and inches(name) <= 1.5
    assert fit("北京\né", 2) == "BeiJing é"


@pytest.mark.parametrize("name", ["hostile", "run2019", "run2021"])
def test_each_kind_fits_a_page_or_says_why_it_is_missing(name, request):
    run, drawn = request.getfixturevalue(name), []
    for kind in FIGURES:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                made = builder(kind)(run)
            except Missing as reason:
                assert str(reason).endswith(".")
                continue
            made.figure.draw_without_rendering()
        width, height = made.figure.get_size_inches()
        assert width <= 7.2 and height <= 8.5
        assert "nan" not in made.caption.split()
        assert made.private == (kind in {"purged-pair", "topics", "tsne"})
        drawn.append(kind)
    assert {"curves", "cohort-flow"} <= set(drawn)


def test_the_same_run_gives_the_same_bytes(run2021):
    first, second = (draw(builder("curves")(run2021, codes=1).figure, "") for _ in range(2))
    assert first == second


def test_coherence_orders_the_sweep_and_rings_the_choice(run2019):
    run = Run(run2019.path)
    facts = {"topics": 20, "coherence_by_topics": {"100": 0.3, "2": 0.2, "20": 0.5, "5": None}}
    cell = next(cell for cell in run.cells if not run.records[cell].blind)
    run.summary["embeddings"] = {"/".join(cell[:3]): facts}
    sweep, ring = builder("coherence")(run).figure.axes[0].lines
    assert sweep.get_xydata().tolist() == [[2, 0.2], [20, 0.5], [100, 0.3]]
    assert ring.get_xydata().tolist() == [[20, 0.5]]
