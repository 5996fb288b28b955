"""The tables of Epic's Clarity as they are. The result of a query on them is a plain table."""

import pandas as pd
import pyarrow as pa

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.exports.assembly import (
    CodeRows,
    Filter,
    code_rows,
    export_source,
    first_given,
    first_step,
    looked_up,
    select_notes,
)
from icdbench.datasets.file_names import Files
from icdbench.datasets.known_headers import CLARITY
from icdbench.datasets.note_lines import join_lines
from icdbench.datasets.note_rows import Account, NoteTable, read_note_table, rows_of
from icdbench.datasets.reading import did_not_read
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source
from icdbench.datasets.table_columns import REVISIONS
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError

_TIMES = ("DATE_OF_SERVIC_DTTM", "CREATE_INSTANT_DTTM")
_CODES = ("CURRENT_ICD10_LIST", "CODE", "CODES", "ICD10_CODE", "ICD_CODE")
_NO_CODES = "Check that EDG_CURRENT_ICD10 or CLARITY_EDG has the DX_IDs of the diagnoses."


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read Clarity's tables. `files`, `data`, `cohort` and `labelled` are as for a plain table."""
    rows, counts = _diagnoses(files, data.encoding) if labelled else (None, {})
    spellings = {"note_id": ("NOTE_ID",), "line": ("LINE",), "text": ("NOTE_TEXT",)} | REVISIONS
    columns = Columns(spellings, ["note_id", "line", "text"], is_users=True)
    lines = read_note_table(parts_of("hno_note_text", files), columns, data.encoding)
    reading = f"Read Clarity: {rows_of(lines.sheet, len(lines.sheet))}"
    joined = join_lines(lines, data, is_split=True)

    sheet, is_deleted = _described(joined.table.sheet, files, data)
    table = NoteTable(sheet, joined.table.text, first_step(sheet))
    current = Filter("withdrawn", "Not deleted", ~is_deleted, "Check DELETE_INSTANT_DTTM.")
    account = Account(counts | joined.counts, reading, joined.remark + did_not_read(sheet.unread))
    return export_source(
        select_notes(table, [current], cohort.category), rows, data, cohort, account
    )


def _table(
    files: Files, table: str, encoding: str, required: list[str], **spellings: tuple[str, ...]
) -> Sheet:
    return read_sheet(parts_of(table, files), Columns(spellings, required), encoding)


def _described(notes: Sheet, files: Files, data: DataSettings) -> tuple[Sheet, pd.Series]:
    """The `notes` with what HNO_INFO says of each, and whether it is deleted."""
    info = _table(
        files,
        "hno_info",
        data.encoding,
        ["note_id", "patient_id"],
        note_id=("NOTE_ID",),
        patient_id=tuple(CLARITY["patient_id"]),
        encounter_id=tuple(CLARITY["encounter_id"]),
        category=tuple(CLARITY["category"]),
        time=(_TIMES[0], *(header for header in CLARITY["time"] if header not in _TIMES)),
        created=(_TIMES[1],),
        deleted=("DELETE_INSTANT_DTTM",),
    )
    if "created" in info:
        info = info.assign(time=first_given(info["time"], info["created"]))
    ours, theirs = cells.ids(notes, "note_id"), cells.ids(info, "note_id")
    if not ours.isin(theirs).any():
        raise InputError(
            f"No NOTE_ID of {notes.path.name} is in {info.path.name}. Export them together."
        )
    times(info, "time", data.date_order)  # so that a bad one is reported in its own file
    names = [name for name in ("patient_id", "encounter_id", "category", "time") if name in info]
    described = notes.assign(**{name: looked_up(ours, theirs, info[name]) for name in names})
    return described, looked_up(ours, theirs, cells.without_missing(info["deleted"])) != ""


def _diagnoses(files: Files, encoding: str) -> tuple[CodeRows, dict[str, int]]:
    """Each encounter's codes: its hospital account's final ones if it has any, or else its own."""
    sheets = []
    if "hsp_acct_dx_list" in files:
        sheets.append(_of_accounts(files, encoding))
    for table in ("pat_enc_dx", "diagnoses"):
        if table in files:
            ids = {"encounter_id": (*CLARITY["encounter_id"], "encounter_id")}
            own = _table(
                files, table, encoding, ["encounter_id"], **ids, dx=("DX_ID",), code=_CODES
            )
            if "hsp_acct_dx_list" in files:
                final = cells.ids(sheets[0], "encounter_id")
                own = own.only(~cells.ids(own, "encounter_id").isin(final).to_numpy())
            sheets.append(own)
    if not sheets:
        raise InputError(
            f"There is no PAT_ENC_DX or HSP_ACCT_DX_LIST beside {files['hno_info'].name}. Export "
            "one of them too, or a table named diagnoses with PAT_ENC_CSN_ID and CODE."
        )
    tables: list[pa.Table] = []
    unknown = 0
    for sheet in sheets:
        tables.append(code_rows(sheet, _codes(sheet, files, encoding), ""))
        unknown += len(sheet) - len(tables[-1])
    return CodeRows(tables, ["encounter_id"], _NO_CODES), {"diagnoses_with_no_known_code": unknown}


def _of_accounts(files: Files, encoding: str) -> Sheet:
    """The final diagnoses of hospital accounts, with a row for each encounter of the account."""
    if "pat_enc_hsp" not in files:
        raise InputError(
            f"{files['hsp_acct_dx_list'].name} lists diagnoses by hospital account. Export "
            "PAT_ENC_HSP too, which gives each encounter's HSP_ACCOUNT_ID."
        )
    account = {"account": ("HSP_ACCOUNT_ID",)}
    listed = _table(
        files, "hsp_acct_dx_list", encoding, ["account"], **account, dx=("DX_ID",), code=_CODES
    )
    required = ["account", "encounter_id"]
    stays = _table(
        files, "pat_enc_hsp", encoding, required, **account, encounter_id=("PAT_ENC_CSN_ID",)
    )
    rows = pd.DataFrame({"account": cells.ids(listed, "account")}).reset_index(names="row")
    links = pd.DataFrame({name: cells.ids(stays, name) for name in required}).drop_duplicates()
    pairs = rows.merge(links[links["account"] != ""], how="left").fillna({"encounter_id": ""})
    return listed.take(pairs["row"].to_numpy()).assign(encounter_id=pairs["encounter_id"])


def _codes(sheet: Sheet, files: Files, encoding: str) -> pd.Series:
    """Each row's codes. A DX_ID is Epic's own number, which can stand for several."""
    if "code" in sheet:
        return cells.without_missing(sheet["code"])
    table = next((name for name in ("edg_current_icd10", "clarity_edg") if name in files), None)
    if table is None or "dx" not in sheet:
        raise InputError(
            f"{sheet.path.name} has no column CODE. Add one; or keep its DX_ID, and export "
            "EDG_CURRENT_ICD10 or CLARITY_EDG too, which give the codes of each."
        )
    known = _table(files, table, encoding, ["dx", "code"], dx=("DX_ID",), code=_CODES)
    used = cells.ids(sheet, "dx")
    pairs = pd.DataFrame({"dx": cells.ids(known, "dx"), "code": known["code"]})
    # The supplier of Epic's terms writes IMO0001 where it has no code.
    is_code = cells.without_missing(pairs["code"]).str.contains(r"^(?:[^I]|I[^M])")
    pairs = pairs[is_code & pairs["dx"].isin(used.unique())]
    lists = pairs.groupby("dx")["code"].agg(";".join).astype("str")
    return looked_up(used, lists.index.to_series(), lists)
