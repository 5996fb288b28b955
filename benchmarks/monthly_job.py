"""A hospital's monthly job on a year of CodiEsp's cases: train, delete the data, suggest, audit.

Usage, from the checkout: python -m benchmarks.monthly_job CODIESP [--months 10 11 12] [--spanish]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pandas as pd

import icdbench
from tests.datasets.year import write_plain, year_of_encounters

ASKED = (0.7, 0.8, 0.9, 0.95)


def monthly_job(year, month, folder, jobs):
    """A row for each precision: what was suggested for a month by a model of the earlier ones."""
    earlier = write_plain(folder / "earlier", [each for each in year if each.month < month])
    run = icdbench.audit_codes(earlier, full_codes=True, out=folder / "run", jobs=jobs).run
    shutil.rmtree(earlier)
    shutil.rmtree(folder / ".cache")

    encounters = [each for each in year if each.month == month]
    data = write_plain(folder / "month", encounters)
    print(icdbench.audit_codes(data, model=run, out=folder / "audit").coverage)
    recorded = {(each.id, code) for each in encounters for code in each.diagnoses + each.procedures}
    for asked in ASKED:
        try:
            rows = icdbench.suggest(run, data / "notes.csv", precision=asked).rows
        except icdbench.InputError as error:
            print(error)
            continue
        right = len(recorded & set(zip(rows["encounter_id"], rows["code"], strict=True)))
        counts = {"suggested": len(rows), "right": right, "recorded": len(recorded)}
        yield {"month": month, "asked": asked, "encounters": len(encounters), **counts}


def measures(counts):
    return counts[["encounters", "suggested"]].assign(
        precision=counts["right"] / counts["suggested"],
        recall=counts["right"] / counts["recorded"],
        each=counts["suggested"] / counts["encounters"],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codiesp", type=Path)
    parser.add_argument("--months", type=int, nargs="+", default=[10, 11, 12])
    parser.add_argument("--spanish", action="store_true")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    texts = "text_files" if arguments.spanish else "text_files_en"
    year, rows = year_of_encounters(arguments.codiesp, texts), []
    for month in arguments.months:
        with tempfile.TemporaryDirectory() as scratch:
            rows += monthly_job(year, month, Path(scratch), arguments.jobs)
    table = pd.DataFrame(rows).set_index(["asked", "month"]).sort_index()
    print(measures(table).round(3).to_string())
    print(f"All months\n{measures(table.groupby('asked').sum()).round(3).to_string()}")
