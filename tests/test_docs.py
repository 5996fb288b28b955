"""Every command and Python example in the docs runs, on data and models cut down to seconds."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from icdbench.cli import app
from icdbench.commands import add, resolving, run
from icdbench.datasets.synthetic import write_synthetic
from icdbench.engine import workers
from icdbench.registry import registered
from icdbench.suites.resolve import resolve

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[de]*/README.md")]
SMALL = {
    "synthetic.patients": 100,
    "synthetic.notes": 300,
    "evaluation.folds": 2,
    "evaluation.resamples": 0,
    "stats.draws": 100,
    "interpret.tsne_points": 20,
    "embedding.lda.passes": 1,
    "embedding.word2vec.epochs": 1,
    "embedding.word2vec-batch.epochs": 1,
    **{f"embedding.{name}.epochs": 1 for name in registered("embedding") if "doc2vec" in name},
    **{f"classifier.{name}.epochs": 2 for name in ("mlp", "stacking")},
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, shared):
    """A folder with synthetic stand-ins at the paths that the docs use."""
    folder = tmp_path_factory.mktemp("docs")
    (folder / "examples").symlink_to(ROOT / "examples")
    write_synthetic("nursing", folder / "data/mimic-iii", 80, notes=240, other_notes=True)
    write_synthetic("outpatient", folder / "source", 150, notes=500, min_positives=40)
    notes = pd.read_csv(folder / "source/notes.csv.gz")
    codes = pd.read_csv(folder / "source/diagnoses.csv.gz")
    table = notes.assign(
        codes=notes.encounter_id.map(codes.groupby("encounter_id").code.agg(";".join))
    )
    table.assign(NOTE_TEXT=table.text, MRN=table.patient_id).to_csv(folder / "export.csv")
    (folder / "data/mimic-iv").symlink_to(folder / "source")
    (folder / "data/codiesp.zip").symlink_to(folder / "source")
    return folder


@pytest.fixture(autouse=True)
def cut_down(checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    for earlier_run in checkout.glob("runs/[!.]*"):
        shutil.rmtree(earlier_run)
    monkeypatch.setattr(resolving, "resolve", lambda s, given, *r: resolve(s, SMALL | given, *r))
    monkeypatch.setattr(workers, "cpu_count", lambda: 1)
    # Rendering is the slow part. `icdbench report` still does it.
    for command in (run, add):
        monkeypatch.setattr(command, "refresh_report", lambda run: None)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_examples_and_links_work(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program == "icdbench":
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, f"{line}\n{done.output}"
            if arguments[0] == "compare":
                assert re.search(r"(t-test|bootstrap).*p [=<] ", done.output.splitlines()[-1])
        elif program == "python" and arguments[0].startswith("examples/"):
            subprocess.run([sys.executable, *arguments], check=True)
    for example in blocks(page, "python"):
        exec(example, {})
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_example_classifier_is_under_twenty_lines():
    assert len((ROOT / "examples/own_classifier/nb_logreg.py").read_text().splitlines()) < 20
