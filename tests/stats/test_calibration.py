"""Seeded simulations: do intervals cover, and do tests hold their level? `-s` prints the rates."""

from itertools import combinations

import numpy as np
import pytest

from icdbench.evaluation.bootstrap import bootstrap, resample
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.measuring import measure
from icdbench.evaluation.rows import estimates_by_label
from icdbench.evaluation.sample import Sample
from icdbench.stats.delong import Placements, delong
from icdbench.stats.differences import corrected_t, paired_bootstrap
from icdbench.stats.holm import holm
from icdbench.stats.proportions import clustered_proportions, two_proportions

RUNS = 2000
DRAWS = 255
NAMES = ["auroc_macro", "auprc_macro", "f1_micro", "paper_auroc"]
CHOSEN = [METRICS[name] for name in NAMES]


def patients(rng, count, prevalence=(0.2, 0.35), extra_notes=2):
    """Each note's patient, and the labels, which a patient's notes share."""
    groups = np.repeat(np.arange(count), 1 + rng.poisson(extra_notes, count))
    return groups, (rng.random((count, len(prevalence))) < prevalence)[groups]


def noise(rng, groups, columns):
    """Half of its variance is the patient's, and half the note's."""
    shared = rng.normal(size=(groups[-1] + 1, columns))[groups]
    return (shared + rng.normal(size=shared.shape)) / 2**0.5


def model(rng, groups, truth):
    scores = truth + noise(rng, groups, truth.shape[1])
    return Sample.of(truth, scores, scores > 0.7, groups)


def rates(title, names, outcomes):
    shares = dict(zip(names, np.mean(outcomes, axis=0).round(4).tolist(), strict=True))
    print(title, shares)
    return shares


def covers(estimate, target):
    low, high = estimate.interval()
    return low <= target <= high


def test_bootstrap_on_a_held_out_set():
    rng = np.random.default_rng(0)
    population = model(rng, *patients(rng, 200_000))
    targets = [found.values.item() for found in measure(population, CHOSEN)]
    covered, rejected = [], []
    for run in range(RUNS):
        cohort = patients(rng, 300)
        a, b = (bootstrap([model(rng, *cohort)], CHOSEN, DRAWS, run) for _ in range(2))
        covered.append(list(map(covers, a, targets)))
        rejected.append([paired_bootstrap(*pair).p < 0.05 for pair in zip(a, b, strict=True)])
    assert all(0.93 <= share <= 0.97 for share in rates("coverage", NAMES, covered).values())
    assert all(0.03 <= share <= 0.07 for share in rates("size", NAMES, rejected).values())


def test_bootstrap_within_folds():
    rng = np.random.default_rng(0)
    runs = [
        bootstrap([model(rng, *patients(rng, 100)) for _ in range(3)], CHOSEN, DRAWS, run)
        for run in range(RUNS)
    ]
    # The table's statistic depends on the size of a fold, so the target is its own expectation.
    targets = np.mean([[estimate.value for estimate in run] for run in runs], axis=0)
    covered = [list(map(covers, run, targets)) for run in runs]
    assert all(0.93 <= share <= 0.97 for share in rates("coverage", NAMES, covered).values())


