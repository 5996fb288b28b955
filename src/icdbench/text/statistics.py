"""The size of a collection of notes."""

import pyarrow.compute as pc

from icdbench.text.batches import Texts, text_batches
from icdbench.text.words import Vocabulary

# A sentence's last letter or digit, and what follows it up to the break.
_SENTENCE_END = r"""[\pL\pN][^\pL\pN]*?(?:[.!?]["')\]]*\s|\n\s*\n|$)"""


def corpus_statistics(texts: Texts) -> dict[str, int]:
    """Count the notes, sentences, words and unique words of raw text.

    Words are split and case-folded as in `tokenise`, but stop words and markers count, and nothing
    is stemmed. A sentence ends at ``.``, ``!`` or ``?`` before white space, at a blank line, or
    with the note.

    Parameters
    ----------
    texts
        One string per note.

    Returns
    -------
    dict
        ``notes``, ``sentences``, ``words`` and ``unique_words``.
    """
    vocabulary = Vocabulary()
    notes = sentences = words = 0
    for batch in text_batches(texts):
        notes += len(batch)
        sentences += pc.sum(pc.count_substring_regex(batch, _SENTENCE_END)).as_py()
        ids, _ = vocabulary.encode(batch)
        words += len(ids)
    return {"notes": notes, "sentences": sentences, "words": words, "unique_words": len(vocabulary)}
