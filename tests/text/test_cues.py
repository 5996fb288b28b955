import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from icdbench.text.cues import find_scopes, sentences


def kinds(text, word):
    at = text.index(word)
    return {scope.kind for scope in find_scopes(text) if scope.start <= at < scope.end}


def test_pitfall_negation_covers_a_whole_list():
    text = "no chest pain, heart failure or arrhythmia"
    for finding in ("chest pain", "heart failure", "arrhythmia"):
        assert kinds(text, finding) == {"negated"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Has gout.", ""),
        ("DENIES GOUT", "negated"),
        ("No fever. Gout is active.", ""),
        ("No fever but gout flared.", ""),
        ("No fever; gout flared.", ""),
        ("No fever, cough or rash, known gout.", ""),
        ("No fever or chills, nausea, gout.", "negated"),
        ("Gout, lupus and sepsis were ruled out.", "negated"),
        ("She was ruled out for gout.", "negated"),
        ("Gout cannot be ruled out.", ""),
        ("Gout has not been excluded.", ""),
        ("This does not rule out gout.", ""),
        ("The gout did not present a problem.", ""),
        ("No change in gout.", ""),
        ("Gram-negative rods and gout.", ""),
        ("Gout, troponin negative.", ""),
        ("Fever, gout: negative", "negated"),
        ("Notable gout, nose normal.", ""),
        ("No E. coli or gout.", "negated"),
        ("h/o asthma, gout and anaemia", "history"),
        ("Gout 10 years ago.", "history"),
        ("A 3-day history of gout.", ""),
        ("History of asthma, who presents with gout.", ""),
        ("History of present illness: gout.", ""),
        ("No history of gout.", "negated history"),
        ("Her mother had gout.", "family"),
        ("Gout in his maternal uncle.", "family"),
        ("No family history of gout.", "negated family"),
        ("Her mother reports that the gout is worse.", ""),
        ("Brought in by his daughter with gout.", ""),
        ("Father had asthma and the patient has gout.", ""),
        ("İİİİİİİİ. No gout. Well.", "negated"),
    ],
)
def test_cues_within_a_sentence(text, expected):
    word = re.search("gout", text, re.IGNORECASE).group()
    assert kinds(text, word) == set(expected.split())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_sections_and_wrapped_lines(newline):
    text = newline.join(
        [
            "The patient walked to the clinic this morning and denies any chest",
            "Pain, palpitations or syncope.",
            "No rash",
            "Edema of both legs",
            "",
            "Past Medical History:",
            "1. Asthma.",
            "2. Gout",
            "FAMILY HISTORY",
            "",
            "Mother: stroke",
            "Diabetes on both sides.",
            "Assessment: pneumonia",
            "PMH: migraine. Wheezing since Monday.",
        ]
    )
    expected = {
        "syncope": {"negated"},
        "Edema": set(),
        "Asthma": {"history"},
        "Gout": {"history"},
        "stroke": {"family"},
        "Diabetes": {"family"},
        "pneumonia": set(),
        "migraine": {"history"},
        "Wheezing": set(),
    }
    assert {word: kinds(text, word) for word in expected} == expected


def test_sentences_keep_abbreviations_decimals_and_list_numbers():
    text = " Seen by Dr. Lee for T 38.5 today. stable\n1. Rest\n2. Fluids, e.g. water\n\nDone "
    assert [text[start:end] for start, end in sentences(text)] == [
        "Seen by Dr. Lee for T 38.5 today.",
        "stable",
        "1. Rest",
        "2. Fluids, e.g. water",
        "Done",
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["No wheeze.", "Takes 0.5 g b.i.d. for E.coli, see scan.png.", "Well"],
        ["LUNGS:,", "Clear.,", "PLAN:,", "1. Rest,", "2. Fluids"],
    ],
)
def test_sentences_of_run_together_text(expected):
    text = "".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


CUES = ["no", "No", "yes", "gout", "mother", "was negative", "PMH:", "but", "n't", "-ve", "in 1999"]
MARKS = ["[x]", "[ ]", "(-)"]
PIECES = [*CUES, *MARKS, *",.:;-+()?•\n\r  İ"]


@settings(max_examples=500)
@given(
    st.builds(
        str.join,
        st.sampled_from(["", " "]),
        st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=4),
    )
)
def test_sentences_lose_nothing_and_scopes_lie_in_the_text(text):
    kept = "".join(text[start:end] for start, end in sentences(text))
    assert "".join(kept.split()) == "".join(text.split())
    assert all(0 <= scope.start < scope.end <= len(text) for scope in find_scopes(text))


@pytest.mark.parametrize("unit", ["no gout ", "gout was negative ", "PMH: gout "])
def test_scopes_of_an_unpunctuated_note_total_a_multiple_of_its_length(unit):
    text = unit * 3000
    assert 0 < sum(scope.end - scope.start for scope in find_scopes(text)) <= 2 * len(text)


def test_the_six_excerpts_of_the_2021_paper(shared):
    paper = (shared / "papers" / "zhan2021.txt").read_text("utf-8")
    excerpts = re.findall(r'^I\d\d\t"(.+)"\t', paper, re.MULTILINE)
    found = [kinds(text, "ischemia" if "ischemia" in text else "fib") for text in excerpts]
    # The paper's causes are: negation, none, none, none, history, history. It counts the second
    # as a true code in spite of its cue, and the last is history only by implication.
    assert found == [{"negated"}, {"history"}, set(), set(), {"history"}, set()]
