import shutil

import pytest

import icdbench
from icdbench.commands import report
from icdbench.report import render
from icdbench.report.formats import templating


@pytest.fixture
def rendered(run, monkeypatch):
    """Whether a call of `run` rendered the report."""
    calls = []

    def fake_render(run, templates, include_text):
        calls.append(run)
        (run.path / "report").mkdir(exist_ok=True)
        (run.path / "report/index.html").touch()

    monkeypatch.setattr(render, "render", fake_render)

    def start(**options):
        calls.clear()
        run(aggregations="naive", out="run", with_report=True, **options)
        return bool(calls)

    assert start()
    assert not start()
    return start


def test_a_new_model_or_title_renews_the_report(rendered):
    assert rendered(classifiers=["majority"])
    assert rendered(settings={"classifier.logreg.title": "Mine"})


def test_a_report_that_is_gone_or_was_made_with_other_options_is_renewed(rendered):
    shutil.rmtree("run/report")
    assert rendered()
    icdbench.write_report("run", include_text=True)
    assert rendered()


def test_other_code_or_templates_renew_the_report(rendered, monkeypatch, tmp_path):
    templates = shutil.copytree(templating.BUILT_IN, tmp_path / "templates")
    (templates / "style.css").write_text("edited")
    monkeypatch.setattr(templating, "BUILT_IN", templates)
    assert rendered()
    monkeypatch.setattr(report, "fingerprint_code", lambda name: "edited")
    assert rendered()
    assert not rendered()


def test_a_users_file_in_the_run_folder_does_not(rendered, tmp_path):
    (tmp_path / "run/notes-to-self.txt").write_text("mine")
    assert not rendered()
