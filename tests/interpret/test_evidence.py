from icdbench.interpret.evidence import Note


def marked(evidence):
    return [evidence.sentence[start:end] for start, end in evidence.highlights]


def test_the_sentence_is_flattened_and_its_words_marked():
    note = Note(
        "Gouty toe. Has acute\n   GOUT and takes colchicine, as the notes from the\nward say."
    )
    found = note.evidence([("colchicine", 2), ("gout", 3), ("ward", 0.1), ("toe", -4), ("x", 9)])
    assert found.sentence.endswith("GOUT and takes colchicine, as the notes from the ward say.")
    assert marked(found) == ["GOUT", "colchicine"]
    assert found.words == ["gout", "colchicine"]
    assert found.flags == []


def test_an_affirmed_mention_is_preferred_to_a_flagged_one():
    weights = [("gout", 1.0)]
    assert Note("Mother has gout. Gout flared.").evidence(weights).sentence == "Gout flared."
    assert Note("Mother has gout. Toe is red.").evidence(weights).flags == ["family"]


def test_a_long_sentence_is_cut_around_its_strongest_word():
    found = Note("word " * 500 + "gout" + " word" * 500).evidence([("gout", 1.0)])
    assert len(found.sentence) < 320
    assert found.sentence.startswith("…word ") and found.sentence.endswith(" word…")
    assert marked(found) == ["gout"]


def test_no_supporting_word_gives_no_sentence():
    assert Note("All is well.").evidence([("well", -1.0)]).sentence == ""
    assert Note("").evidence([("gout", 1.0)]).sentence == ""


def test_a_phrase_lends_its_weight_to_its_own_weighted_words():
    note = Note("Takes aspirin. He came with heart failure today. Swollen legs.")
    weights = [("aspirin", 2), ("heart", 1), ("failure", 0.5), ("came with heart failure", 3)]
    found = note.evidence([*weights, ("Swollen legs", 1)])
    assert found.words == ["heart", "aspirin", "failure", "swollen legs"]
    assert marked(found) == ["heart", "failure"]


def test_a_shared_word_elsewhere_does_not_hide_a_negation():
    found = Note("Renal failure. No heart failure.").evidence([("failure", 2), ("heart", 1.9)])
    assert found.flags == ["negated"]
