"""Which labels are too rare to share, and a run's manifest and rows without them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.codes.parse import normalise
from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.registry import KINDS
from icdbench.runs.records import Manifest

_BY_LABEL = ["positives", "predicted", *(name for name in METRICS if METRICS[name].per_label)]


@dataclass(frozen=True)
class RareLabels:
    """The labels that under 11 patients of restricted data have.

    Attributes
    ----------
    everywhere : frozenset of str
        Rare in the run's own data. Their names and rows stay private.
    in_transfer : frozenset of str
        Rare in the transfer data alone. Their rows and counts for that data stay private.
    """

    everywhere: frozenset[str] = frozenset()
    in_transfer: frozenset[str] = frozenset()


def rare_labels(
    manifest: Manifest, labels: list[str], documents: pd.DataFrame, truth: sparse.csr_array
) -> RareLabels:
    """Count each label's patients, in whichever of a run's sources are restricted.

    Parameters
    ----------
    manifest : Manifest
    labels : list of str
        The name of each column of `truth`.
    documents, truth
        As `Run` has them.
    """
    if not manifest.restricted:
        return RareLabels()
    patient = pd.factorize(documents["patient_id"])[0]
    is_transfer = documents.filter(like="split_").eq("transfer").any(axis=1).to_numpy()

    document, column = truth.nonzero()
    cases = pd.DataFrame({"patient": patient[document], "column": column})

    def rare_among(rows: np.ndarray) -> frozenset[str]:
        distinct = cases[rows[document]].drop_duplicates()
        patients = np.bincount(distinct["column"], minlength=len(labels))
        return frozenset(labels[rare] for rare in np.flatnonzero(patients < SMALLEST_COUNT))

    everywhere = rare_among(~is_transfer) if manifest.data.restricted else frozenset()
    if manifest.transfer is None or not manifest.transfer.restricted:
        return RareLabels(everywhere)
    return RareLabels(everywhere, rare_among(is_transfer) - everywhere)


def shareable_rows(rows: pd.DataFrame, rare: RareLabels) -> pd.DataFrame:
    """The `rows` of results or intervals that are not about a `rare` label."""
    withheld = rows["label"].isin(rare.everywhere)
    withheld |= rows["label"].isin(rare.in_transfer) & (rows["split"] == "transfer")
    # A label may itself be called "all".
    withheld &= (rows["label"] != ALL) | rows["metric"].isin(_BY_LABEL)
    return rows[~withheld] if withheld.any() else rows


def shareable_manifest(manifest: Manifest, rare: RareLabels) -> Manifest:
    """The `manifest` without the `rare` labels that its settings and errors name."""
    names = rare.everywhere
    if not names:
        return manifest
    content = manifest.model_dump(mode="json")
    suite = content["suite"]
    prefixes = suite["labels"]["prefixes"]
    suite["labels"]["prefixes"] = [p for p in prefixes if names.isdisjoint({p, normalise(p)})]
    for artefact in suite["artefacts"].values():
        label = str(artefact.get("label", ""))
        if not names.isdisjoint({label, normalise(label)}):
            artefact["label"] = "(withheld)"
    tables = [table for kind in KINDS for table in suite[kind].values()]
    for record in content["cells"]:
        tables += record["parameters"].values()
        if any(name in (record["error"] or "") for name in names):
            record["error"] = "see private/errors.log"
    for table in tables:
        for key in table.keys() - {"on", "members"}:
            table[key] = _without(table[key], names)
    return Manifest.model_validate(
        content | {"labels_withheld": len(names), "shared_as": manifest.dataset}
    )


def _without(value: Any, names: frozenset[str]) -> Any:
    """A model's parameter may list labels, or give a weight to each."""
    if isinstance(value, dict):
        return {key: _without(item, names) for key, item in value.items() if key not in names}
    if isinstance(value, list):
        kept = [item for item in value if not (isinstance(item, str) and item in names)]
        return [_without(item, names) for item in kept]
    return value
