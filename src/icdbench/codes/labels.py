"""From each document's codes to a matrix of labels."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from icdbench.codes.groups import GROUPS, group_of
from icdbench.codes.lists import gem
from icdbench.codes.mapping import PAPER_PAIRS, equivalents, other_version
from icdbench.codes.parse import category, normalise, versions_of
from icdbench.codes.settings import MAX_LABELS, WHOLE_CODE_SCHEMES, LabelSettings
from icdbench.codes.spelling import are_dotted, codes_of_labels
from icdbench.codes.whole_codes import MIMIC3_TOP_50, diagnoses_of, procedure_rows, whole_names
from icdbench.errors import InputError

Naming = Callable[[str, int], Iterable[str | None]]

_BY_PREFIX = ("prefixes", "frequent")  # the schemes in which a label takes its subdivisions
_WHOLE_WITH_PROCEDURES = ("top", "as-given")  # those whose labels get dots beside procedures
# A label marks an ICD version when its rate under one is this many times that under the other,
_MARKING_RATIO = 5
# where equal rates would have given this many cases, so that having none is unlikely (5%).
_LEAST_EXPECTED = 3


def named(codes: pd.DataFrame, naming: Naming) -> pd.DataFrame:
    """Each row of `codes` once per `name` that it has.

    Parameters
    ----------
    codes : DataFrame
        With the columns ``code`` and ``version``.
    naming : callable
        Gives the names of a code and version. It is called once for each distinct pair.
    """
    spelling, spellings = pd.factorize(codes["code"])
    kind, kinds = pd.factorize(spelling * 16 + codes["version"].to_numpy())
    distinct = spellings.tolist()
    pairs = []
    for number, key in enumerate(kinds.tolist()):
        place, version = divmod(key, 16)
        pairs += [(number, name) for name in naming(distinct[place], version) if name is not None]
    names = pd.DataFrame(pairs, columns=["kind", "name"]).astype({"kind": int, "name": "category"})
    return codes.drop(columns=["code", "version"]).assign(kind=kind).merge(names, on="kind")


def grouped(codes: pd.DataFrame) -> pd.DataFrame:
    """The rows of `codes` that fall in a group, with its `name`."""
    return named(diagnoses_of(codes), lambda code, version: [group_of(code, version)])


def ungrouped(codes: pd.DataFrame) -> int:
    """How many rows of `codes` fall in none of the 19 groups."""
    return len(codes) - len(grouped(codes))


def unmapped(codes: pd.DataFrame, names: Sequence[str], settings: LabelSettings) -> int:
    """How many rows of `codes` have no equivalent in the ICD version of the labels.

    Parameters
    ----------
    codes : DataFrame
        Columns ``document``, ``code`` and ``version``, as in a cohort.
    names : sequence of str
        The labels, from `choose_labels`.
    settings : LabelSettings
        Under ``groups``, which need no mapping, the count is 0.
    """
    if settings.scheme == "groups":
        return 0
    if _are_whole(codes, names, settings):  # these are never mapped
        versions = {code.version for code in codes_of_labels(names) if code}
        return int((~codes["version"].isin([0, *versions])).sum())
    codes = diagnoses_of(codes)
    label_versions = set(_label_versions(names, codes).values())

    def lost(code: str, version: int) -> list[str]:
        if version == 0 or version in label_versions:
            return []
        targets = equivalents(code, version)
        if version == 10 and settings.scheme not in _BY_PREFIX:
            targets = {target for target in targets if target in gem(9)}  # 428 is no full code
        return [] if targets else ["unmapped"]

    return len(named(codes, lost))


def choose_labels(codes: pd.DataFrame, train_rows: ArrayLike, settings: LabelSettings) -> list[str]:
    """The names of the labels. Those that are chosen by frequency go by the training documents.

    Parameters
    ----------
    codes : DataFrame
        Columns ``document``, ``code`` and ``version``, as in a cohort.
    train_rows : array-like of int
        The numbers of the training documents.
    settings : LabelSettings
        Where the documents mix ICD versions, labels are ICD-10, and ``top`` and ``frequent``
        pass over those that would only tell the two versions apart. Whole codes are the
        exception: under ``all``, or beside procedures, each stays in its own version.
    """
    has_procedures = bool(procedure_rows(codes).any())
    whole = settings.scheme in WHOLE_CODE_SCHEMES or (
        has_procedures and settings.scheme in _WHOLE_WITH_PROCEDURES
    )
    if not whole:
        codes = diagnoses_of(codes)
        if has_procedures and codes.empty:
            raise InputError(
                f"labels.scheme={settings.scheme} takes diagnoses, and these codes are procedures. "
                "Set labels.scheme=all, or labels.scheme=top and labels.k."
            )
    if settings.scheme == "mimic3-50":
        if not (codes["version"] == 9).any():
            raise InputError("MIMIC-III's top 50 are ICD-9 codes. Set labels.scheme=top.")
        return sorted(MIMIC3_TOP_50)
    if settings.scheme == "groups":
        if (codes["version"] == 0).any():
            raise InputError("Only ICD codes fall into groups. Set labels.scheme=as-given.")
        return list(GROUPS)
    if settings.scheme == "prefixes":
        return _listed(settings.prefixes, are_icd=not (codes["version"] == 0).any())

    counted = codes["document"].isin(np.asarray(train_rows)).to_numpy()
    if not counted.any():
        raise InputError("The training documents have no codes, so there is nothing to predict.")
    if settings.scheme == "all" or (settings.scheme == "as-given" and settings.with_unseen):
        counted = np.ones(len(codes), dtype=bool)
    if whole:
        rows_per_name = whole_names(codes)[counted].value_counts()
        cases = rows_per_name[rows_per_name > 0].to_dict()
    else:
        cases = _cases(codes[counted], settings)
    if not cases:
        raise InputError(
            "The training documents mix ICD-9 and ICD-10, and no label is common under both. "
            "Keep one version with --set cohort.require_codes=icd10 (or icd9)."
        )
    names = sorted(cases)
    if settings.scheme == "top":
        names = sorted(sorted(names, key=lambda name: -cases[name])[: settings.k])
    if settings.scheme == "frequent":
        names = [name for name in names if cases[name] >= settings.min_cases]
    if not names:
        raise InputError(
            f"No category has {settings.min_cases} training documents; the commonest has "
            f"{max(cases.values())}. Lower labels.min_cases."
        )
    if len(names) > MAX_LABELS:
        raise InputError(
            f"There are {len(names):,} labels, over the limit of {MAX_LABELS:,}. "
            "Leave out the rarest with --set cohort.min_code_cases=2 (or more), or keep the "
            "commonest with --set labels.scheme=top --set labels.k=N."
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
    """Documents per candidate label."""

    def candidate(code: str, version: int) -> str:
        return category(code, version) if settings.scheme == "frequent" else code

    def own(code: str, version: int) -> list[str]:
        return [candidate(code, version)]

    if codes["version"].nunique() == 1:
        return _documents_per_name(named(codes, own)).to_dict()

    old, new = codes[codes["version"] == 9], codes[codes["version"] == 10]
    from_new = named(new, own)
    in_use = set(from_new["name"])

    def mapped(code: str, version: int) -> set[str]:
        targets = {candidate(target, 10) for target in equivalents(code, version)}
        return targets & in_use or targets  # 272.4 counts for E78.5, not for E78.4 as well

    from_old = named(old, mapped)
    cases = _documents_per_name(pd.concat([from_old, from_new]))
    if settings.scheme != "as-given":
        n_old, n_new = old["document"].nunique(), new["document"].nunique()
        old_rate = _documents_per_name(from_old).reindex(cases.index, fill_value=0) / n_old
        new_rate = _documents_per_name(from_new).reindex(cases.index, fill_value=0) / n_new
        marks_version = _lacking(old_rate, n_old, new_rate) | _lacking(new_rate, n_new, old_rate)
        cases = cases[~marks_version]
    return cases.to_dict()


def _documents_per_name(found: pd.DataFrame) -> pd.Series:
    counts = found.groupby("name")["document"].nunique()
    return counts.set_axis(counts.index.astype("str"))


def _lacking(rate: pd.Series, n_documents: int, other_rate: pd.Series) -> pd.Series:
    """Which labels are all but absent from one version's documents, beyond chance."""
    expected = (other_rate * n_documents).round(6)
    return (rate * _MARKING_RATIO < other_rate) & (expected >= _LEAST_EXPECTED)


