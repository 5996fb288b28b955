"""The name under which results file a data set whose settings have been changed."""

import json
import re
from typing import Any

from xxhash import xxh3_64_hexdigest

from icdbench.codes.settings import WHOLE_CODE_SCHEMES, LabelSettings
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.settings import CohortSettings
from icdbench.settings import Settings
from icdbench.suites.schema import Suite

# Each scheme reads one of these at most, and its name shows that one.
_OF_ONE_SCHEME = {"scheme", "prefixes", "k", "min_cases"}
_MOST_COHORT_WORDS = 2


def dataset_name(dataset: str, suite: Suite, layout: str) -> str:
    """A data set's own name, or one such as ``codiesp-top50`` where the suite departs from it.

    Parameters
    ----------
    dataset : str
        A name in the catalogue.
    suite : Suite
        Gives the labels, the cohort and the language.
    layout : str
        The layout of the files. CodiEsp's hold two languages.
    """
    if dataset not in DATASETS:
        return dataset
    preset, words = DATASETS[dataset], [dataset]
    preset_labels = LabelSettings(**preset.labels)
    has_other_scheme = _scheme(suite.labels) != _scheme(preset_labels)
    if has_other_scheme and preset_labels.scheme in WHOLE_CODE_SCHEMES:
        words.append(_scheme(suite.labels))
    elif has_other_scheme:
        source = dataset.partition("-")[0]
        words = [source, _scheme(suite.labels)]
        # The name no longer says which of the source's data sets it began as, so the cohort is
        # described against the first of them.
        preset = next(info for name, info in DATASETS.items() if name.startswith(f"{source}-"))

    for key, value in _changes(suite.labels, preset_labels).items():
        if key not in _OF_ONE_SCHEME:
            words.append(_words(key, value))
    cohort = _changes(suite.cohort, CohortSettings(**preset.cohort))
    if len(cohort) > _MOST_COHORT_WORDS:
        words.append(f"filters-{_tag(cohort)}")
    else:
        words += [_words(key, value) for key, value in cohort.items()]
    if layout == "codiesp" and suite.data.language != DATASETS[suite.dataset].language:
        words.append(suite.data.language)
    return "-".join(words)


def apart_from_standard(name: str, dataset: str) -> str:
    """The `name` of a run on `dataset` that is no published task, so that it passes for none."""
    is_published = any(DATASETS[each].standard for each in (name, dataset) if each in DATASETS)
    return f"nonstandard-{name}" if is_published else name


def _scheme(labels: LabelSettings) -> str:
    if labels.scheme == "top":
        return f"top{labels.k}"
    if labels.scheme == "frequent":
        return f"categories{labels.min_cases}"
    if labels.scheme == "prefixes":
        # The name is shared, and a prefix may be a label that is not.
        return f"prefixes{len(labels.prefixes)}-{_tag(sorted(labels.prefixes))}"
    return labels.scheme


def _changes(settings: Settings, preset: Settings) -> dict[str, Any]:
    usual = preset.model_dump(mode="json")
    given = settings.model_dump(mode="json")
    return {key: value for key, value in given.items() if value != usual[key]}


def _words(key: str, value: Any) -> str:
    if key == "unit":
        text = f"by {value}"
    elif (key, value) == ("require_codes", "none"):
        text = "with uncoded"
    elif isinstance(value, bool):
        text = key if value else f"no {key}"
    else:
        text = f"{key} {'any' if value == '' else value}"
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def _tag(value: Any) -> str:
    return str(xxh3_64_hexdigest(json.dumps(value).encode()))[:4]
