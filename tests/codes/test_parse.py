import pytest
from hypothesis import given
from hypothesis import strategies as st

from icdbench.codes.groups import GROUPS, group_of
from icdbench.codes.lists import gem
from icdbench.codes.parse import category, normalise, versions_of
from icdbench.datasets.procedures import lacks_leading_zero


def test_pitfall_spellings_of_a_code():
    assert {normalise(spelling) for spelling in ["I50.9", "i509", " I50.9 "]} == {"I509"}
    assert category(" i50.9", 10) == "I50"
    assert [category(code, 9) for code in ["E879.0", "V30.00"]] == ["E879", "V30"]


@pytest.mark.parametrize(
    ("spelling", "versions"),
    [
        ("E8809", (9, 10)),
        ("V58.61", (9, 10)),
        ("E880.9", (9,)),
        ("E88.09", (10,)),
        ("E119", (10,)),
        ("QA0.1", (10,)),
        ("G01*", (10,)),
        ("42", ()),
        ("4.019", ()),
        ("٤٠١", ()),
    ],
)
def test_which_versions_a_spelling_can_have(spelling, versions):
    assert versions_of(spelling) == versions


@pytest.mark.parametrize("version", [9, 10])
def test_every_code_in_the_cms_lists_is_accepted(version):
    assert len(gem(version)) > 14_000
    assert [code for code in gem(version) if version not in versions_of(code)] == []


def test_no_real_code_looks_stripped():
    assert not any(map(lacks_leading_zero, [*gem(9), "6009", "4251", "389"]))
    assert lacks_leading_zero("4186")


@given(st.text() | st.text("EVIQA0189. ", max_size=8))
def test_normalising_is_stable_and_keeps_the_meaning(spelling):
    for version in versions_of(spelling):
        code = normalise(spelling)
        assert code.isalnum() and normalise(code) == code
        assert version in versions_of(code)
        assert code.startswith(category(code, version))
        assert group_of(code, version) == group_of(category(code, version), version)


def test_icd9_groups_follow_their_printed_ranges():
    expected = {}
    for name, group in list(GROUPS.items())[:18]:
        low, high = map(int, group.icd9_range.split("–"))
        expected |= dict.fromkeys(range(low, high + 1), name)
    assert [group_of(f"{n:03}9", 9) for n in range(1000)] == [expected.get(n) for n in range(1000)]
    assert [group_of(code, 9) for code in ["6780", "7600", "V01", "E999"]] == [
        "11",
        None,
        "19",
        "19",
    ]


def test_icd10_groups_at_their_edges():
    edges = "B99:1 C4A:2 D3A:2 D49:2 D50:4 H95:6 O9A:11 QA0:14 R69:15 R70:16 R99:17 T88:18 Z3A:19"
    for edge in edges.split():
        code, group = edge.split(":")
        assert group_of(code, 10) == group
    assert group_of("P07", 10) is group_of("U071", 10) is None
