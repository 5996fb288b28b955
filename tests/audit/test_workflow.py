import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import icdbench
from icdbench import audit_codes
from icdbench.classifiers.recommended.model import Recommended
from icdbench.commands import audit_folds
from icdbench.datasets.synthetic import write_synthetic
from icdbench.errors import InputError


def listed(found, finding):
    rows = found.rows[found.rows["finding"] == finding]
    return list(zip(rows["encounter_id"], rows["code"], strict=True))


def test_the_planted_faults_are_listed_with_their_evidence(audited):
    assert listed(audited, "unsupported")[0] == ("0001", "274")
    row = audited.rows.iloc[listed(audited, "missing").index(("0000", "038"))]
    assert "sepsis" in row["evidence"]
    assert (row["words"].split(", ")[0], row["flags"]) == ("sepsis", "")
    assert len(listed(audited, "unsupported")) == 1
    assert not audited.rows.duplicated(["encounter_id", "code"]).any()


def test_a_flag_weighs_what_the_site_does_with_it(run_audit, audited, tmp_path):
    assert audited.odds_ratios["history"] < 0.5
    assert audited.odds_ratios["family"] == 1  # never seen
    assert run_audit(tmp_path, codes_history=True).odds_ratios["history"] > 0.8


def test_a_patients_own_codes_never_reach_their_scores(run_audit, tmp_path):
    def recode(export):
        export.loc[1, "codes"] = "4019;038"  # the other encounter of the patient with the omission
        return export

    before, after = (
        run_audit(tmp_path / name, edit=edit, top=200).rows.set_index(["encounter_id", "code"])
        for name, edit in [("before", lambda export: export), ("after", recode)]
    )
    change = (after["score"] - before["score"]).dropna()
    assert change["0000", "038"] == 0
    assert change.any()


def test_another_cut_refits_nothing_and_keeps_the_order(run_audit, audited, folder, monkeypatch):
    monkeypatch.setattr(Recommended, "fit", lambda *_, **__: pytest.fail("refitted"))
    sure = run_audit(folder, top=None, min_score=0.5).rows
    assert 0 < len(sure) < len(audited.rows)
    assert list(sure["item"]) == list(audited.rows.query("score >= 0.5")["item"])


def test_a_cut_that_nothing_reaches_gives_an_empty_sheet(run_audit, folder):
    found = run_audit(folder, min_score=1)
    assert pd.read_csv(found.sheet).empty
    assert "No row reaches" in found.sheet.with_suffix(".html").read_text("utf-8")


def test_the_run_is_an_ordinary_one_that_verify_repeats(run_audit, folder):
    assert icdbench.verify(run_audit(folder).run, jobs=1).reproduced


def test_many_documents_get_two_folds_unless_others_are_asked_for(run_audit, tmp_path, monkeypatch):
    monkeypatch.setattr(audit_folds, "_MANY_DOCUMENTS", 160)
    found = run_audit(tmp_path / "run", folds=None)
    assert set(found.run.documents["split_all"]) == {"fold-1", "fold-2"}
    with pytest.raises(InputError, match=r"differs in evaluation\.folds"):
        run_audit(tmp_path / "run", folds=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "--top"),
        ({"min_score": 80}, "--min-score"),
        ({"min_score": np.nan}, "--min-score"),
        ({"settings": {"evaluation.design": "holdout"}}, "out of fold"),
        ({"settings": {"classifiers": ["logreg"]}}, "recommended"),
    ],
)
def test_bad_options_are_refused(run_audit, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run_audit(tmp_path, **options)


def test_negated_and_family_mentions_rank_below_omissions_in_synthetic_notes(tmp_path):
    write_synthetic("outpatient", tmp_path / "data", patients=100, notes=600, min_positives=70)
    settings = {"evaluation.folds": 2}
    found = audit_codes(tmp_path / "data", top=150, settings=settings, out=tmp_path / "run", jobs=1)
    truth = pd.read_csv(tmp_path / "data" / "truth.csv")
    truth = truth[truth["code"].isin(found.run.labels)]
    missing = found.rows[found.rows["finding"] == "missing"]
    scored = truth.merge(missing, "left", ["encounter_id", "code"]).fillna({"score": 0})
    for decoy in ("negated", "family"):
        pairs = scored[scored["status"].isin(["omitted", decoy])]
        assert roc_auc_score(pairs["status"] == "omitted", pairs["score"]) > 0.8
