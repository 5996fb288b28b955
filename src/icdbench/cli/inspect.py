"""`icdbench inspect`."""

import json
from collections import Counter
from textwrap import indent
from typing import Annotated, Any

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import print_table
from icdbench.errors import InputError
from icdbench.report.frequency import MOST_LISTED, SHORT_LIST, frequency_band
from icdbench.suites.layers import parse_assignments


def inspect(
    suite: o.SuiteName,
    data: o.Data = None,
    dataset: o.Dataset = None,
    transfer: o.Transfer = None,
    cache: o.CacheFolder = None,
    assignments: o.Assignments = None,
    seed: o.Seed = None,
    quick: o.Quick = False,
    as_json: Annotated[bool, Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Show the cohort, its funnel and its labels, with no training."""
    settings = parse_assignments(assignments or [])
    try:
        found = icdbench.inspect(
            suite,
            data,
            dataset=dataset,
            transfer=transfer,
            cache=cache,
            settings=settings,
            seed=seed,
            quick=quick,
        )
    except InputError as error:
        is_about_columns = "data.columns" in str(error) and "--transfer" not in str(error)
        if data is None or not is_about_columns:
            raise
        raise InputError(f"{error}{_guesses(suite, data, dataset, settings)}") from None
    if as_json:
        print(json.dumps(found, indent=2))
        return
    totals = ", ".join(f"{found[key]:,} {key}" for key in ("documents", "notes", "patients"))
    print(f"{found['dataset']}: {totals}\n")
    funnel = [(step["description"], step["notes"], step["patients"]) for step in found["funnel"]]
    print_table(["After", "Notes", "Patients"], funnel)
    counts = found["facts"].get("counts", {}) | {"codes_in_no_group": found["ungrouped"]}
    if counted := [(name.replace("_", " "), n) for name, n in counts.items() if n]:
        print_table(["Also counted", ""], counted)
    if "published_splits" in found:
        splits = found["published_splits"]["documents"]
        rows = [(name, split["listed"], split["found"]) for name, split in splits.items()]
        print_table(["Published split", "Listed", "In the data"], rows)
    _print_labels(found)


def _guesses(suite: str, data: str, dataset: str | None, settings: dict[str, Any]) -> str:
    """Write a suite file with guesses at the columns, and say so; empty if there are none."""
    from icdbench.commands.guessing import write_guesses

    try:
        path = write_guesses(suite, data, {"dataset": dataset, "settings": settings})
    except OSError:  # the error about the columns matters more than a folder that is read-only
        return ""
    if path is None:
        return ""
    return (
        f"\n\nWrote guesses to {path}:\n\n{indent(path.read_text('utf-8'), '    ')}\n"
        f"Check and correct that file, then repeat this command with --suite {path}."
    )


def _print_labels(found: dict[str, Any]) -> None:
    """Every label; of many, the most frequent, and how many are how rare."""
    sides = {"Documents": found}
    if "transfer" in found["cohorts"]:
        sides["Transfer"] = found["cohorts"]["transfer"]
    documents = found["labels"]
    labels = list(documents)
    if len(labels) > MOST_LISTED:
        labels = sorted(labels, key=lambda label: -documents[label])[:SHORT_LIST]
    rows = [(label, *(side["labels"][label] for side in sides.values())) for label in labels]
    print_table(["Label", *sides], rows)
    if len(labels) < len(documents):
        print(f"These are the most frequent of {len(documents):,} labels; --json lists them all.\n")
        bands = Counter(frequency_band(count) for count in sorted(documents.values(), reverse=True))
        print_table(["Documents", "Labels"], bands.items())
