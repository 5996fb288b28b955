"""Peak memory of reading a large vector file for a small corpus.

    python benchmarks/vector_memory.py [--gigabytes 2] [--folder DIR]

Writes random vectors in BioWordVec's format to a temporary file, and reads it in a fresh process.
Exits with status 1 if that takes more than the limit above the idle process.
"""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from icdbench.embeddings.vector_file import read_vectors

LIMIT_MB = 300
CORPUS_WORDS = 50_000
ENTRY = np.dtype([("word", "S11"), ("vector", "<f4", 200)])
ENTRIES_PER_WRITE = 1000


def word(number):
    return f"w{number:09d}"


def write_file(path, count):
    """Each vector begins with its word's number modulo 1,000, so the reading can be checked."""
    entries = np.zeros(ENTRIES_PER_WRITE, ENTRY)
    entries["vector"] = np.random.default_rng(0).standard_normal(entries["vector"].shape)
    entries["vector"][:, 0] = np.arange(ENTRIES_PER_WRITE)
    with path.open("wb") as file:
        file.write(f"{count} {entries['vector'].shape[1]}\n".encode())
        for start in range(0, count, ENTRIES_PER_WRITE):
            entries["word"] = [f"{word(start + n)} " for n in range(ENTRIES_PER_WRITE)]
            file.write(entries.tobytes())


def measure(path, count):
    """Words kept, idle MB and peak MB."""
    numbers = np.linspace(0, count - 1, min(CORPUS_WORDS, count)).astype(int)
    idle = psutil.Process().memory_info().rss
    found = read_vectors(path, map(word, numbers))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    np.testing.assert_array_equal(found.vectors[:, 0], numbers % ENTRIES_PER_WRITE)
    return len(found.words), idle / 1e6, peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--folder", type=Path, help="where to put the temporary file")
    options = parser.parse_args()
    writes = int(np.ceil(options.gigabytes * 1e9 / ENTRY.itemsize / ENTRIES_PER_WRITE))
    count = writes * ENTRIES_PER_WRITE
    with TemporaryDirectory(dir=options.folder) as folder:
        path = Path(folder) / "vectors.bin"
        write_file(path, count)
        print(f"file: {path.stat().st_size / 1e9:.2f} GB, {count:,} vectors")
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            kept, idle, peak = fresh.submit(measure, path, count).result()
    print(f"kept: {kept:,} words")
    print(f"peak: {peak - idle:.0f} MB above the idle {idle:.0f} MB (limit {LIMIT_MB} MB)")
    return int(peak - idle > LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
