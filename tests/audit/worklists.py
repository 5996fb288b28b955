"""A small made-up worklist, with text that is hostile to pages and spreadsheets."""

import pandas as pd

from icdbench.audit.sheet import write_review
from icdbench.audit.worklist import NO_NOTE, Worklist

MARKUP = '</script><img src=x onerror="document.title=1"><!-- {{ 7*7 }} &amp;'
EVIDENCE = f"=HYPERLINK(1) 😀 {MARKUP} has sepsis, café."
HOSTILE_NOTE = f"𝒜dmitted 😀\r\n\x00\u2028 <b>bold</b>\n\n{EVIDENCE}\nThe sepsis cleared."
HOSTILE_ID = "@<i>MRN-0007</i>"

NOTES = [
    ("0000", "n1", "Nursing", "2025-03-01", "Slept well.\n" * 200),
    ("0000", "<u>n2</u>", f"Discharge {MARKUP}", "2025-03-02 14:05", HOSTILE_NOTE),
    ("0001", "n3", "", "", "Has rash."),
    *((f"{n:04}", f"n{n + 2}", "Clinic", "", "Seen today. Has gout.") for n in range(2, 10)),
]
RECORDED = [("0000", "401.9", f"Hypertension {MARKUP}"), ("0000", "250", "Diabetes mellitus")]
RECORDED += [("0001", "274", "Gout")]


def finding(document, kind, code, title, score, evidence="", word="", replaces=""):
    notes = [at for at, note in enumerate(NOTES) if note[0] == document and evidence in note[-1]]
    text = NOTES[notes[0]][-1]
    start, mark = text.index(evidence), text.index(word)
    return {
        "patient_id": HOSTILE_ID if document == "0000" else f"MRN-9{document}",
        "encounter_id": document,
        "document_id": document,
        "finding": kind,
        "code": code,
        "title": title,
        "score": score,
        "replaces": replaces,
        "flags": "",
        "words": word,
        "evidence": evidence,
        "note": notes[0] if evidence else NO_NOTE,
        "start": start,
        "end": start + len(evidence),
        "marks": [(mark, mark + len(word))] if word else [],
    }


def make_worklist(missing=5):
    """`missing` rows of that finding, then one that is more specific and one unsupported."""
    rows = [finding("0000", "missing", "038", f"Septicemia {MARKUP}", 0.95, EVIDENCE, "sepsis")]
    for n in range(2, missing + 1):
        rows.append(finding(f"{n:04}", "missing", "274", "Gout", 1 - n / 10, "Has gout.", "gout"))
    rows.append(
        finding("0000", "more-specific", "250.01", "Type 1", 0.85, "Slept well.", "well", "250")
    )
    rows.append(finding("0001", "unsupported", "274", "Gout", 0.99))
    return Worklist(
        pd.DataFrame(rows),
        pd.DataFrame(NOTES, columns=["document_id", "note_id", "type", "date", "text"]),
        pd.DataFrame(RECORDED, columns=["document_id", "code", "title"]),
        "Made up.",
    )


def offer(folder, missing=5):
    """Write the sheet, and return its path."""
    return write_review(folder, make_worklist(missing))[0]


def read(sheet):
    return pd.read_csv(sheet, dtype=str, keep_default_na=False)


def fill(source, target=None, **verdicts):
    """Type into rows, named r0, r1..., and save the sheet as `target`."""
    rows = read(source)
    for row, verdict in verdicts.items():
        rows.loc[int(row[1:]), "verdict"] = verdict
    rows.to_csv(target or source, index=False)
    return target or source
