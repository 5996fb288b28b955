import numpy as np
import pytest
from nltk.stem.snowball import SpanishStemmer

from icdbench.text.cues import find_scopes
from icdbench.text.cuts import AFFIRMED, FAMILY, HISTORY, NEGATED, CueRules, Cuts, find_cuts
from icdbench.text.phrases import Phrases, pieces, read_phrases
from icdbench.text.settings import SPANISH
from icdbench.text.spanish import read_either_language
from icdbench.text.tokenise import tokenise

TEXTS = ["No fever, has gout. Mother had asthma.", "", "Gout again. History of stroke", "Cough"]


def status_of(word, text):
    cuts = find_cuts([text], CueRules())
    return next(
        s for piece, s in zip(pieces([text], cuts), cuts.status, strict=True) if word in piece
    )


@pytest.mark.parametrize(
    ("text", "word", "status"),
    [
        ("El paciente no presenta fiebre ni tos.", "tos", NEGATED),
        ("Abdomen blando, sin masas, megalias ni hernias.", "megalias", NEGATED),
        ("Niega disnea pero refiere dolor en el pecho.", "dolor", AFFIRMED),
        ("Sin alergias, acude por fiebre de tres días.", "fiebre", AFFIRMED),
        ("La serología de hepatitis fue negativa.", "hepatitis", NEGATED),
        ("No se puede descartar una neumonía.", "neumonía", AFFIRMED),
        ("Se diagnostica de linfoma no Hodgkin en el bazo.", "Hodgkin", AFFIRMED),
        ("Su madre falleció por cáncer de mama.", "cáncer", FAMILY),
        ("Varón con antecedentes de tuberculosis.", "tuberculosis", HISTORY),
    ],
)
def test_spanish_cues(text, word, status):
    assert status_of(word, text) == status


def test_each_paragraph_of_a_bilingual_note_gets_its_own_cues():
    spanish = "El paciente acude por dolor de cabeza y no presenta fiebre. " * 8
    english = "The patient is here with a headache and denies cough. " * 8
    text = f"{spanish}\n\n{english}"
    assert status_of("fiebre", text) == status_of("cough", text) == NEGATED
    assert read_either_language(english)[1] == find_scopes(english)


def test_spanish_terms_are_nltks_stems_without_stop_words():
    terms = tokenise(["Los dolores de la paciente"], SPANISH).term_lists()[0]
    assert terms == [SpanishStemmer().stem(word) for word in ("dolores", "paciente")]


@pytest.mark.parametrize("rows", [[2, 0], [3, 3, 1], []])
def test_phrases_that_are_taken_equal_those_read_alone(rows):
    parts = [find_cuts(part, CueRules()) for part in (TEXTS[:1], [], TEXTS[1:])]
    taken = Phrases.of(TEXTS, Cuts.joined(parts)).take(np.array(rows, int))
    alone = read_phrases([TEXTS[row] for row in rows], CueRules())
    assert (taken.corpus.words, taken.corpus.terms) == (alone.corpus.words, alone.corpus.terms)
    assert list(taken.corpus.term_lists()) == list(alone.corpus.term_lists())
    for name in ("status", "sentence", "document"):
        assert np.array_equal(getattr(taken, name), getattr(alone, name))
