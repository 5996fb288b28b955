from itertools import product
from string import ascii_lowercase

import pytest
from nltk.stem.porter import PorterStemmer

from icdbench.text import porter, terms
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise


def test_skipping_steps_never_changes_a_stem():
    endings = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]
    endings += ["ing", "ism", "ant", "ent", "ion", "ful", "iti", "ous", "ive", "ize", "ologi"]
    words = [start + ending for start in ("", "t", "generat") for ending in endings]
    suffixes = "ational enci anci izer abli alli entli eli ousli ization ation ator alism iveness"
    suffixes += " fulness aliti iviti biliti icate ative alize iciti ical ance ence able ible ement"
    words += [f"generat{a}{b}" for a in suffixes.split() for b in ("", "s", "ed", "ing", "ly")]
    words += sorted(terms._wordnet()[0])[::3]
    expected = list(map(PorterStemmer().stem, words))
    assert terms.terms_of(words, TextSettings(lemmatise=False)) == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        # What NLTK's WordNetLemmatizer returns.
        *[("feet", "foot"), ("was", "wa"), ("has", "ha"), ("ms", "m"), ("vs", "v")],
        *[("pts", "pt"), ("dies", "dy"), ("churches", "church"), ("aardwolves", "aardwolf")],
        *[("abaci", "abacus"), ("hardrock", "hardrock"), ("women", "woman"), ("s", "s")],
    ],
)
def test_lemma(word, expected):
    assert terms.lemma(word) == expected


def test_each_word_is_stemmed_once_across_calls():
    porter.memoised_stem.cache_clear()
    tokenise(["Coughing coughing wheezes", "COUGHING"])
    tokenise(["wheezes, coughing, crackles"])
    assert porter.memoised_stem.cache_info().misses == 3


def test_stop_list_sizes():
    assert [len(terms.stop_words(name)) for name in ("nltk", "gensim", "none")] == [179, 337, 0]
