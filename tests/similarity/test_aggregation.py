import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from benchmarks.peers.similarity import jellyfish_merge, jellyfish_score
from icdbench.errors import InputError
from icdbench.similarity import aggregation, monge_elkan, monge_elkan_pairs
from icdbench.similarity.aggregation import FuzzyAggregation, NaiveAggregation
from icdbench.similarity.chance import chance_scores
from icdbench.text.tokenise import tokenise

SCOPES = ["next", "later"]


def keep(texts, document, threshold=0.825, scope="next"):
    notes = tokenise(texts)
    return FuzzyAggregation(threshold, scope).fit(notes, document).keep(notes, document).tolist()


def random_notes(n_notes, seed=0):
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("bcfghkq"), size)) for size in random.integers(2, 9, 60)]
    return [" ".join(random.choice(words, size)) for size in random.integers(0, 25, n_notes)]


def test_the_older_note_of_a_pair_goes():
    texts = ["chest pain", "chest pian worse", "vomiting", "vomiting"]
    assert keep(texts, [0, 0, 0, 1]) == [False, True, True, True]


def test_scopes():
    texts = ["chest pain", "vomiting", "chest pain"]
    assert keep(texts, [0, 0, 0], scope="next") == [True, True, True]
    assert keep(texts, [0, 0, 0], scope="later") == [False, True, True]


def test_notes_outside_any_document_are_stepped_over():
    assert keep(["pain", "rash", "pain", "rash"], [0, -1, 0, -1]) == [False, True, True, True]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("block", [1, 16, 4096])
def test_decisions_equal_the_jellyfish_loop(scope, block, monkeypatch):
    monkeypatch.setattr(aggregation, "_NOTES_PER_BLOCK", block)
    texts = random_notes(120)
    document = np.repeat([0, 1, 3, 4, 5, 9], [30, 1, 2, 50, 1, 36])
    patients = [[texts[i].split() for i in np.flatnonzero(document == d)] for d in range(10)]
    expected = jellyfish_merge(patients, 0.8001, scope)
    assert 10 < expected.sum() < len(expected) - 10
    assert keep(texts, document, 0.8001, scope) == expected.tolist()


@given(st.integers(0, 10**6), st.sampled_from(SCOPES))
def test_a_threshold_equal_to_the_score_purges_and_the_next_float_does_not(seed, scope):
    texts = random_notes(2, seed)
    score = monge_elkan(*map(str.split, texts))
    assert keep(texts, [0, 0], score, scope) == [False, True]
    if score < 1:
        assert keep(texts, [0, 0], np.nextafter(score, 2), scope) == [True, True]


def test_a_patient_with_a_thousand_notes():
    texts = random_notes(1000)
    older, newer = np.triu_indices(1000, 1)
    reached = monge_elkan_pairs(tokenise(texts), np.column_stack([older, newer])) >= 0.93
    expected = ~np.isin(np.arange(1000), older[reached])
    assert 10 < expected.sum() < len(expected) - 10
    assert keep(texts, np.zeros(1000, int), 0.93, "later") == expected.tolist()


def test_calibration_is_the_99th_percentile_between_documents():
    texts, document = random_notes(80), np.arange(80) // 4
    scores = [
        jellyfish_score(texts[a].split(), texts[b].split())
        for a, b in np.argwhere(document[:, None] != document)
    ]
    threshold = FuzzyAggregation().fit(tokenise(texts), document).threshold_
    assert np.percentile(scores, 98.5) <= threshold <= np.percentile(scores, 99.5)


def test_chance_pairs_never_share_a_document():
    notes = tokenise(["bbb"] * 50 + ["bbb", "ccc", "ccc", "eee"])
    assert chance_scores(notes, [0] * 50 + [-1, 1, 1, 2], seed=0).max() == 0


def test_pitfall_hidden_state():
    texts, document = random_notes(60), np.arange(60) // 3
    alone = tokenise(texts)
    among_others = tokenise(["zebra quokka", *random_notes(40, 1), *texts]).take(slice(41, None))
    ids = alone.ids.copy()
    first = FuzzyAggregation(random_state=3).fit(alone, document)
    second = clone(first).fit(among_others, document)
    assert first.threshold_ == second.threshold_
    assert np.array_equal(first.keep(alone, document), second.keep(among_others, document))
    assert np.array_equal(alone.ids, ids)


def test_only_calibration_learns():
    learners = [FuzzyAggregation(), FuzzyAggregation(0.9), NaiveAggregation()]
    assert [learner.contract().learns for learner in learners] == [True, False, False]


def test_naive_keeps_repeats():
    notes = tokenise(["pain", "pain"])
    assert NaiveAggregation().fit(notes, [0, 0]).keep(notes, [0, 0]).tolist() == [True, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": 82.5}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"threshold": "auto"}, "from 0 to 1"),
        ({"scope": "latter"}, "Did you mean 'later'"),
        ({"threshold": "calibrated"}, "two or more documents"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        keep(["pain", "rash"], [0, 0], **arguments)
