"""Notes in numbered lines, and Clarity's own tables."""

import textwrap

import pytest

from icdbench.datasets import texts
from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, load, write_csv

QUERY = "PAT_ID PAT_ENC_CSN_ID NOTE_ID LINE NOTE_TEXT ICD10_CODE"
PROSE = "The patient was admitted with chest pain and shortness of breath on exertion " * 6 + "now."


@pytest.fixture
def query(tmp_path):
    """A query's result from each row's note, line and text."""

    def write(*lines):
        return write_csv(tmp_path / "pull.csv", QUERY, [("Z1", 10, *line, "I10") for line in lines])

    return write


def notes(path, **data):
    return load(path, data=data).text.to_pylist()


def test_lines_go_by_number_and_repeats_count_once(query, monkeypatch):
    monkeypatch.setattr(texts, "MIN_STRETCH_BYTES", 5)
    lines = [(note, number, f"{note}{number} ") for number in range(12, 0, -1) for note in "ab"]
    expected = ["".join(f"{note}{number} " for number in range(1, 13)) for note in "ab"]
    assert notes(query(*lines, lines[5])) == expected


def cut(width):
    return [PROSE[start : start + width] for start in range(0, len(PROSE), width)]


@pytest.mark.parametrize(
    "lines",
    [
        cut(30),
        [line.rstrip() for line in cut(28)],
        textwrap.wrap(PROSE, 40),
        textwrap.wrap(PROSE, 40, drop_whitespace=False),
    ],
    ids=["at a width", "at a width, trimmed", "between words, trimmed", "between words"],
)
def test_each_way_of_cutting_gives_the_note_back(query, lines):
    assert notes(query(*((1, number, line) for number, line in enumerate(lines, 1)))) == [PROSE]


def test_the_joint_can_be_named(query):
    assert notes(query((1, 0, "Plan:"), (1, 1, "rest")), line_joint="newline") == ["Plan:\nrest"]


@pytest.mark.parametrize("numbers", [(1, 3), (2, 3)])
def test_a_missing_line_is_refused(query, numbers):
    path = query((1, numbers[0], "one "), (1, numbers[1], "two"))
    (allow,) = advised(lambda: load(path), "column 'LINE': the line before this one is missing")
    assert notes(path, **allow) == ["one two"]
    assert "notes with missing lines (1)" in load(path, data=allow).reading


def test_the_last_revision_is_read_and_an_unmarked_one_refused(query, tmp_path):
    lines = [(1, 1, "Old and "), (1, 2, "long."), (1, 1, "New.")]
    with pytest.raises(InputError, match=r"row 4, column 'LINE'.*NOTE_CSN_ID"):
        load(query(*lines))
    rows = [("Z1", 10, *line, "I10", csn) for line, csn in zip(lines, (99, 99, 100), strict=True)]
    assert notes(write_csv(tmp_path / "pull.csv", f"{QUERY} NOTE_CSN_ID", rows)) == ["New."]


def test_a_join_with_codes_gives_each_line_for_each_code(tmp_path):
    lines = [(1, "Chest "), (2, "pain.")]
    rows = [("Z1", 10, 1, *line, code) for code in ("I10", "R07.9") for line in lines]
    cohort = load(write_csv(tmp_path / "pull.csv", QUERY, rows))
    assert cohort.text.to_pylist() == ["Chest pain."] and codes_of(cohort) == {
        "10": {"I10", "R079"}
    }


def test_a_column_that_numbers_something_else(query, write):
    assert notes(query((1, 1, "Whole."), (1, 2, "Whole."))) == ["Whole."]
    path = write("patient_id,note_id,line,text,codes", "a,1,second,x,I10", "a,2,3,y,I10")
    assert notes(path) == ["x", "y"]


def test_lines_under_other_headers(write):
    path = write("patient_id,note_id,SEQ,text,codes", "a,1,2,two,I10", "a,1,1,one ,I10")
    with pytest.raises(InputError, match=r"data\.columns\.line"):
        load(path)
    assert notes(path, columns={"line": "SEQ"}) == ["one two"]


def test_lines_need_their_note_and_its_one_patient(tmp_path):
    path = write_csv(tmp_path / "a.csv", "PAT_ID LINE NOTE_TEXT codes", [("Z1", 1, "x", "I10")])
    with pytest.raises(InputError, match="no note id"):
        load(path)
    rows = [("Z1", 10, 1, 1, "x", "I10"), ("Z2", 10, 1, 2, "y", "I10")]
    with pytest.raises(InputError, match="row 3, column 'PAT_ID'"):
        load(write_csv(path, QUERY, rows))


def test_claritys_own_tables(tmp_path):
    def table(name, header, *rows):
        write_csv(tmp_path / f"{name}.csv", header, rows)

    table("HNO_NOTE_TEXT", "NOTE_ID LINE NOTE_TEXT", *((n, 1, f"note {n}") for n in (1, 2, 3, 4)))
    info = [(1, "Z1", 10, ""), (2, "Z1", 11, ""), (3, "Z1", 11, "2024-03-01")]
    table("HNO_INFO", "NOTE_ID PAT_ID PAT_ENC_CSN_ID DELETE_INSTANT_DTTM", *info)
    table("PAT_ENC_DX", "PAT_ENC_CSN_ID LINE DX_ID", (10, 1, 401), (10, 2, 5), (11, 1, 401))
    with pytest.raises(InputError, match="EDG_CURRENT_ICD10 or CLARITY_EDG"):
        load(tmp_path)
    known = [(401, "E11.22, N18.3"), (5, "IMO0001"), (6, "I50.9")]
    table("CLARITY_EDG", "DX_ID CURRENT_ICD10_LIST", *known)
    table("HSP_ACCT_DX_LIST", "HSP_ACCOUNT_ID LINE DX_ID", (900, 1, 6), (901, 1, 401))
    table("PAT_ENC_HSP", "PAT_ENC_CSN_ID HSP_ACCOUNT_ID", (11, 900), (12, ""))
    cohort = load(tmp_path)
    assert codes_of(cohort) == {"10": {"E1122", "N183"}, "11": {"I509"}}
    assert cohort.text.to_pylist() == ["note 1", "note 2"]
    assert "1 note superseded, deleted or entered in error, 1 note with no known" in cohort.reading
