"""The time and memory that reading each form of export takes, on made-up notes.

Run it from the repository's root: python -m benchmarks.reading_exports [NOTES]
"""

import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from multiprocessing import get_context
from pathlib import Path

from icdbench.codes.lists import diagnosis_titles
from tests.datasets import year
from tests.datasets.sources import load

FORMS = ["plain", "omop", "fhir", "clarity", "clarity_query", "text_files"]
NOTE_BYTES, NOTES_EACH, CODES_EACH = 3000, 2, 10
CLARITY_LINE = 1950


def write(form, folder, notes):
    draw, titles = random.Random(0), diagnosis_titles(10)
    codes = draw.sample(sorted(titles), 5000)
    prose = ". ".join(titles[code] for code in codes)
    encounters = []
    for number in range(notes // NOTES_EACH):
        written = []
        for note in range(number * NOTES_EACH, (number + 1) * NOTES_EACH):
            start = draw.randrange(len(prose) - NOTE_BYTES)
            moment = datetime(2024, 1, 1) + timedelta(seconds=draw.randrange(365 * 86400))
            written.append(year.Note(str(note), "Ward", moment, prose[start : start + NOTE_BYTES]))
        coded = [f"{code[:3]}.{code[3:]}".rstrip(".") for code in draw.sample(codes, CODES_EACH)]
        encounters.append(year.Encounter(str(number), str(number // 2), written, coded, []))
    year.LINE_WIDTH = CLARITY_LINE
    getattr(year, f"write_{form}")(folder, encounters)


def read(folder):
    start = time.perf_counter()
    notes = len(load(folder).notes)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{notes:,} notes in {time.perf_counter() - start:.1f} s, with {peak:.2f} GB at most"


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200_000
    for name in FORMS:
        with tempfile.TemporaryDirectory() as scratch:
            in_own_process(write, name, Path(scratch), count)
            print(f"{name}: {in_own_process(read, Path(scratch))}", flush=True)
