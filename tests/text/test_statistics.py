import pytest

from icdbench.text.statistics import corpus_statistics


def test_counts_raw_text():
    notes = ["The patient coughs. The Patient coughed!", None, "No fever"]
    assert corpus_statistics(notes) == {"notes": 3, "sentences": 3, "words": 8, "unique_words": 6}


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Temp 37.5 today.", 1),
        ("A line that\nwraps", 1),
        ("Plan\r\n\r\nRest", 2),
        ('He said "no." Then left... Why?', 3),
        (" ... \n\n --- ", 0),
    ],
)
def test_sentences(text, sentences):
    assert corpus_statistics([text])["sentences"] == sentences
