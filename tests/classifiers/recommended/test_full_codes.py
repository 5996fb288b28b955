import numpy as np
import pytest
from sklearn.metrics import f1_score, label_ranking_average_precision_score

import icdbench
from icdbench import InputError, Recommended
from icdbench.codes.hierarchy import specific_pairs

LABELS = ["I50.9", "J45.909", "M10.9", "A00.9"]
TEXTS = ["Seen for the usual dropsy today.", "Wheezing again.", "Sore big toe.", "Well."] * 3
Y = np.tile(np.diag([1, 1, 1, 0]), (3, 1))


@pytest.fixture(scope="module")
def procedures(codiesp, tmp_path_factory):
    out = tmp_path_factory.mktemp("codiesp-p") / "run"
    return icdbench.run("codiesp-p", codiesp, out=out, quick=True, jobs=1)


def test_spans_titles_and_the_ranker_beat_the_linear_model_on_codiesp(procedures):
    def marks(model):
        scored = procedures.scores(model)["validation"]
        truth = procedures.truth[scored.rows]
        coded = truth.any(axis=1)
        ranking = label_ranking_average_precision_score(truth[coded], scored.scores[coded])
        return np.array([ranking, f1_score(truth, scored.predictions, average="micro")])

    assert (marks("recommended") - marks("linear") > 0.05).all()


def test_no_code_is_predicted_beside_a_less_specific_one(procedures):
    vague, specific = specific_pairs(procedures.labels).T
    predicted = procedures.scores("recommended")["validation"].predictions
    assert (predicted[:, vague].any(axis=0) & predicted[:, specific].any(axis=0)).any()
    assert not (predicted[:, vague] & predicted[:, specific]).any()


def test_unseen_codes_count_only_if_the_notes_name_them(procedures):
    cases = procedures.truth[procedures.documents["split_all"] == "train"].sum(axis=0)
    named = {code for codes in procedures.documents["named_codes"] for code in codes.split(";")}
    expected = [
        c for c, n in zip(procedures.labels, cases, strict=True) if not n and c not in named
    ]
    missed = procedures.answer_key().missed["validation"]
    assert expected
    assert [procedures.labels[label] for label in missed] == expected
    # Most named codes are no document's, so the list gives little away.
    assert (procedures.truth.sum(axis=0) == 0).mean() > 0.5


def test_a_marked_span_becomes_a_wording_and_the_evidence():
    spans = [[0, 0, 19, 25]]
    note = "Résumé: see https://x.org/a/dropsy/b. Walks well. Has DROPSY now."
    model = Recommended(LABELS, inferred=False).fit(TEXTS, Y, spans=spans)
    plain = Recommended(LABELS, inferred=False, marked=False).fit(TEXTS, Y, spans=spans)
    assert model.predict_proba([note])[0, 0] > plain.predict_proba([note])[0, 0] + 0.1
    start, end = model.evidence([note], [0], [0])[0]
    assert note[start:end] == "DROPSY"


def test_evidence_prefers_an_affirmed_mention_and_falls_back_on_a_word():
    model = Recommended(LABELS, inferred=False).fit(TEXTS, Y)
    notes = ["No heart failure then. Now has failure of the heart.", "Wheezing.", "", "Cholera."]
    spans = model.evidence(notes, [0, 1, 2, 3, 3], [0, 1, 0, 3, 2])
    quoted = [notes[row][a:b] for row, (a, b) in zip([0, 1, 2, 3, 3], spans, strict=True)]
    assert quoted == ["failure of the heart", "Wheezing", "", "Cholera", ""]
    assert spans[2].tolist() == [-1, -1]


def test_a_label_that_is_not_allowed_has_no_effect():
    notes = ["Cholera with wheezing.", "Dropsy."]
    every = Recommended(LABELS).fit(TEXTS, Y).predict_proba(notes)
    hidden = Recommended(LABELS).fit(TEXTS, Y, allowed=np.zeros(4, bool)).predict_proba(notes)
    renamed = Recommended([*LABELS[:3], "R06.2"]).fit(TEXTS, Y, allowed=np.zeros(4, bool))
    assert every[0, 3] > 1000 * hidden[0, 3]
    assert np.array_equal(hidden, renamed.predict_proba(notes))


def test_a_micro_metric_gives_all_labels_one_threshold():
    texts, truth = TEXTS * 5, np.tile(Y, (5, 1))
    truth[::8, 1] = 1
    assert len(set(Recommended(LABELS, metric="map").fit(texts, truth).thresholds_)) == 1
    assert len(set(Recommended(LABELS, metric="f1_macro").fit(texts, truth).thresholds_)) > 1


@pytest.mark.parametrize("spans", [[[0, 0, 5, 99]], [[12, 0, 0, 1]], [[0, 4, 0, 1]], [[0, 0, 1]]])
def test_spans_outside_the_data_are_refused(spans):
    with pytest.raises(InputError, match="spans"):
        Recommended(LABELS).fit(TEXTS, Y, spans=spans)


def test_a_state_with_an_index_out_of_range_is_refused():
    state = Recommended(LABELS).fit(TEXTS, Y).save_state()
    state["lexicon.label"] = state["lexicon.label"] + 9
    with pytest.raises(InputError, match="damaged"):
        Recommended(LABELS).load_state(state)
