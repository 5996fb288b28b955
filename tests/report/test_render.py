import re
import shutil

import pytest

from icdbench.errors import InputError
from icdbench.report.render import render
from icdbench.runs.run import Run
from icdbench.suites.schema import Artefact
from tests.report.latex import assert_fits, in_two_columns, pdf_text
from tests.report.runs import FOLDER, MARKER, PATIENT, edited


def files_of(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def readable(folder):
    return b" ".join(files_of(folder).values()).decode(errors="replace") + "".join(
        pdf_text(path) for path in folder.rglob("*.pdf")
    )


def with_only(run, **artefacts):
    return edited(run, {"artefacts": {stem: Artefact(**a) for stem, a in artefacts.items()}})


@pytest.fixture
def moved(hostile, tmp_path):
    return Run(shutil.copytree(hostile.path, tmp_path / "moved here"))


def test_pitfall_hostile_names_compile_and_fit_the_page(hostile, tmp_path):
    assert_fits(hostile.private / "report", tmp_path)
    assert "b & 50% <i>#1</i>" in pdf_text(hostile.path / "report" / "report.pdf")


@pytest.mark.parametrize("name", ["report2019", "report2021"])
def test_a_papers_report_compiles_and_every_caption_warns(name, request, tmp_path):
    report = request.getfixturevalue(name)
    assert_fits(report, tmp_path)
    floats = [path.read_text() for path in report.glob("*/*.tex")]
    captions = [
        line for text in floats for line in text.splitlines() if line.startswith(r"\caption")
    ]
    assert len(captions) > 15
    for caption in captions:
        assert re.search("Protocol: (published|strict).*Synthetic data.*Quick run", caption)
    for path in report.glob("tables/*"):
        assert not re.search(r"\bnan\b", path.read_text(), re.I), path.name
    assert (report / "report.pdf").exists()


def test_the_same_bytes_after_a_move_and_no_stale_file(hostile, moved):
    render(with_only(moved, stale={"kind": "funnel"}))
    assert render(moved) == moved.path / "report" / "index.html"
    for folder in ("report", "private/report"):
        assert files_of(moved.path / folder) == files_of(hostile.path / folder)
    top = {name for name in files_of(moved.path / "report") if "/" not in name}
    tex = {"report.tex", "methods.tex", "numbers.tex", "references.bib"}
    assert top == {"index.html", "report.pdf", *tex}


def test_notes_ids_and_paths_stay_private(hostile):
    shared = readable(hostile.path / "report")
    for secret in (MARKER, PATIENT, FOLDER, str(hostile.path.parent)):
        assert secret not in shared
    assert "private/report/" in shared
    full = hostile.private / "report"
    for name in ("tables/words.tex", "tables/errors.csv", "index.html"):
        assert MARKER in (full / name).read_text()


def test_include_text_shares_excerpts_but_no_ids_until_the_next_report(moved):
    words = with_only(moved, words={"kind": "important-words"}, e={"kind": "false-positives"})
    render(words, include_text=True)
    assert MARKER in (shared := readable(moved.path / "report"))
    assert PATIENT not in shared
    assert not (moved.private / "report").exists()
    render(words)
    assert MARKER not in readable(moved.path / "report")


def test_an_artefact_without_input_is_left_out_with_the_reason(hostile):
    assert not list((hostile.path / "report" / "tables").glob("prevalence.*"))
    assert "no transfer data" in (hostile.path / "report" / "index.html").read_text()


def test_macros_give_the_runs_numbers(hostile, tmp_path):
    shutil.copy(hostile.path / "report" / "numbers.tex", tmp_path)
    body = r"\input{numbers}\icdDocuments, \icdResult{all/naive/tfidf/logreg}{auprc_macro}"
    rows = hostile.results.query("classifier == 'logreg' and split == 'test' and resample == ''")
    [value] = rows.value[rows.metric == "auprc_macro"]
    assert f"300, {value:.3f}" in in_two_columns(tmp_path, body)


@pytest.mark.parametrize(
    ("artefact", "message"),
    [
        ({"kind": "funel"}, "Did you mean 'funnel'"),
        ({"kind": "funnel", "publish": True}, "Options of funnel: published"),
    ],
)
def test_a_bad_artefact_leaves_the_old_report(hostile, moved, artefact, message):
    with pytest.raises(InputError, match=message):
        render(with_only(moved, mine=artefact))
    assert files_of(moved.path / "report") == files_of(hostile.path / "report")


def test_a_template_that_latex_rejects_costs_only_the_pdf(moved, tmp_path, caplog):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "methods.tex").write_text(r"\nosuchcommand")
    index = render(with_only(moved), tmp_path / "mine")
    assert index.exists()
    assert not index.with_name("report.pdf").exists()
    assert "report.pdf" not in index.read_text()
    assert "Undefined control sequence" in caplog.text


def test_without_pdflatex_the_rest_is_written(moved, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    index = render(with_only(moved))
    assert index.with_name("report.tex").exists()
    assert "pdflatex is not installed" in caplog.text


def test_templates_that_the_report_would_replace_are_refused(moved):
    with pytest.raises(InputError, match="Move them"):
        render(moved, moved.path / "report")


def test_a_copy_without_private_keeps_its_report(moved):
    shutil.rmtree(moved.private)
    with pytest.raises(InputError, match="whole run folder"):
        render(moved)
    assert (moved.path / "report" / "index.html").exists()
