"""What to show of a label: its spelling, its title and its chapter."""

from collections.abc import Sequence

import pandas as pd

from icdbench.codes.chapters import CHAPTERS, OTHER, chapter_of
from icdbench.codes.groups import GROUPS
from icdbench.codes.spelling import OF_ICD9, codes_of_labels, dotted
from icdbench.codes.titles import title_of


def describe_labels(labels: Sequence[str], plain: bool = False) -> pd.DataFrame:
    """Each label's published spelling, title and chapter.

    Parameters
    ----------
    labels : sequence of str
        All the labels of a task, under any scheme.
    plain : bool
        Whether they are not codes, whatever they look like (``data.code_system=none``).

    Returns
    -------
    DataFrame
        Indexed by label. ``spelling`` has its dot; ``title`` is empty where the official lists have
        none; ``chapter`` is an ordered category, and is "Other" for a label that is no code.
    """
    codes = [None] * len(labels) if plain else codes_of_labels(labels)
    rows = []
    for label, code in zip(labels, codes, strict=True):
        if label in GROUPS and not plain:
            rows.append((label, GROUPS[label].title, GROUPS[label].title))
        elif code is None:
            rows.append((label, "", OTHER))
        else:
            spelling = label if label.endswith(OF_ICD9) else dotted(*code)
            rows.append((spelling, title_of(code), chapter_of(code)))
    index = pd.Index(labels, name="label", dtype="str")
    table = pd.DataFrame(rows, index=index, columns=["spelling", "title", "chapter"])
    return table.astype({"chapter": pd.CategoricalDtype(CHAPTERS, ordered=True)})
