import gzip
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from icdbench.datasets.columns import Columns
from icdbench.datasets.formats import delimited
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.tables import read_sheet, read_table
from icdbench.errors import InputError

CLEAN = 'case_id,text,I50\n007,"fièvre, ""high""",0.5\n008,NA,\n'
EXPECTED = {"case_id": ["007", "008"], "text": ['fièvre, "high"', "NA"], "i50": ["0.5", ""]}


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="t.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        settings = DataSettings(encoding=encoding)
        return read_table(tmp_path / name, ["case_id", "text"], settings, **options).to_pydict()

    return read_content


SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "header spelling": CLEAN.replace("case_id,text", " Case ID , TEXT"),
    "padded": CLEAN.replace("007", " 007 "),
    "title": 'Export, "March\n\n' + CLEAN,
    "empty column": CLEAN.replace("\n", ",\n"),
    "two files joined": CLEAN.replace("008", "case_id,text,I50\n008"),
    **{
        f"separator {mark!r}": CLEAN.replace(",", mark).replace(f"e{mark} ", "e, ")
        for mark in ";\t|"
    },
}


@pytest.mark.parametrize("variant", SAVED)
def test_ways_to_save_a_table(read, variant):
    assert read(SAVED[variant]) == EXPECTED


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "t.CSV.GZ") == EXPECTED


@pytest.mark.parametrize(
    "content",
    [CLEAN.replace("\n", "\r\r\n"), CLEAN + "\n,,\n  \n,\n", CLEAN.replace("008", "\n008")],
)
def test_pitfall_blank_rows(read, content):
    assert read(content) == EXPECTED


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    content = 'Title\ncase_id,text\n1,"two\nlines"\n\n \n \n2,b\n \n3,c\n'
    assert read(content, row_numbers=True)["#row"] == [3, 7, 9]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_the_setting(read, encoding):
    with pytest.raises(InputError, match=r"t\.csv is not utf-8 text.*data\.encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "p17,secret words\n", "no column 'case_id' or 'text'"),
        ("t.csv", "case_id,text,Text\n1,secret,b\n", "2 columns named 'text'"),
        ("t.csv", "case_id,text\n1,a\n2,secret, words\n", "row 3: the header has 2 cells"),
        ("t.csv", 'case_id,text\n1,"secret\n2,b\n', "row 2: a quote is never closed"),
        ("t.csv", 'text,case_id\n"secret,1\nb,2\n', "row 2: a quote is never closed"),
        ("t.csv", b"case_id,text\n1,secret, fi\xe8vre\n", "not utf-8|row 2"),
        ("t.csv.gz", "case_id,text\n1,secret\n", "not what its name says"),
        ("t.jsonl", '{"case_id": 1, "text": "a"}\n{"text": "secret\n', "row 2: not a JSON object"),
        ("t.parquet", "secret", "damaged"),
        ("t.xlsx", "secret", "damaged"),
        ("t.docx", "secret", "not a table"),
    ],
)
def test_a_fault_is_named_and_no_note_is_quoted(read, capfd, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        read(content, name)
    assert name in str(error.value)
    assert "secret" not in str(error.value) + capfd.readouterr().err


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.parquet", ["text"])


CELL = st.text('a,"\r\né ', max_size=12).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), max_size=8), st.integers(1, 40), st.booleans())
def test_blocks_may_end_anywhere(tmp_path_factory, rows, block_bytes, bare_quotes):
    def written(cell):
        plain = not set(cell) & set(",\r\n" if bare_quotes else ',\r\n"')
        return cell if plain else '"' + cell.replace('"', '""') + '"'

    content = "id,text\n" + "".join(",".join(map(written, row)) + "\r\n" for row in rows)
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(content.encode())
    with patch.multiple(delimited, BLOCK_BYTES=block_bytes, HEAD_BYTES=10):
        table = read_table(path, ["id", "text"], row_numbers=True).to_pydict()
    assert list(zip(table["id"], table["text"], strict=True)) == rows
    assert table["#row"] == list(range(2, len(rows) + 2))


def test_control_characters_do_not_hide_a_closing_quote(read):
    rows = ["garbled " * 40 + "x" * (n % 17) + "\x00\x1a" for n in range(20_000)]
    content = "case_id,text\n" + "".join(f'{n},"{row}"\n' for n, row in enumerate(rows))
    assert [text.split() for text in read(content)["text"]] == [row.split() for row in rows]


def test_cells_that_are_not_wanted_are_not_decoded(tmp_path, capfd):
    path = tmp_path / "sheet.csv"
    path.write_bytes("item;évidence;verdict\n \na1;fièvre;T\n".encode("cp1252"))
    assert read_sheet(path, Columns.named(["item", "verdict"]))["verdict"].tolist() == ["T"]
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_the_caller_says_how_to_name_an_encoding(tmp_path, name, encoding):
    content = '{"text": "fièvre"}\n' if name == "t.jsonl" else "text\nfièvre\n"
    (tmp_path / name).write_bytes(content.encode(encoding))
    columns = Columns.named(["text"])
    with pytest.raises(InputError, match="as in --encoding cp1252"):
        read_sheet(tmp_path / name, columns, encoding_option="--encoding ")
    assert read_sheet(tmp_path / name, columns, encoding)["text"].tolist() == ["fièvre"]
