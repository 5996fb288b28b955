import pytest

from icdbench.datasets.catalogue import DATASETS
from icdbench.errors import InputError
from icdbench.report.catalogue import KINDS
from icdbench.suites.builtin import BUILT_IN
from icdbench.suites.layers import parse_assignments
from icdbench.suites.resolve import resolve


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("layout", [None, "mimic3", "mimic4", "codiesp", "table"])
@pytest.mark.parametrize("quick", [False, True])
def test_every_suite_resolves_for_every_layout(name, layout, quick):
    suite = resolve(name, {"quick": quick}, layout)[0]
    assert suite.dataset in DATASETS
    assert suite.grid()
    assert {artefact.kind for artefact in suite.artefacts.values()} <= set(KINDS)


def test_paper2019_is_the_papers_grid_and_the_floor():
    suite = resolve("paper2019", {})[0]
    assert len(suite.grid()) == 2 * 6 * (8 + 1)
    assert (suite.protocol, suite.evaluation.folds) == ("published", 10)
    assert suite.component("aggregation", "fuzzy").arguments["threshold"] == 0.825


def test_transfer_is_synthetic_only_when_the_data_is():
    assert resolve("paper2021", {})[0].transfer_dataset == "mimic3-transfer"
    assert resolve("paper2021", {}, "table")[0].transfer_dataset is None
    assert resolve("paper2021", {}, "table", "mimic4")[0].transfer_dataset == "mimic4-transfer"


def test_the_command_line_wins_over_quick_and_quick_over_the_file():
    assert resolve("paper2019", {"quick": True})[0].evaluation.folds == 3
    assert resolve("paper2019", {"quick": True, "evaluation.folds": 4})[0].evaluation.folds == 4


def test_a_setting_that_a_child_fixes_is_no_longer_searched(tmp_path):
    (tmp_path / "child.toml").write_text('extends = "paper2021"\nclassifier.logreg.C = 3')
    for quick in (False, True):
        suite = resolve(tmp_path / "child.toml", {"quick": quick})[0]
        assert list(suite.search.grid) == ["embedding.word2vec-batch.parts"]
    assert suite.name == "child"
    assert suite.classifier["logreg"].arguments == {"class_weight": 50, "C": 3}


def test_a_plugins_folder_stays_out_of_the_suite(tmp_path):
    (tmp_path / "mine.py").touch()
    suite, folders = resolve("paper2019", {"classifiers": [f"{tmp_path}/mine.py:Model"]})
    assert suite.classifiers == ["mine.py:Model"]
    assert tmp_path in folders


def test_values_are_toml_or_text():
    given = ["a=3", "b=[1, 2]", "c=true", "d=Note Text", "e=x=y", "data.columns.codes=2024"]
    expected = [3, [1, 2], True, "Note Text", "x=y", 2024]
    assert list(parse_assignments(given).values()) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('extends = "paper2091"', "Did you mean 'paper20"),
        ('extends = "bad.toml"', "extends itself"),
        ("folds = ", "not valid TOML"),
        ('extends = "paper2019"\nevaluation.fold = 3', "Did you mean 'evaluation.folds'"),
        ('extends = "paper2019"\nevaluation.folds = 1', "evaluation.folds.*greater"),
        ('extends = "paper2019"\nstats.metric = "auroc"', "auroc_macro"),
        ('extends = "paper2019"\ndataset = "mimic"', "Unknown data set"),
        ('extends = "paper2019"\nclassifier.logrg.C = 1', "Did you mean 'logreg'"),
        ('extends = "paper2019"\nsynthetic = 3', "synthetic"),
        ('extends = "paper2019"\nartefacts."../x" = {kind = "funnel"}', "artefacts"),
        ('embeddings = ["bow"]', "dataset"),
    ],
)
def test_a_bad_suite_is_explained(tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        resolve(tmp_path / "bad.toml", {})
