"""Which of a table's columns hold its diagnoses."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from icdbench.datasets import headers
from icdbench.datasets.cells import without_missing
from icdbench.datasets.columns import header_key, how_to_name
from icdbench.datasets.diagnoses import code_system_beside, read_codes, read_procedures
from icdbench.datasets.formats.common import NOT_TEXT, NOT_TEXT_PROBLEM
from icdbench.datasets.procedure_codes import with_procedures
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

# The families of headers that hold codes whatever their cells look like.
STANDARD = ("codes", "code", "icdcode", "icdcodes")
# A dotted code anywhere in a cell, or any code that begins it and is not the first word of prose.
HAS_CODE = (
    r"(?i)\b(?:[a-z]\d\w{1,2}|\d{2,3})\.\w"
    r"|^\W*(?:[a-z]\d\w{1,5}|\d{3,5})(?:\s*(?:$|[^\w\s])|\s+[a-z]?\d)"
)
HAS_TITLED_CODE = r"^\W*[A-Z]\d\d\w{0,4}\s"
# One such cell shows that a column holds codes, whatever else is in it.
ONLY_CODES = r"^(?:\W*(?:[A-Z]\d\d(?:\.?\w{1,4})?|\d{3}\.\d\d?)\b)+\W*$"
ONLY_CPT = r"^(?:\W*(?:\d{4}[\dFTU]|[A-V]\d{4})(?:-\w\w)?\b)+\W*$"
# ICD-9's, ICD-10-PCS's, CPT's or HCPCS's, at the start of a cell or in brackets after a title.
HAS_PROCEDURE = (
    r"(?i)(?:^\W*|\()(?:\d\d?\.\d\d?|\d[\dA-Z]{2,6}|[BCDFGHX][\dA-Z]?\d[\dA-Z]{1,5}"
    r"|[A-Z]\d\d\.?\d\d?)\b"
)
SAYS_SYSTEM = r"(?i)icd|cpt|hcpcs|proc|^(?:9|10)$"


@dataclass(frozen=True)
class TableCodes:
    """The codes of a table.

    Attributes
    ----------
    codes, counts
        As `read_codes` gives them.
    columns
        The columns that they are from.
    """

    codes: pd.DataFrame
    counts: dict[str, int]
    columns: list[str]


def read_table_codes(sheet: Sheet, data: DataSettings, keep_procedures: bool) -> TableCodes:
    """Find the columns of `sheet` that hold diagnoses, and read them under the settings `data`.

    With `keep_procedures`, procedures are read too: among them, and in columns of their own.
    """
    columns = _named(sheet, data) if data.code_headers else _found(sheet, data)
    of_procedures = _of_procedures(sheet, data, columns) if keep_procedures else []
    columns = [name for name in columns if name not in of_procedures]
    sheet = _ready(sheet, columns + of_procedures, data)
    if not columns and of_procedures:
        codes = read_procedures(sheet, of_procedures, data.code_system, published=False)
        return TableCodes(codes, {}, of_procedures)

    codes, counts = read_codes(sheet, columns, data.code_system, keep_procedures=keep_procedures)
    if not data.code_headers:
        _refuse_rivals(sheet, TableCodes(codes, counts, columns), data.code_system, keep_procedures)
    if of_procedures:
        system = code_system_beside(codes, data.code_system)
        procedures = read_procedures(sheet, of_procedures, system, published=False)
        codes = with_procedures(codes, procedures)
    return TableCodes(codes, counts, columns + of_procedures)


def read_table_of_procedures(
    sheet: Sheet, data: DataSettings, diagnoses: pd.DataFrame
) -> TableCodes:
    """Read a `sheet` of procedures alone, which goes with `diagnoses`, under settings `data`."""
    columns = [name for name in sheet.headers if _may_hold_procedures(sheet, name, data)]
    columns = [name for name in columns if _share(sheet, [name], HAS_PROCEDURE) >= 0.5]
    if not columns:
        raise InputError(
            f"{sheet.path.name} has no column that seems to hold procedure codes. Head it 'code'; "
            "or, to leave this file out, use --set cohort.codes=diagnoses."
        )
    system = code_system_beside(diagnoses, data.code_system)
    codes = read_procedures(_ready(sheet, columns, data), columns, system, published=False)
    return TableCodes(codes, {}, columns)


def _may_hold_procedures(sheet: Sheet, name: str, data: DataSettings) -> bool:
    header = sheet.headers[name]
    is_named = any(_is_headed(sheet, name, each) for each in data.code_headers)
    return is_named or headers.is_of_codes(header) or headers.is_of_procedures(header)


def _of_procedures(sheet: Sheet, data: DataSettings, chosen: list[str]) -> list[str]:
    """The columns of procedures. A list in the settings is taken at its word."""
    is_list = isinstance(data.named_codes, list)
    names = chosen if is_list else list(dict.fromkeys([*chosen, *sheet.candidates]))
    headed = [name for name in names if headers.is_of_procedures(sheet.headers[name])]
    return [
        name for name in headed if name in chosen or _share(sheet, [name], HAS_PROCEDURE) >= 0.5
    ]


def _ready(sheet: Sheet, columns: list[str], data: DataSettings) -> Sheet:
    """The sheet with its ``icd_version``, once its `columns` are seen to be text."""
    for name in columns:
        sheet.refuse(sheet[name] == NOT_TEXT, name, NOT_TEXT_PROBLEM)
    if "icd_version" not in sheet and "icd_version" not in data.columns:
        return _with_code_type(sheet)
    return sheet


def possible_code_columns(sheet: Sheet, data: DataSettings) -> list[str]:
    """The columns of `sheet` whose headers suggest codes, or are kin to those that `data` names."""
    named = {headers.family(header) for header in data.code_headers}
    possible = []
    for name in sheet.candidates:
        header = sheet.headers[name]
        suggests = headers.is_of_codes(header) or headers.mentions_diagnoses(header)
        if suggests or headers.family(header) in named:
            possible.append(name)
    return possible


def unread_code_columns(sheet: Sheet, data: DataSettings, read: Sequence[str]) -> list[str]:
    """The headers in `sheet`, apart from those `read`, that seem to be of codes under `data`."""
    others = [name for name in possible_code_columns(sheet, data) if name not in read]
    return [sheet.headers[name] for name in others if _share(sheet, [name], HAS_CODE) >= 0.5]


def _named(sheet: Sheet, data: DataSettings) -> list[str]:
    """The columns that the settings name. A list is taken at its word, and one header is not."""
    columns = []
    for header in data.code_headers:
        found = [name for name in sheet.headers if _is_headed(sheet, name, header)]
        if not found:
            raise InputError(
                f"{sheet.path.name} has no column '{header}', which data.columns.codes names. "
                f"{how_to_name(['codes'])}"
            )
        columns += found
    if isinstance(data.named_codes, str):
        family = _in_family(sheet, sheet.candidates, headers.family(data.named_codes))
        kin = [name for name in family if name not in columns and _is_used(sheet, name, data)]
        if kin:
            raise _which(sheet, columns + kin, columns)
    return columns


def _is_headed(sheet: Sheet, name: str, header: str) -> bool:
    return name != "text" and header_key(sheet.headers[name]) == header_key(header)


def _is_used(sheet: Sheet, name: str, data: DataSettings) -> bool:
    if data.code_system == "none":
        return len(_cells(sheet, [name])) > 0
    return _share(sheet, [name], HAS_CODE) > 0


def _found(sheet: Sheet, data: DataSettings) -> list[str]:
    """The columns whose headers and cells leave no doubt."""
    possible = possible_code_columns(sheet, data)
    standard = [name for name in possible if _is_standard(sheet.headers[name])]
    if data.code_system == "none":
        chosen = _in_family(sheet, standard, "codes") or standard
        chosen = chosen or [name for name in possible if headers.is_of_codes(sheet.headers[name])]
        if len({headers.family(sheet.headers[name]) for name in chosen}) > 1:
            raise _which(sheet, chosen, chosen[:1])
        return chosen

    holding = _holding_codes(sheet, [name for name in possible if name not in standard])
    holding = [name for name in possible if name in holding or name in standard]
    chosen = [name for name in holding if headers.is_of_codes(sheet.headers[name])]
    if not chosen:
        raise InputError(
            f"{sheet.path.name} has no column 'codes', and '{sheet.headers[possible[0]]}' does not "
            f"seem to hold ICD codes. {how_to_name(['codes'])} For labels of another kind, use "
            "--set data.code_system=none --set labels.scheme=as-given."
        )
    if len(holding) > len(chosen) and not set(standard) & set(chosen):
        raise _which(sheet, holding, chosen)  # such as referral_dx beside dx1
    return _without_other_codes(sheet, chosen)


def _is_standard(header: str) -> bool:
    is_unheaded = "(column " in header
    names_version = header_key(header).startswith(("icd9", "icd10"))
    return headers.family(header) in STANDARD and not is_unheaded and not names_version


def _holding_codes(sheet: Sheet, names: list[str]) -> list[str]:
    """Those that hold codes, not titles or flags. Numbered kin are judged together."""
    groups = defaultdict(list)
    for name in names:
        header = sheet.headers[name]
        numbered = any(letter.isdigit() for letter in header) and "(column " not in header
        groups[headers.family(header) if numbered else name].append(name)
    holding = []
    for group in groups.values():
        has_codes = _share(sheet, group, f"{HAS_CODE}|{NOT_TEXT}") >= 0.5
        has_titled_codes = _share(sheet, group, HAS_TITLED_CODE) > 0.5
        if has_codes or has_titled_codes or _share(sheet, group, ONLY_CODES):
            holding += group
    return holding


def _without_other_codes(sheet: Sheet, chosen: list[str]) -> list[str]:
    """Beside a column that says ICD or diagnosis, a bare 'code' may be of any other kind."""
    bare = _in_family(sheet, chosen, "code")
    others = [name for name in chosen if name not in bare]
    standard = _in_family(sheet, chosen, "codes")
    if standard != chosen and _share(sheet, standard, ONLY_CPT) == 1:
        rest = [name for name in chosen if name not in standard]
        if not _cells(sheet, rest).isin(_cells(sheet, standard)).any():
            raise _which(sheet, chosen, rest)
    if not others or not len(_cells(sheet, bare)):
        return chosen
    if _share(sheet, bare, ONLY_CPT) >= 0.9 or _share(sheet, bare, HAS_CODE) < 0.5:
        return others
    if not len(_cells(sheet, others)):
        return chosen
    if _cells(sheet, bare).isin(_cells(sheet, others)).all():
        return others
    raise _which(sheet, chosen, others)


def _refuse_rivals(
    sheet: Sheet, found: TableCodes, code_system: str, keep_procedures: bool
) -> None:
    """A column 'codes' may be the user's choice from the others, so they must add nothing."""
    standard = _in_family(sheet, found.columns, "codes")
    if standard and standard != found.columns:
        alone, _ = read_codes(sheet, standard, code_system, keep_procedures=keep_procedures)
        if len(alone.drop_duplicates()) < len(found.codes.drop_duplicates()):
            raise _which(sheet, found.columns, standard)


