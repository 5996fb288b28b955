"""What a file's name says about it."""

from pathlib import Path

from icdbench.errors import InputError

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json_lines"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
}

Files = dict[str, Path]  # by role


def format_of(path: Path) -> str | None:
    """The module of `icdbench.datasets.formats` that reads the file at `path`."""
    return FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def only(paths: list[Path], root: Path) -> Path:
    """The one of `paths`. If there are several, the folder `root` is refused."""
    if len(paths) > 1:
        names = " and ".join(str(path.relative_to(root)) for path in paths[:2])
        raise InputError(f"{root} holds both {names}. Give a folder that holds one of them.")
    return paths[0]
