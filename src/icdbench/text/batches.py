"""Any collection of texts, as Arrow arrays of bounded size."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.errors import InputError

Texts: TypeAlias = Iterable[str] | pa.Array | pa.ChunkedArray

BATCH_BYTES = 2**24
_ROWS_CONVERTED_AT_ONCE = 2**14
_NOT_TEXTS = "Expected one string per note, as in a list or a table's column, but got {}."


def text_batches(texts: Texts) -> Iterator[pa.LargeStringArray]:
    """Cut a collection of texts into batches.

    Parameters
    ----------
    texts
        One string per note: a list, a pandas column or an Arrow array. A missing text is empty.

    Yields
    ------
    pyarrow.LargeStringArray
        Consecutive whole texts, about `BATCH_BYTES` at a time.
    """
    for column in _arrow_columns(texts):
        sizes = np.concatenate(
            [pc.binary_length(_strings(chunk)).to_numpy() for chunk in column.chunks]
        )
        first_byte = np.cumsum(sizes) - sizes
        cuts = np.flatnonzero(np.diff(first_byte // BATCH_BYTES)) + 1
        edges = np.concatenate([[0], cuts, [len(column)]])
        for start, stop in pairwise(edges):
            yield pa.concat_arrays([_strings(chunk) for chunk in column[start:stop].chunks])


def _strings(chunk: pa.Array) -> pa.LargeStringArray:
    strings = chunk.cast(pa.large_string())
    return strings.fill_null("") if strings.null_count else strings


def _arrow_columns(texts: Texts) -> Iterator[pa.ChunkedArray]:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
        if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            raise InputError(_NOT_TEXTS.format(f"a column of {kind}"))
        if len(texts):
            yield texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])
        return
    if isinstance(texts, str) or not isinstance(texts, Iterable) or getattr(texts, "ndim", 1) != 1:
        raise InputError(_NOT_TEXTS.format(f"one {type(texts).__name__}"))
    remaining = iter(texts)
    while True:
        rows = list(islice(remaining, _ROWS_CONVERTED_AT_ONCE))
        if not rows:
            return
        try:
            array = pa.array(rows, pa.large_string(), from_pandas=True)
        except (pa.ArrowException, UnicodeError):
            # The library's own message may quote the note.
            raise InputError(_NOT_TEXTS.format("a value that is not Unicode text")) from None
        yield pa.chunked_array([array])
