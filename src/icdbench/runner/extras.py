"""Chooses the findings that a suite's artefacts call for, and says where each is stored."""

from collections.abc import Iterator

from icdbench.runner import findings
from icdbench.runner.job import Job
from icdbench.runner.step import Cost, Step

# ("summary" or "details", key, key within it...), and the step that gives the value, or the value.
Extra = tuple[tuple[str, ...], Step | dict[str, bool]]


def extras(jobs: list[Job]) -> Iterator[Extra]:
    """Where two share a place, the first that has a value takes it."""
    if jobs:
        yield from _of_notes(jobs)
        yield from _of_embeddings(jobs)
        yield from _of_linear_model(jobs)


def _of_notes(jobs: list[Job]) -> Iterator[Extra]:
    suite, size, cohort = jobs[0].suite, jobs[0].plan.size, jobs[0].plan.ground.cohorts[0]
    if suite.draws_on("corpus"):
        cost = Cost(size.tokens / 1e7, size.tokens * 10e-6)
        yield ("summary", "corpus"), Step("count words", findings.corpus, cost, cohort=cohort)
    if suite.draws_on("notes-per-patient"):
        step = Step("count notes", findings.notes_per_patient, cohort=cohort)
        yield ("details", "notes_per_patient"), step
    for aggregation, job in {job.cell.aggregation: job for job in reversed(jobs)}.items():
        plan, place = job.plan, ("summary", "merging", aggregation)
        if "threshold" not in plan.part("aggregation", aggregation).parameters:
            continue
        if (merged := plan.merged(aggregation, job.partitions[0])) is None:
            yield place, {"no_op": True}
            continue
        shared = {"cohort": cohort, "tokens": plan.tokens, "merged": merged}
        yield (
            place,
            Step("purge report", findings.purge, Cost(1), seed=plan.seed("chance"), **shared),
        )
        if suite.draws_on("purged-pair"):
            yield ("details", "purged_pair"), Step("purged pair", findings.purged_pair, **shared)


def _of_embeddings(jobs: list[Job]) -> Iterator[Extra]:
    for job in jobs:
        if job.blind:
            continue
        matrix = job.features()
        facts = Step("describe an embedding", findings.embedding_facts, features=matrix)
        yield ("summary", "embeddings", "/".join(job.cell[:3])), facts
        if job.plan.part("embedding", job.cell.embedding).trait("top_terms"):
            topics = Step("topic terms", findings.topics, features=matrix)
            yield ("details", "topics", job.cell.embedding), topics


def _of_linear_model(jobs: list[Job]) -> Iterator[Extra]:
    """Words and t-SNE come from the first cohort, false positives from the whole."""
    suite = jobs[0].suite
    wanted = (suite.interpret.embedding, suite.interpret.classifier)
    if not (linear := [job for job in jobs if job.model[1:] == wanted]):
        return
    small, whole = linear[0], linear[-1]
    study = small.plan.ground.prepared
    if suite.draws_on("tsne"):
        rows, limit = small.partitions[0].train, suite.interpret.tsne_points
        yield (
            ("details", "tsne"),
            Step(
                "t-SNE",
                findings.tsne,
                Cost(min(len(rows), limit) / 750, 300),
                study=study,
                features=small.features(),
                rows=rows,
                limit=limit,
                seed=small.plan.seed("tsne"),
            ),
        )
    if suite.draws_on("important-words") and (refits := small.refits()):
        yield (
            ("details", "important_words"),
            Step(
                "important words",
                findings.important_words,
                study=study,
                features=small.features(),
                refits=refits,
            ),
        )
    if suite.draws_on("false-positives"):
        yield (
            ("details", "false_positives"),
            Step(
                "false positives",
                findings.false_positives,
                study=study,
                cohorts=whole.plan.ground.cohorts,
                merged=whole.plan.merged(whole.cell.aggregation, whole.partitions[0]),
                features=whole.features(),
                partition=whole.partitions[0],
                fitted=whole.fits()[0],
                text=whole.plan.suite.text,
                seed=whole.plan.seed("false positives"),
            ),
        )
