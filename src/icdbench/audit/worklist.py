"""What a reviewer is given: the findings, their encounters' notes, and the recorded codes."""

from dataclasses import dataclass

import pandas as pd

MISSING, MORE_SPECIFIC, UNSUPPORTED = "missing", "more-specific", "unsupported"
# What accepting each finding does to the record.
CHANGES = {MISSING: "add", MORE_SPECIFIC: "replace", UNSUPPORTED: "remove"}
IDS = ["patient_id", "encounter_id", "document_id"]
NO_NOTE = -1


@dataclass(frozen=True, repr=False)  # the default repr would print notes
class Worklist:
    """The content of a review sheet and its page. A text that is unknown is empty.

    Attributes
    ----------
    rows : pandas.DataFrame
        One for each document and code, in the sheet's order:

        - ``patient_id``, ``encounter_id``, ``document_id``
        - ``finding``, a key of `CHANGES`; ``code``, ``title`` and ``score``
        - ``replaces``: the recorded code that a more specific one would replace
        - ``flags``, ``words`` and ``evidence``, as the sheet shows them
        - ``note``: the position in `notes` of the note that holds the evidence, or `NO_NOTE`
        - ``start``, ``end``: the evidence is ``text[start:end]`` of that note
        - ``marks``: the (start, end) of each driving word in that note
    notes : pandas.DataFrame
        ``document_id``, ``note_id``, ``type``, ``date`` and ``text``, all strings. Every note of
        the rows' documents, oldest first within each.
    recorded : pandas.DataFrame
        ``document_id``, ``code`` and ``title`` of every code that those documents have.
    remark : str
        Says on the page how the rows were chosen.
    synthetic : bool
        Whether the notes are synthetic.
    """

    rows: pd.DataFrame
    notes: pd.DataFrame
    recorded: pd.DataFrame
    remark: str
    synthetic: bool = False
