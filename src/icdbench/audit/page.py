"""The review page: one file that holds its rows, their notes, its style and its scripts."""

import base64
import json
import zlib
from collections import defaultdict
from typing import Any

import pandas as pd

from icdbench.audit.ledger import Ledger
from icdbench.audit.verdicts import VerdictLog
from icdbench.audit.worklist import NO_NOTE, UNSUPPORTED, Worklist
from icdbench.report.formats.templating import Templates
from icdbench.runs.edits import checksum

# Notes are packed in blocks of about this many characters, and unpacked only to be shown.
_BLOCK = 250_000
_SHOWN = ["item", "finding", "rank", "code", "title", "replaces", "flags", "words", "evidence"]


def browser_keys(worklist: Worklist) -> list[str]:
    """For each row, the key under which a browser keeps verdicts on it.

    It depends on the notes, so an id cannot be worked back from it by trying every id, and a row
    of other data with the same id has another key. A rerun gives the same.
    """
    digests: dict[str, str] = defaultdict(str)
    for document, text in zip(worklist.notes["document_id"], worklist.notes["text"], strict=True):
        digests[document] += checksum(text.encode())
    keys = []
    for row in worklist.rows.itertuples():
        content = digests.get(str(row.document_id), row.evidence)
        question = [row.document_id, row.code, row.finding == UNSUPPORTED, content]
        keys.append(checksum(json.dumps(question).encode()))
    return keys


def page_text(
    worklist: Worklist, rows: pd.DataFrame, name: str, ledger: Ledger, held: VerdictLog
) -> str:
    """The page's HTML.

    Parameters
    ----------
    worklist : Worklist
    rows : pandas.DataFrame
        The sheet's rows, each with its ``browser_key``.
    name : str
        The sheet's, without its ending.
    ledger : Ledger
    held : VerdictLog
        The verdicts that have been handed in.
    """
    documents = rows.drop_duplicates("document_id")
    numbers = {document: number for number, document in enumerate(documents["document_id"])}
    blocks, block_numbers = _packed_records(worklist, list(numbers))
    places = worklist.notes.groupby("document_id").cumcount().tolist()
    listed = set(rows["item"])
    data = {
        "name": name,
        "id": checksum(" ".join(rows["browser_key"]).encode()),
        "rows": {
            **{column: rows[column].tolist() for column in _SHOWN},
            "key": rows["browser_key"].tolist(),
            "score": rows["score"].round(4).tolist(),
            "document": [numbers[document] for document in rows["document_id"]],
            "note": [None if note == NO_NOTE else places[note] for note in rows["note"]],
            "span": rows[["start", "end"]].to_numpy(int).tolist(),
            "marks": [[[int(a), int(b)] for a, b in marks] for marks in rows["marks"]],
        },
        "documents": {
            "id": documents["document_id"].tolist(),
            "patient": documents["patient_id"].tolist(),
            "encounter": documents["encounter_id"].tolist(),
            "block": block_numbers,
        },
        # A browser may hold unsaved verdicts on rows that a rerun has left out. Save takes them.
        "unlisted": {
            meaning.browser_key: item
            for item, meaning in ledger.items.items()
            if meaning.browser_key and item not in listed
        },
        "verdicts": [
            [key, each.reviewer, each.verdict, each.time]
            for item, key in zip(rows["item"], rows["browser_key"], strict=True)
            for each in held.latest_of_all(item)
        ],
        "settled": {item: by.reviewer for item, by in held.settlements.items() if item in listed},
    }
    return Templates().fill(
        "review.html",
        data=data,
        blocks=blocks,
        remark=worklist.remark,
        synthetic=worklist.synthetic,
    )


def _packed_records(worklist: Worklist, documents: list[str]) -> tuple[list[str], list[int]]:
    """The blocks that hold the `documents`' notes and codes, and the block of each document."""
    notes = _by_document(worklist.notes, ["note_id", "type", "date", "text"])
    recorded = _by_document(worklist.recorded, ["code", "title"])
    blocks: list[dict[int, Any]] = []
    block_numbers, size = [], 0
    for number, document in enumerate(documents):
        if not blocks or size >= _BLOCK:
            blocks.append({})
            size = 0
        blocks[-1][number] = {"notes": notes[document], "recorded": recorded[document]}
        size += sum(len(note["text"]) for note in notes[document])
        block_numbers.append(len(blocks) - 1)
    return [_packed(block) for block in blocks], block_numbers


def _by_document(table: pd.DataFrame, columns: list[str]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for document, record in zip(
        table["document_id"], table[columns].to_dict("records"), strict=True
    ):
        grouped[document].append(record)
    return grouped


def _packed(value: Any) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode(), 4)).decode()
