import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import icdbench
from icdbench.errors import InputError
from icdbench.report.tables import leaderboard
from tests.commands import TINY

MODELS = {
    "suite": "paper2019",
    "aggregations": ["naive"],
    "embeddings": ["term-weighting"],
    "classifiers": ["logreg", "random-forest"],
    "jobs": 1,
    "with_report": False,
}
FOREST = "random-forest"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return icdbench.run(
        **MODELS, settings=TINY, seeds=3, out=tmp_path_factory.mktemp("seeds") / "run"
    )


@pytest.fixture
def seeded(original, tmp_path):
    return icdbench.load(shutil.copytree(original.path, tmp_path / "run"))


def micro_auroc(run, model, seed):
    folds = run.scores(model, "cv", seed).values()
    return np.mean([roc_auc_score(run.truth[f.rows], f.scores, average="micro") for f in folds])


def score_table(run, seed):
    table = run.score_table(FOREST, seed=seed)
    return table[["document_id", *run.labels]]


def test_results_are_means_of_the_seeds_own_values(original):
    assert (original.seeds(FOREST), original.seeds("logreg")) == ([0, 1, 2], [0])
    expected = [micro_auroc(original, FOREST, seed) for seed in range(3)]
    assert len(set(expected)) == 3
    rows = pd.read_csv(original.path / "seeds.csv").query("metric == 'auroc_micro'")
    assert rows[["classifier", "seed"]].to_numpy().tolist() == [[FOREST, seed] for seed in range(3)]
    assert rows["value"].tolist() == pytest.approx(expected)
    by_fold = original.main_results("auroc_micro").query("classifier == @FOREST")["value"]
    assert by_fold.mean() == pytest.approx(np.mean(expected))
    board = original.leaderboard.set_index("name")
    assert board.loc[FOREST, "auroc_micro"] == pytest.approx(np.mean(expected))
    assert "seeds" in icdbench.compare(FOREST, "logreg", original).test
    with pytest.raises(InputError, match=r"Its seeds are \[0, 1, 2\]"):
        original.scores(FOREST, seed=3)


def test_tables_give_the_standard_deviation(original):
    table = leaderboard.build(original)
    values = original.seed_results.query("metric == 'auroc_macro'")["value"].to_numpy()
    shown = f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"
    texts = [[getattr(entry, "text", entry) for entry in row] for row in table.rows]
    assert sorted(shown in row for row in texts) == [False, True]
    assert sum("±" in "".join(row) for row in texts) == 1
    assert "over 3 seeds" in table.caption
    lead = original.seed_results.query("metric == 'paper_auroc'")["value"].to_numpy()
    sds = original.leaderboard.set_index("name")["sd"].dropna().to_dict()
    assert sds == {FOREST: pytest.approx(lead.std(ddof=1))}


def test_a_seed_alone_is_the_same_fit_on_the_same_splits(original, tmp_path, computed):
    fits = [name for name in computed(original) if name.startswith("fit:")]
    assert fits.count(f"fit: term-weighting + {FOREST}") == 3 * len(original.scores(FOREST))
    assert fits.count("fit: term-weighting + logreg") == len(original.scores(FOREST))
    cache = original.path.parent / ".cache"
    for seed, settings in [(0, {}), (2, {"model_seed": 2})]:
        alone = icdbench.run(
            **MODELS, settings=TINY | settings, out=tmp_path / str(seed), cache=cache
        )
        assert alone.documents.equals(original.documents)
        assert score_table(alone, seed).equals(score_table(original, seed))
        assert alone.seed_results.empty
        assert not (alone.path / "seeds.csv").exists()
    with pytest.raises(InputError, match="--seeds 3"):
        icdbench.run(**MODELS, settings=TINY, out=original.path)


def test_a_model_that_ignores_its_seed_counts_as_one_fit(run):
    done = run(classifiers={"plain": LogisticRegression()}, aggregations=["naive"], seeds=2)
    assert done.seeds("plain") == [0]


def test_seeds_are_verified_restored_and_shared(seeded):
    found = icdbench.verify(seeded, jobs=1)
    assert found.reproduced
    assert found.checked == len(seeded.results) + 2 * len(seeded.intervals) + len(
        seeded.seed_results
    )
    written = (seeded.path / "seeds.csv").read_bytes()
    (seeded.path / "seeds.csv").unlink()
    (seeded.private / "originals" / "seeds.parquet").unlink()
    assert icdbench.load(seeded.path).seed_results.equals(seeded.seed_results)
    assert (seeded.path / "seeds.csv").read_bytes() == written
    shutil.rmtree(seeded.private)
    assert icdbench.load(seeded.path).seed_results.equals(seeded.seed_results)


def test_several_tables_are_added_as_seeds_and_removed_again(seeded):
    files = {path: path.read_bytes() for path in seeded.path.glob("*.csv")}
    scores = set((seeded.private / "scores").iterdir())
    tables = [score_table(seeded, seed) for seed in range(3)]
    with pytest.raises(InputError, match="Tables 1 and 3 hold the same"):
        icdbench.add("copy", [*tables[:2], tables[0]], seeded, with_report=False)
    added = icdbench.add("copy", tables, seeded, with_report=False)
    rows = added.intervals.query("metric == 'auroc_macro'").set_index("classifier")
    columns = ["value", "low", "high"]
    assert rows.loc["copy", columns].tolist() == pytest.approx(rows.loc[FOREST, columns].tolist())

    with pytest.raises(InputError, match="Choose from: copy"):
        icdbench.remove("logreg", added)
    assert icdbench.remove("copy", added, with_report=False).cells == seeded.cells
    assert {path: path.read_bytes() for path in seeded.path.glob("*.csv")} == files
    assert set((seeded.private / "scores").iterdir()) == scores


def test_the_file_of_seeds_goes_with_the_last_model_that_has_them(run):
    done = run(classifiers=[FOREST], aggregations=["naive"])
    first = score_table(done, 0)
    second = first.assign(**{done.labels[0]: 0.5})
    icdbench.add("copy", [first, second], done, with_report=False)
    assert (done.path / "seeds.csv").exists()
    assert not icdbench.remove("copy", done, with_report=False).restored
    assert not list(done.path.rglob("seeds.*"))
