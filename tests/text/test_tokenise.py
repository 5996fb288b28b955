import socket
import unicodedata

import nltk
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from icdbench.errors import InputError
from icdbench.text import batches, porter, terms
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import as_corpus, tokenise
from tests.text import reference

ALL_WORDS = TextSettings(stop_words="none")
FRAGMENTS = [
    *("[**", "**]", "[", "]", "___", "_", "-", ".", "/", " ", " ", "\n", "\x00", "\xa0", "—", "’"),
    *("http://", "WWW.", ".png", ".JPEG", "x", "The", "not", "Dying", "feet", "caresses", "120"),
    *("Niño", "É", "e\u0301", "\u0301", "ß", "ΟΔΟΣ", "心", "😀", "a" * 16, "b" * 50),
]
fragment_texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
# Python, RE2 and the regex package each know their own version of Unicode.
settled = st.characters(codec="utf-8").filter(lambda c: unicodedata.ucd_3_2_0.category(c) != "Cn")
texts = st.lists(fragment_texts | st.text(settled, max_size=30), max_size=6)


def words_of(text, settings=ALL_WORDS):
    return tokenise([text], settings).word_lists()[0]


@given(texts)
def test_equals_regular_expressions_and_nltk(notes):
    corpus = tokenise(notes)
    stop = terms.stop_words("nltk")
    assert list(corpus.word_lists()) == [reference.words(note, stop) for note in notes]
    assert list(corpus.term_lists()) == [reference.terms(note, stop) for note in notes]
    assert corpus.terms == sorted(set(corpus.terms))
    assert len(corpus.words) == len(set(corpus.words))


@pytest.mark.parametrize("folder", ["text_files", "text_files_en"])
def test_real_spanish_and_english_cases(codiesp, folder):
    notes = [path.read_text("utf-8") for path in sorted(codiesp.glob(f"*/dev/{folder}/*.txt"))[:60]]
    assert len(notes) == 60
    assert list(tokenise(notes, ALL_WORDS).term_lists()) == list(map(reference.terms, notes))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. [**Last Name (STitle) 12**] on [**2101-3-4**]called", "dr on called"),
        ("seen at [**Hospital1\n18**] today", "seen at today"),
        ("Mr. ___ is a___year old", "mr is a year old"),
        ("see scanImage.png, riñón.gif chest_x-ray2.JPG. Done", "see done"),
        ("clear.Gift given", "clear gift given"),
        ("at https://example.org/a?b=1 or www.example.org now", "at or now"),
        ("http://[**URL 3**] sent", "sent"),
        ("BP:120/80,s/p CT;vit K", "bp 120 80 s p ct vit k"),
        ("¿AÑOS? Varón—«riñón» 38°C", "años varón riñón 38 c"),
        ("varo\u0301n", "varón"),
        ("[** never closed, sepsis [**Name**] noted", "never closed sepsis noted"),
    ],
)
def test_examples(text, expected):
    assert words_of(text) == expected.split()


def test_stop_lists():
    text = "no thick sputum in the back"
    assert words_of(text, TextSettings()) == ["thick", "sputum", "back"]
    assert words_of(text, TextSettings(stop_words="gensim")) == ["sputum"]


@pytest.mark.parametrize(
    ("stem", "lemmatise", "expected"),
    [
        (True, True, "foot arteri"),
        (True, False, "feet arteri"),
        (False, True, "foot artery"),
        (False, False, "feet arteries"),
    ],
)
def test_stemming_and_lemmatising_are_separate(stem, lemmatise, expected):
    corpus = tokenise(["feet arteries"], TextSettings(stem=stem, lemmatise=lemmatise))
    assert corpus.term_lists()[0] == expected.split()


@pytest.mark.parametrize("letter", "xñ")
def test_words_end_at_a_hundred_characters(letter):
    assert words_of(f"{letter * 100} {letter * 101} b") == [letter * 100, "b"]


@pytest.mark.parametrize("unit", ["A", "é", "\u0301\u0316", "[**", "[** _", "-", "www.", "a.png."])
def test_a_megabyte_of_garbage_leaves_the_rest_of_the_note(unit):
    assert words_of(f"before {unit * (10**6 // len(unit))} after") == ["before", "after"]


def test_long_words_with_the_same_ending_stay_apart():
    ending = "cardiomyopathies"
    notes = [f"{ending} a{ending} b{ending} {ending}"]
    assert tokenise(notes).word_lists()[0] == notes[0].split()


def test_more_words_than_the_scan_remembers():
    numbers = [str(number) for number in range(300_000)]
    corpus = tokenise([" ".join(numbers)] * 2)
    assert corpus.words == numbers
    assert np.array_equal(corpus.ids, np.tile(np.arange(300_000), 2))


NOTES = ["skip", "chest pain", None, "", "Niño febrile", "pain again"]


@pytest.mark.parametrize(
    "column",
    [
        NOTES[1:],
        tuple(NOTES[1:]),
        np.array(NOTES[1:], dtype=object),
        pd.Series(NOTES)[1:],
        pa.array(NOTES)[1:],
        pa.array(NOTES, pa.large_string())[1:],
        pa.array(NOTES).dictionary_encode()[1:],
        pa.chunked_array([NOTES[:2], [], NOTES[2:]], pa.string())[1:],
    ],
)
@pytest.mark.parametrize("batch_bytes", [1, 15, 2**24])
def test_any_container_in_any_batches(column, batch_bytes, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", batch_bytes)
    expected = [["chest", "pain"], [], [], ["niño", "febrile"], ["pain"]]
    assert list(tokenise(column).word_lists()) == expected


@pytest.mark.parametrize(
    "bad",
    [
        "secret",
        None,
        [["secret"]],
        ["secret", 3],
        ["secret\ud800"],
        pd.DataFrame({"secret": ["secret"]}),
        pa.array([1]),
    ],
    ids=lambda bad: type(bad).__name__,
)
def test_what_is_not_texts_is_refused_without_quoting_it(bad):
    with pytest.raises(InputError, match="one string per note") as error:
        tokenise(bad)
    assert "secret" not in str(error.value)


def test_as_corpus_tokenises_only_text():
    corpus = as_corpus(["the pain"], ALL_WORDS)
    assert corpus.words == ["the", "pain"]
    assert as_corpus(corpus) is corpus


def test_pitfall_a_note_that_reads_na_is_text():
    assert list(tokenise(["NA", "None", "nan"]).word_lists()) == [["na"], ["none"], ["nan"]]


def test_pitfall_missing_language_data(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.delattr(socket, "socket")
    for loader in (terms.stop_words, porter.memoised_stem, terms._wordnet):
        loader.cache_clear()
    assert tokenise(["The feet were swelling"]).terms == ["foot", "swell"]
