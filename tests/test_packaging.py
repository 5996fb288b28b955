import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from tests import commands

ROOT = Path(__file__).parents[1]


def test_the_wheel_and_sdist_hold_templates_and_word_lists_and_no_shared_data(tmp_path, shared):
    build = [sys.executable, "-m", "hatchling", "build", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with (
        zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel,
        tarfile.open(*tmp_path.glob("*.gz")) as sdist,
    ):
        archives = [{Path(n).name for n in names} for names in (wheel.namelist(), sdist.getnames())]
        assert "icdbench/report/templates/report.tex" in wheel.namelist()
    package = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    needed = {path.name for path in [*package, *(ROOT / "reports/templates").rglob("*.*")]}
    forbidden = {path.name for path in (shared / "data").rglob("*.*")} | {"asah.csv"}
    for names in archives:
        assert needed | {"LICENSE", "wordnet30_LICENSE.txt"} <= names
        assert not names & forbidden


def test_help_and_list_load_no_heavy_library():
    script = (
        "import sys; from icdbench.cli import app\n"
        "for a in ('--help', 'list'): app([a], standalone_mode=False)\n"
        "print([name for name in ('numpy', 'pandas', 'sklearn') if name in sys.modules])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "paper2019" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_bad_data_is_an_error_and_never_a_fall_back(tmp_path, shared):
    for data, cause in [
        ("nowhere", "does not exist"),
        (shared / "data/mimic-iii-demo/1.4", "no notes"),
    ]:
        done = commands.icdbench(
            "run", "--suite", "paper2019", "--data", data, status=2, cwd=tmp_path
        )
        assert cause in done.stderr
