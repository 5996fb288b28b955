"""Reading the nursing cohort from a synthetic NOTEEVENTS.csv.gz with the real mix of categories."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from benchmarks.peers.reading import nursing_notes
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.synthetic import write_synthetic

STATUS = Path("/proc/self/status")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, short):
    """A quarter of MIMIC-III's 2.08 million notes, or in the short form a hundredth."""
    share = 100 if short else 4
    path = tmp_path_factory.mktemp("mimic3")
    sizes = {"patients": 7_704 // share, "notes": 223_556 // share, "words": 300}
    write_synthetic("nursing", path, **sizes, other_notes=True)
    return path


def nursing_cohort(folder):
    settings = CohortSettings(**DATASETS["mimic3-icd9-groups"].cohort)
    return load_cohort(folder, DataSettings(), settings)


def same_notes(cohort, theirs):
    ours = cohort.notes.assign(text=cohort.text.to_pylist()).query("document >= 0")
    ours = ours.astype({"patient_id": int, "note_id": int}).sort_values("patient_id", kind="stable")
    assert ours["note_id"].tolist() == theirs["ROW_ID"].tolist()
    assert ours["text"].tolist() == theirs["TEXT"].tolist()


def test_reading_the_nursing_cohort(versus, folder):
    versus(
        "Reading the nursing cohort",
        ours=lambda: nursing_cohort(folder),
        peers={"pandas.read_csv, then filter": lambda: nursing_notes(folder)},
        check=same_notes,
    )


def outpatient_cohort(folder):
    settings = CohortSettings(**DATASETS["stanford-cardio"].cohort)
    return load_cohort(folder, DataSettings(), settings)


def _measure(read, folder):
    def megabytes(field):
        return int(re.search(rf"{field}:\s+(\d+) kB", STATUS.read_text())[1]) / 1024

    idle = megabytes("VmRSS")
    read(folder)
    return megabytes("VmHWM") - idle


@pytest.fixture
def peak_megabytes(short):
    """The most memory that reading takes in a fresh process, above what its imports take."""
    if short or not STATUS.exists():
        pytest.skip("needs Linux's /proc, and files that outweigh the fixed buffers")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh:
        yield lambda read, folder: fresh.submit(_measure, read, folder).result()


def test_memory_of_the_nursing_cohort(peak_megabytes, folder, capsys):
    ours, theirs = peak_megabytes(nursing_cohort, folder), peak_megabytes(nursing_notes, folder)
    with capsys.disabled():
        print(f"\nNursing cohort: {ours:,.0f} MB at the peak, against pandas's {theirs:,.0f} MB")
    assert ours < theirs / 4


def test_memory_of_a_plain_table(peak_megabytes, tmp_path, capsys):
    write_synthetic("outpatient", tmp_path, patients=40_000, notes=400_000, words=400)
    peak = peak_megabytes(outpatient_cohort, tmp_path)
    text = outpatient_cohort(tmp_path).text.nbytes / 2**20
    with capsys.disabled():
        print(f"\nPlain table: {peak:,.0f} MB at the peak, for {text:,.0f} MB of text")
    assert peak < 1.6 * text
