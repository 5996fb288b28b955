"""Phrases that describe a run, shared by captions and prose."""

from collections.abc import Sequence

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import METRICS
from icdbench.report.lookup import headline_results, is_pooled
from icdbench.runs.records import CELL_COLUMNS, CV, OUTSIDE, Cell, DataRecord
from icdbench.runs.run import Run

PROTOCOLS = {
    "published": "embeddings fitted once on all documents, without labels",
    "strict": "everything fitted on training documents only",
}


def stamp(run: Run) -> str:
    """The warning that must travel with every table and figure; empty for a real, full run."""
    warnings = []
    if run.manifest.synthetic:
        what = "data" if run.manifest.data.synthetic else "transfer data"
        warnings.append(f"Synthetic {what}, not real notes.")
    if run.suite.quick:
        warnings.append("Quick run, with reduced settings.")
    return " ".join(warnings)


def context(run: Run) -> str:
    """The end of every caption."""
    protocol = f"Protocol: {run.suite.protocol} ({PROTOCOLS[run.suite.protocol]})."
    return f"Data: {data_name(run.manifest.data)}. {protocol} {stamp(run)}".strip()


def withheld_note(run: Run) -> str:
    """How many labels a shareable report leaves out; empty if none."""
    count, total = run.manifest.labels_withheld, len(run.whole.labels)
    if not count:
        return ""
    return (
        f"Labels with under {SMALLEST_COUNT} patients are withheld: {count:,} of {total:,}. "
        "Metrics over all labels still cover them."
    )


def transfer_withheld_note(run: Run) -> str:
    """How many labels a shareable report shows without their transfer results; empty if none."""
    count = len(run.rare.in_transfer) if run is not run.whole else 0
    if not count:
        return ""
    return (
        f"Transfer results are withheld for {plural(count, 'label')} with under {SMALLEST_COUNT} "
        "patients there."
    )


def versions(run: Run) -> dict[str, list[str]]:
    """Each package's versions among the models that this run fitted."""
    found: dict[str, list[str]] = {}
    fitted = [run.packages(cell) for cell in run.cells if cell.embedding != OUTSIDE]
    for packages in fitted or [run.manifest.packages]:
        for name, version in packages.items():
            if version not in found.setdefault(name, []):
                found[name].append(version)
    return found


def versions_note(run: Run) -> str:
    """Names the packages whose versions differ between models; empty if none does."""
    mixed = [f"{name} {listed(found)}" for name, found in versions(run).items() if len(found) > 1]
    if not mixed:
        return ""
    return (
        f"The models were not all fitted with the same versions ({'; '.join(mixed)}). "
        "The run's manifest gives each model's."
    )


def data_name(data: DataRecord) -> str:
    """A source's title, which says so if it is synthetic."""
    return f"synthetic stand-in for {data.title}" if data.synthetic else data.title


def scored_on(run: Run) -> str:
    """What a headline value is, to follow a metric's name."""
    if run.headline_split != CV:
        return f"on {scored_rows(run)}"
    over = f"over {run.suite.evaluation.folds} folds"
    return over if is_pooled(run, "auroc_macro") else f"averaged {over}"


def scored_rows(run: Run) -> str:
    """The documents behind the headline values."""
    return "all folds" if run.headline_split == CV else f"the {run.headline_split} set"


def split_title(run: Run, cohort: str, split: str) -> str:
    """A heading for one cohort's results on one split."""
    if split == "transfer":
        return "Transfer"
    if len(run.cohorts) > 1 and split == run.headline_split:
        return cohort.replace("cohort", "Cohort ")
    return "Cross-validation" if split == CV else f"{split.capitalize()} set"


def heading(metric: str) -> str:
    """A metric's name at the top of a column."""
    title = METRICS[metric].title
    return title[0].upper() + title[1:]


def undefined_note(run: Run, cells: list[Cell], metrics: Sequence[str]) -> str:
    """How many undefined values the means of `metrics` leave out; empty if none."""
    rows = headline_results(run)
    rows = rows[rows.metric.str.startswith("undefined_")]
    totals = rows.groupby([*CELL_COLUMNS, "metric"]).value.sum().to_dict()
    left_out: dict[str, list[str]] = {}
    for metric in metrics:
        counts = {int(totals.get((*cell, f"undefined_{metric}"), 0)) for cell in cells}
        most = max(counts)
        if most:
            by_fold = run.headline_split == CV and not is_pooled(run, metric)
            unit = "label-fold pair" if by_fold else "label"
            unit = "document" if METRICS[metric].average == "documents" else unit
            bound = "up to " if len(counts) > 1 else ""
            left_out.setdefault(bound + plural(most, unit), []).append(METRICS[metric].title)
    parts = [f"{amount} for {listed(titles)}" for amount, titles in left_out.items()]
    return f"Undefined, and left out of the means: {'; '.join(parts)}." if parts else ""


def plural(count: int, noun: str) -> str:
    """`3 labels`, or `1 label`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """`a, b and c`, cut short after `most`."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentences(*parts: str) -> str:
    """Join those that are not empty."""
    return " ".join(filter(None, parts))


def interpreted(run: Run) -> str:
    """The model behind the important words and the false positives."""
    model = run.suite.interpret
    embedding = run.suite.component("embedding", model.embedding)
    return f"{embedding.title} + {run.suite.component('classifier', model.classifier).title}"


def merging_note(run: Run, aggregation: str) -> str:
    """What an aggregation purged; empty for one that never purges."""
    report = run.summary.get("merging", {}).get(aggregation)
    if report is None:
        return ""
    if report.get("no_op"):
        return "Each document is one note, so merging is a no-op."
    return (
        f"Merging at θ = {report['threshold']:.3f} purged {report['notes_purged']:,} of "
        f"{report['notes']:,} notes."
    )


def search_note(run: Run) -> str:
    """Which settings were searched, and how; empty if none."""
    chosen = [values for record in run.records.values() for values in record.chosen.values()]
    names = list(dict.fromkeys(name for values in chosen for name in values))
    if not names:
        return ""
    where = "inner folds of the training data"
    if run.headline_split != CV and not run.suite.evaluation.refit:
        where = "the validation set"
    metric = METRICS[run.suite.search.metric].title
    return f"Values of {listed(names)} were chosen by {metric} on {where}."


def resampled(run: Run) -> str:
    """What splits and bootstraps keep whole: patients, or a source's groups of them."""
    grouped = run.documents["group_number"].nunique() < run.documents["patient_id"].nunique()
    return "groups of related patients" if grouped else "patients"


def components(run: Run, kind: str) -> str:
    """The titles of the embeddings or classifiers that this run fitted itself."""
    records = (run.records[cell] for cell in run.cells if cell.embedding != OUTSIDE)
    return listed(list(dict.fromkeys(record.titles[kind] for record in records)), 12)


def outside_note(run: Run) -> str:
    """Names the models whose scores were added from a file; empty if none."""
    names = [run.title(cell) for cell in run.cells if cell.embedding == OUTSIDE]
    if not names:
        return ""
    return f"Scores for {listed(names)} were made elsewhere, so the protocol does not cover them."
