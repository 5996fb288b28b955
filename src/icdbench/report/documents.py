"""Writing a report's files into a folder."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from icdbench.files import write_text
from icdbench.report import macros, methods, wording
from icdbench.report.artefacts import Table
from icdbench.report.captions import Caption, short_captions
from icdbench.report.contents import Item
from icdbench.report.findings import findings
from icdbench.report.formats.latex_rows import latex_pieces
from icdbench.report.formats.pdf import compile_report
from icdbench.report.formats.templating import Templates
from icdbench.report.lookup import is_pooled
from icdbench.report.numbering import number_items, papers_number
from icdbench.report.published.full_code import cited_sources
from icdbench.report.published.values import paper
from icdbench.report.spreadsheet import write_csv
from icdbench.report.terms import define_terms, label_titles
from icdbench.runs.report_files import DOCUMENTS
from icdbench.runs.run import Run

Values = dict[str, Any]
_PAGE = "index.html"


def write_report(
    run: Run, items: list[Item], left_out: dict[str, str], templates: Templates, folder: Path
) -> Callable[[], None]:
    """Write a report's files. The names in `values` are what a template can use.

    Returns
    -------
    callable
        Adds report.pdf and index.html. It waits for LaTeX, so two reports' can run side by side.
    """
    values: Values = {
        "run": run,
        "wording": wording,
        "stamp": wording.stamp(run),
        "context": wording.context(run),
    }
    numbers = number_items(items)
    captions = short_captions(items, numbers, values["context"])
    latex, pieces, pictures, floats = {}, {}, {}, {}
    for item in items:
        stem, artefact = item.stem, item.artefact
        floats[stem] = _in_report(item, captions[stem], templates, values)
        if isinstance(artefact, Table):
            fill = partial(_table_latex, templates, values, stem)
            latex[stem], pieces[stem] = fill(artefact), latex_pieces(artefact, fill)
            markdown = templates.fill("table.md", **values, stem=stem, table=artefact)
            write_text(folder / "tables" / f"{stem}.tex", latex[stem])
            write_text(folder / "tables" / f"{stem}.md", markdown)
            # A CSV file has no caption to say where its numbers come from.
            data = artefact.data
            if "synthetic" not in data:  # a table of several runs says it row by row
                data = data.assign(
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

    found = findings(run)
    values |= {
        "items": items,
        "item_numbers": numbers,
        "papers_number": papers_number,
        "captions": captions,
        "left_out": left_out,
        "findings": found,
        "terms": define_terms(run, found),
        "label_titles": label_titles(run),
        "component_names": _component_names(run),
        "paper": paper(run),
        "methods": methods,
        "is_pooled": is_pooled,
        "published_sources": cited_sources(run),
        "latex": latex,
        "latex_pieces": pieces,
        "floats": floats,
        "pictures": pictures,
        "named_values": macros.named_values(run),
        "result_values": macros.result_values(run),
    }
    for name in DOCUMENTS:
        if name != _PAGE:
            write_text(folder / name, templates.fill(name, **values))

    def finish() -> None:
        compile_report(folder)
        has_pdf = (folder / "report.pdf").exists()
        write_text(folder / _PAGE, templates.fill(_PAGE, **values, has_pdf=has_pdf))

    return finish


def _table_latex(templates: Templates, values: Values, stem: str, table: Table) -> str:
    return templates.fill("table.tex", **values, stem=stem, table=table)


def _in_report(item: Item, caption: Caption, templates: Templates, values: Values) -> str:
    """An item's LaTeX for report.tex, where the foot of each page gives the context."""
    artefact = replace(item.artefact, caption=wording.sentences(caption.text, caption.pointer))
    values = values | {"context": ""}
    if isinstance(artefact, Table):
        return _table_latex(templates, values, item.stem, artefact)
    return templates.fill("figure.tex", **values, item=replace(item, artefact=artefact))


def _component_names(run: Run) -> list[tuple[str, str]]:
    """Each title that tables show for a part of a model, with its name on the command line."""
    pairs = (
        (title, getattr(cell, kind))
        for cell in run.cells
        for kind, title in run.records[cell].titles.items()
    )
    return list(dict.fromkeys(pairs))
