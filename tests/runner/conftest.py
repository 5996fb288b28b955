import json

import pytest

import icdbench
from tests.commands import TINY


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`icdbench.run` on tiny synthetic data, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def start(suite="paper2019", data=None, settings=(), **options):
        defaults = {"embeddings": ["term-weighting"], "classifiers": ["logreg"], "jobs": 1}
        options = defaults | {"with_report": False} | options
        return icdbench.run(suite, data, settings=TINY | dict(settings), **options)

    return start


@pytest.fixture
def computed():
    """The names of the steps that a run has computed since this was last asked."""

    def names(run):
        file = run.private / "timings.json"
        steps = [name for name, _ in json.loads(file.read_text())] if file.exists() else []
        file.unlink(missing_ok=True)
        return steps

    return names
