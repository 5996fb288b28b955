"""Whether a run asks a published task's very question, so that their results may be compared."""

from typing import Any

from icdbench.codes.settings import LabelSettings
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.settings import CohortSettings
from icdbench.runs.records import DataRecord
from icdbench.suites.schema import Suite


def standing(suite: Suite, data: DataRecord, summary: dict[str, Any]) -> dict[str, Any]:
    """The summary's ``standard_task`` (a name or None) and ``why_not_standard`` (sentences).

    Parameters
    ----------
    suite : Suite
    data : DataRecord
    summary : dict
        From `summarise`.
    """
    info = DATASETS[suite.dataset]
    if info.standard is None:
        return {"standard_task": None, "why_not_standard": []}
    if data.synthetic:
        reasons = ["The data is synthetic."]
    elif data.layout != info.layout:
        reasons = ["The data is from another source."]
    else:
        reasons = _of_settings(suite) + _of_data(suite, summary)
        if info.standard.release and data.version not in (info.version, info.standard.release):
            reasons.append(f"The data is release {data.version}, not {info.standard.release}.")
        expected = info.standard.labels
        if not reasons and expected and len(summary["labels"]) != expected:
            reasons.append(f"There are {len(summary['labels']):,} codes, not {expected:,}.")
    return {"standard_task": None if reasons else suite.dataset, "why_not_standard": reasons}


def _of_settings(suite: Suite) -> list[str]:
    info = DATASETS[suite.dataset]
    assert info.standard is not None
    usual = {
        "labels": LabelSettings(**info.labels).model_dump(include={"scheme"}),
        "cohort": CohortSettings(**info.cohort).model_dump(),
        "evaluation": {"design": "holdout", "subset": None} | info.standard.evaluation,
    }
    changed = []
    for section, settings in usual.items():
        given = getattr(suite, section)
        changed += [f"{section}.{key}" for key in settings if getattr(given, key) != settings[key]]
    return [f"The setting {name} is changed." for name in changed]


def _of_data(suite: Suite, summary: dict[str, Any]) -> list[str]:
    if "published_splits" not in summary:
        return []  # a setting has turned them off, and that is said
    reasons = list(summary["published_splits"]["departures"])
    counts = summary["published_splits"]["documents"]
    if any(count["found"] < count["listed"] for count in counts.values()):
        reasons.append("The data lacks some of the documents that the splits list.")
    if suite.evaluation.design != "holdout":
        return reasons
    used = list(summary["cohorts"].values())[-1]["splits"]
    drawn = [name for name in used if name != "train" and not counts.get(name, {}).get("found")]
    for name in drawn:
        reasons.append(f"The data has none of the {name} split, so one is drawn from the rest.")
    return reasons
