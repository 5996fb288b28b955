import pytest

from icdbench.errors import InputError
from icdbench.report.checking import check_artefacts
from icdbench.suites.builtin import BUILT_IN
from icdbench.suites.resolve import resolve


def suite_with(name="paper2021", **options):
    return resolve(name, {f"artefacts.mine.{key}": value for key, value in options.items()})[0]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_suites_pass(name):
    check_artefacts(suite_with(name))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "funel"}, "Did you mean 'funnel'"),
        ({"kind": "funnel", "publish": True}, "Options of funnel: published"),
        ({"kind": "funnel", "published": "yes"}, "valid boolean"),
        ({"kind": "ablation"}, "'reference' is needed"),
        ({"kind": "ablation", "reference": "recomended"}, "Did you mean 'recommended'"),
        ({"kind": "paper-metrics", "aggregation": "fuzy"}, "Did you mean 'fuzzy'"),
        ({"kind": "label-groups", "by": "chapters"}, "'frequency' or 'chapter'"),
        ({"kind": "curves", "codes": 5}, "1 to 4 codes"),
        ({"kind": "curves", "cohort": "cohort3"}, "Unknown cohort"),
    ],
)
def test_a_mistake_is_named_with_its_artefact(options, message):
    with pytest.raises(InputError, match=f"artefacts.mine in the suite: .*{message}"):
        check_artefacts(suite_with(**options))
