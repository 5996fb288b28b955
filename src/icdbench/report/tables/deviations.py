"""Where the run departs from its paper, or reads what the paper leaves open."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from icdbench.registry import KINDS
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.numbers import count
from icdbench.report.published.values import on_papers_data, paper
from icdbench.report.wording import data_name, listed, sentences
from icdbench.runs.records import OUTSIDE
from icdbench.runs.run import Run
from icdbench.suites.layers import flatten

Deviation = tuple[str, str, str, str]  # topic, kind, the paper, this run


def build(run: Run) -> Table:
    method = paper(run)
    found = [*_data(run, method), *_models(run, method), *_points(run, method), *_remarks(run)]
    if not found:
        raise Missing("The suite follows no paper.")
    rows: list[Row] = [list(deviation) for deviation in found]
    columns = [Column("Topic", wrap=18), Column("Kind")]
    columns += [Column("The paper", wrap=50), Column("This run", wrap=56)]
    caption = (
        "Generated from the resolved suite. A reading settles what the paper leaves open; a change "
        "departs from the paper or from that reading; a remark is what an embedding reported."
    )
    data = pd.DataFrame(found, columns=["topic", "kind", "paper", "this_run"])
    return Table("Deviations", caption, columns, rows, data, blocks=True)


def _settings(run: Run) -> dict[str, Any]:
    """Every setting by its dotted name, with the parameters of the models that ran."""
    tables = run.suite.model_dump(mode="json", exclude={*KINDS, "artefacts", "claims"})
    settings = dict(flatten(tables))
    for cell, record in run.records.items():
        for kind, parameters in record.parameters.items():
            name = f"{kind}.{getattr(cell, kind)}"
            settings[name] = True
            settings |= {f"{name}.{key}": value for key, value in parameters.items()}
    searched = {key: values for key, values in run.suite.search.grid.items() if key in settings}
    return settings | searched


def _data(run: Run, method: dict[str, Any]) -> Iterator[Deviation]:
    if not method or on_papers_data(run):
        return
    raised = run.manifest.data.raised
    ours = sentences(
        f"{count(run.summary['notes']).text} notes: {data_name(run.manifest.data)}.",
        f"{listed(raised)}: made more frequent, to have positives to test on." if raised else "",
    )
    yield "Data", "Change", method["data"], ours


def _models(run: Run, method: dict[str, Any]) -> Iterator[Deviation]:
    for kind, theirs in method.get("models", {}).items():
        ours = dict.fromkeys(getattr(cell, kind) for cell in run.cells)
        ours.pop(OUTSIDE, None)
        absent = [name for name in theirs if name not in ours]
        added = [name for name in ours if name not in theirs]
        if absent or added:
            change = sentences(
                f"Leaves out {listed(absent)}." if absent else "",
                f"Adds {listed(added)}." if added else "",
            )
            yield f"{kind.title()}s", "Change", f"{listed(theirs)}.", change


def _points(run: Run, method: dict[str, Any]) -> Iterator[Deviation]:
    settings, shown = _settings(run.whole), _settings(run)
    for topic, point in method.get("points", {}).items():
        if "about" in point and point["about"] not in settings:
            continue
        prefix = f"{point['about']}." if "about" in point else ""
        expected = {prefix + key: value for key, value in point.get("expects", {}).items()}
        search = _search(run, prefix + point["searched"], shown) if "searched" in point else ""
        if search:
            del expected[prefix + point["searched"]]
        changed = [
            f"{key} is {json.dumps(shown.get(key))}, not {json.dumps(value)}"
            for key, value in expected.items()
            if settings.get(key) != value
        ]
        if changed:
            yield topic, "Change", point["paper"], sentences(f"{'; '.join(changed)}.", search)
        elif "reading" in point:
            yield topic, "Reading", point["paper"], sentences(point["reading"], search)


def _search(run: Run, key: str, settings: dict[str, Any]) -> str:
    """How the run repeats the paper's search for a setting; empty if it does not."""
    if key in run.suite.search.grid:
        tried = listed([str(value) for value in run.suite.search.grid[key]])
        return f"The search is repeated, on training documents only, over {tried}."
    return "The search by coherence is repeated." if settings.get(key) == "coherence" else ""


def _remarks(run: Run) -> Iterator[Deviation]:
    remarks: dict[str, dict[str, None]] = {}
    for cell in run.distinct:
        about = run.summary["embeddings"].get("/".join(cell[:3]), {})
        said = list(about.get("remarks", []))
        coverage = about.get("coverage")
        if coverage and cell.cohort == run.cohorts[-1]:
            source = "read from a file" if run.manifest.vectors else "trained on the training notes"
            said.append(
                f"Word vectors {source} cover {coverage['words']:.1%} of the words and "
                f"{coverage['tokens']:.1%} of the tokens."
            )
        if about.get("coherence") is not None:
            said.append(
                f"Coherence C_v is {about['coherence']:.3f} with {cell.aggregation} aggregation."
            )
        if said:
            remarks.setdefault(run.records[cell].titles["embedding"], {}).update(
                dict.fromkeys(said)
            )
    for title, sayings in remarks.items():
        yield title, "Remark", "", sentences(*sayings)
