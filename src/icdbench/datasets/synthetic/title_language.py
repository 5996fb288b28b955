"""The language of made-up summaries, which speak of a code in words from its title."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from icdbench.datasets.synthetic.code_list import Code
from icdbench.datasets.synthetic.coding import Coding
from icdbench.datasets.synthetic.lexicon import Lexicon, Mention, language, ranked_words, with_typos
from icdbench.datasets.synthetic.topics import DECOYS, Topics

SILENT_SHARE, SENTENCES_PER_CODE = 0.15, 3.0
DECOYS_PER_CODE = 0.5
# For each kind of mention: how many sentences a code has, and the share of its title in each.
WORDINGS = dict.fromkeys(Mention, (1, 0.7)) | {Mention.AFFIRMED: (4, 0.7), Mention.CLUE: (4, 0.4)}
TITLE_RANKS = (200, 40_000)  # titles' words also turn up by chance, among words of these ranks


class TitleLexicon(Lexicon):
    """The discharge style, with a larger vocabulary and sentences about each of `codes`."""

    def __init__(self, codes: list[Code]) -> None:
        self._codes = codes
        super().__init__("discharge")

    def _vocabulary(self, rng: np.random.Generator, own: list[str]) -> tuple[list[str], np.ndarray]:
        parts = {name: words.split() for name, words in language()["coined"].items()}
        compounds = product(parts["middles"], ["o", "i"], parts["middles"], parts["endings"])
        usual = ranked_words(rng, own) + ["".join(word) for word in compounds]
        titled = list(dict.fromkeys(word for code in self._codes for word in code.words))
        ranks = np.append(np.arange(len(usual)), np.geomspace(*TITLE_RANKS, len(titled)))
        listed = usual + titled
        words = list(dict.fromkeys(listed[index] for index in np.argsort(ranks, kind="stable")))
        rank = np.arange(len(words))
        return with_typos(rng, words, (rank + 3.0) ** -1.1 / (1 + rank / 5000))

    def _wordings(self, rng: np.random.Generator) -> Iterator[list[str]]:
        for code, kind in product(self._codes, Mention):
            templates = language()["mentions"][kind.name.lower()]
            count, share = WORDINGS[kind]
            sentences = []
            for chances in rng.random((count, len(code.words) + 1)).tolist():
                template = templates[int(chances.pop() * len(templates))]
                limit = max(share, min(chances))
                kept = [w for w, c in zip(code.words, chances, strict=True) if c <= limit]
                sentences.append(f"{template.format(' '.join(kept))} ")
            yield sentences


def coded_topics(rng: np.random.Generator, coding: Coding) -> Topics:
    """Most of each admission's codes, and some of other admissions', so no model is perfect."""
    spoken = np.flatnonzero(rng.random(len(coding.stay)) >= SILENT_SHARE)
    decoyed = np.flatnonzero(rng.random(len(coding.stay)) < DECOYS_PER_CODE)
    stay = coding.stay[np.append(spoken, decoyed)]
    code = np.append(coding.code[spoken], rng.choice(coding.code, len(decoyed)))
    decoys = rng.choice(list(DECOYS), len(decoyed), p=list(DECOYS.values()))
    kind = np.append(np.full(len(spoken), Mention.AFFIRMED), decoys)
    rate = SENTENCES_PER_CODE * rng.gamma(2, 0.5, len(stay))
    rate[len(spoken) :] *= 0.4
    order = np.argsort(stay, kind="stable")
    return Topics(stay[order], code[order], kind[order], rate[order], np.zeros(len(stay), bool))
