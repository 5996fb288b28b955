"""Texts in, a `Corpus` out."""

import numpy as np
import pyarrow.compute as pc

from icdbench.text.batches import Texts, text_batches
from icdbench.text.corpus import Corpus
from icdbench.text.settings import TextSettings
from icdbench.text.terms import stop_words, terms_of
from icdbench.text.words import Vocabulary

# Arrow runs this with RE2, which does not backtrack. A marker holds no bracket, so one that is
# never closed cannot swallow the text up to the next.
_MARKER = r"\[\*\*[^\[\]]*\*\*\]"
_URL = r'\b(?i:https?://|ftp://|www\.)[^\s\pZ<>"\[\]]*'
_FILE_NAME = r"[\w\x{c0}-\x{1fff}-]+"  # the range holds the alphabets; \pL is slow to compile
_IMAGE_FILE = _FILE_NAME + r"\.(?i:png|jpe?g|gif|bmp|tiff?|svg|webp|dcm)\b"
_NOISE = "|".join([_MARKER, _URL, _IMAGE_FILE])


def tokenise(texts: Texts, settings: TextSettings | None = None) -> Corpus:
    """Turn texts into word ids.

    De-identification markers (``[** ... **]`` and ``___``), URLs and image file names are removed
    whole. A word is then a case-folded run of 1 to 100 letters and digits, in any script; longer
    runs and stop words are dropped.

    Parameters
    ----------
    texts
        One string per document: a list, a pandas column or an Arrow array. A missing text counts
        as empty.
    settings
        The stop list, stemming and lemmatising. By default NLTK's list, and both.

    Returns
    -------
    Corpus
        One row per text.
    """
    settings = settings or TextSettings()
    vocabulary = Vocabulary(stop_words(settings.stop_words))
    ids = bytearray()  # grows in place, where joining the batches would need twice the memory
    lengths = [np.zeros(1, np.int64)]
    for batch in text_batches(texts):
        cleaned = pc.replace_substring_regex(batch, _NOISE, " ")
        batch_ids, batch_lengths = vocabulary.encode(cleaned)
        ids += batch_ids.data
        lengths.append(batch_lengths)
    offsets = np.cumsum(np.concatenate(lengths))

    word_terms = terms_of(vocabulary.words, settings)
    terms = sorted(set(word_terms))
    term_ids = {term: number for number, term in enumerate(terms)}
    return Corpus(
        ids=np.frombuffer(ids, np.int32),
        starts=offsets[:-1],
        ends=offsets[1:],
        words=vocabulary.words,
        terms=terms,
        term_of=np.fromiter(map(term_ids.__getitem__, word_terms), np.int32),
    )


def as_corpus(X: Corpus | Texts, settings: TextSettings | None = None) -> Corpus:
    """Tokenise texts, unless they are tokenised already.

    Parameters
    ----------
    X
        A `Corpus`, which is returned as it is, or one string per document.
    settings
        As in `tokenise`.
    """
    return X if isinstance(X, Corpus) else tokenise(X, settings)
