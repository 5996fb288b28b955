import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from icdbench.datasets.formats import delimited
from icdbench.datasets.tables import read_table
from icdbench.errors import InputError
from tests.datasets.advice import CASES
from tests.datasets.sources import codes_of, load


def test_the_reported_file():
    cohort = load(CASES / "stray-quotes.tsv")
    assert codes_of(cohort) == {"1": {"I509"}, "2": {"I480"}, "3": {"I10"}, "4": {"J459"}}
    assert cohort.text[0].as_py() == '"Cannot breathe lying flat, he says. Heart failure.'


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize(
    "notes",
    [
        ['"Dizzy" he says', "Well"],
        ['"Dizzy, he says', "Well", "Better"],
        ['"Dizzy', '"Tired', 'Says "fine" today'],
        ['Height 5 ft 9"', 'A 2" cut'],
    ],
)
def test_a_file_written_without_quoting(write, separator, notes):
    rows = [f"{n}{separator}{note}{separator}I10" for n, note in enumerate(notes)]
    path = write(separator.join(["patient_id", "text", "codes"]), *rows)
    assert load(path).text.to_pylist() == notes


def test_quoted_cells_beside_stray_quotes(write):
    rows = ['1,"Dizzy" he says,I10', '2,"Two\nlines, and ""more""",I10', '3, "Well, now" ,I10']
    notes = load(write("patient_id,text,codes", *rows)).text.to_pylist()
    assert notes == ['"Dizzy" he says', 'Two\nlines, and "more"', "Well, now"]


@pytest.mark.parametrize("separator", "\t,")
def test_two_stray_quotes_that_pair_up(write, separator):
    def lines(first, last):
        rows = [("patient_id", "text", "codes"), ("1", "Well", "I10"), ("2", first, "I50")]
        return map(separator.join, [*rows, ("3", "Pale", "I48"), ("4", last, "J45")])

    with pytest.raises(InputError, match=r"row 3: a quote opens here.*double each quote"):
        load(write(*lines('"Dizzy', 'Height 69"')))
    assert len(load(write(*lines('"""Dizzy"', '"Height 69"""'))).documents) == 4


def test_a_stray_quote_in_a_file_of_one_column(write):
    with pytest.raises(InputError, match="row 3: a quote opens here"):
        read_table(write("text", "Well", '"Dizzy', 'A 2" cut'), ["text"])


NOTE = st.text('a\t"\n ', max_size=10).map(lambda text: f"x{text}x")


@given(st.lists(NOTE, min_size=1, max_size=6), st.integers(1, 40))
def test_whatever_the_csv_module_writes_is_read(tmp_path_factory, notes, block_bytes):
    content = io.StringIO()
    csv.writer(content, delimiter="\t").writerows([("id", "text"), *enumerate(notes)])
    path = tmp_path_factory.getbasetemp() / "written.tsv"
    path.write_bytes(content.getvalue().encode())
    with patch.multiple(delimited, BLOCK_BYTES=block_bytes, HEAD_BYTES=10):
        assert read_table(path, ["id", "text"])["text"].to_pylist() == notes
