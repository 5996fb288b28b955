"""What a merge threw away."""

import numpy as np
from numpy.typing import ArrayLike

from icdbench.similarity.chance import chance_scores
from icdbench.similarity.scores import monge_elkan_pairs
from icdbench.text.corpus import Corpus, notes_in_documents

# An example reads best with a paragraph of text, of which a sentence or two is new.
_EXAMPLE_TOKENS = 60
_EXAMPLE_NEW_SHARE = 0.2
_NOTES_TRIED = 200
_SUCCESSORS_TRIED = 50


def purge_report(
    notes: Corpus, document: ArrayLike, keep: ArrayLike, threshold: float | None, seed: int
) -> dict[str, float | None]:
    """Count the notes and tokens purged, and how often unrelated notes reach `threshold`.

    ``chance_share`` is over ``chance_pairs`` random pairs of notes from different documents. It is
    None with no threshold, or with fewer than two documents.
    """
    rows, _ = notes_in_documents(document, len(notes))
    lengths, purged = notes.lengths[rows], ~np.asarray(keep, bool)[rows]
    reached = np.empty(0, bool)
    if threshold is not None:
        reached = chance_scores(notes, document, seed) >= threshold
    return {
        "threshold": threshold,
        "notes": len(rows),
        "notes_purged": int(purged.sum()),
        "tokens": int(lengths.sum()),
        "tokens_purged": int(lengths[purged].sum()),
        "chance_pairs": len(reached),
        "chance_share": float(reached.mean()) if len(reached) else None,
    }


def purged_pair(
    notes: Corpus, document: ArrayLike, keep: ArrayLike, threshold: float | None
) -> tuple[int, int, float] | None:
    """A purged note's row, the row of the note that replaced it, and their score.

    The pair is chosen to read well: short, and with some new text. None if nothing was purged.
    """
    rows, owner = notes_in_documents(document, len(notes))
    purged = np.flatnonzero(~np.asarray(keep, bool)[rows])
    if threshold is None or len(purged) == 0:
        return None
    shortlist = purged[np.argsort(_length_misfit(notes.lengths[rows[purged]]), kind="stable")]
    # Under scope "later" a replacement may be any way off, but the nearest reads best.
    for n_notes, n_successors in [(_NOTES_TRIED, _SUCCESSORS_TRIED), (1, len(rows))]:
        tried = shortlist[:n_notes]
        stops = np.minimum(np.searchsorted(owner, owner[tried], "right"), tried + 1 + n_successors)
        pairs = [
            (int(rows[older]), int(newer))
            for older, stop in zip(tried, stops, strict=True)
            for newer in rows[older + 1 : stop]
        ]
        replacements: dict[int, tuple[int, int, float]] = {}
        for (older, newer), score in zip(pairs, monge_elkan_pairs(notes, pairs), strict=True):
            if score >= threshold:
                replacements.setdefault(older, (older, newer, float(score)))
        if replacements:
            return min(replacements.values(), key=lambda pair: _misfit(notes, pair[0], pair[1]))
    return None


def _length_misfit(lengths: np.ndarray) -> np.ndarray:
    return np.abs(np.log((lengths + 1) / _EXAMPLE_TOKENS))


def _misfit(notes: Corpus, older: int, newer: int) -> tuple[bool, float]:
    old, new = (notes.ids[notes.starts[row] : notes.ends[row]] for row in (older, newer))
    new_share = np.isin(new, old, invert=True).sum() / max(len(new), 1)
    length_misfit = _length_misfit(np.array([len(old), len(new)])).mean()
    return new_share == 0, abs(new_share / _EXAMPLE_NEW_SHARE - 1) + length_misfit
