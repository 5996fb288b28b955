import shutil

import numpy as np
import pandas as pd
import pytest

from icdbench import audit_codes
from tests.audit.clinic import encounters

CONDITIONS = {"038": "sepsis", "274": "gout"}
HOSTILE = '=HYPERLINK("x") <b>sepsis</b> & café'


def make_export(codes_history):
    """A made-up site. Encounter 0000 lacks its code, and 0001 has one that nothing supports."""
    rng = np.random.default_rng(0)
    rows = []
    for number in range(160):
        sentences, codes = ["Seen in the clinic."], ["4019"]
        for code, word in CONDITIONS.items():
            kind = rng.choice(["active", "past", "absent"])
            active, past = (word if kind == place else "rash" for place in ("active", "past"))
            sentences += [f"Has {active}.", f"History of asthma, {past}, acne."]
            if kind == "active" or (kind == "past" and codes_history):
                codes.append(code)
        rows.append((f"p{number // 2}", f"{number:04}", " ".join(sentences), ";".join(codes)))
    rows[0] = ("p0", "0000", f"{HOSTILE}. Has gout.", "4019;274")
    rows[1] = ("p0", "0001", "Seen in the clinic. Has rash.", "4019;274")
    return pd.DataFrame(rows, columns=["patient_id", "encounter_id", "text", "codes"])


@pytest.fixture(scope="session")
def run_audit(tmp_path_factory):
    """Audits the made-up site; calls share a cache, so only new data is fitted."""
    home = tmp_path_factory.mktemp("audit")

    def run(
        out, *, codes_history=False, edit=lambda export: export, folds=2, settings=None, **options
    ):
        edit(make_export(codes_history)).to_csv(home / "export.csv", index=False)
        settings = {"data.code_system": "icd9", **(settings or {})}
        if folds:
            settings["evaluation.folds"] = folds
        options = {"top": 5, "cache": home / "cache", "jobs": 1} | options
        return audit_codes(home / "export.csv", out=out, settings=settings, **options)

    return run


@pytest.fixture(scope="session")
def audited(run_audit, tmp_path_factory):
    return run_audit(tmp_path_factory.mktemp("audited") / "run")


@pytest.fixture
def folder(audited, tmp_path):
    """A copy of the audit's run folder, to write in."""
    return shutil.copytree(audited.run.path, tmp_path / "run")


@pytest.fixture(scope="session")
def last_year(tmp_path_factory):
    """The clinic's audit of full codes, whose export and cache have since been deleted."""
    home = tmp_path_factory.mktemp("clinic")
    encounters(range(200), [(["M10.9"], [])]).to_csv(home / "year.csv", index=False)
    options = {"full_codes": True, "settings": {"evaluation.folds": 2}, "jobs": 1}
    found = audit_codes(home / "year.csv", out=home / "run", **options)
    (home / "year.csv").unlink()
    shutil.rmtree(home / ".cache")
    return found
