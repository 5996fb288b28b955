"""The labels that are scored even where no training document has them."""

import numpy as np
import pandas as pd

NAMED = "named_codes"  # the column of the documents that lists the codes which each one names


def named_labels(documents: pd.DataFrame, labels: list[str]) -> np.ndarray:
    """Whether any of the `documents` names each of the `labels`, under ``labels.with_named``."""
    named = {label for listed in documents.get(NAMED, []) for label in listed.split(";")}
    return np.array([label in named for label in labels], bool)
