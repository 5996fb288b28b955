import pytest

from icdbench.stats.claims import judge

SKILLS = {
    "all/naive/strong/logreg": 1.6,
    "all/naive/twin/logreg": 1.6,
    "all/naive/weak/logreg": 0.5,
    "all/fuzzy/weak/logreg": "all/naive/weak/logreg",
    "all/naive/broken/logreg": None,
}


def claim(a, relation, b, **more):
    a, b = ({"embedding": side} if isinstance(side, str) else side for side in (a, b))
    return {"text": "A claim", "a": a, "relation": relation, "b": b, **more}


@pytest.mark.parametrize("design", ["holdout", "cv"])
def test_verdicts(make_run, design):
    cases = [
        (claim("strong", "better", "weak"), "supported"),
        (claim("strong", "better", "weak", metric="paper_lrl"), "supported"),
        (claim("weak", "worse", {}), "supported"),
        (claim("strong", "better", {}), "not distinguishable"),
        (claim("weak", "better", {}), "contradicted"),
        (claim("strong", "worse", {}), "contradicted"),
        (claim("strong", "equivalent", "twin", margin=0.08), "supported"),
        (claim("strong", "equivalent", "twin", margin=0.001), "not distinguishable"),
        (claim("strong", "equivalent", "weak", margin=0.08), "contradicted"),
    ]
    verdicts = judge(make_run(SKILLS, design, claims=[case for case, _ in cases]))
    assert [verdict.verdict for verdict in verdicts] == [expected for _, expected in cases]
    assert verdicts[3].deciding.b.embedding == "twin"
    assert "Of 2 comparisons in this run, 1 significantly for" in verdicts[3].evidence
    assert not any(verdict.caveat for verdict in verdicts)


def test_untested_claims_give_the_reason(make_run):
    fuzzy, naive = ({"aggregation": name, "embedding": "weak"} for name in ("fuzzy", "naive"))
    cases = [
        (claim("strong", "better", "doc2vec"), "no scores for doc2vec"),
        (claim("broken", "better", {}), "broken failed"),
        (claim("strong", "better", {}, split="transfer"), "no transfer split"),
        (claim("strong", "better", "strong"), "no other model"),
        (claim(fuzzy, "better", naive), "the same model"),
        (claim("strong", "equivalent", "twin"), "needs a margin"),
    ]
    verdicts = judge(make_run(SKILLS, claims=[case for case, _ in cases]))
    for verdict, (_, reason) in zip(verdicts, cases, strict=True):
        assert verdict.verdict == "not tested"
        assert reason in verdict.evidence


def test_the_majority_floor_is_no_rival(make_run):
    skills = {"all/naive/strong/logreg": 1.6, "all/naive/strong/majority": 0}
    named = claim({"classifier": "logreg"}, "better", {"classifier": "majority"})
    best = claim({"classifier": "logreg"}, "better", {})
    verdicts = judge(make_run(skills, claims=[named, best]))
    assert [verdict.verdict for verdict in verdicts] == ["supported", "not tested"]


@pytest.mark.parametrize(
    ("flag", "words"), [("synthetic", "Synthetic data"), ("quick", "Quick run")]
)
def test_synthetic_and_quick_runs_say_nothing_of_the_paper(make_run, flag, words):
    [verdict] = judge(make_run(SKILLS, claims=[claim("strong", "better", "weak")], **{flag: True}))
    assert verdict.caveat == f"{words}: this says nothing of the paper."
    assert words.lower() in verdict.deciding.sentence
