"""Captions for a whole report, which need not say again what an earlier one has said.

A table's or figure's own file keeps its full caption, since it may be read alone.
"""

import re
from typing import NamedTuple

from icdbench.report.contents import Item
from icdbench.report.numbering import Number
from icdbench.report.wording import listed

_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z†*#±])")
_SHORT = 60  # characters: such a sentence is quicker to read again than to look up


class Caption(NamedTuple):
    """What is new in a caption, what it repeats, and where that was said first."""

    text: str
    repeated: str
    pointer: str


def short_captions(
    items: list[Item], numbers: dict[str, Number], context: str
) -> dict[str, Caption]:
    """Each stem's caption, less the `context` that ends them all. Its first sentence stays."""
    said_in: dict[str, Number] = {}
    captions = {}
    for item in items:
        opening, *rest = _SENTENCE_BREAK.split(item.artefact.caption.removesuffix(context).strip())
        repeated = [part for part in rest if part in said_in and len(part) > _SHORT]
        new = [opening, *(part for part in rest if part not in repeated)]
        sources = list(dict.fromkeys(str(said_in[part]) for part in repeated))
        pointer = f"Otherwise as in {listed(sources)}." if sources else ""
        captions[item.stem] = Caption(" ".join(new), " ".join(repeated), pointer)
        for part in new:
            said_in.setdefault(part, numbers[item.stem])
    return captions
