"""The official codes that the notes name, whether or not any document has them.

A model can reach a code that training never showed through its title. Scoring that fairly needs
a list of such codes that owes nothing to the held-out labels, and in which most are wrong.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.codes.lists import PCS_STEM, diagnosis_titles, procedure_titles
from icdbench.codes.settings import MAX_LABELS
from icdbench.codes.spelling import Code, codes_of_labels, dotted
from icdbench.errors import InputError
from icdbench.text.cuts import CueRules
from icdbench.text.phrases import read_phrases
from icdbench.wordings.lexicon import Lexicon
from icdbench.wordings.matching import NAMING_COVERAGE, find_matches
from icdbench.wordings.official import wordings_of
from icdbench.wordings.reading import Reading
from icdbench.wordings.weighing import root_weights


def named_codes(
    texts: pa.ChunkedArray, document: np.ndarray, trained: Sequence[str]
) -> pd.DataFrame:
    """The distinct pairs of a ``document`` and a ``label`` that one of its notes names.

    Parameters
    ----------
    texts, document
        Each note, and its document or -1.
    trained : sequence of str
        The labels of the training documents. Codes are taken from their classifications.
    """
    codes = _listed_like(trained)
    pairs = [(roots, number) for number, code in enumerate(codes) for roots in wordings_of(code)]
    reading = Reading.of(read_phrases(texts, CueRules(cues=False)))
    others = {root for roots, _ in pairs for root in roots}
    weights = root_weights(reading.tokens, reading.roots, others)
    lexicon = Lexicon.of([roots for roots, _ in pairs], [number for _, number in pairs], weights)
    senses, notes = lexicon.senses(reading.roots, True), np.flatnonzero(document >= 0)
    found = []
    for part in reading.blocks(notes, 1):
        matches = find_matches(lexicon, senses, reading.tokens, notes[part])
        matches = matches[matches["coverage"] >= NAMING_COVERAGE]
        named = [document[notes[part]][matches["document"]], lexicon.label[matches["wording"]]]
        found.append(np.unique(np.column_stack(named), axis=0))
    rows, numbers = np.unique(np.vstack(found), axis=0).T
    if len(set(numbers)) + len(trained) > MAX_LABELS:
        raise InputError(
            f"With the codes that the notes name, there are over {MAX_LABELS:,} labels. "
            "Use --set labels.with_named=false."
        )
    return pd.DataFrame({"document": rows, "label": [dotted(*codes[each]) for each in numbers]})


def _listed_like(labels: Sequence[str]) -> list[Code]:
    """The billable codes of the classifications that `labels` are from."""
    known = [code for code in codes_of_labels(labels) if code and code.version]
    listed = []
    for version, procedure in sorted({(code.version, code.procedure) for code in known}):
        codes = set(procedure_titles(version) if procedure else diagnosis_titles(version))
        if procedure and version == 10:
            # A note names dozens of variants of one procedure, so only their stem is taken.
            has_stems = any(code.procedure and len(code.code) == PCS_STEM for code in known)
            codes = {code[:PCS_STEM] for code in codes if has_stems}
        listed += [Code(code, version, procedure) for code in sorted(codes)]
    return listed