def _prefix_versions(prefix: str) -> tuple[int, ...]:
    if not prefix:
        return ()
    versions = versions_of(prefix.ljust(3, "0")) + versions_of(prefix.ljust(4, "0"))
    return tuple(sorted(set(versions)))


def _label_versions(names: Sequence[str], codes: pd.DataFrame) -> dict[str, int]:
    """V58 is a category of both versions: it follows the other labels, or else the data."""
    possible = {name: _prefix_versions(name) for name in names}
    certain = {versions[0] for versions in possible.values() if len(versions) == 1}
    usual = max(certain or codes["version"].unique().tolist(), default=10)
    return {name: found[0] if len(found) == 1 else usual for name, found in possible.items()}


def _naming(codes: pd.DataFrame, names: Sequence[str], settings: LabelSettings) -> Naming:
    if settings.scheme == "groups":
        return lambda code, version: [group_of(code, version)]
    by_prefix = settings.scheme in _BY_PREFIX
    version_of = _label_versions(names, codes)
    versions = set(version_of.values())
    pairs = PAPER_PAIRS if settings.scheme == "prefixes" and settings.mapping == "paper" else {}

    def reached(code: str, version: int) -> set[str]:
        stems = [code[:end] for end in range(1, len(code) + 1)] if by_prefix else [code]
        return {stem for stem in stems if version_of.get(stem) == version}

    def naming(code: str, version: int) -> set[str]:
        if version == 0:
            if settings.scheme == "prefixes":
                return {name for name in names if code.startswith(name)}
            return {code} & version_of.keys()
        other = other_version(version)
        found = reached(code, version)
        if other in versions:
            for equivalent in equivalents(code, version):
                found |= reached(equivalent, other) - pairs.keys()
        if version == 9:
            found |= {name for name in pairs if name in version_of and code[:3] == pairs[name]}
        return found

    return naming


