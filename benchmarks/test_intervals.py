"""The patient bootstrap of one label's AUROC and AUPRC, on simulated scores."""

import numpy as np

from benchmarks.peers.intervals import scikit_learn_loop
from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.draws import weight_blocks
from icdbench.evaluation.sample import Sample

PEER_DRAWS = 20


def test_patient_bootstrap(versus, short):
    rows, draws = (12_000, 500) if short else (60_000, 2_000)
    rng = np.random.default_rng(0)
    # As in MIMIC-III's discharge summaries, about two patients to three notes.
    patients = rows * 2 // 3
    groups = np.r_[np.arange(patients), rng.integers(patients, size=rows - patients)]
    truth = (rng.random((patients, 1)) < 0.25)[groups]
    scores = 1.5 * truth + rng.normal(size=truth.shape)
    # The peer is handed our first draws, so the answers can be compared. Ours makes its own.
    picks = next(weight_blocks(patients, PEER_DRAWS, seed=0, fold=0)).T.copy()

    def ours():
        sample = Sample.of(truth, scores, scores > 1, groups)
        estimates = bootstrap([sample], [METRICS["auroc"], METRICS["auprc"]], draws, seed=0)
        return np.array([estimate.draws for estimate in estimates])

    versus(
        f"bootstrap, {rows:,} rows, {draws:,} draws",
        ours=ours,
        peers={
            "scikit-learn loop": lambda: scikit_learn_loop(truth[:, 0], scores[:, 0], groups, picks)
        },
        check=lambda a, b: np.testing.assert_allclose(a[:, :PEER_DRAWS], b, atol=1e-12),
        scale={"scikit-learn loop": draws / PEER_DRAWS},
    )
