"""`icdbench inspect`."""

import json
from typing import Annotated

from typer import Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import print_table
from icdbench.suites.layers import parse_assignments

MOST_LABELS = 200  # a longer list would push the funnel off the screen
COMMONEST = 20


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
    sides = {"Documents": found}
    if "transfer" in found["cohorts"]:
        sides["Transfer"] = found["cohorts"]["transfer"]
    shown = list(found["labels"])
    if len(shown) > MOST_LABELS:
        print(f"The {COMMONEST} commonest of {len(shown):,} labels. --json lists them all.\n")
        shown = sorted(shown, key=found["labels"].get, reverse=True)[:COMMONEST]
    labels = [(label, *(side["labels"][label] for side in sides.values())) for label in shown]
    print_table(["Label", *sides], labels)
