"""The files of a FHIR bulk export, and the resources in them."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeGuard

from pydantic_core import from_json

from icdbench.datasets import zips
from icdbench.datasets.file_names import Files, format_of
from icdbench.datasets.formats.common import open_unpacked
from icdbench.datasets.tables import DAMAGE
from icdbench.errors import InputError

Resource = dict[str, Any]
WANTED = ("DocumentReference", "Binary", "Condition", "Procedure", "Encounter", "Patient", "Bundle")
MAX_LINE_BYTES = 500_000_000  # a line may hold a scanned document
_TYPE = re.compile(r"[A-Z][a-z][A-Za-z]*")


def find_fhir(path: Path) -> Files:
    """The file `path`, or those in or just below that folder, that may hold wanted resources."""
    paths = [path]
    if zips.is_folder(path):
        paths = []
        for entry in zips.entries(path):
            paths += zips.entries(entry) if zips.is_subfolder(entry) else [entry]
    kinds = {file: first_type(file) for file in paths if format_of(file) == "json_lines"}
    if not any(kinds.values()) and not any(map(type_in_name, kinds)):
        return {}
    # The specification gives each type its own files, but does not say what they are called.
    wanted = []
    for file, kind in kinds.items():
        is_of_another_type = kind not in WANTED and kind.lower() in file.name.lower()
        if type_in_name(file) or not is_of_another_type:
            wanted.append(file)
    return {f"fhir {number}".removesuffix(" 1"): file for number, file in enumerate(wanted, 1)}


def type_in_name(file: Path) -> str:
    """The one of `WANTED` that a `file` of NDJSON is named after, if any."""
    words = re.split(r"[^A-Za-z]+", file.name)
    return next((kind for kind in WANTED if kind in words and "ndjson" in words), "")


def first_type(file: Path) -> str:
    """The type of the resource that begins a `file`; empty if none does."""
    if format_of(file) != "json_lines":
        return ""
    try:
        resource = next(_lines(file), (0, {}))[1]
    except InputError:
        return ""
    is_table_row = isinstance(resource.get("text"), str)  # a resource's text is an object
    return "" if is_table_row else resource.get("resourceType", "")


def resources(file: Path) -> Iterator[tuple[int, Resource]]:
    """Each resource of a `file` with its line, counted from 1. Bundles come before their own."""
    for row, resource in _lines(file):
        yield row, resource
        if resource["resourceType"] == "Bundle" and isinstance(resource.get("entry"), list):
            for entry in resource["entry"]:
                inner = entry.get("resource") if isinstance(entry, dict) else None
                if _is_resource(inner):
                    yield row, inner


def _lines(file: Path) -> Iterator[tuple[int, Resource]]:
    try:
        with open_unpacked(file) as stream:
            for row, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
                if not line.isspace():
                    yield row, _parse(line.removeprefix(codecs.BOM_UTF8), file, row)
    except DAMAGE:
        raise InputError(
            f"{file.name} cannot be read, or is damaged or cut short. Export it again."
        ) from None


def _parse(line: bytes, file: Path, row: int) -> Resource:
    if len(line) >= MAX_LINE_BYTES:
        raise InputError(f"{file.name}, row {row}: over the limit of {MAX_LINE_BYTES:,} bytes.")
    try:
        resource: Resource = from_json(line, cache_strings="keys")
    except ValueError:
        resource = {}
    if not _is_resource(resource):
        raise InputError(
            f"{file.name}, row {row}: not a FHIR resource. A bulk export has one on each line, as "
            "JSON in UTF-8. If the file was cut short, fetch it again."
        )
    return resource


def _is_resource(value: Any) -> TypeGuard[Resource]:
    kind = value.get("resourceType") if isinstance(value, dict) else None
    return isinstance(kind, str) and bool(_TYPE.fullmatch(kind))
