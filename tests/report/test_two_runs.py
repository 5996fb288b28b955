"""Two runs' numbers, labels and figures in one paper."""

import re
import shutil

import pytest

from icdbench.report.render import render
from icdbench.runs.run import Run
from icdbench.suites.schema import Artefact
from tests.report.latex import compile_cleanly, in_two_columns
from tests.report.runs import edited

FLOATS = r"""\input{a/tables/leaderboard}\input{b/tables/leaderboard}
\input{a/figures/calibration}\input{b/figures/calibration}"""


@pytest.fixture(scope="module")
def paper(hostile, run2019, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    shutil.copytree(hostile.path / "report", folder / "a")
    other = Run(shutil.copytree(run2019.path, folder / "run"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")  # no report.pdf
        render(edited(other, {"artefacts": {"calibration": Artefact(kind="calibration")}}))
    shutil.copytree(other.path / "report", folder / "b")
    return folder


def test_each_run_keeps_its_numbers_labels_and_images(paper, hostile, run2019):
    key = f"paper2019-{run2019.manifest.identity[:8]}"
    body = rf"""\def\icdRun{{ward}}\input{{a/numbers}}\input{{b/numbers}}
Sizes \icdOf{{ward}}{{Documents}} and \icdOf{{{key}}}{{Documents}}.\par
Score \icdResultOf{{ward}}{{all/naive/tfidf/logreg}}{{auprc_macro}}.\par
Tables \ref{{tab:ward:leaderboard}} \ref{{tab:{key}:leaderboard}} \ref{{tab:leaderboard}}.\par
Figures \ref{{fig:ward:calibration}} \ref{{fig:{key}:calibration}}.
{FLOATS}"""
    in_two_columns(paper, body)
    text = re.sub(r"\s+", " ", compile_cleanly(paper, "article"))
    log = (paper / "article.log").read_text(errors="replace")
    score = hostile.leaderboard.set_index("name").at["logreg", "auprc_macro"]
    for expected in (
        f"Sizes 300 and {run2019.summary['documents']}.",
        f"Score {score:.3f}.",
        "Tables 1 2 1.",
        "Figures 1 2.",
    ):
        assert expected in text
    assert "LaTeX Warning: Label" not in log
    assert "a/figures/calibration.pdf" in log
    assert "b/figures/calibration.pdf" in log


def test_a_short_macro_is_an_error_where_it_could_mean_either_run(paper):
    with pytest.raises(AssertionError, match="This paper has several runs"):
        in_two_columns(paper, r"\input{a/numbers}\input{b/numbers}\icdBestScore")
