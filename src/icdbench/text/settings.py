"""The ``[text]`` section of a suite."""

from typing import Literal

from icdbench.settings import Settings


class TextSettings(Settings):
    """How words become terms.

    Attributes
    ----------
    stop_words
        The English stop list to drop: NLTK's 179 words, gensim's 337, or none.
    stem
        Apply NLTK's Porter stemmer.
    lemmatise
        Apply WordNet's noun lemmatiser, after the stemmer.
    """

    stop_words: Literal["nltk", "gensim", "none"] = "nltk"
    stem: bool = True
    lemmatise: bool = True
