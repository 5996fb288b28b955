"""Level and power of the tests that mark models as worse than the best, on simulated patients.

    python -m benchmarks.model_tests [RUNS]

Each model has features of its own, and models of equal strength are equally good by symmetry.
Under cross-validation, a least-squares classifier is trained in each fold, so the luck of training
counts. A hold-out's tests are about the fits at hand, so there the features are just averaged. The
model confidence set is compared with Holm's method over all pairs, which takes one seed each.
"""

import sys
from itertools import combinations
from math import ceil
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.bootstrap import Resampled, bootstrap, over_seeds
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.measuring import measure
from icdbench.evaluation.scores import Scores
from icdbench.stats.confidence_set import confidence_set, pair_tests
from icdbench.stats.differences import corrected_t, paired_bootstrap
from icdbench.stats.holm import holm

METRIC, ALPHA, FEATURES = METRICS["auroc_macro"], 0.05, 4


class Design(NamedTuple):
    """One fold stands for a hold-out. `rare` adds six labels of about six patients each."""

    folds: int
    seeds: int = 1
    rare: bool = False
    models: int = 8
    strength: float = 0.5
    patients: int = 400
    draws: int = 1000


class Fitted(NamedTuple):
    """A model's macro AUROC with its draws, and its value in each fold."""

    estimate: Resampled
    by_fold: np.ndarray


DESIGNS = {
    "Hold-out": Design(1),
    "Hold-out, 30 models": Design(1, models=30),
    "Hold-out, rare labels": Design(1, rare=True),
    "3 folds": Design(3),
    "10 folds": Design(10),
    "10 folds, 30 models": Design(10, models=30),
    "5 folds, weak and unstable models": Design(5, strength=0.15),
    "5 folds, rare labels pooled": Design(5, rare=True),
    "Hold-out, 3 seeds": Design(1, seeds=3),
    "Hold-out, 5 seeds": Design(1, seeds=5),
    "5 folds, 5 seeds": Design(5, seeds=5),
}


def simulate(
    design: Design, strengths: np.ndarray, random: np.random.Generator
) -> list[list[Fitted]]:
    """For each model, each seed's fit on one set of patients."""
    groups = np.repeat(np.arange(design.patients), 1 + random.poisson(0.5, design.patients))
    prevalence = [0.2, 0.35] + [0.015] * 6 * design.rare
    truth = (random.random((design.patients, len(prevalence))) < prevalence)[groups]
    key = AnswerKey(truth, groups, list(map(str, prevalence)), False)
    fold = groups % design.folds
    draws_seed = int(random.integers(2**31))

    def noise() -> np.ndarray:
        return random.normal(size=(len(prevalence), design.patients, FEATURES))[:, groups]

    common, fits = noise(), []
    for strength in strengths:
        own = (common + noise()) / 2**0.5
        fits.append([])
        for _ in range(design.seeds):
            # A seed changes how good the features are, and which patients they suit.
            luck = random.normal(scale=0.05) if design.seeds > 1 else 0
            errors = own + 0.4 * noise() if design.seeds > 1 else own
            features = (strength + luck) * truth.T[..., np.newaxis] + errors
            splits = {str(k): _scored(features, truth, fold == k) for k in range(design.folds)}
            fits[-1].append(_measured(key, splits, design, draws_seed))
    return fits


def _scored(features: np.ndarray, truth: np.ndarray, held_out: np.ndarray) -> Scores:
    if held_out.all():
        scores = features.mean(axis=-1).T
        return Scores(np.arange(len(scores)), scores, scores > 0.5)
    x = np.concatenate([features, np.ones_like(features[..., :1])], axis=-1)
    training = x[:, ~held_out]
    targets = truth[~held_out].T[..., np.newaxis]
    weights = np.linalg.solve(training.mT @ training, training.mT @ targets)
    scores = (x[:, held_out] @ weights)[..., 0].T
    return Scores(np.flatnonzero(held_out), scores, scores > 0.5)


def _measured(key: AnswerKey, splits: dict[str, Scores], design: Design, seed: int) -> Fitted:
    sets = [splits] if design.rare else [{name: part} for name, part in splits.items()]
    samples = [key.sample(each) for each in sets]
    [estimate] = bootstrap(samples, [METRIC], design.draws, seed)
    by_fold = [measure(sample, [METRIC])[0].values.item() for sample in samples]
    return Fitted(estimate, np.array(by_fold))


def outside_the_set(design: Design, fits: list[list[Fitted]]) -> np.ndarray:
    """Which models the model confidence set leaves out."""
    estimates = [over_seeds([fit.estimate for fit in seeds]) for seeds in fits]
    order = np.argsort([-estimate.value for estimate in estimates])
    ranked = [estimates[model] for model in order]
    by_fold = [np.mean([fit.by_fold for fit in fits[model]], axis=0) for model in order]
    tests = pair_tests(ranked, design.folds, None if design.rare else by_fold)
    return (confidence_set(ranked, tests) < ALPHA)[np.argsort(order)]


def worse_by_holm(fits: list[list[Fitted]]) -> np.ndarray:
    """Which models the leader beats after Holm's adjustment over all pairs, with one seed each."""
    first = [seeds[0] for seeds in fits]
    pairs, folds = list(combinations(range(len(first)), 2)), len(first[0].by_fold)
    too_few_draws = len(first[0].estimate.draws) < ceil(2 * len(pairs) / ALPHA)
    p = []
    for i, j in pairs:
        if folds > 1:
            p.append(corrected_t(first[i].by_fold, first[j].by_fold, 1 / (folds - 1)).p)
        else:
            p.append(paired_bootstrap(first[i].estimate, first[j].estimate, too_few_draws).p)
    adjusted = np.ones((len(first), len(first)))
    for (i, j), value in zip(pairs, holm(p), strict=True):
        adjusted[i, j] = adjusted[j, i] = value
    return adjusted[np.argmax([fit.estimate.value for fit in first])] < ALPHA


def false_marks(design: Design, runs: int) -> np.ndarray:
    """Among equal models, the share of runs with any mark: by the set, and by Holm's method."""
    marks = _marks(design, np.full(design.models, design.strength), runs)
    return marks.any(axis=2).mean(axis=0)


def true_marks(design: Design, runs: int) -> np.ndarray:
    """The share of the weaker models that each marks, where strengths fall evenly to a half."""
    marks = _marks(design, np.linspace(design.strength, design.strength / 2, design.models), runs)
    return marks[:, :, 1:].mean(axis=(0, 2))


def _marks(design: Design, strengths: np.ndarray, runs: int) -> np.ndarray:
    random = np.random.default_rng(0)
    simulated = (simulate(design, strengths, random) for _ in range(runs))
    return np.array([[outside_the_set(design, fits), worse_by_holm(fits)] for fits in simulated])


def main(runs: int) -> None:
    print("| Design | False marks: set | Holm | True marks: set | Holm |\n|---|--:|--:|--:|--:|")
    for title, design in DESIGNS.items():
        shares = [*false_marks(design, runs), *true_marks(design, runs // 4)]
        print(f"| {title} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
