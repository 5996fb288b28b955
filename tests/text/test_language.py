import pandas as pd
import pytest

from icdbench.text.language import language_of

# Invented, and the same case in each language.
NOTES = {
    "en": "The patient is a woman of 60 who came with chest pain and has had no fever.",
    "es": "Paciente de 60 años que acude por dolor en el pecho, sin fiebre desde el lunes.",
    "pt": "Paciente de 60 anos com dor no peito há dois dias, sem febre, que não melhorou.",
    "fr": "Patiente de 60 ans admise pour une douleur dans la poitrine, sans fièvre depuis lundi.",
    "it": "Paziente di 60 anni che giunge per dolore al petto, senza febbre dopo la terapia.",
    "de": "Die Patientin wurde mit Schmerzen in der Brust aufgenommen und hat kein Fieber.",
    "nl": "Patiënte van 60 jaar met pijn op de borst, sinds maandag geen koorts.",
}
SHORTHAND = [
    "68 y/o M, LA dilated, LE edema, s/p DES x2, ET tube, Na 131, OS 20/40, de novo AF",
    "CV: SR 80s, BP 120/70. RESP: LS clr. GI: +BS. DA gtt off, 2 un PRBC, EN held, SE none",
    "Dr. De Los Santos aware. HTN, DM2, CKD3",
]


@pytest.mark.parametrize("code", NOTES)
def test_one_sentence_of_prose_is_enough(code):
    assert language_of([NOTES[code]]) == code
    assert language_of([NOTES[code].upper()]) == code


@pytest.mark.parametrize("copies", [1, 500])
def test_shorthand_is_never_taken_for_another_language(copies):
    for note in SHORTHAND:
        assert language_of([note] * copies) in ("en", None)
    assert language_of(SHORTHAND * copies) in ("en", None)


@pytest.mark.parametrize(
    "texts",
    [[], [""], [None], ["No fever."], ["Пациент жалуется на боль в груди."], ["120/80 37.5"]],
)
def test_too_little_or_unknown_text_has_no_language(texts):
    assert language_of(texts) is None


def test_the_sample_covers_the_whole_collection():
    assert language_of([NOTES["en"]] * 300 + [NOTES["es"]] * 5000) == "es"
    assert language_of([NOTES["en"]] * 3000 + [NOTES["es"]] * 3000) is None


def test_a_pandas_column_is_read_by_position():
    assert language_of(pd.Series([NOTES["es"], None], index=[7, 9])) == "es"
