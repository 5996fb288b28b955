import pytest

from icdbench.report.render import render
from tests.report import runs


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    run = runs.hostile_run(tmp_path_factory.mktemp("hostile"))
    render(run)
    return run


@pytest.fixture(scope="session")
def run2019(tmp_path_factory):
    return runs.paper2019_run(tmp_path_factory.mktemp("paper2019"))


@pytest.fixture(scope="session")
def run2021(tmp_path_factory):
    return runs.paper2021_run(tmp_path_factory.mktemp("paper2021"))


@pytest.fixture(scope="session")
def report2019(run2019):
    return render(run2019).parent


@pytest.fixture(scope="session")
def report2021(run2021):
    return render(run2021).parent
