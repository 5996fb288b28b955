"""A step's key covers the code behind that step, and no other."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from icdbench import source_code
from tests import commands

MODELS = {"embeddings": ["term-weighting", "doc2vec-500"], "classifiers": ["logreg", "majority"]}
KEYS = f"""
import json
from icdbench.commands.cells import final_steps, plan_cells
from icdbench.commands.session import start_session

options = {MODELS | {"settings": commands.TINY, "jobs": 1, "aggregations": ["naive"]}}
with start_session("paper2019", None, options) as session:
    steps = session.executor.missing(final_steps(plan_cells(session).cells))
print(json.dumps({{key: step.name for key, step in steps.items()}}))
"""
KERNEL = """
import numpy as np
from scipy import sparse
from icdbench.classifiers.products import SparseRows
print(SparseRows(sparse.csr_array([[3.0]]), np.arange(1)).times(np.ones((1, 8)))[0, 0])
"""


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    shutil.copytree(source_code.PACKAGE, folder / "icdbench")
    shutil.copytree(
        Path(__file__).parents[2] / "reports/templates", folder / "icdbench/report/templates"
    )
    return folder


def python(copy, script):
    environment = os.environ | {"PYTHONPATH": str(copy)}
    arguments = [sys.executable, "-c", script]
    return json.loads(subprocess.check_output(arguments, cwd=copy, env=environment))


def test_an_edit_recomputes_the_steps_that_use_the_file(copy):
    def changed_by(*files):
        for file in files:
            with (copy / "icdbench" / file).open("a") as source:
                source.write("# edited\n")
        keys = python(copy, KEYS)
        names = {name for key, name in keys.items() if key not in known}
        known.update(keys)
        return {name for name in names if name.startswith(("embed", "fit"))}

    known = {}
    assert len(changed_by()) == 5
    presenting = ["audit/sheet.py", "audit/flags.py", "report/wording.py", "commands/run.py"]
    assert changed_by(*presenting, "registry.py", "stats/compare.py") == set()
    assert changed_by("classifiers/simd.py") == {
        "fit: term-weighting + logreg",
        "fit: doc2vec-500 + logreg",
    }
    assert changed_by("embeddings/doc2vec.py") == {
        "embed: doc2vec-500",
        "fit: doc2vec-500 + logreg",
    }


def test_an_edit_of_simd_reaches_its_compiled_callers(copy):
    assert python(copy, KERNEL) == 3
    simd = copy / "icdbench/classifiers/simd.py"
    simd.write_text(simd.read_text().replace("builder.fadd(", "builder.fsub("))
    assert python(copy, KERNEL) == -3


def test_modules_and_data_that_are_loaded_by_name_are_covered():
    def files(module):
        return source_code.dependencies([f"icdbench.{module}"])[0]

    reading = {"datasets/readers/mimic4.py", "datasets/formats/workbook.py"}
    assert reading | {"datasets/synthetic/data/language.toml"} <= files("tasks.reading")
    assert "text/wordlists/wordnet30_nouns.txt.gz" in files("pipeline.notes")
    assert "text/cues.toml" in files("Recommended")
    assert "classifiers/svm.py" not in files("Recommended")
    assert not reading & files("LogisticOvR")


def test_every_data_file_behind_a_step_is_claimed_by_a_module():
    package = source_code.PACKAGE
    files = {path.relative_to(package) for path in source_code.files_under(package)}
    modules = [".".join(["icdbench", *f.with_suffix("").parts]) for f in files if f.suffix == ".py"]
    claimed, _ = source_code.dependencies(modules)
    data = {f.as_posix() for f in files if f.suffix not in (".py", ".pyi", ".typed")}
    assert {file for file in data - claimed if not file.startswith(("report/", "suites/"))} == set()


def test_no_kernel_uses_numbas_cache_directly():
    direct = [
        path.name for path in source_code.PACKAGE.rglob("*.py") if "cache=True" in path.read_text()
    ]
    assert direct == ["compiling.py"]
