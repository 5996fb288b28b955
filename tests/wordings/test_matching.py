import numpy as np
import pandas as pd
import pytest

from icdbench.codes.spelling import Code
from icdbench.text.cuts import CueRules
from icdbench.text.phrases import read_phrases
from icdbench.wordings.lexicon import Lexicon
from icdbench.wordings.matching import find_matches
from icdbench.wordings.official import official_wordings, roots_of, wordings_of
from icdbench.wordings.reading import Reading
from icdbench.wordings.roots import root_of, side_of
from icdbench.wordings.spellings import Spellings


def matches(names, *texts, loosely=True):
    wordings = [roots_of(name) for name in names]
    weights = pd.Series(1.0, sorted({root for roots in wordings for root in roots}))
    lexicon = Lexicon.of(wordings, range(len(names)), weights)
    reading = Reading.of(read_phrases(texts, CueRules()))
    senses = lexicon.senses(reading.roots, loosely)
    return pd.DataFrame(find_matches(lexicon, senses, reading.tokens, np.arange(len(texts))))


def coverage(name, *texts, **options):
    best = matches([name], *texts, **options).groupby("document")["coverage"].max()
    return best.reindex(range(len(texts)), fill_value=0).tolist()


@pytest.mark.parametrize(
    "words",
    [
        "hepatomegaly hepatomegalia",
        "hypertension hipertensión",
        "stenosis estenosis",
        "ischemia isquemia ischemic isquémico",
        "ulcer ulcers úlceras",
        "haemorrhage hemorrhage hemorragia",
    ],
)
def test_cognates_and_inflections_have_one_root(words):
    assert len(set(map(root_of, words.split()))) == 1


def test_words_that_differ_in_meaning_keep_apart():
    words = ["hypertension", "hypotension", "nephritis", "nephrosis", "nephrectomy", "ileum"]
    assert len(set(map(root_of, words))) == len(words)


def test_sides_are_known_in_both_languages():
    words = ["left", "izquierda", "right", "derecho", "renal"]
    assert [side_of(root_of(word)) for word in words] == [1, 1, 2, 2, 0]


def test_words_add_up_only_when_they_are_near():
    together, reordered, apart, repeated, other_sentence, distant = coverage(
        "heart failure",
        "heart failure",
        "failure of the heart",
        "heart now clearly failure",
        "heart heart heart",
        "Heart. Failure",
        "heart " + "word " * 30 + "failure",
    )
    assert together == reordered == 1
    assert 1 > apart > repeated == other_sentence == distant == 0.5


def test_synonyms_abbreviations_spanish_and_misspellings_count_only_loosely():
    texts = ["renal stones", "litiasis en el riñón", "nephrolithiasis"]
    assert min(coverage("calculus of kidney", *texts)) > 0.95
    assert max(coverage("calculus of kidney", *texts, loosely=False)) == 0
    assert coverage("hypertension", "HTN", "HTA") == pytest.approx([1, 1], abs=0.02)
    assert 0.6 < coverage("cholecystitis", "cholecistytus")[0] < 0.96


def test_a_longer_whole_match_covers_a_shorter_one():
    found = matches(["pain", "chest pain"], "Chest pain.", "Pain.", "Chest is fine, some pain.")
    assert found.query("wording == 0")["is_covered"].tolist() == [True, False, False]


def test_near_spellings_are_those_of_a_plain_search():
    def grams(root):
        return {f" {root} "[i : i + 3] for i in range(len(root))}

    rng = np.random.default_rng(0)
    roots = sorted({"".join(rng.choice(list("abc"), rng.integers(5, 9))) for _ in range(120)})
    known, asked = roots[::2], roots[1::2]
    found = Spellings(known).nearest(asked).toarray()
    dice = [
        [2 * len(grams(a) & grams(b)) / (len(grams(a)) + len(grams(b))) for b in known]
        for a in asked
    ]
    best = np.max(dice, axis=1)
    np.testing.assert_allclose(found.max(axis=1), np.where(best >= 0.6, best * 0.95, 0), rtol=1e-6)


def test_titles_lose_what_a_note_need_not_say_and_gain_inclusion_terms():
    assert wordings_of(Code("E119", 10)) == (roots_of("type 2 diabetes mellitus"),)
    assert roots_of("pyrexia") in wordings_of(Code("R509", 10))
    assert wordings_of(Code("0TT0", 10, True)) == (roots_of("resection of right kidney"),)


def test_a_category_has_the_wordings_of_the_codes_below_it():
    found = {each.roots: each.is_own for each in official_wordings(["I50"])}
    assert found[roots_of("heart failure")]
    assert not found[roots_of("left ventricular failure")]
