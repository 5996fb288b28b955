"""The files of a folder that has a .txt file for each note."""

import re
from pathlib import Path

from icdbench.datasets import headers, zips
from icdbench.datasets.file_names import Files, format_of
from icdbench.errors import InputError

MOST_OTHERS = 1000  # a search gives up once it has seen this many more other entries than notes
_LIST = re.compile(
    r"(?:icd\d*[ _-]?)?(?:codes?|diagnos[ei]s|labels?)(?:[ _-]?list)?", re.IGNORECASE
)
_ABOUT = re.compile(r"readme|licen[cs]e|manifest|requirements|.*dictionary", re.IGNORECASE)


def is_about_the_data(path: Path) -> bool:
    """Whether the file at `path` is one such as README.txt."""
    return bool(_ABOUT.fullmatch(path.name.partition(".")[0]))


def find_text_files(folder: Path) -> Files:
    """The `folder` as ``texts`` and any list of codes in it; nothing if it has no notes."""
    notes = note_files(folder)
    if not notes or (len(notes) <= 2 and all(map(_is_a_table, notes))):
        return {}
    tables = [path for path in zips.entries(folder) if _may_be_the_list(path)]
    named = [path for path in tables if _LIST.fullmatch(path.name.partition(".")[0])]
    lists = named or tables
    if len(lists) > 1:
        raise InputError(
            f"{folder} holds .txt notes, and both {lists[0].name} and {lists[1].name}. Name the "
            f"list of their codes codes{''.join(lists[0].suffixes[-2:])}, and no other file so."
        )
    return {"texts": folder} | ({"diagnoses": lists[0]} if lists else {})


def note_files(folder: Path) -> list[Path]:
    """The .txt files at any depth of a `folder`, unless most of its files are of other kinds."""
    notes: list[Path] = []
    others = folders = 0
    beside_list = [path for path in zips.entries(folder) if not _may_be_the_list(path)]
    is_one_zip = len(beside_list) == 1 and zips.zip_of(beside_list[0]) == beside_list[0]
    waiting = beside_list if is_one_zip else [folder]
    while waiting:
        current = waiting.pop()
        for path in zips.entries(current):
            if is_about_the_data(path) or (current == folder and _may_be_the_list(path)):
                continue
            if path.suffix.lower() == ".txt":
                notes.append(path)
            elif zips.is_subfolder(path) and not path.is_symlink():  # links may form a circle
                waiting.append(path)
            else:
                others += 1
        folders += 1
        if others + folders > 3 * len(notes) + MOST_OTHERS:
            return []
    return sorted(notes, key=_natural_order) if len(notes) >= others else []


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path)) + path.name


def _may_be_the_list(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        return bool(_LIST.fullmatch(path.stem))
    return format_of(path) is not None and not is_about_the_data(path)


def _is_a_table(path: Path) -> bool:
    """Databases and spreadsheets save tables as .txt too."""
    top = next(zips.read_starts([path], 4096)).replace(b"\0", b"").decode(errors="ignore")
    rows = [re.split(r"[\t|;,]", line) for line in top.splitlines()[:5]]
    return any(len(row) > 1 and any(map(headers.is_familiar, row)) for row in rows)
