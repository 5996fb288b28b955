import errno
import stat
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from icdbench.engine.cache import Cache, LostEntryError
from tests.commands import shareable_bytes

KEY = "a" * 32


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache").create()


def test_values_come_back_and_changing_them_leaves_the_entry_alone(cache):
    cache.store(KEY, {"a": np.arange(5.0), "none": np.empty((0, 3)), "text": pa.array(["é", ""])})
    cache.load(KEY)["a"][:] = 9
    value = cache.load(KEY)
    assert value["a"].tolist() == [0, 1, 2, 3, 4]
    assert value["none"].shape == (0, 3)
    assert value["text"].to_pylist() == ["é", ""]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b"\xff" + b[1:]])
def test_a_damaged_entry_is_noticed_and_removed(cache, damage):
    cache.store(KEY, np.arange(100))
    (entry,) = cache.entries.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    with pytest.raises(LostEntryError):
        cache.load(KEY)
    assert KEY not in cache


def test_the_cache_is_private_and_clearing_it_empties_it(cache):
    assert stat.S_IMODE(cache.path.stat().st_mode) == 0o700
    assert (cache.path / ".gitignore").read_text() == "*\n"
    cache.store(KEY, np.zeros(1000))
    assert cache.size()[0] == 1
    assert cache.size()[1] > 8000
    cache.clear()
    assert cache.size() == (0, 0)


@pytest.mark.parametrize("name", ["thesis.tex", "steps/thesis.tex"])
def test_a_folder_with_other_files_is_neither_hidden_nor_cleared(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    cache = Cache(tmp_path).create()
    cache.clear()
    assert cache.path == tmp_path / "icdbench"
    assert not (tmp_path / ".gitignore").exists()
    assert (tmp_path / name).read_text() == "mine"


def test_a_run_recomputes_every_damaged_entry(run, tmp_path):
    expected = shareable_bytes(run().path)
    for entry in (tmp_path / "runs/.cache/steps").iterdir():
        entry.write_bytes(entry.read_bytes()[:-20] + bytes(20))
    assert shareable_bytes(run().path) == expected


@pytest.mark.parametrize("writes", [1, 9, 24, 27])
def test_a_run_resumes_after_the_disk_was_full(run, monkeypatch, writes):
    expected = shareable_bytes(run(out="whole/run").path)
    left = iter(range(writes))
    rename = Path.replace

    def until_full(path, target):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.replace", until_full)
        with pytest.raises(OSError, match="No space"):
            run(out="cut/run")
    assert shareable_bytes(run(out="cut/run").path) == expected
