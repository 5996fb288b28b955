"""Which language a collection of notes is in, from its most common words."""

import re
from collections import Counter
from collections.abc import Sequence

# Each list leaves out words that English notes use, shorthand included: "LA" (left atrium), "LE",
# "ET", "DES", "Na", "OS", "y/o", "no", "son", "die". A word may count for several languages.
_COMMON_WORDS = {
    "en": """
        the and of with to for is were be been has had have he she his her it that this from at
        on by not but or which who after without there they are denies patient history pain left
        right today well given continue noted
        """,
    "es": """
        de el los las del que con por para una un se en es su sus lo como sin fue tras pero muy
        hasta desde sobre entre este esta era hay años días paciente presenta refiere niega dolor
        fiebre tratamiento antecedentes izquierdo izquierda derecho derecha
        """,
    "pt": """
        de do da dos das que com por para uma um se em não foi sem após ao aos pelo pela seu sua
        como entre este esta há são nas anos dias paciente apresenta refere nega dor febre
        tratamento antecedentes esquerdo esquerda direito direita
        """,
    "fr": """
        de les du une un est dans pour avec sur qui que pas il elle au aux sans été ne en ce cette
        sont mais après depuis chez à ans jours patiente douleur fièvre traitement gauche droite
        """,
    "it": """
        di il che con una un del della dei delle nel nella alla dal dalla è gli sono senza dopo
        anche si sul sulla anni giorni paziente presenta dolore febbre terapia sinistra destra
        """,
    "de": """
        der und das mit von bei ist nicht ein eine einer eines einem dem den zu zur zum auf für
        nach wurde wurden sich keine kein ohne sowie aus oder seit patientin schmerzen rechts
        """,
    "nl": """
        de het een van en met voor niet geen op bij zijn werd dat te aan naar ook er wordt heeft
        zonder sinds patiënt patiënte pijn koorts rechts
        """,
}
COMMON_WORDS = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}

WORD = re.compile(r"[^\W\d_]+")

_TEXTS_READ = 200
_CHARACTERS_READ = 1200
_FEWEST_DISTINCT = 3  # so that one name, however often it occurs, decides nothing
_ABBREVIATION_LETTERS = 2  # shorthand has so many words this short that some match by chance
_LEAST_SHARE = 0.08  # of all words; prose has 0.25 or more
_LEAD = 2  # times as many words as any other language has


def language_of(texts: Sequence[str]) -> str | None:
    """Tell the language of a collection of notes from a sample of them.

    Up to 200 evenly spaced texts are read, and 1,200 characters of each.

    Parameters
    ----------
    texts : sequence of str
        The notes. A missing one counts as empty.

    Returns
    -------
    str or None
        "en", "es", "pt", "fr", "it", "de" or "nl". None if the language cannot be told: there is
        too little text, or it is shorthand, an even mix of languages or some other language.

    Examples
    --------
    >>> language_of(["El paciente acude por dolor de cabeza y fiebre."])
    'es'
    >>> language_of(["CHF, s/p CABG"]) is None
    True
    """
    listed = list(texts)  # by position, even for a pandas column with its own index
    n_read = min(len(listed), _TEXTS_READ)
    counts: Counter[str] = Counter()
    for i in range(n_read):
        text = listed[i * len(listed) // n_read]
        if isinstance(text, str):
            counts.update(WORD.findall(excerpt(text, _CHARACTERS_READ).lower()))

    found = {code: words & counts.keys() for code, words in COMMON_WORDS.items()}
    best = max(found, key=lambda code: _total(counts, found[code]))
    if sum(len(word) > _ABBREVIATION_LETTERS for word in found[best]) < _FEWEST_DISTINCT:
        return None
    if _total(counts, found[best]) < _LEAST_SHARE * counts.total():
        return None
    for rival in found.keys() - {best}:
        # Words that the two languages share say nothing about which it is.
        own, rivals = found[best] - found[rival], found[rival] - found[best]
        if _total(counts, own) <= _LEAD * _total(counts, rivals):
            return None
    return best


def excerpt(text: str, size: int) -> str:
    """About `size` characters from the middle of a text, away from its letterhead and signature."""
    start = max(0, (len(text) - size) // 2)
    return text[start : start + size]


def _total(counts: Counter[str], words: frozenset[str] | set[str]) -> int:
    return sum(counts[word] for word in words)
