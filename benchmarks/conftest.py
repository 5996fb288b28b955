"""Times our code against its peers in one run, and holds the gated benchmarks to their record."""

import json
import time
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from benchmarks import gate
from tests.conftest import codiesp, shared  # noqa: F401 (fixtures)

RATIOS = pytest.StashKey[list[gate.Ratio]]()


def pytest_addoption(parser):
    group = parser.getgroup("icdbench")
    group.addoption("--short", action="store_true", help="use the small workloads, as CI does")
    group.addoption("--record", action="store_true", help="save the gated ratios as the record")
    group.addoption(
        "--slowed", action="store_true", help="slow the similarity kernels: the gate must fail"
    )
    group.addoption(
        "--record-file",
        type=Path,
        default=Path(__file__).with_name("recorded.json"),
        help="where the record is kept",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "gate: fails when a speed ratio falls well below its record")
    config.stash[RATIOS] = []
    if config.getoption("record") and config.getoption("slowed"):
        raise pytest.UsageError("--record would save the ratios of the slowed kernels")


@pytest.fixture(scope="session")
def short(request):
    return request.config.getoption("short")


@pytest.fixture(scope="session")
def background_cases(codiesp):  # noqa: F811
    """CodiEsp's 2,751 unlabelled case reports, in English."""
    paths = sorted(codiesp.glob("*/background/text_files_en/*.txt"))
    return [path.read_text("utf-8") for path in paths]


@pytest.fixture(autouse=True)
def slowed_kernels(request, monkeypatch):
    if request.config.getoption("slowed"):
        from benchmarks.slowed import slow_down

        slow_down(monkeypatch)


@pytest.fixture
def versus(request, benchmark, short):
    """Check that `ours` and its peers agree, then time them all on one thread.

    `check(ours_result, peer_result)` asserts, or returns a boolean. `scale` multiplies the time of
    a peer that does only a part of the work. Each side's best round counts. Our first call is not
    timed, since it may compile. Call this once per test.
    """
    config = request.config

    def compare(name, ours, peers, check, rounds=3, scale=None):
        scale = scale or {}
        peer_seconds = {peer: [] for peer in peers}
        result = ours()  # also loads the thread pools that are limited below

        def run_peers():
            for peer, function in peers.items():
                times = peer_seconds[peer]
                if sum(times) < gate.PEER_SECONDS:
                    start = time.perf_counter()
                    answer = function()
                    times.append(time.perf_counter() - start)
                    if len(times) == 1:
                        verdict = check(result, answer)
                        assert verdict is None or verdict, f"{name}: {peer} gives another answer"

        with threadpool_limits(1):
            if benchmark.disabled:
                run_peers()
                benchmark(lambda: result)
                return
            # The sides take turns, so that a busy spell on the machine slows both.
            benchmark.pedantic(ours, setup=run_peers, rounds=rounds)

        ratios = [
            gate.Ratio(name, peer, benchmark.stats.stats.min, min(times), scale.get(peer, 1))
            for peer, times in peer_seconds.items()
        ]
        config.stash[RATIOS].extend(ratios)
        benchmark.extra_info["ratios"] = {ratio.peer: ratio.value for ratio in ratios}
        if request.node.get_closest_marker("gate"):
            _hold_to_record(config, ratios, "short" if short else "full")

    return compare


def _hold_to_record(config, ratios, form):
    path = config.getoption("record_file")
    record = json.loads(path.read_text()) if path.exists() else {}
    if config.getoption("record"):
        path.write_text(json.dumps(gate.updated(record, ratios, form), indent=2) + "\n")
    elif failures := gate.failures(record, ratios, form):
        pytest.fail("\n".join(failures), pytrace=False)


def pytest_terminal_summary(terminalreporter, config):
    if ratios := config.stash[RATIOS]:
        terminalreporter.section("times faster than each peer, one thread")
        for ratio in ratios:
            terminalreporter.line(str(ratio))
