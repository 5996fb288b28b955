"""Text to a count matrix with CountVectorizer and a memoised NLTK stemmer."""

import re
from functools import cache

import numpy as np
from nltk.stem.porter import PorterStemmer
from sklearn.feature_extraction.text import CountVectorizer

from icdbench.text.terms import lemma, stop_words  # NLTK's own need a download

MARKER = re.compile(r"\[\*\*.*?\*\*\]")
URL = re.compile(r'\b(?:https?://|ftp://|www\.)[^\s<>"\[\]]*')
IMAGE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|bmp|tiff?|svg|webp|dcm)\b")
IMAGE_FILE = re.compile(r"[\w-]+" + IMAGE_ENDING.pattern)
WORD = re.compile(r"[^\W_]+")


def count_vectorizer(texts):
    porter, stop = PorterStemmer(), stop_words("nltk")
    term = cache(lambda word: lemma(porter.stem(word)))

    def analyse(text):
        text = MARKER.sub(" ", text.casefold())
        # The two slow patterns run only on a note that needs them.
        if "://" in text or "www." in text:
            text = URL.sub(" ", text)
        if IMAGE_ENDING.search(text):
            text = IMAGE_FILE.sub(" ", text)
        return [term(word) for word in WORD.findall(text) if word not in stop]

    vectorizer = CountVectorizer(analyzer=analyse, dtype=np.float32)
    return vectorizer.fit_transform(texts), vectorizer.get_feature_names_out().tolist()