def test_small_folds_need_the_centred_and_widened_interval():
    """Shaped like CodiEsp: ten folds of 75 documents, and labels with one or two positives."""
    rng = np.random.default_rng(0)
    prevalence = np.r_[0.02, 0.025, np.linspace(0.1, 0.38, 16), 0.8]
    labels, names = list(map(str, prevalence)), NAMES[:2]
    runs = []
    for run in range(RUNS // 2):
        samples = [model(rng, *patients(rng, 58, prevalence, 0.3)) for _ in range(10)]
        drawn = [resample(each, CHOSEN[:2], 128, run, fold) for fold, each in enumerate(samples)]
        runs.append([])
        for name, measured in zip(names, zip(*drawn, strict=True), strict=True):
            folds = list(zip(samples, measured, strict=True))
            runs[-1].append(estimates_by_label(name, folds, labels)["all"])
    targets = np.mean([[estimate.value for estimate in run] for run in runs], axis=0)

    def centred_cover(estimate, target):
        return covers(estimate._replace(small_folds=None), target)

    def percentiles_cover(estimate, target):
        low, high = np.quantile(estimate.draws, [0.025, 0.975], method="weibull")
        return low <= target <= high

    widened, centred, plain = (
        rates(rule.__name__, names, [list(map(rule, run, targets)) for run in runs])
        for rule in (covers, centred_cover, percentiles_cover)
    )
    assert all(0.93 <= share <= 0.97 for share in widened.values())
    assert 0.9 < min(centred.values()) < 0.93
    assert plain["auprc_macro"] < 0.6


@pytest.mark.parametrize("halves", [True, False])
def test_a_long_tail_needs_draws_by_halves(monkeypatch, halves):
    """200 patients and 200 labels, of which half are absent and most others have one patient."""
    if not halves:
        monkeypatch.setattr("icdbench.evaluation.bootstrap.TAIL_LABELS", 200)
    rng = np.random.default_rng(0)
    prevalence = 0.3 / np.arange(1, 201)
    names = ["auroc_macro", "auprc_macro", "f1_macro", "f1_macro_caml", "map", "p_at_8"]
    chosen = [METRICS[name] for name in names]
    runs, rejected = [], []
    for run in range(RUNS // 8):
        groups, truth = patients(rng, 200, prevalence, 0.3)
        for _ in range(2):
            scores = 2 * truth + noise(rng, groups, 200) + np.log(prevalence) / 3
            sample = Sample.of(truth, scores, scores > 0.8, groups)
            runs.append(bootstrap([sample], chosen, 128, run))
        rejected.append([paired_bootstrap(a, b).p < 0.05 for a, b in zip(*runs[-2:], strict=True)])
    targets = np.mean([[estimate.value for estimate in run] for run in runs], axis=0)
    covered = rates("coverage", names, [list(map(covers, run, targets)) for run in runs])
    size = rates("size", names, rejected)
    assert (min(covered.values()) > 0.91) == halves
    assert (max(size.values()) < 0.1) == halves


def test_corrected_t_on_models_trained_in_each_fold():
    """Two least-squares classifiers, each on its own five features of equal worth."""
    rng = np.random.default_rng(0)
    rejected = []
    for _ in range(RUNS // 2):
        groups, truth = patients(rng, 200, [0.4])
        in_fold = groups % 10 == np.arange(10)[:, np.newaxis]
        values = []
        for _ in range(2):
            x = np.column_stack([0.3 * truth + noise(rng, groups, 5), np.ones(len(groups))])
            training = x.T * ~in_fold[:, np.newaxis]
            scores = x @ np.linalg.solve(training @ x, training @ truth)[..., 0].T
            # Fold k's model is column k, and draw k weighs only that fold's patients.
            sample = Sample.of(truth.repeat(10, axis=1), scores, scores > 0.5, groups % 10)
            [auroc] = measure(sample, [METRICS["auroc"]], [np.eye(10, dtype="u1")])
            values.append(auroc.values.diagonal())
        rejected.append([corrected_t(*values, ratio).p < 0.05 for ratio in (1 / 9, 0)])
    size = rates("size", ["corrected", "uncorrected"], rejected)
    assert 0 < size["corrected"] <= min(0.07, size["uncorrected"])


def test_delong_and_the_choice_of_a_leader():
    rng = np.random.default_rng(0)
    rejected = []
    for _ in range(RUNS // 2):
        truth = rng.random(200) < 0.3
        models = [Placements.of(truth, truth + rng.normal(size=200)) for _ in range(8)]
        p = {pair: delong(models[pair[0]], models[pair[1]]).p for pair in combinations(range(8), 2)}
        leader = np.argmax([placements.auroc for placements in models])
        shown = [value for pair, value in p.items() if leader in pair]
        rejected.append(np.array([p[0, 1], holm([*p.values()]).min(), holm(shown).min()]) < 0.05)
    size = rates("size", ["one pair", "all pairs", "leader's pairs"], rejected)
    assert max(size["one pair"], size["all pairs"]) <= 0.07 < size["leader's pairs"]


def test_only_the_clustered_test_of_prevalence_holds_its_level():
    rng = np.random.default_rng(0)
    rejected = []
    for _ in range(RUNS // 2):
        (groups1, truth1), (groups2, truth2) = patients(rng, 200), patients(rng, 300)
        first, second = truth1[:, 0], truth2[:, 0]
        clustered = clustered_proportions(first, groups1, second, groups2)
        pooled = two_proportions(first.sum(), len(first), second.sum(), len(second))
        rejected.append([clustered.p < 0.05, pooled.p < 0.05])
    size = rates("size", ["clustered", "pooled"], rejected)
    assert size["clustered"] == pytest.approx(0.05, abs=0.02)
    assert size["pooled"] > 0.2
