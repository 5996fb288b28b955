import os
import re
import shlex
import shutil
from pathlib import Path

from typer.testing import CliRunner

from icdbench.cli import app
from tests.commands import as_flags
from tests.report.latex import compile_cleanly

EXAMPLE = Path(__file__).parents[3] / "examples" / "paper"
SMALL = {
    "synthetic.patients": 70,
    "synthetic.words": 30,
    "stats.draws": 100,
    "classifier.mlp.epochs": 1,
}


def test_the_example_paper_compiles_with_no_overfull_box(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE / "paper.tex", tmp_path)
    monkeypatch.chdir(tmp_path)
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", "")  # the runs' own PDFs are not needed
    for line in (EXAMPLE / "make.sh").read_text().replace("\\\n", "").splitlines():
        if line.startswith("icdbench "):
            arguments = shlex.split(line)[1:]
            arguments += [*as_flags(SMALL), "--jobs=1"] if arguments[0] == "run" else []
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, done.output
    monkeypatch.setenv("PATH", path)
    compile_cleanly(tmp_path, "paper")
    text = compile_cleanly(tmp_path, "paper")
    assert "??" not in text
    assert re.search(r"Linear( +\d+\.\d ± \d+\.\d\*?){8}", text)
    assert "over 5 seeds" in text
    assert all(name in text for name in ("Table 1:", "Table 2:", "Figure 1:"))
