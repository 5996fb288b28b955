"""Which stretches of an English note are negated, about the past, or about a relative.

The rules follow NegEx and ConText: a cue governs the text from itself to the end of its
sentence, or to a word that changes the subject. The cues are data, in ``cues.toml``.
"""

import re

from icdbench.text.cues_forms import read_forms
from icdbench.text.cues_lexicon import find_cues
from icdbench.text.cues_page import KINDS, Page, Scope, aligned_lower
from icdbench.text.cues_phrases import phrase_scopes
from icdbench.text.cues_sections import find_headings, section_scopes
from icdbench.text.english import may_be_english
from icdbench.text.sentence_spans import sentences

__all__ = ["KINDS", "Scope", "aligned_lower", "find_scopes", "sentences"]

_LETTER = re.compile(r"[^\W\d]")


def find_scopes(text: str) -> list[Scope]:
    """Find the negated, historical and family stretches of a text, in linear time.

    Parameters
    ----------
    text : str
        A note, or any part of one. The cues are English, so a text in Spanish, or plainly in
        another language, has no scopes.

    Returns
    -------
    list of Scope
        In order of their start. Scopes may overlap: "no family history of gout" has two.

    Examples
    --------
    >>> find_scopes("No fever. Has gout.")
    [Scope(start=2, end=9, kind='negated', cue='no')]
    """
    return page_scopes(Page(text)) if may_be_english(text) else []


def page_scopes(page: Page) -> list[Scope]:
    """`find_scopes`, for a `page` that is known to be English."""
    headings = find_headings(page)
    form_scopes, cues = read_forms(page, find_cues(page.words))
    scopes = form_scopes + phrase_scopes(page, cues, headings) + section_scopes(page, headings)
    return sorted(scope for scope in scopes if _LETTER.search(page.words, scope.start, scope.end))
