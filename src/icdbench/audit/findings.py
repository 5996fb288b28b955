"""From the scores of one or more fits to the rows that a reviewer is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from icdbench.audit.disagreements import disagreements
from icdbench.audit.ranking import Cut, best, rank, shortlist
from icdbench.audit.record import Record
from icdbench.audit.worklist import IDS, MORE_SPECIFIC, NO_NOTE, UNSUPPORTED, Worklist
from icdbench.interpret.explaining import NO_QUOTE, Quote
from icdbench.interpret.flags import apply_weights
from icdbench.pipeline.note_places import find_notes
from icdbench.pipeline.notes import Notes

# Below this probability, a word that speaks for a code seldom has anything to do with it.
_UNRELATED = 0.03


@dataclass(frozen=True)
class Auditor:
    """One fit, and the documents that it audits. It was trained on none of them.

    Attributes
    ----------
    blocks : iterable of (ndarray, ndarray)
        Rows of the documents, and their scores. It is read once.
    flag_weights : ndarray
    """

    blocks: Iterable[tuple[np.ndarray, np.ndarray]]
    flag_weights: np.ndarray


class Request(NamedTuple):
    """The pairs of one of the `rows` of `texts` and a label, whose evidence is wanted."""

    texts: list[str]
    rows: np.ndarray
    labels: np.ndarray


def find(
    auditors: list[Auditor],
    quote: Callable[[list[Request]], list[list[Quote]]],
    record: Record,
    cut: Cut,
) -> pd.DataFrame:
    """The findings in the sheet's order: ``row``, ``label``, ``finding``, ``score``, ``quote``.

    Parameters
    ----------
    auditors : list of Auditor
    quote : callable
        Answers a request for each of the `auditors`, with that one's fit.
    record : Record
    cut : Cut
    """
    shortlists = []
    for number, auditor in enumerate(auditors):
        for rows, scores in auditor.blocks:
            pairs = disagreements(scores, rows, record, cut.shortlisted)
            shortlists.append(shortlist(pairs, auditor.flag_weights, cut).assign(auditor=number))
    pairs = best(pd.concat(shortlists), cut.shortlisted).sort_values(["row", "label"])
    shares = [pairs[pairs["auditor"] == number] for number in range(len(auditors))]
    notes = Notes([record.note_set])
    quotes = quote([_request(share, notes) for share in shares])
    return rank(pd.concat(map(_explained, shares, quotes, auditors)), cut)


def _request(pairs: pd.DataFrame, notes: Notes) -> Request:
    documents, rows = np.unique(pairs["row"].to_numpy(), return_inverse=True)
    return Request(notes.joined(documents), rows, pairs["label"].to_numpy())


def _explained(pairs: pd.DataFrame, quotes: list[Quote], auditor: Auditor) -> pd.DataFrame:
    """The pairs with their evidence, and their probability given its flags."""
    flags = [quote.flags for quote in quotes]
    is_unrelated = (pairs["finding"] == UNSUPPORTED) & (pairs["probability"] < _UNRELATED)
    quotes = [
        NO_QUOTE if unrelated and not quote.flags else quote  # a denial is worth showing
        for quote, unrelated in zip(quotes, is_unrelated, strict=True)
    ]
    return pairs.assign(
        probability=apply_weights(pairs["probability"].to_numpy(), flags, auditor.flag_weights),
        quote=pd.Series(quotes, pairs.index, object),
    )


def as_worklist(findings: pd.DataFrame, record: Record, remark: str, synthetic: bool) -> Worklist:
    """The `findings` with their titles, their documents' notes and all that those have on record.

    Parameters
    ----------
    findings : pandas.DataFrame
        From `find`.
    record : Record
    remark, synthetic
        As for `Worklist`.
    """
    note_set = record.note_set
    rows, labels = findings["row"].to_numpy(), findings["label"].to_numpy()
    quotes: list[Quote] = findings["quote"].tolist()
    starts = np.array([quote.start for quote in quotes], np.int64)
    ends = np.array([quote.end for quote in quotes], np.int64)
    quoted, origins = find_notes(Notes([note_set]), rows, starts)
    shown = np.flatnonzero(note_set.notes["document"].isin(rows))
    replaces = [
        record.replaced_by(row, label) if finding == MORE_SPECIFIC else ""
        for row, label, finding in zip(rows, labels, findings["finding"], strict=True)
    ]
    table = findings[["finding", "score"]].assign(
        **{name: note_set.documents[name].array.take(rows) for name in IDS},
        code=record.descriptions.index.array.take(labels),
        title=record.descriptions["title"].array.take(labels),
        replaces=replaces,
        flags=[", ".join(quote.flags) for quote in quotes],
        words=[quote.words for quote in quotes],
        evidence=[quote.evidence for quote in quotes],
        note=np.where(quoted >= 0, np.searchsorted(shown, quoted), NO_NOTE),
        start=np.maximum(starts, 0) - origins,
        end=np.maximum(ends, 0) - origins,
        marks=[
            sorted((start - origin, end - origin) for start, end in quote.marks)
            for quote, origin in zip(quotes, origins.tolist(), strict=True)
        ],
    )
    notes = note_set.notes.iloc[shown].reset_index(drop=True)
    notes = notes[["note_id", "type", "date"]].assign(
        document_id=note_set.documents["document_id"].array.take(notes["document"].to_numpy()),
        text=Notes([note_set]).single(shown),
    )
    return Worklist(table, notes, record.codes(np.unique(rows)), remark, synthetic)
