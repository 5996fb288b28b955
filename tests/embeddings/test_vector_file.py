import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors

from icdbench.embeddings import vector_file
from icdbench.embeddings.vector_file import read_vectors
from icdbench.errors import InputError

WORDS = ["renal", "café", *(f"w{n}" for n in range(200)), "last"]
VALUES = np.random.default_rng(0).standard_normal((len(WORDS), 7)).astype(np.float32)
VALUES[0, 0] = np.frombuffer(b" \n \n", np.float32)[0]  # separators inside a binary number
NAMES = ["v.bin", "v.vec.bin.gz", "v.txt", "v.vec.gz"]


def saved_by_gensim(path):
    vectors = KeyedVectors(VALUES.shape[1])
    vectors.add_vectors(WORDS, VALUES)
    vectors.save_word2vec_format(str(path), binary=".bin" in path.suffixes)
    return path


def binary(entries, ending=b""):
    body = b"".join(word + b" " + np.float32(row).tobytes() + ending for word, row in entries)
    return b"%d %d\n" % (len(entries), len(entries[0][1])) + body


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("block", [5, 1 << 20])
def test_reads_what_gensim_writes(name, block, tmp_path, monkeypatch):
    monkeypatch.setattr(vector_file, "BLOCK_BYTES", block)
    found = read_vectors(saved_by_gensim(tmp_path / name), ["last", "absent", "café", "renal"])
    assert found.words == ["renal", "café", "last"]
    assert np.array_equal(found.vectors, VALUES[[0, 1, -1]])


@pytest.mark.parametrize(
    "content",
    [
        binary([(b"a", [1, 2]), (b"\xff\xfe", [0, 0]), (b"b", [3, 4]), (b"a", [5, 6])], b"\n"),
        b"3 2\r\na 1 2 \r\nb 3.0 4e0 \r\na 5 6\r\n\r\n",
        b"2 2\na\t1\t2\nb\t3\t4",
    ],
)
def test_reads_other_writers_habits(content, tmp_path):
    (tmp_path / "vectors").write_bytes(content)
    assert read_vectors(tmp_path / "vectors", "ab").vectors.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("lost", [20, 33, 2000])
def test_pitfall_broken_download(name, lost, tmp_path):
    path = saved_by_gensim(tmp_path / name)
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(InputError, match=f"{name}.*cut short"):
        read_vectors(path, ["renal"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.bin", b"", "not in word2vec format"),
        ("glove.txt", b"a 0.1 0.2\nb 0.3 0.4\n", "for GloVe"),
        ("fasttext.bin", b"\xba\x16O/\x0c\x00\x00\x00" * 50, r"use the \.vec"),
        ("plain.gz", b"1 2\na 1 2\n", "not gzip"),
        ("corrupt.gz", b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 99, "Cannot read"),
        ("ragged.txt", b"3 2\nb 1 2\na 1\nc 1 2\n", "not a word and 2 numbers"),
        ("width.txt", b"2 3\na 0.125 0.25\nb 0.5 0.75\n", "damaged"),
        ("count.txt", b"1 2\na 1 2\nb 1 2\n", "holds 2 vectors"),
        ("nan.bin", binary([(b"a", [np.nan, 1])]), "not finite"),
    ],
)
def test_wrong_files_are_explained(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / name, ["a"])


def test_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.bin: No such file"):
        read_vectors(tmp_path / "absent.bin", ["a"])


def test_pitfall_huge_vector_file(tmp_path):
    path = tmp_path / "large.bin"
    path.write_bytes(binary([(b"w%d" % n, np.full(1000, n)) for n in range(20_000)]))
    tracemalloc.start()
    found = read_vectors(path, ["w7", "w19999"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.vectors[:, 0].tolist() == [7, 19_999]
    assert peak < path.stat().st_size / 4
