import pytest

from icdbench.codes.titles import official_titles, titles_below


def below(label):
    return official_titles().iloc[titles_below(label)]


def test_both_releases_are_whole():
    assert official_titles()["version"].value_counts().to_dict() == {10: 74_044, 9: 14_567}


@pytest.mark.parametrize("label", ["I50.9", "i509", " I50.9 "])
def test_pitfall_spellings_of_a_code(label):
    assert below(label)["title"].tolist() == ["Heart failure, unspecified"]


def test_pitfall_codes_read_as_numbers():
    assert below("0389")["title"].tolist() == ["Unspecified septicemia"]
    assert "Unspecified hearing loss" in below("389")["title"].tolist()


def test_a_group_has_titles_of_both_versions():
    assert {"4280", "I10"} <= set(below("7")["code"])
    assert "J189" not in set(below("7")["code"])


def test_a_name_in_both_versions_covers_both():
    assert set(below("V45")["version"]) == {9, 10}


@pytest.mark.parametrize("label", ["", "A", "20", "cardiology", "I50.*.x", "(["])
def test_other_labels_have_no_titles(label):
    assert below(label).empty
