import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import icdbench
from icdbench.errors import InputError
from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.sample import Sample
from icdbench.report.own.group_results import small_sample_estimate
from tests.report.own.conftest import RARE, SMALL_WARD, export, make_run, pooled
from tests.runs.hospital import naming


def analyse(run, by, **options):
    options = {"models": "logreg", "metrics": "f1_micro"} | options
    return icdbench.error_analysis(run, by=by, **options).data.set_index("group").drop("")


@pytest.mark.parametrize("by", ["sex", "Ward"])
def test_groups_of_documents_agree_with_scikit_learn_over_seeds(ward, by):
    found = analyse(ward, by.lower(), models="forest", include_small=True)
    assert set(found.index) == set(export()[by])
    for name, row in found.iterrows():
        by_seed = []
        for seed in range(3):
            table, truth, predicted = pooled(ward, "forest", seed)
            among = (table[by] == name).to_numpy()
            by_seed.append(f1_score(truth[among], predicted[among], average="micro"))
        assert row["value"] == pytest.approx(np.mean(by_seed))
        assert row["documents"] == among.sum()
        assert row["low"] < row["value"] < row["high"] or (name == "X" and np.isnan(row["low"]))


def test_chapters_and_lengths_agree_with_scikit_learn(ward):
    table, truth, predicted = pooled(ward, "logreg")
    found = analyse(ward, ["chapter", "length"])
    columns = [ward.label_columns[label] for label in ward.labels if label.startswith("I")]
    expected = f1_score(truth[:, columns], predicted[:, columns], average="micro")
    assert found.at["Circulatory system", "value"] == pytest.approx(expected)
    [shortest] = [name for name in found.index if name.startswith("under ")]
    short = (table["text"].str.split().str.len() < int(shortest.split()[1])).to_numpy()
    assert found.at[shortest, "documents"] == short.sum()
    assert 0.15 < short.mean() < 0.35
    expected = f1_score(truth[short], predicted[short], average="micro")
    assert found.at[shortest, "value"] == pytest.approx(expected)


def test_intervals_cover_the_truth_with_five_patients():
    random = np.random.default_rng(0)

    def measured(patients, draws):
        truth = random.random((patients, 30)) < np.geomspace(0.4, 0.02, 30)
        scores = truth * random.normal(1.8, 0.5, (patients, 1)) + random.normal(size=truth.shape)
        sample = Sample.of(truth, scores, scores > 1.4, np.arange(patients))
        return bootstrap([sample], [METRICS["f1_micro"]], draws, 0)

    true = measured(20_000, 0)[0].value
    found = [small_sample_estimate("f1_micro", measured(5, 200), 5) for _ in range(400)]
    assert 0.91 < np.mean([low <= true <= high for _, low, high in found]) < 0.98


def test_small_groups_are_pooled_until_none_can_be_worked_out(ward):
    # 5 patients in the small ward and 10 in the north are enough together.
    assert analyse(ward, "ward")["documents"].to_dict() == {"East": 130, "West": 140, "Other": 30}
    # One patient of a third sex would be the total less the two others.
    assert analyse(ward, "sex")["documents"].to_dict() == {"F": 198, "M and others": 102}
    ages = analyse(ward, "age")["documents"]
    assert list(ages.index) == ["50–59", "60–69", "70–79", "15–29 and others"]
    assert "Not for sharing" in icdbench.error_analysis(ward, include_small=True).caption


def test_a_count_that_the_summary_hides_is_not_given_away_by_a_row(ward):
    """The summary gives 17 for the two together, so a row of the 13 youngest would leave 4."""
    ages = export()["age"]
    hidden = ((ages == 95) | (ages == 20)).sum()
    shown = icdbench.load(ward.path).summary["cohorts"]["all"]["demographics"]["age"]
    assert [band for band, count in shown.items() if count is None] == ["15–29", "over 89"]
    assert analyse(ward, "age")["documents"].iloc[-1] == hidden


def test_one_label_needs_enough_patients_with_it_in_each_group(ward):
    table = export()
    cases = table[table["codes"].str.contains("J45.909")].drop_duplicates("MRN")["MRN"]
    # Half of all patients, of whom only three have the label.
    few = ~table["MRN"].isin(cases[3:])
    columns = table.assign(arm=np.where(few, "few", np.where(table.index % 4 < 2, "a", "b")))
    assert "few" in analyse(ward, "arm", columns=columns).index
    assert "few" not in analyse(ward, "arm", columns=columns, label="J45.909", metrics="f1").index


