"""The notes are copied only to a cache that the user knows of and can clear."""

import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

import icdbench
from tests import commands

WORD = "zyxomark"


@pytest.fixture
def start(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    texts = [f"{'cough' if n % 2 else 'gout'} at bed {n}. {WORD.upper()}!" for n in range(40)]
    notes = {"patient_id": range(40), "text": texts, "codes": ["M10.9", "J45.9"] * 20}
    pd.DataFrame(notes).to_csv(tmp_path / "notes.csv", index=False)
    return lambda **options: run(data=tmp_path / "notes.csv", aggregations="naive", **options)


def copies(tmp_path):
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "notes.csv"]
    return {path for path in files if WORD.upper().encode() in path.read_bytes()}


@pytest.mark.parametrize(
    "places",
    [{}, {"out": "audit"}, {"out": "a/b/c/run"}, {"out": "../away/run"}, {"cache": "../vault"}],
    ids=str,
)
def test_clearing_finds_the_cache_wherever_it_is(start, tmp_path, places, capsys):
    start(**places)
    [cache] = icdbench.caches()
    said = capsys.readouterr().err.partition("Cache: ")[2].partition(" (")[0]
    assert Path(said).resolve() == cache.path
    assert copies(tmp_path)
    assert commands.icdbench("cache", "--clear").stdout.startswith(f"Cleared {cache.path}")
    assert not copies(tmp_path)
    assert "Cleared" not in commands.icdbench("cache", "--clear").stdout


def test_another_projects_cache_is_named_and_left(start, tmp_path, monkeypatch):
    done = start()
    run = done.path.resolve()
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    assert icdbench.clear_caches() == []
    assert [use.local for use in icdbench.caches()] == [False]
    assert icdbench.clear_caches(run)
    assert not copies(tmp_path)


def test_later_commands_use_the_runs_cache(start, tmp_path):
    done = start(out="run", cache="../vault")
    icdbench.clear_caches()
    icdbench.score_notes(done, tmp_path / "notes.csv")
    (icdbench.export(done) / "documents.parquet").unlink()
    assert icdbench.verify(done, jobs=1).reproduced
    assert copies(tmp_path)
    assert all(path.is_relative_to(tmp_path / "vault") for path in copies(tmp_path))


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_verify_leaves_no_note_outside_the_cache(start, tmp_path, monkeypatch, sent):
    start(out="run")
    icdbench.clear_caches()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    process = subprocess.Popen(commands.command("verify", "run", "--jobs", 1))
    while process.poll() is None and len(list(Path().glob(".cache/scratch/*/cache/steps/*"))) < 3:
        time.sleep(0.002)
    process.send_signal(sent)
    assert process.wait(60) == -sent
    if sent == signal.SIGKILL:
        assert copies(tmp_path)
        icdbench.clear_caches()
    assert not copies(tmp_path)
