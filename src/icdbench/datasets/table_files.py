"""The files of a plain table."""

from pathlib import Path

from icdbench.datasets.file_names import Files, format_of, only, tables_named


def find_table(path: Path) -> Files:
    if not path.is_dir():
        return {"notes": path} if format_of(path) else {}
    found = {role: tables_named(role, path) for role in ("notes", "diagnoses")}
    if not found["notes"]:
        return {}
    return {role: only(paths, path) for role, paths in found.items() if paths}
