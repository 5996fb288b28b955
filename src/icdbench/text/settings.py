"""The ``[text]`` section of a suite."""

from typing import Literal

from icdbench.settings import Settings


class TextSettings(Settings):
    """How words become terms.

    Attributes
    ----------
    stop_words
        The stop list to drop: NLTK's 179 English words, gensim's 337, a Spanish one, or none.
    stem
        Apply NLTK's Porter stemmer or, for ``spanish``, its Snowball stemmer for Spanish.
    lemmatise
        Apply WordNet's noun lemmatiser, after the stemmer.
    """

    stop_words: Literal["nltk", "gensim", "spanish", "none"] = "nltk"
    stem: bool | Literal["spanish"] = True
    lemmatise: bool = True


SPANISH = TextSettings(stop_words="spanish", stem="spanish", lemmatise=False)
