"""A FHIR export as a table for each kind of resource, with each resource's last version."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from icdbench.datasets.columns import ROW, with_part
from icdbench.datasets.dates import times
from icdbench.datasets.exports.attachments import AttachmentError
from icdbench.datasets.exports.fhir_files import WANTED, Resource, resources, type_in_name
from icdbench.datasets.exports.fhir_resources import ROWS, YES, Row, deletions
from icdbench.datasets.formats.common import BATCH_ROWS, TEXT
from icdbench.datasets.source import ranks
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

_MALFORMED = (AttributeError, KeyError, TypeError, pa.ArrowException)


class Resources(NamedTuple):
    """Those of one type.

    Attributes
    ----------
    sheet
        A row for each, with ``id`` and what `ROWS` keeps but the text.
    text
        Of documents and binaries.
    is_last
        Whether no later version of the resource is in the export.
    is_void
        Whether it is deleted, or its status or a modifier says that it does not count.
    """

    sheet: Sheet
    text: list[pa.Array]
    is_last: NDArray[np.bool_]
    is_void: NDArray[np.bool_]


def read_resources(
    paths: Sequence[Path], kinds: Sequence[str], encoding: str
) -> dict[str, Resources]:
    """The resources of some `kinds` at `paths`. `encoding` is for attachments that name none."""
    batches: dict[str, list[pa.Table]] = defaultdict(list)
    deleted: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        if type_in_name(path) in set(WANTED) - {*kinds, "Bundle"}:
            continue
        rows: dict[str, list[Row]] = defaultdict(list)
        numbers: dict[str, list[int]] = defaultdict(list)
        for number, resource in resources(path):
            kind = resource["resourceType"]
            try:
                if kind == "Bundle":
                    for its_kind, its_id in deletions(resource):
                        deleted[its_kind].add(its_id)
                elif kind in kinds:
                    rows[kind].append(_row(resource, encoding))
                    numbers[kind].append(number)
            except AttachmentError as error:
                raise InputError(f"{path.name}, row {number}: {error}") from None
            except _MALFORMED:
                raise _malformed(path, number, kind) from None
            if len(rows.get(kind, ())) == BATCH_ROWS:
                batches[kind].append(_batch(rows.pop(kind), numbers.pop(kind), path, kind))
        for kind in rows:
            batches[kind].append(_batch(rows[kind], numbers[kind], path, kind))
    return {kind: _resources(batches.pop(kind, []), deleted[kind], paths[0]) for kind in kinds}


def _row(resource: Resource, encoding: str) -> Row:
    row = ROWS[resource["resourceType"]](resource, encoding)
    if resource.get("modifierExtension"):  # it may reverse the meaning, so must not be ignored
        row["is_void"] = YES
    row.setdefault("is_void", "")
    row["id"] = str(resource.get("id", ""))
    row["updated"] = resource.get("meta", {}).get("lastUpdated", "")
    return row


def _batch(rows: list[Row], numbers: list[int], path: Path, kind: str) -> pa.Table:
    try:
        table = pa.Table.from_pylist(rows, pa.schema([(name, TEXT) for name in rows[0]]))
    except pa.ArrowException:
        is_plain = [all(isinstance(value, str | None) for value in row.values()) for row in rows]
        raise _malformed(path, numbers[is_plain.index(False)], kind) from None
    table = pa.table({name: table[name].fill_null("") for name in table.column_names})
    return with_part(table.append_column(ROW, [numbers]), path.name)


def _malformed(path: Path, row: int, kind: str) -> InputError:
    return InputError(
        f"{path.name}, row {row}: an element of this {kind} does not have the form that FHIR "
        "gives it. Export it again as FHIR R4."
    )


def _resources(batches: list[pa.Table], deleted: set[str], path: Path) -> Resources:
    table = pa.concat_tables(batches) if batches else pa.table({ROW: pa.array([], pa.int64())})
    text = []
    if "text" in table.column_names:
        text, table = table["text"].chunks, table.drop_columns("text")
    headers = {name: name for name in table.column_names if not name.startswith("#")}
    sheet = Sheet(path, headers | {"updated": "meta.lastUpdated"}, table)

    ids = sheet["id"]
    is_last = np.ones(len(sheet), dtype=bool)
    if not ids.is_unique:
        updated = times(sheet, "updated")
        oldest_first = np.argsort(ranks(updated.notna(), updated))
        is_last[oldest_first] = ~ids.take(oldest_first).duplicated(keep="last").to_numpy()
        is_last |= (ids == "").to_numpy()
    is_void = ((sheet["is_void"] == YES) | ids.isin(deleted)).to_numpy()
    return Resources(sheet, text, is_last, is_void)
