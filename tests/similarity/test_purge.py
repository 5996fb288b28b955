import json

import pytest

from benchmarks.peers.similarity import jellyfish_score
from icdbench.similarity.aggregation import FuzzyAggregation
from icdbench.similarity.purge import purge_report, purged_pair
from icdbench.text.tokenise import tokenise


def example(texts, document, scope="next"):
    notes = tokenise(texts)
    keep = FuzzyAggregation(0.9, scope).fit(notes, document).keep(notes, document)
    return purged_pair(notes, document, keep, 0.9)


def test_report():
    notes = tokenise(["bb", "bb bb", "left aside", "bb", "cc"])
    report = purge_report(notes, [0, 0, -1, 1, 2], [False, True, True, True, True], 0.9, seed=0)
    # A note of document 0 draws a match half the time, and that of document 1 two times in three.
    assert json.loads(json.dumps(report)) == {
        "threshold": 0.9,
        "notes": 4,
        "notes_purged": 1,
        "tokens": 5,
        "tokens_purged": 1,
        "chance_pairs": 5000,
        "chance_share": pytest.approx((1 / 2 + 1 / 2 + 2 / 3) / 4, abs=0.03),
    }


@pytest.mark.parametrize(("document", "threshold"), [([0, 0], 0.9), ([0, 1], None)])
def test_chance_may_be_undefined(document, threshold):
    report = purge_report(tokenise(["bb", "cc"]), document, [True, True], threshold, seed=0)
    assert (report["chance_pairs"], report["chance_share"]) == (0, None)


def test_the_example_has_new_text():
    texts = ["rash itch", "rash itch", "chest pain resting", "chest pian resting fever"]
    score = jellyfish_score(texts[2].split(), texts[3].split())
    assert example(texts, [0, 0, 1, 1]) == (2, 3, pytest.approx(score))


@pytest.mark.parametrize("gap", [1, 80])
def test_the_example_finds_a_distant_replacement(gap):
    texts = ["chest pain", *[""] * gap, "chest pain worse"]
    assert example(texts, [0] * len(texts), "later") == (0, gap + 1, 1.0)


def test_no_example_when_nothing_is_purged():
    assert example(["pain", "vomiting"], [0, 0]) is None