def _are_whole(codes: pd.DataFrame, names: Sequence[str], settings: LabelSettings) -> bool:
    """Whether the labels are whole codes. They may have been chosen from another source's."""
    if settings.scheme not in _WHOLE_WITH_PROCEDURES:
        return settings.scheme in WHOLE_CODE_SCHEMES
    return bool(procedure_rows(codes).any() or (codes["version"].any() and are_dotted(names)))


def label_matrix(
    codes: pd.DataFrame, n_documents: int, names: Sequence[str], settings: LabelSettings
) -> sparse.csr_array:
    """Which of the labels `names` each document has, as a sparse documents × labels matrix.

    A code of one ICD version reaches labels of the other through ``settings.mapping``.

    Parameters
    ----------
    codes : DataFrame
        Columns ``document``, ``code`` and ``version``, as in a cohort.
    n_documents : int
        The number of rows.
    names : sequence of str
        The labels, from `choose_labels`.
    settings : LabelSettings
        Those that chose the labels.
    """
    if _are_whole(codes, names, settings):
        found = codes.assign(name=whole_names(codes))
    else:
        codes = diagnoses_of(codes)
        found = named(codes, _naming(codes, names, settings))
    name = found["name"].cat
    columns = pd.Index(names).get_indexer(name.categories)[name.codes].astype(np.int32)
    rows = found["document"].to_numpy(dtype=np.int32)[columns >= 0]
    entries = (np.ones(len(rows), dtype=bool), (rows, columns[columns >= 0]))
    return sparse.csr_array(entries, shape=(n_documents, len(names)))
