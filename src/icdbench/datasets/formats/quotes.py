"""Where the rows of a delimited file end, whether or not its writer quoted cells.

A cell counts as quoted only if it is so from end to end, with any quote inside it doubled. Every
other quote is part of the text: a patient's words, or inches.
"""

import re
from dataclasses import dataclass
from io import BytesIO
from math import inf

import numpy as np
from numpy.typing import NDArray

QUOTE = b'"'
IN_PROSE = b",;"  # notes cannot be written with these separators unless cells are quoted
GLANCE_LINES = 20  # enough to clear nearly every file that quotes its cells
_UP_TO_CLOSING_QUOTE = re.compile(rb'"(?:[^"]++|"")*+')
_SPACES = re.compile(rb" *")
_DIGIT = re.compile(rb"\d")


class UnclearQuoteError(Exception):
    """Some lines are either several rows or one quoted cell, after `rows_before` clear rows."""

    def __init__(self, rows_before: int) -> None:
        self.rows_before = rows_before


@dataclass(frozen=True)
class Dialect:
    """How one file writes its rows.

    Attributes
    ----------
    separator, newline
        The bytes that end a cell and a line.
    width
        The number of cells in a row.
    """

    separator: bytes
    newline: bytes
    width: int

    def whole_rows(self, block: bytes, complete: bool) -> tuple[memoryview, bytes]:
        """Split a block into whole rows, with standard quoting, and what follows them.

        Parameters
        ----------
        block
            Bytes that begin at the start of a row.
        complete
            Whether a quote that is still open at the block's end will stay so.
        """
        end = block.rfind(self.newline) + 1
        data, quotes = _find_quotes(block, end)
        if not len(quotes):
            return memoryview(block)[:end], block[end:]
        if not self._is_standard(data, quotes) or (complete and len(quotes) % 2):
            lines = self._standardise(block[:end], complete)
            block, end = lines + block[end:], len(lines)
            data, quotes = _find_quotes(block, end)

        while end and np.searchsorted(quotes, end) % 2:  # this line ends inside a cell
            opening = quotes[np.searchsorted(quotes, end) - 1]
            end = block.rfind(self.newline, 0, opening) + 1
        if self._lines_are_rows(block, 0, end, most=GLANCE_LINES):
            in_quotes = np.searchsorted(quotes, np.flatnonzero(data[:end] == ord(self.newline))) % 2
            if in_quotes.any() and self._lines_are_rows(block, 0, end):
                raise UnclearQuoteError(int(in_quotes.argmax()))
        return memoryview(block)[:end], block[end:]

    @property
    def _cell_ends(self) -> bytes:
        return self.separator + b"\r\n"

    def _is_standard(self, data: NDArray, quotes: NDArray) -> bool:
        """Whether quotes open only at the start of a cell, and close only at its end."""
        allowed = np.zeros(256, dtype=bool)
        allowed[list(self._cell_ends + QUOTE)] = True
        before_opening = data[quotes[0::2] - 1]  # at the very start: the last byte, a line end
        after_closing = data[quotes[1::2] + 1]
        return bool(allowed[before_opening].all() and allowed[after_closing].all())

    def _standardise(self, lines: bytes, complete: bool) -> bytes:
        """Put quotes around each cell that has a quote in its text, and double that quote."""
        rest_of_cell = re.compile(b"[^" + re.escape(self._cell_ends) + b"]*")
        pieces = []
        done = 0
        quote = lines.find(QUOTE)
        while quote >= 0:
            start = max(done, *(lines.rfind(mark, done, quote) + 1 for mark in self._cell_ends))
            pieces.append(lines[done:start])
            done = _end_of(rest_of_cell, lines, quote)
            cell = QUOTE + lines[start:done].replace(QUOTE, QUOTE * 2) + QUOTE
            if not lines[start:quote].strip(b" "):
                closing = _end_of(_UP_TO_CLOSING_QUOTE, lines, quote)
                after = _end_of(_SPACES, lines, closing + 1)
                if closing == len(lines):
                    line = lines.rfind(self.newline, 0, quote) + 1
                    is_stray = complete and self.separator not in IN_PROSE
                    if not (is_stray and self._lines_are_rows(lines, line, closing)):
                        cell, done = lines[quote:], closing
                elif lines[after] in self._cell_ends:
                    cell, done = lines[quote : closing + 1], after
                elif self.width == 1 and closing > done:  # no ragged row would show a mistake
                    raise UnclearQuoteError(self._rows_in(b"".join(pieces)))
            pieces.append(cell)
            quote = lines.find(QUOTE, done)
        pieces.append(lines[done:])
        return b"".join(pieces)

    def _rows_in(self, standard: bytes) -> int:
        return sum(part.count(self.newline) for part in standard.split(QUOTE)[0::2])

    def _lines_are_rows(self, block: bytes, start: int, end: int, most: float = inf) -> bool:
        """Whether there are several lines, each of which is a row if quotes are ignored.

        Such a line has the header's number of cells and an id or a code. In prose, a space would
        follow a comma. No more than the first `most` lines are looked at.
        """
        lines = BytesIO(block if self.newline == b"\n" else block.replace(b"\r", b"\n"))
        lines.seek(start)
        rows = 0
        while lines.tell() < end and rows < most:
            line = lines.readline()
            if not line.strip():
                continue
            if line.count(self.separator) != self.width - 1 or not _DIGIT.search(line):
                return False
            if self.separator in IN_PROSE and self.separator + b" " in line:
                return False
            rows += 1
        return rows > 1 and self.width > 1


def _find_quotes(block: bytes, end: int) -> tuple[NDArray, NDArray]:
    data = np.frombuffer(block, np.uint8, count=end)
    return data, np.flatnonzero(data == ord(QUOTE))


def _end_of(pattern: re.Pattern[bytes], lines: bytes, start: int) -> int:
    found = pattern.match(lines, start)
    return found.end() if found else start
