"""The wordings in the spans that coders marked."""

from collections import defaultdict
from typing import Any

import numpy as np

from icdbench.classifiers.recommended.groundwork import Marked
from icdbench.errors import InputError
from icdbench.wordings.lexicon import MOST_ROOTS
from icdbench.wordings.official import WORD, roots_of


def marked_wordings(texts: Any, spans: Any, n_labels: int) -> list[Marked]:
    """The wording of each mention among `spans`, as `Recommended.fit` takes them."""
    spans = np.asarray(spans)
    if not spans.size:
        return []
    if spans.ndim != 2 or spans.shape[1] not in (4, 5) or spans.dtype.kind not in "iu":
        raise InputError("Each of `spans` is whole numbers: row, label, start, end and mention.")
    mentions = spans[:, 4] if spans.shape[1] == 5 else np.arange(len(spans))
    parts = defaultdict(list)
    for (row, label, start, end), mention in zip(spans[:, :4].tolist(), mentions, strict=True):
        is_known = 0 <= row < len(texts) and 0 <= label < n_labels
        if not (is_known and 0 <= start <= end <= len(texts[row] or "")):
            raise InputError("One of `spans` lies outside its text, or names no row or label.")
        parts[row, label, mention].append(texts[row][start:end])
    marked = []
    for (row, label, _), pieces in parts.items():
        text = " ".join(pieces).casefold()
        marked.append(Marked(row, label, roots_of(text), WORD.findall(text)))
    return [each for each in marked if 0 < len(each.roots) <= MOST_ROOTS]
