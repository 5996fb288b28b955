import os
from pathlib import Path

import pytest
from hypothesis import settings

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
