"""Evidence on training documents from first stages that did not see them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from icdbench.classifiers.many_labels import calibration
from icdbench.classifiers.many_labels.panels import in_threads
from icdbench.classifiers.recommended.first_stage import Documents, Evidence, FirstStage
from icdbench.classifiers.recommended.groundwork import Groundwork
from icdbench.classifiers.recommended.settings import Switches

FOLDS = 5
ENOUGH_DOCUMENTS = 8_000
_ENOUGH_TRUE_PAIRS = 40_000
_MOST_TALLIED = 4_000_000  # pairs, for the few parameters of the curves
_SAMPLED_PER_GUESS = 25.0  # a wrong pair is kept this many times as often as it is guessed right
_SAMPLED_UNLIKELY = 10.0  # pairs in a document, for which nothing speaks


class Fold(NamedTuple):
    """A first stage, and the documents that it did not see."""

    stage: FirstStage
    rows: np.ndarray


class Pairs(NamedTuple):
    """A sample of documents and labels. Each pair stands for `weight` pairs of its kind."""

    document: np.ndarray
    label: np.ndarray
    features: np.ndarray
    truth: np.ndarray
    weight: np.ndarray


def fit_folds(
    documents: Documents, Y: Any, groups: np.ndarray, groundwork: Groundwork, switches: Switches
) -> list[Fold]:
    """Inner folds, until they have held out enough documents."""
    return [
        Fold(FirstStage.fit(documents, train, Y, groundwork, switches), test)
        for train, test in _splits(groups)
    ]


def fit_curves(documents: Documents, Y: Any, folds: list[Fold]) -> np.ndarray:
    """Views × labels × parameters: the curves that turn margins into log odds."""
    rates = Y.mean(axis=0).clip(0.5 / Y.shape[0], 1 - 0.5 / Y.shape[0])
    curves = np.empty((len(documents.matrices), len(rates), calibration.PARAMETERS), np.float32)
    for view, X in enumerate(documents.matrices):
        tallies = []
        for stage, rows in folds:
            if len(stage.fitted):
                rows = rows[:: len(rows) * len(stage.fitted) // _MOST_TALLIED + 1]
                margins = stage.word_weights[view].margins(X, rows)
                truth = Y[rows][:, stage.fitted].toarray()
                own = stage.counts[stage.fitted] / stage.n_documents
                tallies.append(calibration.tally(margins, truth, own, np.ones(len(own))))
        curves[view] = calibration.fit_curves(tallies, rates)
    return curves


def sample_pairs(
    documents: Documents, Y: Any, folds: list[Fold], curves: np.ndarray, switches: Switches
) -> Pairs:
    """The true pairs of enough held-out documents, and wrong ones by how plausible they look."""
    reading, parts = documents.reading, []
    true_pairs = sum(Y[fold.rows].nnz for fold in folds)
    for stage, rows in folds:
        rows = rows[:: true_pairs // _ENOUGH_TRUE_PAIRS + 1]
        meanings = stage.dictionary.look_up(reading, switches.variants)

        def sample(block: np.ndarray, stage: FirstStage = stage, meanings: Any = meanings) -> Pairs:
            return _sample(
                stage.evidence(documents, block, meanings, curves), block, Y[block].toarray()
            )

        parts += in_threads(sample, [rows[part] for part in reading.blocks(rows, Y.shape[1])])
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def _sample(evidence: Evidence, rows: np.ndarray, truth: np.ndarray) -> Pairs:
    stage, pooled = evidence.stage, evidence.pooled
    guess = np.zeros(truth.shape, np.float32)
    if len(evidence.word_scores):
        rates = stage.label_features[stage.fitted, 0]
        guess[:, stage.fitted] = expit(evidence.word_scores.max(axis=0) + rates)
    matched = (pooled.document, pooled.label)
    guess[matched] = np.maximum(guess[matched], pooled.merits.max(axis=1, initial=0))
    chance = np.minimum(_SAMPLED_PER_GUESS * guess + _SAMPLED_UNLIKELY / truth.shape[1], 1)
    chance[truth] = 1
    chance[(guess == 0) & (stage.counts == 0)] = 0  # these are never scored
    # Only possible pairs take a draw, so labels that are never scored do not shift the others.
    drawn = np.zeros(truth.shape, bool)
    possible = chance > 0
    drawn[possible] = (
        np.random.default_rng(rows[0]).random(possible.sum(), np.float32) < chance[possible]
    )
    document, label = np.nonzero(drawn)
    features = evidence.features(document, label)
    return Pairs(rows[document], label, features, truth[drawn], 1 / chance[drawn])


def _splits(groups: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Folds that keep groups whole where there are two or more."""
    rows = np.arange(len(groups))
    if len(rows) == 1:
        yield rows, rows
        return
    groups = groups if groups.any() else rows
    folds = min(max(FOLDS, len(rows) // ENOUGH_DOCUMENTS), groups.max() + 1)
    held_out = 0
    for train, test in GroupKFold(folds).split(rows, groups=groups):
        yield train, test
        held_out += len(test)
        if held_out >= ENOUGH_DOCUMENTS * 0.9:  # folds are only about even
            return
