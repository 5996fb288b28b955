"""Both stages, fitted: scores notes, and says why."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from icdbench.classifiers.many_labels.panels import in_threads
from icdbench.classifiers.recommended.blend import WORDINGS
from icdbench.classifiers.recommended.dictionary import Meanings
from icdbench.classifiers.recommended.first_stage import Documents, FirstStage
from icdbench.classifiers.recommended.locating import match_offsets, term_offsets, word_weights
from icdbench.classifiers.recommended.ranker import Ranker
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.word_scores import Vocabulary
from icdbench.text.batches import Texts
from icdbench.text.cuts import CueRules
from icdbench.text.phrases import Phrases, read_phrases
from icdbench.wordings.reading import Reading


@dataclass(frozen=True, repr=False)
class Scorer:
    """Everything that scoring needs. `curves` are as `FirstStage.evidence` takes them."""

    switches: Switches
    rules_version: int
    vocabulary: Vocabulary
    stage: FirstStage
    curves: np.ndarray
    ranker: Ranker

    @property
    def n_labels(self) -> int:
        """The columns of the scores."""
        return len(self.stage.counts)

    def probabilities(self, texts: Texts) -> np.ndarray:
        """Texts × labels, as float32."""
        documents, meanings = self._prepared(self._read(texts))
        rows = np.arange(len(documents.reading.lengths))
        scores = np.empty((len(rows), self.n_labels), np.float32)

        def score(part: slice) -> None:
            evidence = self.stage.evidence(documents, rows[part], meanings, self.curves)
            expit(self.ranker.of_block(evidence).clip(-30, 15), out=scores[part])

        in_threads(score, documents.reading.blocks(rows, self.n_labels))
        return scores

    def spans(self, texts: list[str], rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Pairs × 2: the characters of each pair's best wording or, failing that, word; or -1."""
        phrases = self._read(texts)
        reading, every = Reading.of(phrases), np.arange(len(texts))
        meanings = self.stage.dictionary.look_up(reading, self.switches.variants)
        spans = np.full((len(rows), 2), -1, np.int64)
        for part in reading.blocks(every, self.n_labels):
            matches, pooled = self.stage.matched(reading, every[part], meanings)
            pairs = np.flatnonzero((rows >= part.start) & (rows < part.stop))
            best = pooled.best_match(rows[pairs] - part.start, labels[pairs])
            pairs, best = pairs[best >= 0], best[best >= 0]
            spans[pairs] = match_offsets(texts, reading, rows[pairs], matches[best])
        left = np.flatnonzero((spans[:, 0] < 0) & (self.stage.columns[labels] >= 0))
        if len(left) and self.stage.word_weights:
            view = self.vocabulary.views(phrases, self.switches)[-1]
            coefficients = self.stage.word_weights[-1].coefficients
            terms = view.strongest_terms(coefficients, rows[left], self.stage.columns[labels[left]])
            spans[left] = term_offsets(texts, phrases, rows[left], terms)
        return spans

    def explain(self, text: str, label: int) -> dict[str, float]:
        """What the best match of a wording, and each word, add to a label's log odds."""
        phrases = self._read([text])
        documents, meanings = self._prepared(phrases)
        first, asked = np.zeros(1, np.int64), np.array([label])
        evidence = self.stage.evidence(documents, first, meanings, self.curves)
        # The pair as it is, without its wordings, and without its words as well.
        features = evidence.features(first, asked).repeat(3, axis=0)
        features[1:, :WORDINGS] = 0
        views, column = len(self.curves), self.stage.columns[label]
        per_term = np.zeros(len(phrases.corpus.terms))
        if views and column >= 0:
            blank = self.stage.evidence(
                self._prepared(self._read([""]))[0], first, meanings, self.curves
            )
            features[2, -views:] = blank.word_scores[:, 0, column]
            per_term = self._term_effects(phrases, column)
        whole, of_words, of_nothing = self.ranker.of_pairs(features)

        # The words' margins are bent into log odds, so what is left over is shared out among them.
        size = np.abs(per_term)
        if size.sum():
            per_term += (of_words - of_nothing - per_term.sum()) * size / size.sum()
        weights = word_weights(text, phrases.corpus, per_term)
        best = evidence.pooled.best_match(first, asked)
        found = match_offsets(
            [text], documents.reading, first[best >= 0], evidence.matches[best[best >= 0]]
        )
        for start, end in found[found[:, 0] >= 0]:
            weights[text[start:end]] = weights.get(text[start:end], 0.0) + float(whole - of_words)
        return weights

    def _term_effects(self, phrases: Phrases, column: int) -> np.ndarray:
        """What each term adds to the log odds, to a first approximation."""
        views = self.vocabulary.views(phrases, self.switches)
        label, slopes = self.stage.fitted[column], self.ranker.slopes[-1 - len(views) : -1]
        effects = np.zeros(len(phrases.corpus.terms))
        for number, (view, weights) in enumerate(zip(views, self.stage.word_weights, strict=True)):
            slope = max(slopes[number], 0.01) * self.curves[number, label, 1:].mean()
            effects += slope * view.term_effects(weights.coefficients[[column]].toarray()[0])
        return effects

    def _read(self, texts: Texts) -> Phrases:
        return read_phrases(texts, CueRules(self.rules_version, self.switches.cues))

    def _prepared(self, phrases: Phrases) -> tuple[Documents, Meanings]:
        documents = prepare(phrases, self.vocabulary, self.switches)
        return documents, self.stage.dictionary.look_up(documents.reading, self.switches.variants)


def prepare(phrases: Phrases, vocabulary: Vocabulary, switches: Switches) -> Documents:
    """Phrases in the forms that the first stage reads."""
    matrices = [view.matrix() for view in vocabulary.views(phrases, switches)]
    return Documents(Reading.of(phrases), matrices)
