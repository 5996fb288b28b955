"""Writing a report's files into a folder."""

from base64 import b64encode
from pathlib import Path

from icdbench.files import write_text
from icdbench.report import macros, methods, wording
from icdbench.report.artefacts import Table
from icdbench.report.contents import Item
from icdbench.report.findings import findings
from icdbench.report.formats.templating import Templates
from icdbench.report.lookup import is_pooled
from icdbench.report.published.full_code import cited_sources
from icdbench.report.published.values import paper
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.report_files import DOCUMENTS
from icdbench.runs.run import Run


def write_report(
    run: Run, items: list[Item], left_out: dict[str, str], templates: Templates, folder: Path
) -> None:
    """Write everything but report.pdf. The names in `values` are what a template can use."""
    values = {
        "run": run,
        "wording": wording,
        "stamp": wording.stamp(run),
        "context": wording.context(run),
    }
    latex, pictures = {}, {}
    for item in items:
        stem, artefact = item.stem, item.artefact
        if isinstance(artefact, Table):
            latex[stem] = templates.fill("table.tex", **values, stem=stem, table=artefact)
            markdown = templates.fill("table.md", **values, stem=stem, table=artefact)
            write_text(folder / "tables" / f"{stem}.tex", latex[stem])
            write_text(folder / "tables" / f"{stem}.md", markdown)
            # A CSV file has no caption to say where its numbers come from.
            data = artefact.data.assign(
                dataset=run.manifest.dataset,
                protocol=run.suite.protocol,
                synthetic=run.manifest.synthetic,
                quick=run.suite.quick,
            )
            write_csv(data, folder / "tables" / f"{stem}.csv")
        elif item.image:
            figure = templates.fill("figure.tex", **values, item=item)
            write_text(folder / "figures" / f"{stem}.tex", figure)
            (folder / "figures" / f"{stem}.pdf").write_bytes(item.image.pdf)
            (folder / "figures" / f"{stem}.png").write_bytes(item.image.png)
            pictures[stem] = b64encode(item.image.png).decode()

    values |= {
        "items": items,
        "left_out": left_out,
        "findings": findings(run),
        "paper": paper(run),
        "methods": methods,
        "is_pooled": is_pooled,
        "published_sources": cited_sources(run),
        "latex": latex,
        "pictures": pictures,
        "named_values": macros.named_values(run),
        "result_values": macros.result_values(run),
    }
    for name in DOCUMENTS:
        write_text(folder / name, templates.fill(name, **values))
