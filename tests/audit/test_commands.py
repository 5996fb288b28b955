import pandas as pd
from typer.testing import CliRunner

from icdbench.cli import app
from tests.audit.conftest import make_export


def test_audit_then_review_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_export(codes_history=True).to_csv("export.csv", index=False)
    options = "--set data.code_system=icd9 --set evaluation.folds=2 --top 3 --jobs 1 --out run"
    audited = CliRunner().invoke(app, f"audit --data export.csv {options}")
    assert "3 missing and 1 unsupported" in audited.output
    assert "sepsis" not in audited.output

    sheet = pd.read_csv("run/private/review.csv")
    sheet.assign(verdict=["T", "F", "F", ""]).to_csv("judged.csv", index=False)
    reviewed = CliRunner().invoke(app, "review run judged.csv")
    assert " ".join(reviewed.output.split()).endswith("missing 3 1 0.333 0.008 to 0.906")
