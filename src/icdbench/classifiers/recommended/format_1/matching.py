"""How much of a title a phrase holds."""

from typing import NamedTuple

import numpy as np

from icdbench.classifiers.recommended.mentions import hashed, look_up
from icdbench.compiling import kernel
from icdbench.text.cuts import AFFIRMED, FAMILY, NEGATED
from icdbench.text.phrases import Phrases

STATUSES = (AFFIRMED, NEGATED, FAMILY)
_WINDOW = 12  # terms; in a note without punctuation, distant words must not add up to a title


class TitleIndex(NamedTuple):
    """The term with ``keys[i]`` is ``share[j]`` of ``title[j]``, for j in ``starts[i:i + 2]``."""

    keys: np.ndarray
    starts: np.ndarray
    title: np.ndarray
    share: np.ndarray
    label: np.ndarray  # of each title

    def best_matches(self, phrases: Phrases, n_labels: int) -> np.ndarray:
        """Documents × statuses × labels: the best match of any phrase with any title, 0 to 1."""
        corpus = phrases.corpus
        known, position = look_up(hashed(corpus.terms), self.keys)
        entry_of = np.full(len(known), -1)
        entry_of[known] = position
        best = np.zeros((phrases.n_documents * len(STATUSES), n_labels), np.float32)
        row = phrases.document * len(STATUSES) + phrases.status
        tokens = (corpus.ids, corpus.starts, corpus.ends, entry_of[corpus.term_of])
        _pool(*tokens, self.starts, self.title, self.share, self.label, row, best)
        return best.reshape(phrases.n_documents, len(STATUSES), n_labels)


# Checking bounds keeps a damaged stored model from reading or writing outside its arrays.
@kernel(boundscheck=True)
def _pool(
    ids: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    entry_of: np.ndarray,
    entry_starts: np.ndarray,
    title: np.ndarray,
    share: np.ndarray,
    label: np.ndarray,
    row: np.ndarray,
    best: np.ndarray,
) -> None:
    held = np.zeros(len(label), np.float32)
    title_window = np.full(len(label), -1)  # the window that `held` belongs to
    entry_window = np.full(len(entry_starts), -1)  # a repeated term counts once
    window = 0
    for phrase in range(len(starts)):
        pooled = best[row[phrase]]
        # Windows overlap by half, so a title near the edge of one is inside the next.
        last_start = max(ends[phrase] - _WINDOW // 2, starts[phrase] + 1)
        for start in range(starts[phrase], last_start, _WINDOW // 2):
            window += 1
            for word in ids[start : min(start + _WINDOW, ends[phrase])]:
                entry = entry_of[word]
                if entry < 0 or entry_window[entry] == window:
                    continue
                entry_window[entry] = window
                for j in range(entry_starts[entry], entry_starts[entry + 1]):
                    t = title[j]
                    held[t] = share[j] + (held[t] if title_window[t] == window else 0)
                    title_window[t] = window
                    pooled[label[t]] = max(pooled[label[t]], held[t])
