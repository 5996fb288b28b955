"""How many documents carry each label (2019, Table 3)."""

import pandas as pd

from icdbench.codes.groups import GROUPS
from icdbench.report.artefacts import Column, Row, Table
from icdbench.report.label_choice import descriptions, listed_labels, listing_note, short_title
from icdbench.report.numbers import count, percent
from icdbench.report.wording import listed, plural, sentences
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    positives, total = run.summary["labels"], run.summary["documents"]
    data = pd.DataFrame({"label": list(positives), "documents": list(positives.values())})
    data["prevalence"] = data.documents / total
    grouped = run.suite.labels.scheme == "groups"
    titled = not grouped and bool(descriptions(run)["title"].any())
    if titled:
        data = data.join(descriptions(run)[["title", "chapter"]], on="label")
    rows: list[Row] = []
    for label in listed_labels(run):
        about = [GROUPS[label].icd9_range, GROUPS[label].title] if grouped else []
        about += [short_title(run, label)] if titled else []
        rows.append([label, *about, count(positives[label]), percent(positives[label] / total, 2)])
    named = [Column("Group"), Column("ICD-9 codes"), Column("Diagnosis", wrap=60)]
    columns = named if grouped else [Column("Label")]
    columns += [Column("Title", wrap=60)] if titled else []
    columns += [Column("Documents"), Column("Share")]
    raised, ungrouped = run.manifest.data.raised, run.summary.get("ungrouped")
    caption = sentences(
        f"Documents with each label, out of {total:,} from "
        f"{plural(run.summary['patients'], 'patient')}.",
        listing_note(run, len(rows)),
        f"Codes in no group, left out: {ungrouped:,}." if grouped and ungrouped else "",
        f"{listed(raised)}: made more frequent than in the paper." if raised else "",
    )
    return Table("Labels", caption, columns, rows, data)
