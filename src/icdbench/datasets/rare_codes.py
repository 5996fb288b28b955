"""The filter that leaves out codes which few encounters have."""

from dataclasses import replace

import numpy as np

from icdbench.datasets import texts
from icdbench.datasets.source import Source
from icdbench.errors import InputError


def without_rare_codes(source: Source, least: int) -> Source:
    """The `source` without the codes that fewer than `least` encounters with a note have.

    Every such encounter counts, whether or not a split lists it. Each ICD version and each kind
    of code is counted on its own.
    """
    of_note = source.notes["encounter"].to_numpy()[texts.has_words(source.text, 1)]
    has_note = np.zeros(len(source.encounters), dtype=bool)
    has_note[of_note[of_note >= 0]] = True
    has_note[source.passed_over] = True

    codes = source.codes.drop_duplicates()
    kind = codes.groupby(codes.columns.drop("encounter").tolist()).ngroup().to_numpy()
    cases = np.bincount(kind, weights=has_note[codes["encounter"]])
    common = cases >= least
    if not common.any():
        raise InputError(
            f"No code is in {least} encounters; the commonest is in {cases.max(initial=0):.0f}. "
            "Lower the rare-code filter, as with --set cohort.min_code_cases=1."
        )
    rare = {"rare_codes_left_out": int(((cases > 0) & ~common).sum())}
    return replace(source, codes=codes[common[kind]], counts=source.counts | rare)
