"""The kinds of table and figure that a suite can list, each imported only when it is asked for."""

from collections.abc import Callable
from pkgutil import resolve_name

from icdbench.errors import unknown
from icdbench.report.artefacts import Figure, Table

TABLES = (
    "ablation",
    "claims",
    "cohort-metrics",
    "comparisons",
    "corpus",
    "deviations",
    "false-positives",
    "funnel",
    "important-words",
    "label-counts",
    "label-groups",
    "leaderboard",
    "operating-points",
    "paper-metrics",
    "per-label",
    "prevalence-tests",
    "published-2021",
    "published-fullcode",
    "purge",
    "replication",
    "usual-metrics",
)
FIGURES = (
    "bootstrap",
    "calibration",
    "coherence",
    "cohort-flow",
    "critical-difference",
    "curves",
    "demographics",
    "merging",
    "notes-per-patient",
    "operating-curves",
    "purged-pair",
    "search",
    "topics",
    "transfer-curves",
    "tsne",
)
# These are also commands, and their options are those of `report.own.options`.
CHOSEN = ("confusions", "errors", "figure", "table")
# These show single labels, so their captions say when some are withheld.
BY_LABEL = (
    "bootstrap",
    "cohort-metrics",
    "curves",
    "false-positives",
    "important-words",
    "label-counts",
    "label-groups",
    "per-label",
    "prevalence-tests",
    "published-2021",
    "transfer-curves",
    "tsne",
)
# These show groups of patients, which a shareable report pools or leaves out if they are small.
BY_GROUP = ("confusions", "errors")
# These show those, the funnel or demographics, where a shareable report may hide counts.
BY_COUNT = ("cohort-flow", "demographics", "funnel", *BY_GROUP)
KINDS = {
    kind: f"icdbench.report.{package}.{kind.replace('-', '_')}:build"
    for package, kinds in (("tables", TABLES), ("figures", FIGURES))
    for kind in kinds
} | {kind: f"icdbench.report.own.kinds:{kind}" for kind in CHOSEN}


def check_kind(kind: str) -> None:
    """Raise an `InputError`, with the choices, unless `kind` is a kind of table or figure."""
    if kind not in KINDS:
        raise unknown("kind of artefact", kind, KINDS)


def builder(kind: str) -> Callable[..., Table | Figure]:
    """The function `(run, **options)` that makes this kind, or raises `Missing`."""
    check_kind(kind)
    return resolve_name(KINDS[kind])
