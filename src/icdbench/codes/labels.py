"""From each document's codes to a matrix of labels."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from icdbench.codes.groups import GROUPS, group_of
from icdbench.codes.mapping import PAPER_PAIRS, equivalents
from icdbench.codes.parse import category, normalise, versions_of
from icdbench.codes.settings import MAX_LABELS, LabelSettings
from icdbench.errors import InputError

Naming = Callable[[str, int], Iterable[str | None]]


def named(codes: pd.DataFrame, naming: Naming) -> pd.DataFrame:
    """Each row of `codes` once per `name` that it has. Each distinct code is looked at once."""
    spelling, spellings = pd.factorize(codes["code"])
    kind, kinds = pd.factorize(spelling * 16 + codes["version"].to_numpy())
    distinct = spellings.tolist()
    pairs = [
        (number, name)
        for number, key in enumerate(kinds.tolist())
        for name in naming(distinct[key // 16], key % 16)
        if name is not None
    ]
    names = pd.DataFrame(pairs, columns=["kind", "name"]).astype({"kind": int, "name": "category"})
    return codes.drop(columns=["code", "version"]).assign(kind=kind).merge(names, on="kind")


def grouped(codes: pd.DataFrame) -> pd.DataFrame:
    """The rows of `codes` that fall in a group, with its `name`."""
    return named(codes, lambda code, version: [group_of(code, version)])


def ungrouped(codes: pd.DataFrame) -> int:
    """How many rows of `codes` fall in none of the 19 groups."""
    return len(codes) - len(grouped(codes))


def choose_labels(codes: pd.DataFrame, train_rows: ArrayLike, settings: LabelSettings) -> list[str]:
    """The names of the labels, chosen from the training documents alone.

    Parameters
    ----------
    codes
        Columns ``document``, ``code`` and ``version``, as in a cohort.
    train_rows
        The numbers of the training documents.
    """
    if settings.scheme == "groups":
        if (codes["version"] == 0).any():
            raise InputError("Only ICD codes fall into groups. Set labels.scheme=as-given.")
        return list(GROUPS)
    if settings.scheme == "prefixes":
        return _listed(settings.prefixes, are_icd=not (codes["version"] == 0).any())

    cases = _cases(codes[codes["document"].isin(np.asarray(train_rows))], settings)
    names = sorted(cases)
    if settings.scheme == "top":
        names = sorted(sorted(names, key=lambda name: -cases[name])[: settings.k])
    if settings.scheme == "frequent":
        names = [name for name in names if cases[name] >= settings.min_cases]
    if not cases:
        raise InputError("The training documents have no codes, so there is nothing to predict.")
    if not names:
        raise InputError(
            f"No category has {settings.min_cases} training documents; the commonest has "
            f"{max(cases.values())}. Lower labels.min_cases."
        )
    if len(names) > MAX_LABELS:
        raise InputError(
            f"There are {len(names):,} labels, over the limit of {MAX_LABELS:,}. "
            "Set labels.scheme=top and labels.k, or labels.scheme=frequent and labels.min_cases."
        )
    return names


def _listed(prefixes: Sequence[str], are_icd: bool) -> list[str]:
    if not prefixes:
        raise InputError('labels.scheme=prefixes needs labels.prefixes, such as ["I21", "I50"].')
    if not are_icd:
        return list(dict.fromkeys(prefixes))
    for prefix in prefixes:
        if not _prefix_versions(normalise(prefix)):
            raise InputError(
                f"labels.prefixes: no ICD code starts with '{prefix}'. Write it like I50 or 428.0."
            )
    return list(dict.fromkeys(normalise(prefix) for prefix in prefixes))


def _cases(codes: pd.DataFrame, settings: LabelSettings) -> dict[str, int]:
    """Documents per candidate label. Where the versions are mixed, candidates are ICD-10."""
    mixed = codes["version"].nunique() > 1

    def candidates(code: str, version: int) -> set[str]:
        found = {code}
        if mixed and version == 9:
            found, version = equivalents(code, 9), 10
        return {category(c, version) for c in found} if settings.scheme == "frequent" else found

    return named(codes, candidates).groupby("name")["document"].nunique().to_dict()


def _prefix_versions(prefix: str) -> tuple[int, ...]:
    whole = (prefix.ljust(length, "0") for length in (3, 4))
    return tuple(sorted({v for code in whole for v in versions_of(code)})) if prefix else ()


def _label_versions(names: Sequence[str], codes: pd.DataFrame) -> dict[str, int]:
    """V58 is a category of both versions: it follows the other labels, or else the data."""
    possible = {name: _prefix_versions(name) for name in names}
    certain = {versions[0] for versions in possible.values() if len(versions) == 1}
    usual = max(certain or codes["version"].unique().tolist(), default=10)
    return {name: found[0] if len(found) == 1 else usual for name, found in possible.items()}


def _naming(codes: pd.DataFrame, names: Sequence[str], settings: LabelSettings) -> Naming:
    if settings.scheme == "groups":
        return lambda code, version: [group_of(code, version)]
    by_prefix = settings.scheme in ("prefixes", "frequent")
    version_of = _label_versions(names, codes)
    versions = set(version_of.values())
    pairs = PAPER_PAIRS if by_prefix and settings.mapping == "paper" else {}

    def reached(code: str, version: int) -> set[str]:
        stems = [code[:end] for end in range(1, len(code) + 1)] if by_prefix else [code]
        return {stem for stem in stems if version_of.get(stem) == version}

    def naming(code: str, version: int) -> set[str]:
        if version == 0:
            if settings.scheme == "prefixes":
                return {name for name in names if code.startswith(name)}
            return {code} & version_of.keys()
        other = 10 if version == 9 else 9
        found = reached(code, version)
        if other in versions:
            for equivalent in equivalents(code, version):
                found |= reached(equivalent, other) - pairs.keys()
        if version == 9:
            found |= {name for name in pairs if name in version_of and code[:3] == pairs[name]}
        return found

    return naming


def label_matrix(
    codes: pd.DataFrame, n_documents: int, names: Sequence[str], settings: LabelSettings
) -> NDArray[np.bool_]:
    """Which of the labels `names` each document has, as a documents × labels matrix.

    A code of one ICD version reaches labels of the other through ``settings.mapping``.
    """
    found = named(codes, _naming(codes, names, settings))
    columns = pd.Index(names).get_indexer(found["name"].cat.categories)[found["name"].cat.codes]
    matrix = np.zeros((n_documents, len(names)), dtype=bool)
    matrix[found["document"].to_numpy(dtype=int)[columns >= 0], columns[columns >= 0]] = True
    return matrix
