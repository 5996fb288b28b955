"""The apostrophe that keeps a spreadsheet from running a user's text as a formula."""

import re

# Text with apostrophes before such a sign gets one more, so that the step can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def guarded(text: str) -> str:
    """`text`, after an apostrophe if it could act as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The text that `guarded` turned into `text`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
