"""`icdbench audit`."""

from math import isnan
from typing import TYPE_CHECKING, Annotated

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.predict import AnyLanguage
from icdbench.cli.printing import print_table
from icdbench.suites.layers import parse_assignments

if TYPE_CHECKING:
    import pandas as pd


def audit(
    data: o.Data = None,
    model: Annotated[
        str | None,
        Option(help="Audit new encounters with this run's stored model.", metavar="RUN"),
    ] = None,
    full_codes: Annotated[
        bool, Option("--full-codes", help="Audit every code, not the common categories.")
    ] = False,
    suite: Annotated[str, Option(help="A file that extends audit.", metavar="FILE")] = "audit",
    top: Annotated[
        int | None,
        Option(help="Rows for each finding. By default, 100.", metavar="N"),
    ] = None,
    min_score: Annotated[
        float | None, Option(help="Keep rows of at least this score, from 0 to 1.", metavar="S")
    ] = None,
    dataset: o.Dataset = None,
    assignments: o.Assignments = None,
    out: o.Out = None,
    cache: o.CacheFolder = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    any_language: AnyLanguage = False,
) -> None:
    """List codes that look missing, too vague, or unsupported by the text."""
    found = icdbench.audit_codes(
        data,
        model=model,
        suite=suite,
        full_codes=full_codes,
        top=top,
        min_score=min_score,
        dataset=dataset,
        settings=parse_assignments(assignments or []),
        out=out,
        cache=cache,
        seed=seed,
        jobs=jobs,
        any_language=any_language,
    )
    _print_coverage(found, is_new=model is not None)
    if found.agreement is not None:
        _print_agreement(found.agreement)
    else:
        print_table(
            ["Flag", "Multiplies the model's odds by"],
            [(flag, f"{ratio:.2f}") for flag, ratio in found.odds_ratios.items()],
        )
    print(f"Sheet: {found.sheet}\nPage:  {found.sheet.with_suffix('.html')}")


def _print_coverage(found: "icdbench.Audit", is_new: bool) -> None:
    from icdbench.audit.worklist import MISSING, MORE_SPECIFIC, UNSUPPORTED

    coverage, counts = found.coverage, found.rows["finding"].value_counts()
    documents = "synthetic documents" if found.synthetic else "documents"
    finer = f"{counts[MORE_SPECIFIC]:,} more specific, " if MORE_SPECIFIC in counts else ""
    print(
        f"Audited {len(found.run.labels):,} codes in {coverage.documents:,} {documents}. "
        f"The sheet lists {finer}{counts.get(MISSING, 0):,} missing and "
        f"{counts.get(UNSUPPORTED, 0):,} unsupported."
    )
    can_widen = not is_new and found.run.suite.labels.scheme == "frequent"
    print(f"{coverage} --full-codes audits every code." if can_widen else coverage)
    if coverage.uncoded:
        unused = "scored against" if is_new else "learned from"
        print(f"Documents with no code at all, audited but not {unused}: {coverage.uncoded:,}.")
    if coverage.left_out:
        reason = "the model was trained on them" if is_new else "no fold holds them"
        print(f"Documents left out because {reason}: {coverage.left_out:,}.")
    if found.run.manifest.synthetic and not found.synthetic:
        print("The model learned from synthetic data.")
    print()


def _print_agreement(agreement: "pd.DataFrame") -> None:
    def shown(value: float, digits: int = 3) -> str:
        return "" if isnan(value) else f"{value:.{digits}f}"

    rows = []
    for row in agreement.to_dict("records"):
        interval = shown(row["low"]) and f"{shown(row['low'])} to {shown(row['high'])}"
        recalls = shown(row["recall"]), shown(row["recall_before"])
        each = shown(row["per_document"], 1)
        rows.append((row["asked"], shown(row["precision"]), interval, *recalls, each))
    print("The model's suggestions against the recorded codes:\n")
    header = ["--precision", "Precision", "95% interval", "Recall", "Recall before", "Codes each"]
    print_table(header, rows)
