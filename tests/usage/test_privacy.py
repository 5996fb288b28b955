import shutil
import subprocess

import pandas as pd
import pytest

from icdbench.datasets.layouts import detect
from icdbench.datasets.synthetic import write_synthetic
from icdbench.errors import InputError
from tests import commands
from tests.conftest import require

WORD, PATIENT, FOLDER = "zyxomark", "MRN7741", "ward-nine-secret"


def test_a_planted_word_id_and_path_reach_no_log_and_no_file_outside_private(tmp_path):
    require(shutil.which("pdftotext"), "pdftotext is not installed")
    write_synthetic("outpatient", tmp_path / "source", 120, notes=500, min_positives=40)
    notes = pd.read_csv(tmp_path / "source/notes.csv.gz")
    codes = pd.read_csv(tmp_path / "source/diagnoses.csv.gz").groupby("encounter_id")["code"]
    notes["codes"] = notes["encounter_id"].map(codes.agg(";".join))
    notes["patient_id"] = PATIENT + notes["patient_id"]
    # The word marks one code, so it heads that code's important words.
    notes.loc[notes["codes"].str.contains("I48", na=False), "text"] += f" {WORD}" * 9
    (home := tmp_path / FOLDER).mkdir()
    notes.to_csv(home / "export.csv", index=False)
    (home / "model.py").write_text("from sklearn.naive_bayes import BernoulliNB")
    (home / "mine.toml").write_text(
        'extends = "paper2021"\nembeddings = ["tfidf"]\nclassifiers = ["logreg", "nb"]\n'
        f'classifier.nb.use = "{home}/model.py:BernoulliNB"'
    )

    options = ["--data", home / "export.csv", "--out", "run", "--quick", "--jobs", 1]
    flags = commands.as_flags({"interpret.tsne_points": 30, "stats.draws": 100})
    done = commands.icdbench("run", "--suite", home / "mine.toml", *options, *flags, cwd=tmp_path)

    shared, private = done.stdout + done.stderr, ""
    for path in filter(lambda path: path.is_file(), (tmp_path / "run").rglob("*")):
        content = path.read_text("latin-1")
        if path.suffix == ".pdf":
            content += subprocess.check_output(["pdftotext", path, "-"], text=True)
        if path.is_relative_to(tmp_path / "run/private"):
            private += content
        else:
            shared += content
    for secret in (WORD, PATIENT, FOLDER, str(tmp_path)):
        assert secret in private
        assert secret not in shared


def test_real_notes_copied_over_synthetic_ones_are_not_taken_for_synthetic(tmp_path):
    write_synthetic("outpatient", tmp_path, 30)
    assert detect(tmp_path).synthetic
    real = pd.read_csv(tmp_path / "notes.csv.gz").assign(text="Seen on the ward.")
    real.to_csv(tmp_path / "notes.csv.gz", index=False)
    assert not detect(tmp_path).synthetic
    with pytest.raises(InputError, match="not synthetic"):
        write_synthetic("outpatient", tmp_path, 30)
