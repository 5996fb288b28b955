from icdbench.interpret.evidence import Note


def marked(note, evidence):
    return [note.text[start:end] for start, end in evidence.marks]


def test_the_sentence_is_flattened_and_its_words_marked():
    note = Note(
        "Gouty toe. Has acute\n   GOUT and takes colchicine, as the notes from the\nward say."
    )
    found = note.by_weights([("colchicine", 2), ("gout", 3), ("ward", 0.1), ("toe", -4), ("x", 9)])
    assert note.excerpt(found).endswith(
        "GOUT and takes colchicine, as the notes from the ward say."
    )
    assert marked(note, found) == ["GOUT", "colchicine"]
    assert found.words == ["gout", "colchicine"]
    assert note.flags(found) == []


def test_an_affirmed_mention_is_preferred_to_a_flagged_one():
    note = Note("Mother has gout. Gout flared.")
    assert note.excerpt(note.by_weights([("gout", 1.0)])) == "Gout flared."
    note = Note("Mother has gout. Toe is red.")
    assert note.flags(note.by_weights([("gout", 1.0)])) == ["family"]


def test_a_long_sentence_is_cut_around_its_strongest_word():
    note = Note("word " * 500 + "gout" + " word" * 500)
    found = note.by_weights([("gout", 1.0)])
    excerpt = note.excerpt(found)
    assert len(excerpt) < 320
    assert excerpt.startswith("…word ") and excerpt.endswith(" word…")
    assert marked(note, found) == ["gout"]


def test_no_supporting_word_gives_no_sentence():
    assert Note("All is well.").by_weights([("well", -1.0)]) is None
    assert Note("").by_weights([("gout", 1.0)]) is None
    assert Note("All is well.").by_span(-1, -1) is None


def test_a_models_span_is_shown_in_its_sentence_without_the_bullet():
    note = Note("Findings:\n- No Heart Failure today.\n- Well.")
    found = note.by_span(14, 29)
    assert note.excerpt(found) == note.text[found.start : found.end] == "No Heart Failure today."
    assert marked(note, found) == ["Heart Failure"]
    assert (found.words, note.flags(found)) == (["heart failure"], ["negated"])


def test_a_phrase_lends_its_weight_to_its_own_weighted_words():
    note = Note("Takes aspirin. He came with heart failure today. Swollen legs.")
    weights = [("aspirin", 2), ("heart", 1), ("failure", 0.5), ("came with heart failure", 3)]
    found = note.by_weights([*weights, ("Swollen legs", 1)])
    assert found.words == ["heart", "aspirin", "failure", "swollen legs"]
    assert marked(note, found) == ["heart", "failure"]


def test_a_shared_word_elsewhere_does_not_hide_a_negation():
    note = Note("Renal failure. No heart failure.")
    assert note.flags(note.by_weights([("failure", 2), ("heart", 1.9)])) == ["negated"]
