"""Tokenising written plainly, with regular expressions and NLTK."""

import unicodedata

import regex
from nltk.stem.porter import PorterStemmer

from icdbench.text.terms import lemma

NOISE = regex.compile(
    r"\[\*\*[^\[\]]*\*\*\]"
    r'|(?a:\b)(?i:https?://|ftp://|www\.)[^ \t\n\f\r\p{Z}<>"\[\]]*'
    r"|[0-9A-Za-z_\xc0-\u1fff-]+\.(?i:png|jpg|jpeg|gif|bmp|tif|tiff|svg|webp|dcm)(?![0-9A-Za-z_])"
)
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
PORTER = PorterStemmer()


def words(text, stop_words=()):
    runs = WORD.findall(NOISE.sub(" ", text).casefold())
    composed = [unicodedata.normalize("NFC", run) for run in runs if len(run) <= 100]
    return [word for word in composed if word not in stop_words]


def terms(text, stop_words=()):
    return [lemma(PORTER.stem(word)) for word in words(text, stop_words)]
