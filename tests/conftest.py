import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

import icdbench
from tests.commands import TINY

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def require(available, reason):
    """Skip where something outside the checkout is absent; in CI, fail."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    default = Path(__file__).parents[2] / "shared"
    path = Path(os.environ.get("ICDBENCH_SHARED", default)).resolve()
    require((path / "data").is_dir(), "no shared data; set ICDBENCH_SHARED")
    return path


@pytest.fixture(scope="session")
def codiesp(shared):
    return shared / "data" / "codiesp"


@pytest.fixture(scope="session", autouse=True)
def own_register_of_caches(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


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
