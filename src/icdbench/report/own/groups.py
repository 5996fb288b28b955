"""The groups of documents and of labels that an error analysis sets side by side."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from icdbench.datasets.demographics import AGE_BANDS, UNKNOWN, age_band
from icdbench.datasets.own_columns import MOST_GROUPS, SEVERAL
from icdbench.report.artefacts import Missing
from icdbench.report.own.options import OF_LABELS
from icdbench.report.own.small_groups import OTHER, Scope, pooled
from icdbench.report.tables.label_groups import groups_of_labels

TITLES = {
    "frequency": "Label frequency",
    "chapter": "Chapter",
    "length": "Words",
    "sex": "Sex",
    "age": "Age",
    "ethnicity": "Ethnicity",
}
_NUMBER = r"[-+]?\d+(?:\.\d+)?"


class Inapplicable(Missing):
    """The data has nothing to be grouped by, as case reports have no ages."""


class TooSmall(Missing):
    """Once the small groups are pooled, no other is left."""


class Group(NamedTuple):
    """Some of the scored documents with all their labels, or some labels of all documents.

    Attributes
    ----------
    name : str
    rows, columns : ndarray or None
        Of the run's truth, in rising order. None stands for all.
    """

    name: str
    rows: np.ndarray | None = None
    columns: np.ndarray | None = None


def find_groups(scope: Scope, by: str, own_values: Sequence[str] | None) -> list[Group]:
    """The groups of one grouping.

    Parameters
    ----------
    scope : Scope
    by : str
        A built-in grouping, or the name of the column that `own_values` come from.
    own_values : sequence of str, optional
        One for each document of the run; empty where it is unknown.

    Raises
    ------
    Missing
        If the run cannot be grouped so.
    """
    if own_values is None and by.lower() in OF_LABELS:
        groups = list(_of_labels(scope, by.lower()))
        if not groups:
            raise Inapplicable("The labels are not ICD codes of several chapters.")
        return groups
    if own_values is None:
        values = _of_trait(scope, by.lower())
    else:
        values = _of_column(pd.Series(own_values, dtype="str").iloc[scope.rows], by)
    if (values == UNKNOWN).all():
        raise Inapplicable(f"The data gives no {by} for the scored documents.")
    values = pooled(scope, values, by.lower())
    if values is None:
        raise TooSmall
    return [Group(name, scope.rows[values == name]) for name in values.categories]


def _of_labels(scope: Scope, by: str) -> Iterator[Group]:
    for grouping, name, labels in groups_of_labels(scope.run, scope.cohort, scope.split):
        if grouping == by:
            columns = sorted(scope.run.whole.label_columns[label] for label in labels)
            yield Group("0" if name == "None" else name, columns=np.array(columns))


def _of_trait(scope: Scope, name: str) -> pd.Categorical:
    traits = scope.run.detail("traits")
    if traits is None:
        raise Missing(
            "An earlier release made this run, and kept no length, sex or age of its documents. "
            "Repeat its `icdbench run`."
        )
    values = pd.Series(traits[name]).iloc[scope.rows]
    if name == "length":
        return _quarters(values.astype(float))
    if name == "age":
        return _in_order(values.map(age_band, na_action="ignore"), list(AGE_BANDS.values()))
    return _in_order(values, sorted(set(values)))


def _of_column(values: pd.Series, name: str) -> pd.Categorical:
    known = values[~values.isin(["", SEVERAL])]
    sizes = known.value_counts()
    if len(sizes) and sizes.index.str.fullmatch(_NUMBER).all():
        if len(sizes) <= MOST_GROUPS:
            return _in_order(values, sorted(sizes.index, key=float))
        quarters = _quarters(known.astype(float).reindex(values.index))
        named = pd.Series(quarters, values.index, "str").mask(values == SEVERAL, SEVERAL)
        return _in_order(named, list(quarters.categories))
    largest = sizes.sort_index().nlargest(MOST_GROUPS)
    if 2 * largest.sum() < sizes.sum():
        raise Missing(
            f"The column '{name}' has {len(sizes):,} values, too many to be groups. Add a column "
            "that sorts them into a few, such as the year of a date."
        )
    is_rare = values.isin(sizes.index.difference(largest.index))
    return _in_order(values.mask(is_rare, OTHER), sorted(largest.index, key=str.casefold))


def _quarters(numbers: pd.Series) -> pd.Categorical:
    """Up to four bands of about equal size. Their edges are rounded, and the ends left open."""
    quartiles = numbers.dropna().quantile([0.25, 0.5, 0.75], interpolation="higher")
    digits = 2
    while len({_rounded(x, digits) for x in quartiles}) < quartiles.nunique() or not all(
        abs(_rounded(x, digits) - x) <= (quartiles.max() - quartiles.min()) / 10 for x in quartiles
    ):
        digits += 1
    edges = sorted({_rounded(x, digits) for x in quartiles})
    shown = [f"{edge:,.15g}" for edge in edges]
    names = [f"under {shown[0]}", *(f"{low} to under {high}" for low, high in pairwise(shown))]
    names.append(f"{shown[-1]} or more")
    bands = pd.cut(numbers, [-np.inf, *edges, np.inf], right=False, labels=names)
    return _in_order(bands.astype("str"), names)


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _in_order(values: pd.Series, order: list[str]) -> pd.Categorical:
    """The groups that occur, in this `order`, and last those that stand for no single value."""
    last = [OTHER, SEVERAL, UNKNOWN]
    names = [name for name in order if name and name not in last] + last
    filled = values.astype("str").fillna("").replace("", UNKNOWN)
    return pd.Categorical(filled, names).remove_unused_categories()