def _in_family(sheet: Sheet, names: list[str], family: str) -> list[str]:
    return [name for name in names if headers.family(sheet.headers[name]) == family]


def _with_code_type(sheet: Sheet) -> Sheet:
    """The sheet with a column such as code_type as its icd_version, if that names systems."""
    for name in sheet.candidates:
        if headers.is_like_code_type(sheet.headers[name]) and _share(sheet, [name], SAYS_SYSTEM):
            return replace(
                sheet,
                headers=sheet.headers | {"icd_version": sheet.headers[name]},
                table=sheet.table.append_column("icd_version", sheet.table[name]),
            )
    return sheet


def _cells(sheet: Sheet, names: Sequence[str]) -> pd.Series:
    """The distinct cells of these columns that are not empty."""
    distinct = [sheet[name].drop_duplicates() for name in names]
    cells = without_missing(pd.concat(distinct)) if distinct else pd.Series([], dtype="str")
    return cells[cells != ""]


def _share(sheet: Sheet, names: Sequence[str], pattern: str) -> float:
    """The share of the columns' distinct cells in which the pattern occurs."""
    cells = _cells(sheet, names)
    return float(cells.str.contains(pattern).mean()) if len(cells) else 0


def _which(sheet: Sheet, columns: list[str], likeliest: list[str]) -> InputError:
    def setting(names: list[str]) -> str:
        listed = json.dumps([sheet.headers[name] for name in names], ensure_ascii=False)
        return f"--set 'data.columns.codes={listed}'"

    return InputError(
        f"{sheet.path.name} has codes in {len(columns)} columns, and it is unclear which to read. "
        f"Read them all with {setting(columns)}, or list only those that you want, as in "
        f"{setting(likeliest)}."
    )
