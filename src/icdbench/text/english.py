"""Whether English cues apply to a text, which may be as short as "No fever"."""

import re

from icdbench.text.language import COMMON_WORDS, WORD, excerpt, language_of
from icdbench.text.terms import is_english_noun

_CHARACTERS_READ = 400
_PLAINLY_ENGLISH = 4  # distinct common words

# Words of short Spanish notes that their spelling does not give away.
_SPANISH_CLINICAL = """
    alergia alergias aprecia aprecian asma astenia bebe cambios cefalea cianosis conoce datos
    diarrea disfagia disnea disuria dolores duele edemas embarazo epoc estan existe existen familia
    fractura fracturas fuma habitos hallazgos han hijos hipertension hta ictericia infarto itu itus
    lesiones madre mareo mareos masa masas megalias nauseas neumonia nodulos observa observan otras
    otros padece padre palpa palpan precisa puede ramc recibe requiere ruidos sangre signos sintomas
    soplo soplos tenia tiene tienen tolera toma tos ulceras vih visibles vomito vomitos
"""
_SPANISH = COMMON_WORDS["es"].union(_SPANISH_CLINICAL.split(), ["la", "ni", "al"])
_SPANISH_LETTER = re.compile("[áéíóúñ]")
_SPANISH_ENDING = re.compile(
    r"\w\w(?:cion|[cs]iones|dad|dades|mientos?|mente|patias?|megalias?|[ae]ncias?|[ae]ntes?|dora?"
    r"|(?:ad|id|os|ic|iv|ari|ori|ect)[oa]s?|os|ales|ares|ores|aba|aban|aron)\Z"
)
# Letters and endings that Spanish words do not have.
_ENGLISH_SPELLING = re.compile(r"[kw]|[tpsg]h|y[^aeiou]|([bdfgmpstz])\1|(?:[tghmpcfy]|ed)\Z")
_SHARED_ENDING = re.compile(r"(?:[ao]s?|[aeo]l|[ao]r|is|es|en|us|ble|[sx]ion)\Z")
_BORROWED_WORDS = """
    aeruginosa areata barré bifida café lyrica ménière nervosa nodosa novo pointes sézary torsades
"""
_BORROWED = frozenset(_BORROWED_WORDS.split())
_ABBREVIATION_LETTERS = 3


def may_be_english(text: str) -> bool:
    """False for a text in Spanish, however short, and for prose in other known languages.

    A text that is the same in both, such as "No edema", counts as English.
    """
    sample = excerpt(text, _CHARACTERS_READ)
    words = set(WORD.findall(sample.lower()))
    if len(words & COMMON_WORDS["en"]) >= _PLAINLY_ENGLISH + len(words & _SPANISH):
        return True
    language = language_of([text])
    if language is not None:
        return language == "en"
    votes = sample.count("¿") + sample.count("¡") + sample.count(" y ")
    if sample.isupper():
        sample = sample.lower()  # so that its words are not taken for names
    for position, word in enumerate(WORD.findall(sample)):
        votes += _vote(word, is_name=position > 0 and not word.islower())
    return votes <= 0


def _vote(spelt: str, *, is_name: bool) -> int:
    """1 for a word that looks Spanish, -1 for one that looks English, and otherwise 0."""
    word = spelt.lower()
    if word in COMMON_WORDS["en"] or word in _BORROWED:
        return -1
    if word in _SPANISH:
        return 0 if is_name and len(word) < _ABBREVIATION_LETTERS else 1
    if len(word) <= _ABBREVIATION_LETTERS:
        return 0
    if _SPANISH_LETTER.search(word):
        return 0 if is_name and not word.endswith("ión") else 1
    if _ENGLISH_SPELLING.search(word):
        return -1
    if is_english_noun(word):
        return 0 if _SHARED_ENDING.search(word) else -1
    return 1 if _SPANISH_ENDING.search(word) and not is_name else 0
