import json

import pandas as pd
import pytest
from scipy.stats import binomtest

import icdbench
from icdbench import review
from icdbench.errors import InputError
from tests.audit.worklists import fill, offer


@pytest.fixture
def folder(tmp_path):
    return offer(tmp_path / "run").parents[1]


@pytest.fixture
def sheet(folder):
    """Read as a spreadsheet would: the code 038 becomes 38, and the encounter 0001 becomes 1."""
    rows = pd.read_csv(folder / "private" / "review.csv").astype({"verdict": object})
    rows.loc[:3, "verdict"] = ["T", " Accept ", "FALSE", "1"]
    rows.loc[rows["finding"].eq("unsupported").idxmax(), "verdict"] = "t"
    return rows


SAVES = {
    "plain.csv": lambda rows, path: rows.to_csv(path, index=False),
    "european.csv": lambda rows, path: rows.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", errors="replace"
    ),
    "reordered.tsv": lambda rows, path: rows.iloc[::-1, ::-1].to_csv(
        path, index=False, sep="\t", encoding="utf-8-sig"
    ),
    "titled.xlsx": lambda rows, path: rows.rename(columns=str.title).to_excel(path, startrow=2),
}


@pytest.mark.parametrize("name", SAVES)
def test_verdicts_give_precision_however_they_were_saved(folder, sheet, tmp_path, name):
    SAVES[name](sheet, tmp_path / name)
    found = review(folder, tmp_path / name)
    assert found["missing"] == pytest.approx((3, 4, 0.75, *binomtest(3, 4).proportion_ci()))
    assert found["unsupported"][:2] == (1, 1)
    stored = json.loads((folder / "private/details/verdicts.json").read_bytes())
    assert stored["0001"]["274"] is True


def test_a_sheet_in_another_encoding(folder, sheet, tmp_path):
    sheet.to_csv(tmp_path / "unicode.tsv", index=False, sep="\t", encoding="utf-16")
    assert review(folder, tmp_path / "unicode.tsv", "utf-16")["missing"][:2] == (3, 4)


def test_later_sheets_add_to_change_and_withdraw_verdicts(folder, sheet, tmp_path):
    sheet.to_csv(tmp_path / "first.csv", index=False)
    review(folder, tmp_path / "first.csv")
    sheet[:5].assign(verdict=["", "?", "T", "", "F"]).to_csv(tmp_path / "second.csv", index=False)
    found = review(folder, tmp_path / "second.csv")
    assert (found["missing"][:2], found["unsupported"][:2]) == ((3, 4), (1, 1))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.replace("FALSE", "maybe"), "row 4, column 'verdict'"),
        (lambda rows: rows.assign(item="k0"), "row 2, column 'item'"),
        (lambda rows: pd.concat([rows, rows[:1].assign(verdict="F")]), "two different verdicts"),
        (lambda rows: rows.assign(verdict=""), "no verdict"),
        (lambda rows: rows.drop(columns="item"), "item"),
        (lambda rows: rows.assign(judged_at="01/02/2025"), "row 2, column 'judged_at'"),
    ],
)
def test_a_bad_sheet_is_refused_whole(folder, sheet, tmp_path, spoil, message):
    spoil(sheet).to_csv(tmp_path / "bad.csv", index=False)
    good = fill(folder / "private" / "review.csv", r4="accept")
    with pytest.raises(InputError, match=message):
        review(folder, [good, tmp_path / "bad.csv"])
    assert review(folder).counts["not judged"] == len(sheet)


@pytest.mark.parametrize(
    ("content", "message"), [("[1", "is damaged"), ('{"format": 2}', "later release")]
)
def test_a_log_that_cannot_be_read_is_never_written_over(folder, content, message):
    log = folder / "private" / "verdict-log.json"
    log.write_text(content)
    with pytest.raises(InputError, match=message):
        review(folder, fill(folder / "private" / "review.csv", r0="accept"))
    assert log.read_text() == content


def test_verdicts_fill_the_table_of_false_positives(tmp_path):
    suite = tmp_path / "small.toml"
    suite.write_text(
        """
        dataset = "stanford-cardio"
        embeddings = ["tfidf"]
        classifiers = ["logreg"]
        classifier.logreg.class_weight = 50
        evaluation.design = "holdout"
        stats.draws = 100
        synthetic = { patients = 80, notes = 400, min_positives = 30 }
        artefacts.table2.kind = "false-positives"
        """
    )
    run = icdbench.run(suite, out=tmp_path / "run", jobs=1)
    path = run.private / "review.csv"
    sheet = pd.read_csv(path).astype({"verdict": object})
    sheet.loc[:1, "verdict"] = ["F", "T"]
    sheet.to_csv(path, index=False)
    review(run, path)
    [table] = run.path.rglob("table2.csv")
    assert list(pd.read_csv(table)["verdict"].fillna("")[:3]) == ["F", "T", ""]
