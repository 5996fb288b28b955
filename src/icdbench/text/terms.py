"""Stop lists, the stemmers and the WordNet noun lemmatiser."""

import gzip
from functools import cache
from importlib.resources import files

from icdbench.text.settings import TextSettings

_LISTS = files("icdbench.text") / "wordlists"
_PLURALS = {
    "s": "",
    "ses": "s",
    "ves": "f",
    "xes": "x",
    "zes": "z",
    "ches": "ch",
    "shes": "sh",
    "men": "man",
    "ies": "y",
}


@cache
def stop_words(name: str) -> frozenset[str]:
    """The stop list that `TextSettings.stop_words` names."""
    if name == "nltk":
        return frozenset((_LISTS / "nltk_stopwords_english_179.txt").read_text("utf-8").split())
    if name == "spanish":
        return frozenset((_LISTS / "spanish_stop_words.txt").read_text("utf-8").split())
    if name == "gensim":
        from gensim.parsing.preprocessing import STOPWORDS

        return frozenset(STOPWORDS)
    return frozenset()


def terms_of(words: list[str], settings: TextSettings) -> list[str]:
    """The term of each word.

    Parameters
    ----------
    words
        In lower case.
    settings
        Whether to stem, and whether to lemmatise.
    """
    if settings.stem == "spanish":
        from nltk.stem.snowball import SpanishStemmer

        words = list(map(SpanishStemmer().stem, words))
    elif settings.stem:
        from icdbench.text.porter import stems

        words = stems(words)
    if settings.lemmatise:
        words = [lemma(word) for word in words]
    return words


def lemma(word: str) -> str:
    """The shortest WordNet noun that `word` is a form of, or else `word`."""
    nouns, irregular = _wordnet()
    if word in irregular:
        bases = irregular[word]
    elif word.endswith(("s", "men")):
        bases = [word[: -len(old)] + new for old, new in _PLURALS.items() if word.endswith(old)]
    else:
        return word
    forms = [word, *bases]
    return min((form for form in forms if form in nouns), key=len, default=word)


def is_english_noun(word: str) -> bool:
    """Whether WordNet has a lower-case word as a noun, singular or plural."""
    nouns, _ = _wordnet()
    return lemma(word) in nouns


@cache
def _wordnet() -> tuple[frozenset[str], dict[str, list[str]]]:
    nouns = gzip.decompress((_LISTS / "wordnet30_nouns.txt.gz").read_bytes()).decode().split()
    lines = (_LISTS / "wordnet30_noun_exceptions.txt").read_text("utf-8").splitlines()
    irregular = {}
    for line in lines:
        form, _, bases = line.partition(" ")
        irregular[form] = bases.split()
    return frozenset(nouns), irregular
