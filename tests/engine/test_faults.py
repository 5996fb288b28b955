import os
import random
import signal
import subprocess
import time

import psutil
import pytest

from tests import commands

MODELS = ["--embedding", "term-weighting", "--classifier", "logreg", "--classifier", "knn"]
RUN = ["run", "--suite", "paper2019", *MODELS, *commands.as_flags(commands.TINY), "--no-report"]
KILLS = int(os.environ.get("ICDBENCH_KILLS", "2"))


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    commands.icdbench(*RUN, "--out", folder / "run", "--jobs", 1)
    return commands.shareable_bytes(folder / "run"), len(list(folder.glob(".cache/steps/*")))


def start(folder, *options):
    arguments = commands.command(*RUN, "--out", folder / "run", *options)
    return subprocess.Popen(
        arguments,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs ignore Ctrl-C, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for_steps(process, folder, steps):
    while process.poll() is None and len(list(folder.glob(".cache/steps/*"))) < steps:
        time.sleep(0.002)


@pytest.mark.parametrize(
    ("sent", "seed"), [(signal.SIGINT, 0), *((signal.SIGKILL, n + 1) for n in range(KILLS))]
)
def test_a_run_stopped_at_a_random_step_resumes_to_the_same_bytes(
    tmp_path, uninterrupted, sent, seed
):
    expected, steps = uninterrupted
    process = start(tmp_path, "--jobs", 2)
    wait_for_steps(process, tmp_path, random.Random(seed).randint(1, steps))
    workers = psutil.Process(process.pid).children()
    process.send_signal(sent)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    alive = psutil.wait_procs(workers, timeout=1)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)

    commands.icdbench(*RUN, "--out", tmp_path / "run", "--jobs", 1)
    assert commands.shareable_bytes(tmp_path / "run") == expected


def test_two_runs_at_once_share_a_folder_and_a_cache(tmp_path, uninterrupted):
    for process in [start(tmp_path, "--jobs", 1) for _ in range(2)]:
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors
    assert commands.shareable_bytes(tmp_path / "run") == uninterrupted[0]


def test_a_cluster_gives_the_same_bytes_even_when_a_worker_is_killed(tmp_path, uninterrupted):
    from distributed import LocalCluster

    expected, steps = uninterrupted
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, silence_logs=50, **options) as cluster:
        process = start(tmp_path, "--scheduler", cluster.scheduler_address)
        wait_for_steps(process, tmp_path, steps // 3)
        assert process.poll() is None
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 0, errors
    assert commands.shareable_bytes(tmp_path / "run") == expected


def test_a_local_run_opens_no_port(tmp_path):
    process, sockets = start(tmp_path, "--jobs", 2), []
    wait_for_steps(process, tmp_path, 8)
    for each in [parent := psutil.Process(process.pid), *parent.children()]:
        sockets += each.net_connections("inet")
    process.communicate()
    assert sockets == []
