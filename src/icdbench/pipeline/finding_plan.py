"""Chooses the findings that a suite's artefacts call for, and says where each is stored."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from icdbench.engine.step import Cost, Step
from icdbench.pipeline import findings, fitting
from icdbench.pipeline.cell_plan import CellPlan
from icdbench.registry import TEXT
from icdbench.tasks.traits import describe_documents


class Finding(NamedTuple):
    """Something that the report needs from the notes.

    Attributes
    ----------
    place : tuple of str
        "summary" or "details", then the keys within it. The first value for a place takes it.
    value : Step or dict
        The step that gives the value, or the value.
    """

    place: tuple[str, ...]
    value: Step | dict[str, Any]


def plan_findings(cells: list[CellPlan]) -> list[Finding]:
    """The findings of a run with these cells."""
    if not cells:
        return []
    return [
        *_of_notes(cells[0]),
        *_of_merging(cells),
        *_of_embeddings(cells),
        *_of_linear_model(cells),
    ]


def _of_notes(cell: CellPlan) -> Iterator[Finding]:
    tokens, data = cell.plan.size.tokens, cell.inputs.note_sets[0]
    cost = Cost(tokens / 5e7)
    step = Step("describe documents", describe_documents, cost, note_sets=cell.inputs.note_sets)
    yield Finding(("details", "traits"), step)
    if cell.suite.draws_on("corpus"):
        step = Step("count words", findings.corpus, Cost(tokens / 1e7, tokens * 10e-6), data=data)
        yield Finding(("summary", "corpus"), step)
    if cell.suite.draws_on("notes-per-patient"):
        step = Step("count notes", findings.notes_per_patient, data=data)
        yield Finding(("details", "notes_per_patient"), step)


def _of_merging(cells: list[CellPlan]) -> Iterator[Finding]:
    first_cells = {cell.model.aggregation: cell for cell in reversed(cells)}
    for aggregation, cell in first_cells.items():
        plan, place = cell.plan, ("summary", "merging", aggregation)
        if "threshold" not in plan.method("aggregation", aggregation).parameters:
            continue
        merged = plan.merged(aggregation, cell.partitions[0])
        if merged is None:
            yield Finding(place, {"no_op": True})
            continue
        shared = {"data": cell.inputs.note_sets[0], "tokens": plan.tokens, "merged": merged}
        report = Step("purge report", findings.purge, Cost(1), seed=plan.seed("chance"), **shared)
        yield Finding(place, report)
        if cell.suite.draws_on("purged-pair"):
            pair = Step("purged pair", findings.purged_pair, **shared)
            yield Finding(("details", "purged_pair"), pair)


def _features(cell: CellPlan) -> Step:
    return cell.plan.embedded(cell.model.aggregation, cell.model.embedding, cell.partitions[0])


def _of_embeddings(cells: list[CellPlan]) -> Iterator[Finding]:
    for cell in cells:
        embedding = cell.model.embedding
        if cell.blind or embedding == TEXT:
            continue
        facts = Step("describe an embedding", findings.embedding_facts, features=_features(cell))
        yield Finding(("summary", "embeddings", "/".join(cell.cell[:3])), facts)
        if hasattr(cell.plan.method("embedding", embedding).estimator, "top_terms"):
            topics = Step("topic terms", findings.topics, features=_features(cell))
            yield Finding(("details", "topics", embedding), topics)


def _of_linear_model(cells: list[CellPlan]) -> Iterator[Finding]:
    """Words and t-SNE come from the first cohort, false positives from the whole."""
    suite = cells[0].suite
    wanted = (suite.interpret.embedding, suite.interpret.classifier)
    linear = [cell for cell in cells if cell.model[1:] == wanted and wanted[0] != TEXT]
    if not linear:
        return
    small, whole = linear[0], linear[-1]
    if suite.draws_on("tsne"):
        yield Finding(("details", "tsne"), _tsne(small))
    refits = small.refits()
    if suite.draws_on("important-words") and refits:
        task, features = small.inputs.task_step, _features(small)
        step = Step(
            "important words", findings.important_words, task=task, features=features, refits=refits
        )
        yield Finding(("details", "important_words"), step)
    if suite.draws_on("false-positives"):
        yield Finding(("details", "false_positives"), _false_positives(whole))


def _tsne(cell: CellPlan) -> Step:
    rows, limit = cell.partitions[0].train, cell.suite.interpret.tsne_points
    return Step(
        "t-SNE",
        findings.tsne,
        Cost(min(len(rows), limit) / 750, 300),
        task=cell.inputs.task_step,
        data=cell.inputs.note_sets[0],
        features=_features(cell),
        rows=rows,
        limit=limit,
        seed=cell.plan.seed("tsne"),
    )


def _false_positives(cell: CellPlan) -> Step:
    plan, partition, features = cell.plan, cell.partitions[0], _features(cell)
    fit = plan.fit(cell.model, partition)
    return Step(
        "false positives",
        findings.false_positives,
        task=cell.inputs.task_step,
        note_sets=cell.inputs.note_sets,
        merged=plan.merged(cell.model.aggregation, partition),
        features=features,
        partition=partition,
        answers=plan.scores(cell.model, partition),
        thresholds=cell.thresholds() or {},
        coefficients=Step("coefficients", fitting.coefficients, fit=fit, features=features),
        text=plan.suite.text,
        seed=plan.seed("false positives"),
    )
