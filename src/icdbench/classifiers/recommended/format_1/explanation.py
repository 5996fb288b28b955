"""The phrases behind a title match."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from icdbench.classifiers.recommended.format_1.matching import STATUSES, TitleIndex
from icdbench.text.cuts import CueRules, find_cuts
from icdbench.text.phrases import Phrases, pieces

_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


def title_phrases(
    text: str, rules: CueRules, phrases: Phrases, index: TitleIndex, label: int
) -> Iterator[tuple[int, str, float]]:
    """For each status, the phrase of the text that best matches one of a label's titles."""
    count = len(phrases.status)
    apart = replace(phrases, document=np.arange(count), n_documents=count)
    index = index._replace(label=(index.label == label).astype(np.int64))
    matches = index.best_matches(apart, 2)[:, :, 1]
    texts = list(pieces([text], find_cuts([text], rules)))
    for status in STATUSES:
        if matches[:, status].any():
            best = matches[:, status].argmax()
            yield status, _TRIMMED.findall(texts[best])[0], matches[best, status]
