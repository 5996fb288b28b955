"""From one ICD version to the other."""

from collections import Counter, defaultdict
from functools import cache
from os.path import commonprefix

from icdbench.codes.lists import gem, stems
from icdbench.codes.parse import category

# The 2021 paper's partners. 427 and 456 are wider than I48 and I85.
PAPER_PAIRS = {
    "I21": "410",
    "I25": "414",
    "I27": "416",
    "I42": "425",
    "I48": "427",
    "I50": "428",
    "I70": "440",
    "I85": "456",
}
_CORRECTIONS = {
    "I481": {"42731"},  # persistent atrial fibrillation, which the table sends to flutter
    # Common newer codes, for which their ancestors would mislead.
    "I219": {"41091"},  # acute myocardial infarction, unspecified
    "F32A": {"311"},  # depression, unspecified
    "F1011": {"30503"},  # abuse in remission: alcohol
    "F1111": {"30553"},  # opioids
    "F1211": {"30523"},  # cannabis
    "F1311": {"30543"},  # sedatives
    "F1411": {"30563"},  # cocaine
    "F1511": {"30573"},  # stimulants
    "F1611": {"30533"},  # hallucinogens
    "F1811": {"30593"},  # inhalants
    "F1911": {"30593"},  # other substances
}
_WITH_EXTENSION = 7  # the length of a code that ends in its episode of care


def other_version(version: int) -> int:
    """9 for 10, and 10 for 9."""
    return 10 if version == 9 else 9


@cache
def _targets(version: int) -> dict[str, set[str]]:
    return gem(10) | _CORRECTIONS if version == 10 else gem(9)


@cache
def _codes_by_stem(version: int) -> dict[str, list[str]]:
    below = defaultdict(list)
    for code in _targets(version):
        for stem in stems(code):
            below[stem].append(code)
    return dict(below)


def equivalents(code: str, version: int) -> set[str]:
    """The codes of the other version that a code maps to.

    A code that was later subdivided, as 425.1 was, takes the targets of its subdivisions. An
    ICD-10 code that is newer than the mappings follows its nearest mapped ancestor. That may give
    only the start of a code: I50.810 gives 428, as no one kind of heart failure is its own.

    Parameters
    ----------
    code : str
        Normalised.
    version : {9, 10}
        The version of `code`.
    """
    targets, below = _targets(version), _codes_by_stem(version)
    if code in below:
        found: set[str] = set()
        for subdivision in below[code]:
            found |= targets[subdivision]
        return found
    ancestor = next((stem for stem in stems(code) if stem in below), None)
    if version == 9 or ancestor is None:
        return set()
    if ancestor in targets:
        return set(targets[ancestor])
    relatives = _most_alike(code, below[ancestor])
    # Where they agree on nothing, take the last, which is ICD's place for "other" or "unspecified".
    return _shared([targets[relative] for relative in relatives]) or set(targets[max(relatives)])


def _most_alike(code: str, relatives: list[str]) -> list[str]:
    """Those with the same episode of care and, for a poisoning, the same intent, if any."""
    if len(code) < _WITH_EXTENSION:
        return relatives
    ending = code[5:] if "T36" <= code < "T66" else code[6:]
    alike = [other for other in relatives if len(other) == len(code) and other.endswith(ending)]
    return alike or relatives


def _shared(target_sets: list[set[str]]) -> set[str]:
    """In each ICD-9 category that most of the sets reach, the start that its targets share."""
    votes: Counter[str] = Counter()
    by_category = defaultdict(list)
    for targets in target_sets:
        votes.update({category(target, 9) for target in targets})
        for target in targets:
            by_category[category(target, 9)].append(target)
    agreed = [name for name, count in votes.items() if 2 * count > len(target_sets)]
    return {commonprefix(by_category[name]) for name in agreed}  # noqa: RUF071
