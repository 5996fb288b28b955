"""Line breaks that an export saved as something else."""

import re

# Some exports write each line break as a comma: "LUNGS:,  Clear.,PLAN:,1. Rest,2. Fluids".
_COMMA_BREAK = re.compile(
    r"""
    ,(?:
        (?<=[:,],) | (?<=[:,.]\ ,)                      # after a heading, or an empty line
      | (?<=[.!?],)(?=[A-Z\d*•-])                       # after a sentence, with no space
      | (?<=\w{4}[.!?],)(?=[a-z]|\ +[A-Z\d])            # after a word too long to be shortened
      | (?=[A-Z][A-Z/&\ ]{3,40}:,) | (?=\d\d?\.\ )      # before a heading or a numbered item
    )
    """,
    re.VERBOSE,
)
# Only in a text that has the above, since "fever,Cough" may be a list typed in haste.
_LIKELY_COMMA_BREAK = re.compile(
    r",(?:(?=[A-Z][a-z]|[*•-]|[A-Z][A-Z/& ]{1,40}:)|(?<=[a-z],)(?=[A-Z]))"
)
_WRITTEN_BREAK = re.compile(r"<(?:br|BR) ?/?>|\\r\\n|\\n(?![a-z])")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_OTHER_BREAKS = "\v\f\x85\u2028\u2029¶"


def restore_line_breaks(text: str) -> str:
    """Put a newline for each line break that was saved in another way. Offsets stay valid."""
    text, n_commas = _COMMA_BREAK.subn("\n", text)
    if n_commas:
        text = _LIKELY_COMMA_BREAK.sub("\n", text)
    if "<" in text or "\\" in text:
        text = _WRITTEN_BREAK.sub(lambda match: "\n".rjust(len(match.group())), text)
    for character in _OTHER_BREAKS:
        text = text.replace(character, "\n")
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text
