"""What the notes of each stay speak of: its conditions, and others that it does not have."""

from dataclasses import dataclass

import numpy as np

from icdbench.datasets.synthetic.lexicon import Mention

# Ways to bring up a condition that the patient does not have, and the share of each.
DECOYS = {
    Mention.CLUE: 0.35,
    Mention.NEGATED: 0.3,
    Mention.HISTORY: 0.12,
    Mention.FAMILY: 0.12,
    Mention.SUSPECTED: 0.11,
}


@dataclass(frozen=True)
class Topics:
    """One row per stay and condition spoken of, by ascending stay.

    `rate` is the expected number of sentences in a note of average length. Where `certain`,
    the stay's first note has at least one sentence of exactly that `kind`.
    """

    stay: np.ndarray
    condition: np.ndarray
    kind: np.ndarray
    rate: np.ndarray
    certain: np.ndarray


def choose_topics(
    rng: np.random.Generator,
    present: np.ndarray,
    rate: float,
    silent_share: float,
    omitted: np.ndarray | None = None,
) -> Topics:
    """Topics for a matrix of stays × conditions.

    Some conditions are coded but never written about, and some are written about but absent,
    so no model can be perfect. Given `omitted`, the conditions that have no code, whatever
    a record of the truth would list is certain to be in the text.
    """
    draws = np.empty(present.shape, bool)
    for column, has in enumerate(present.T):
        decoy_share = 0.004 + 0.6 * has.mean()
        draws[:, column] = rng.random(len(has)) < np.where(has, 1 - silent_share, decoy_share)
    stay, condition = np.nonzero(draws if omitted is None else draws | omitted)
    real = present[stay, condition]
    decoy = rng.choice(list(DECOYS), len(stay), p=list(DECOYS.values()))
    return Topics(
        stay=stay,
        condition=condition,
        kind=np.where(real, Mention.AFFIRMED, decoy),
        rate=rate * rng.gamma(2, 0.5, len(stay)) * np.where(real, 1, 0.4),
        certain=np.zeros(len(stay), bool) if omitted is None else ~real | omitted[stay, condition],
    )
