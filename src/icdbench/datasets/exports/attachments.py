"""The text of a FHIR attachment."""

import binascii
import re
from email.message import Message
from functools import lru_cache
from html.parser import HTMLParser

from icdbench.datasets.settings import MAX_NOTE_BYTES

# The media types that can be read, best first. A document may come in several.
READABLE = ("text/plain", "text/markdown", "text/html", "application/xhtml+xml")
_BLOCK = re.compile(r"p|div|br|li|tr|h\d|table|[uod]l|d[td]|section|pre|hr|blockquote|caption")
_UNSEEN = ("head", "style", "script", "title")


class AttachmentError(Exception):
    """The cause and the fix."""


@lru_cache(maxsize=100)
def media_type(content_type: str) -> tuple[str, str | None]:
    """The media type and the charset of a `content_type` such as ``text/plain; charset=utf-8``."""
    header = Message()
    header["Content-Type"] = content_type
    return header.get_content_type(), header.get_content_charset()


def attachment_text(data: str, content_type: str, encoding: str) -> str:
    """The text that some `data` in base64 holds, of a `content_type` among `READABLE`.

    The `encoding` is that of data whose type names no charset.
    """
    kind, charset = media_type(content_type)
    try:
        if not data.isascii() or " " in data or "\n" in data:
            data = "".join(data.split())
        text = binascii.a2b_base64(data, strict_mode=True)
    except ValueError:
        raise AttachmentError("the attachment is not base64. Export it again.") from None
    try:
        note = text.decode(charset or encoding).removeprefix("\ufeff")
    except LookupError:
        raise AttachmentError("the attachment's charset is unknown. Correct it.") from None
    except UnicodeError:
        if charset:
            raise AttachmentError("the attachment is not in the charset that it names.") from None
        raise AttachmentError(
            f"the attachment names no charset, and is not {encoding} text. Name it, as in "
            "--set data.encoding=cp1252."
        ) from None
    if "html" in kind:
        note = _HtmlText.of(note)
    if 4 * len(note) > MAX_NOTE_BYTES and len(note.encode()) > MAX_NOTE_BYTES:
        raise AttachmentError(f"the note is over the limit of {MAX_NOTE_BYTES:,} bytes. Split it.")
    return note


class _HtmlText(HTMLParser):
    """What a reader of the page sees, with a line for each block."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unseen = ""
        self.keeps_lines = False

    @classmethod
    def of(cls, page: str) -> str:
        parser = cls()
        parser.feed(page)
        parser.close()
        lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body":
            self.unseen = ""
        elif tag in _UNSEEN and not self.unseen:
            self.unseen = tag
        self._part(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        if tag == self.unseen:
            self.unseen = ""
        self._part(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(data if self.keeps_lines else data.replace("\n", " "))

    def _part(self, tag: str, opens: bool) -> None:
        if tag == "pre":
            self.keeps_lines = opens
        if _BLOCK.fullmatch(tag):
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")
