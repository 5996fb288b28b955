import pytest

from benchmarks import gate


def ratio(value, name="Merge", peer="loop"):
    return gate.Ratio(name, peer, our_seconds=2, peer_seconds=value, scale=2)


RECORD = {"full": {"Merge": {"loop": 100}}, "short": {"Merge": {"loop": 50}}}


@pytest.mark.parametrize(
    ("form", "value", "passes"),
    [("full", 61, True), ("full", 59, False), ("short", 21, True), ("short", 19, False)],
)
def test_each_form_has_its_own_record_and_margin(form, value, passes):
    assert (gate.failures(RECORD, [ratio(value)], form) == []) == passes


def test_a_ratio_without_a_record_fails():
    (message,) = gate.failures(RECORD, [ratio(1000, peer="new peer")], "full")
    assert "--record" in message


def test_recording_leaves_other_benchmarks_and_the_other_form():
    assert gate.updated(RECORD, [ratio(7, name="Jaro")], "short") == {
        "full": {"Merge": {"loop": 100}},
        "short": {"Merge": {"loop": 50}, "Jaro": {"loop": 7}},
    }
