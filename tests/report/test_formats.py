import csv
import math
import re
import sys

import pandas as pd
import pytest
from matplotlib.figure import Figure

from icdbench.errors import InputError
from icdbench.report import numbers
from icdbench.report.artefacts import Column, Entry, Table
from icdbench.report.formats.images import draw
from icdbench.report.formats.templating import Templates
from icdbench.report.spreadsheet import write_csv
from tests.report.latex import in_two_columns


def table_of(rows, caption="A caption.", blocks=False, wrap=30):
    columns = [Column(f"c{i}", wrap=wrap) for i in range(len(rows[0]))]
    return Table("Title", caption, columns, rows, pd.DataFrame(), blocks=blocks)


def fill(name, table, folder=None):
    return Templates(folder).fill(name, table=table, stem="t", context="Context.")


def test_pitfall_latex_shows_hostile_text_literally(tmp_path):
    names = ["b & 50% <i>#1</i>", r"\input{secret} $x$ | y", "[1] a--b", "*star*", "!` ?`"]
    text = in_two_columns(tmp_path, fill("table.tex", table_of([[name] for name in names])))
    for name in names[:4]:
        assert name in text
    assert "¡" not in text


def test_any_character_compiles_in_a_cell_and_a_caption(tmp_path):
    codes = [*range(0x530), *range(0x530, sys.maxunicode, 397), *range(0x2000, 0x2070)]
    text = "".join(chr(code) for code in codes if not 0xD800 <= code < 0xE000)
    rows = [[text[start : start + 20]] for start in range(0, len(text), 20)]
    table = table_of([*rows, ["Сердце"], ["心脏"]], caption=text[:260] + " " + "W" * 120)
    printed = in_two_columns(tmp_path, fill("table.tex", table))
    assert "Serdtse" in printed
    assert "XinZang" in printed


@pytest.mark.parametrize("blocks", [False, True])
def test_a_long_wide_table_keeps_every_row_on_a_page(tmp_path, blocks):
    rows = [
        [f"block{i // 150}", f"row{i}x", "W" * (200 if i % 100 == 0 else 3), numbers.number(i)]
        for i in range(3200)  # more parts than LaTeX can keep waiting
    ]
    text = in_two_columns(tmp_path, fill("table.tex", table_of(rows, blocks=blocks)))
    assert re.findall(r"row(\d+)x", text) == [str(i) for i in range(3200)]
    assert set(re.findall(r"Table (\d+):", text)) == {"1"}


def test_markdown_cells_stay_cells():
    table = table_of([["a|b\n<i>*c*</i>", Entry("0.5", 0.5, bold=True)]])
    assert fill("table.md", table).splitlines()[-1] == r"| a\|b \<i\>\*c\*\</i\> | **0.5** |"


def test_pitfall_tied_winners_are_both_bold():
    rows = [[numbers.number(value)] for value in (0.81201, 0.7, 0.81199, math.nan)]
    numbers.embolden_best(rows, 0)
    assert [row[0].bold for row in rows] == [True, False, True, False]
    numbers.embolden_best(rows, 0, higher_is_better=False)
    assert [row[0].bold for row in rows] == [False, True, False, False]


def test_numbers_as_printed():
    assert numbers.with_error(0.82391, 0.00112).text == "0.8239 ± 0.0011"
    assert numbers.with_interval(-0.0001, -0.25, 0.5).text == "0.000 (−0.250, 0.500)"
    assert numbers.with_interval(0.5, math.nan, math.nan).text == "0.500"
    assert [numbers.p_value(p).text for p in (0.0009, 0.001, math.nan)] == ["< 0.001", "0.001", "–"]


def test_csv_text_cannot_act_as_a_formula(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "safe\r=1", "plain"]
    frame = pd.DataFrame({"=name": texts, "value": -1.5, "kind": pd.Categorical(texts)})
    before = frame.copy()
    write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    expected = [f"'{text}" for text in texts[:6]] + texts[6:]
    assert header == ["'=name", "value", "kind"]
    assert rows == [[text, "-1.5", text] for text in expected]
    pd.testing.assert_frame_equal(frame, before)


def test_figures_have_truetype_fonts_and_no_dates():
    def drawn(stamp):
        figure = Figure(figsize=(3, 2), layout="constrained")
        figure.subplots().plot([0, 1])
        return draw(figure, stamp)

    image = drawn("Synthetic")
    assert b"/FontFile2" in image.pdf
    assert b"/Type3" not in image.pdf
    assert b"Date" not in image.pdf
    assert image == drawn("Synthetic") != drawn("")


def test_a_users_template_is_escaped_too(tmp_path):
    (tmp_path / "table.tex").write_text("mine: << table.caption >>")
    assert fill("table.tex", table_of([["a"]], caption="5%"), tmp_path) == r"mine: 5\%"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tabel.tex", "", "Did you mean 'table.tex'"),
        ("table.tex", "\n<% for %>", "table.tex cannot be filled, line 2"),
        ("table.tex", "<< nothing >>", "'nothing' is undefined"),
    ],
)
def test_a_bad_template_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        fill("table.tex", table_of([["a"]]), tmp_path)