def test_confusions_are_counted_and_rare_ones_withheld(ward):
    _, truth, predicted = pooled(ward, "logreg")
    pairs = icdbench.confusions(ward, models="logreg").data
    first = pairs.iloc[0]
    missed, given = (ward.label_columns[first[side]] for side in ("missed", "predicted"))
    assert {first["missed"][:2], first["predicted"][:2]} == {"I1"}
    misses = truth[:, missed] & ~predicted[:, missed]
    alarms = predicted[:, given] & ~truth[:, given]
    assert first["documents"] == (misses & alarms).sum()
    assert first["expected"] == pytest.approx(misses.sum() * alarms.mean())
    assert pairs["documents"].min() >= 11
    every = icdbench.confusions(ward, models="logreg", include_small=True).data
    assert every["documents"].min() < 11


def test_a_suites_artefacts_need_no_data_and_keep_small_groups_private(
    home, published, tmp_path, monkeypatch
):
    shutil.copy(home / "suite.toml", tmp_path)
    # With no rare label and no demographics, nothing else sets the two reports apart.
    table = export().drop(columns=["age", "sex"]).replace({"codes": {RARE: "R69"}}, regex=True)
    table.to_csv(tmp_path / "notes.csv", index=False)
    artefacts = {
        "wards": {"kind": "errors", "by": ["ward"]},
        "mine": {"kind": "table", "models": {"logreg": "Ours"}, "runs": [".=A", "../gone=B"]},
    }
    options = {"classifiers": ["logreg"], "settings": {"artefacts": artefacts}}
    monkeypatch.setenv("PATH", "")  # no report.pdf
    run = make_run(tmp_path, "run", with_report=True, **options)
    assert "no finished run at ../gone" in (run.path / "report/index.html").read_text()
    (tmp_path / "notes.csv").unlink()
    shutil.copytree(published.path, tmp_path / "gone")
    icdbench.write_report(run)
    assert "| Ours |" in (run.path / "report/tables/mine.md").read_text()
    both = pd.read_csv(run.path / "report/tables/mine.csv")
    assert both.groupby("run")["protocol"].first().to_dict() == {"A": "strict", "B": "published"}
    assert "East" in (run.path / "report/tables/wards.csv").read_text()
    assert SMALL_WARD in (run.private / "report/tables/wards.csv").read_text()
    assert not naming(run.path, SMALL_WARD)
    assert not naming(run.path, str(tmp_path))


@pytest.mark.parametrize(
    ("artefact", "message"),
    [
        ({"kind": "errors", "by": "wards"}, "Did you mean 'Ward'"),
        ({"kind": "table", "models": ["logrg"]}, "Did you mean 'logreg'"),
        ({"kind": "table", "metric": ["map"]}, "Did you mean 'metrics'"),
        ({"kind": "figure", "runs": ["/runs/a"]}, "no absolute path"),
        ({"kind": "confusions", "top": 0}, "'top' is wrong"),
    ],
)
def test_a_bad_artefact_stops_the_run_before_training(home, artefact, message):
    with pytest.raises(InputError, match=f"artefacts.mine in the suite: .*{message}"):
        make_run(home, "never", settings={"artefacts.mine": artefact})
    assert not (home / "never").exists()


def test_a_file_of_columns_that_lacks_documents_says_so(ward, caplog):
    stays = pd.DataFrame({"encounter_id": export()["encounter_id"], "Stay": np.arange(300) / 2})
    found = analyse(ward, "stay=Days", columns=stays[:240])["documents"]
    assert found.to_dict() == {
        "under 30": 60,
        "30 to under 60": 60,
        "60 to under 90": 60,
        "90 or more": 60,
        "Unknown": 60,
    }
    assert "no row for 60 of the run's 300 documents" in caplog.text


def test_a_rare_label_that_an_artefact_names_stays_private(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no report.pdf
    settings = {"artefacts.mine": {"kind": "table", "label": RARE}}
    options = {"classifiers": ["logreg"], "out": tmp_path / "run", "cache": home / ".cache"}
    run = make_run(home, "", settings=settings, with_report=True, **options)
    assert f"label {RARE}" in (run.private / "report/tables/mine.md").read_text()
    assert not naming(run.path, RARE)
