import numpy as np

from icdbench.interpret.false_positives import false_positives
from icdbench.text.settings import TextSettings

TEXTS = {
    10: "Well today. No chest pain or fibrillation.",
    11: "History of Fibrillation. Walks daily.",
    12: "Her father had fibrillations.",
    13: "Found in fibrillation.",
    14: "Fibrillation, and coded as such.",
    15: "Not predicted.",
}


def sample(per_label, seed=0):
    truth = np.array([[0, 0, 0, 0, 1, 0]], dtype=bool).T
    scores = np.array([[0.9, 0.8, 0.7, 0.6, 0.9, 0.1]]).T
    return false_positives(
        TEXTS.get, np.array(list(TEXTS)), truth, scores > 0.5, scores, np.array([[2.0, -1.0]]),
        ["fibril", "walk"], ["I48"], TextSettings(), seed, per_label,
    )  # fmt: skip


def test_each_false_positive_has_its_excerpt_and_cause():
    assert [(case["row"], case["excerpt"], case["cause"]) for case in sample(10)] == [
        (10, "No chest pain or fibrillation.", "negation"),
        (11, "History of Fibrillation.", "personal history"),
        (12, TEXTS[12], "family history"),
        (13, TEXTS[13], ""),
    ]


def test_the_sample_follows_the_seed():
    assert sample(2) == sample(2)
    assert len({tuple(case["row"] for case in sample(2, seed)) for seed in range(6)}) > 1
