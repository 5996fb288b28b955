"""A sample of a linear model's false positives, each with its evidence and a likely cause."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from icdbench.interpret.evidence import WORD, Note
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

# Most specific first: "no family history of gout" is a negation.
CAUSES = {"negated": "negation", "family": "family history", "history": "personal history"}


def false_positives(
    text_of: Callable[[int], str],
    rows: np.ndarray,
    truth: np.ndarray,
    predictions: np.ndarray,
    scores: np.ndarray,
    coef: np.ndarray,
    terms: Sequence[str],
    labels: Sequence[str],
    text_settings: TextSettings,
    seed: int,
    per_label: int = 2,
) -> list[dict[str, Any]]:
    """Draw false positives at random, and find what in the text misled the model.

    Parameters
    ----------
    text_of : callable
        Gives the text of a document from its row.
    rows : array of shape (n,)
        The documents that were scored.
    truth, predictions, scores : arrays of shape (n, labels)
        In the order of ``rows``.
    coef : array of shape (labels, terms)
        The model's weights.
    terms, labels : sequence of str
        The names of the columns and rows of ``coef``.
    text_settings : TextSettings
        How the model's terms were made from words.
    seed : int
        Seeds the draw.
    per_label : int
        The most false positives to draw for a label.

    Returns
    -------
    list of dict
        ``row``, ``label``, ``score``, ``excerpt`` and ``cause``. The cause is found by rule, and
        is empty when no cue governs the strongest word.
    """
    rng = np.random.default_rng(seed)
    columns = {str(term): i for i, term in enumerate(terms)}
    found = []
    for j, label in enumerate(labels):
        wrong = np.flatnonzero(predictions[:, j].astype(bool) & ~truth[:, j].astype(bool))
        for i in np.sort(rng.choice(wrong, min(per_label, len(wrong)), replace=False)):
            text = text_of(int(rows[i]))
            note = Note(text)
            evidence = note.by_weights(_word_weights(text, coef[j], columns, text_settings))
            flags = note.flags(evidence) if evidence else []
            causes = [cause for kind, cause in CAUSES.items() if kind in flags]
            found.append(
                {
                    "row": int(rows[i]),
                    "label": label,
                    "score": float(scores[i, j]),
                    "excerpt": note.excerpt(evidence) if evidence else "",
                    "cause": causes[0] if causes else "",
                }
            )
    return found


def _word_weights(
    text: str, coef: np.ndarray, columns: dict[str, int], settings: TextSettings
) -> list[tuple[str, float]]:
    words = sorted(set(WORD.findall(text)))
    weights = []
    for word, terms in zip(words, tokenise(words, settings).term_lists(), strict=True):
        for term in terms:
            if term in columns:
                weights.append((word, float(coef[columns[term]])))
    return weights
