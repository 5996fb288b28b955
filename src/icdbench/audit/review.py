"""Adding files of verdicts to those that a folder holds."""

import logging
from pathlib import Path

import pandas as pd

from icdbench.audit.ledger import Ledger, read_ledger, write_ledger
from icdbench.audit.outcomes import Review, summarise
from icdbench.audit.sheet import write_conflicts
from icdbench.audit.verdict_files import is_contradicted, verdicts_in
from icdbench.audit.verdicts import Verdict, VerdictLog, as_time
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError
from icdbench.runs.places import DOCUMENTS, locked

log = logging.getLogger(__name__)


def take_in_verdicts(folder: Path, files: list[Sheet], reviewer: str, settle: str) -> Review:
    """Store the verdicts of every file, or else of none, and say what all so far come to.

    Parameters
    ----------
    folder : Path
        Where the sheet was written.
    files : list of Sheet
    reviewer : str
        Of the rows that name none.
    settle : str
        The reviewer whose verdicts stand in conflicts, or "".
    """
    with locked(folder):
        ledger, held = read_ledger(folder), VerdictLog(folder)
        _add_missing_ids(folder, ledger)
        if held.is_new:
            ledger.received.clear()  # any earlier verdicts were lost, so every sheet is new again
        now = as_time(pd.Timestamp.now("UTC"))
        if files:
            _add(_brought(files, ledger, held, reviewer), ledger, held, now)
        if settle and not held.settle(settle, now):
            log.warning("Nothing was settled: '%s' has no verdict that another disputes.", settle)
        if files or settle:
            held.save()
        review = summarise(ledger, held)
        review.conflicts_file = write_conflicts(folder, review.conflicts, ledger)
        write_ledger(folder, ledger)
    return review


def _brought(files: list[Sheet], ledger: Ledger, held: VerdictLog, reviewer: str) -> pd.DataFrame:
    tables = [
        verdicts_in(file, ledger, held, reviewer).assign(file=file.path.name) for file in files
    ]
    brought = pd.concat(tables, ignore_index=True)
    contradicted = brought[is_contradicted(brought)]
    if len(contradicted):
        item = contradicted["item"].iloc[0]
        names = " and ".join(contradicted["file"][contradicted["item"] == item])
        raise InputError(
            f"{names} disagree on item {item}, and neither names another reviewer or a later "
            "time. Hand them in one at a time, oldest first, each with its --reviewer NAME."
        )
    return brought


def _add(brought: pd.DataFrame, ledger: Ledger, held: VerdictLog, now: str) -> None:
    # A typed verdict is timed by its arrival, so it comes after those with a time of their own.
    in_order = brought.sort_values("time", key=lambda times: times == "", kind="stable")
    for row in in_order.to_dict("records"):
        item, own = ledger.items[row["item"]], held.latest(row["item"], row["reviewer"])
        if own and own.verdict == row["verdict"] and not row["time"]:
            continue
        verdict = Verdict(
            document_id=item.document_id,
            code=item.code,
            verdict=row["verdict"],
            reviewer=row["reviewer"],
            time=row["time"] or _after(own, now),
        )
        held.add(verdict)


def _after(earlier: Verdict | None, now: str) -> str:
    """The time for a correction, which must count even if the reviewer's clock was ahead."""
    if earlier is None or earlier.time < now:
        return now
    return as_time(pd.Timestamp(earlier.time) + pd.Timedelta(milliseconds=1))


def _add_missing_ids(folder: Path, ledger: Ledger) -> None:
    """Earlier releases left the patient and the encounter to the run's table of documents."""
    lacking = [item for item in ledger.items.values() if item.patient_id is None]
    if lacking:
        documents = pd.read_parquet(folder / DOCUMENTS).drop_duplicates("document_id")
        ids = documents.set_index("document_id")[["patient_id", "encounter_id"]].to_dict("index")
        for item in lacking:
            item.patient_id = ids[item.document_id]["patient_id"]
            item.encounter_id = ids[item.document_id]["encounter_id"]
