"""The files of a plain table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from icdbench.datasets import zips
from icdbench.datasets.file_names import Files, format_of, only
from icdbench.errors import InputError

TABLES = {"notes": "notes", "diagnoses": "diagnos[ei]s"}  # and the word in the name of a file of it
# What a part's name has beside the table's: a number or a date.
_OF_A_PART = re.compile(
    r"\d+|part|pt|batch|chunk|page|file|of|to|q|h|fy|cont(?:inued)?|jan(?:uary)?|feb(?:ruary)?"
    r"|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
)
_OF_NO_PART = {"old", "bak", "backup", "copy", "orig", "original", "readme", "dictionary", "schema"}


def find_table(path: Path) -> Files:
    """The files of the plain table at `path`, which is a file or a folder; none if it is not one.

    The roles are ``notes`` and ``diagnoses``, and for further parts ``notes 2`` and so on.
    """
    if not zips.is_folder(path):
        return {"notes": path} if format_of(path) else {}
    paths = tables_in(path)
    files = _parts("notes", paths, path)
    if not files:
        return {}
    files |= _parts("diagnoses", paths, path)
    for file in paths:
        if file not in files.values():
            _refuse_namesake(file, files)
    return files


def find_procedures(files: Files) -> Files:
    """The table of procedures in the folder whose notes and diagnoses are `files`, in its parts."""
    if "diagnoses" not in files:
        return {}
    folder = files["diagnoses"].parent
    return _parts("procedures", tables_in(folder), folder)


def find_spans(folder: Path) -> Files:
    """The table of spans in a `folder`, in its parts."""
    return _parts("spans", tables_in(folder), folder)


def named_tables(folder: Path, tables: Sequence[str]) -> Files:
    """Those of a database's `tables` that a `folder` holds, by role as in `find_table`.

    A table's files are named after it, perhaps after a schema and before a part's number; or they
    are in a folder that is.
    """
    found: dict[str, list[Path]] = {table: [] for table in tables}
    for path in sorted(zips.entries(folder), key=_natural_order):
        for table in tables:
            named = re.fullmatch(rf"(?:.*\.)?{table}(?![a-z])(.*)", _stem(path))
            if named and all(map(_OF_A_PART.fullmatch, re.findall(r"\d+|[a-z]+", named[1]))):
                if format_of(path) and not zips.is_folder(path):
                    found[table].append(path)
                elif zips.is_folder(path):
                    found[table] += [file for file in tables_in(path) if file.name[0] != "_"]
    files: Files = {}
    for table, parts in found.items():
        files |= _by_role(table, parts, folder)
    return files


def tables_in(folder: Path) -> list[Path]:
    """The files of a `folder` that have the name of a table, in order."""
    return sorted(filter(format_of, zips.entries(folder)), key=_natural_order)


def _parts(table: str, paths: list[Path], folder: Path) -> Files:
    return _by_role(table, [file for file in paths if _is_part(file, table)], folder)


def _by_role(table: str, parts: list[Path], folder: Path) -> Files:
    namesakes = defaultdict(list)
    for file in parts:
        namesakes[file.parent, _stem(file)].append(file)
    files = {}
    for number, alike in enumerate(namesakes.values(), start=1):
        files[table if number == 1 else f"{table} {number}"] = only(alike, folder)
    return files


def parts_of(table: str, files: Files) -> list[Path]:
    """The `files` that hold the `table`, such as ``notes``, in order."""
    return [path for role, path in files.items() if role.partition(" ")[0] == table]


def _stem(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).stem


def _words(path: Path) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", _stem(path))


def _natural_order(path: Path) -> tuple[list[str], str]:
    return [word.zfill(20) if word.isdigit() else word for word in _words(path)], path.name


def _is_part(path: Path, table: str) -> bool:
    others = [word for word in _words(path) if word != table]
    return table in _words(path) and all(map(_OF_A_PART.fullmatch, others))


def _refuse_namesake(path: Path, files: Files) -> None:
    """A file such as notes_icu.csv may hold more of the table, or another version of it."""
    words = _words(path)
    for table, word in TABLES.items():
        if table in files and re.search(word, _stem(path)) and not _OF_NO_PART.intersection(words):
            free = len(parts_of(table, files)) + 1
            while any(_stem(file) == f"{table}_{free}" for file in files.values()):
                free += 1
            name = f"{table}_{free}{path.name[len(_stem(path)) :]}"
            raise InputError(
                f"{path.parent} holds {path.name} beside {files[table].name}. If it has more rows "
                f"of that table, rename it {name}. If not, move it to another folder."
            )
