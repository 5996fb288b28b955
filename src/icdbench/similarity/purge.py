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

    Parameters
    ----------
    notes
        One row per note, by document and then oldest first.
    document
        Each note's document number, ascending. A note with -1 is ignored.
    keep
        One bool per note, False for a purged one.
    threshold
        The score at which notes were purged, or None if there was no merge.
    seed
        Seeds the choice of unrelated notes.

    Returns
    -------
    dict
        The counts, and ``chance_share``, which is over ``chance_pairs`` random pairs of notes from
        different documents. It is None with no threshold, or with fewer than two documents.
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
    """Choose an example of a purge that reads well: short, and with some new text.

    Parameters
    ----------
    notes
        One row per note, by document and then oldest first.
    document
        Each note's document number, ascending. A note with -1 is ignored.
    keep
        One bool per note, False for a purged one.
    threshold
        The score at which notes were purged, or None if there was no merge.

    Returns
    -------
    tuple or None
        A purged note's row, the row of the note that replaced it, and their score. None if nothing
        was purged.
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
        pairs = []
        for position, stop in zip(tried, stops, strict=True):
            for successor in rows[position + 1 : stop]:
                pairs.append((int(rows[position]), int(successor)))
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
    """Smaller for a pair that makes a better example. One with no new text comes last."""
    old = notes.ids[notes.starts[older] : notes.ends[older]]
    new = notes.ids[notes.starts[newer] : notes.ends[newer]]
    new_share = np.isin(new, old, invert=True).sum() / max(len(new), 1)
    length_misfit = _length_misfit(np.array([len(old), len(new)])).mean()
    return new_share == 0, abs(new_share / _EXAMPLE_NEW_SHARE - 1) + length_misfit
