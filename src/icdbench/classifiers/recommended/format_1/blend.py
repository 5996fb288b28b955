"""Two ridge regressions and the best title matches, blended by each label's own slopes."""

from typing import Any

import numpy as np
from scipy.special import expit

from icdbench.classifiers.recommended.format_1.explanation import title_phrases
from icdbench.classifiers.recommended.format_1.matching import TitleIndex
from icdbench.classifiers.recommended.locating import place_of, word_weights
from icdbench.classifiers.recommended.mentions import find_mentions
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.views import View, keyword_view, topic_view
from icdbench.text.batches import Texts
from icdbench.text.cuts import CueRules
from icdbench.text.phrases import Phrases, read_phrases

_RIDGES = ("keywords_", "topic_")


class FirstBlend:
    """A model in its stored `state`, which was fitted with these `switches`."""

    def __init__(self, state: dict[str, Any], switches: Switches) -> None:
        self.state, self.switches = state, switches
        self.n_labels = len(state["slopes_"])
        self.rules = CueRules(state["rules_version_"], switches.cues)
        self.titles = TitleIndex._make(state[f"title_index_.{name}"] for name in TitleIndex._fields)

    def probabilities(self, texts: Texts) -> np.ndarray:
        """Texts × labels."""
        phrases, state = read_phrases(texts, self.rules), self.state
        kinds = [
            view.present @ (view.features @ state[f"{name}.weights"]) + state[f"{name}.intercepts"]
            for name, view in zip(_RIDGES, self._views(phrases), strict=True)
        ]
        kinds += list(self.titles.best_matches(phrases, self.n_labels).transpose(1, 0, 2))
        tokens = np.bincount(phrases.document, phrases.corpus.lengths, phrases.n_documents)
        kinds.append(np.broadcast_to(np.log1p(tokens, dtype=np.float32)[:, None], kinds[0].shape))
        evidence = np.stack([kind.T for kind in kinds], axis=-1)
        return expit(np.einsum("ldk,lk->dl", evidence, state["slopes_"]) + state["intercepts_"])

    def explain(self, text: str, label: int) -> dict[str, float]:
        """What each word, and each phrase that best matches a title, adds to the log odds."""
        phrases = read_phrases([text], self.rules)
        slopes = self.state["slopes_"][label]
        per_term = np.zeros(len(phrases.corpus.terms))
        for name, view, slope in zip(_RIDGES, self._views(phrases), slopes, strict=False):
            per_term += slope * view.term_effects(self.state[f"{name}.weights"][:, label])
        weights = word_weights(text, phrases.corpus, per_term)
        for status, phrase, match in title_phrases(text, self.rules, phrases, self.titles, label):
            added = float(slopes[len(_RIDGES) + status] * match)
            weights[phrase] = weights.get(phrase, 0.0) + added
        return weights

    def spans(self, texts: list[str], rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Pairs × 2: the characters of the word or phrase that adds most to each pair, or -1."""
        spans = np.full((len(rows), 2), -1, np.int64)
        for pair, (row, label) in enumerate(zip(rows, labels, strict=True)):
            weights = self.explain(texts[row], label)
            if weights and max(weights.values()) > 0:
                spans[pair] = place_of(texts[row], max(weights, key=weights.__getitem__))
        return spans

    def _views(self, phrases: Phrases) -> tuple[View, View]:
        switches, state = self.switches, self.state
        mentions = find_mentions(
            phrases, characters=switches.characters, pairs=switches.pairs, cues=switches.cues
        )
        topic = topic_view(phrases, state["topic_.keys"], state["rarity_"])
        return keyword_view(mentions, state["keywords_.keys"]), topic
