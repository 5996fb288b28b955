"""CodiEsp, as a folder or as the publisher's zip."""

import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets.columns import ROW
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.layouts import CODIESP_SPLITS
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, funnel_step, positions
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

TEXT_FOLDERS = {"en": "text_files_en", "es": "text_files"}
MARK = "train/trainD.tsv"


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    try:
        if "zip" not in files:
            return _read(files, lambda name: files[name].read_bytes(), data.language)
        with zipfile.ZipFile(files["zip"]) as archive:
            members = archive.namelist()
            root = min((name for name in members if name.endswith(MARK)), key=len)[: -len(MARK)]
            names = [name.removeprefix(root) for name in members if name.startswith(root)]
            return _read(names, lambda name: archive.read(root + name), data.language)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{files['zip'].name} is damaged. Download it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _read(names: Iterable[str], read_bytes: Callable[[str], bytes], language: str) -> Source:
    def read_text(name: str) -> str:
        try:
            return read_bytes(name).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"CodiEsp's {name} is not UTF-8. Download it again.") from None

    paths = sorted(map(PurePosixPath, names))
    texts: list[str] = []
    cases, codes, malformed = [], [], 0
    for split in CODIESP_SPLITS:
        listing = PurePosixPath(split, f"{split}D.tsv")
        if listing not in paths:
            if split == "test":
                continue
            raise InputError(f"CodiEsp's {listing} is missing. Download the corpus again.")
        folder = PurePosixPath(split, TEXT_FOLDERS[language])
        found = [p for p in paths if p.parent == folder and p.match("[!.]*.txt")]
        case = pd.Series([path.stem for path in found], dtype="str")

        sheet = _listing(Path(listing), read_text(str(listing)))
        row = positions(sheet["case"], case)
        sheet.refuse(row < 0, "case", f"the case has no text in {folder}. Download it again.")
        listed, skipped = read_codes(sheet, "code", "icd10", skip_malformed=True)
        codes.append(listed.assign(encounter=len(texts) + row[listed.pop("row")]))
        malformed += skipped
        cases.append(pd.DataFrame({"note_id": case, "split": "test" if split == "test" else ""}))
        texts += [read_text(str(path)) for path in found]
    return _source(texts, pd.concat(cases, ignore_index=True), pd.concat(codes), malformed)


def _listing(path: Path, text: str) -> Sheet:
    """A file of case and code, which has no header."""
    lines = {row: line.split() for row, line in enumerate(text.splitlines(), 1) if line.strip()}
    for row, words in lines.items():
        if len(words) != 2:
            raise InputError(f"{path.name}, row {row}: not a case and a code. Download it again.")
    cells = {
        name: pa.array([words[place] for words in lines.values()], TEXT)
        for place, name in enumerate(("case", "code"))
    }
    return Sheet(path, {name: name for name in cells}, pa.table({**cells, ROW: list(lines)}))


def _source(texts: list[str], cases: pd.DataFrame, codes: pd.DataFrame, malformed: int) -> Source:
    case, row = cases["note_id"], np.arange(len(cases))
    if case.duplicated().any():
        raise InputError(
            f"{case.duplicated().sum():,} CodiEsp cases are in more than one of train, dev and "
            "test, which would inflate the scores. Keep each case in one folder."
        )
    article = case.str.replace(r"-[^-]*$", "", regex=True)
    notes = cases.assign(patient_id=case, group=article, encounter=row, order=row, error=False)
    encounters = pd.DataFrame({"encounter_id": case, "patient_id": case, "order": row})
    counts = {"malformed_codes": malformed}
    if (in_test := cases["split"] == "test").any():
        counts["test_articles_also_in_training"] = len({*article[in_test]} & {*article[~in_test]})
    return Source(
        [pa.array(texts, TEXT)],
        notes,
        encounters.assign(age=np.nan, sex="", ethnicity=""),
        codes.astype({"code": "category"}),
        [funnel_step("all", "All cases", len(cases), len(cases))],
        counts,
        has_encounters=False,
    )
