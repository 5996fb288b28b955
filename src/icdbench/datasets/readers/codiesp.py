"""CodiEsp, as a folder or as the publisher's zip."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets.codiesp_files import SPLITS, TEXT_FOLDERS, CodiEspFolder, open_codiesp
from icdbench.datasets.columns import ROW
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, funnel_step, positions
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read the cases of train, dev and, if it is there, test, in ``data.language``."""
    with open_codiesp(files) as corpus:
        return _read(corpus, data.language, labelled)


def _read(corpus: CodiEspFolder, language: str, labelled: bool) -> Source:
    def read_text(name: str) -> str:
        try:
            return corpus.read_bytes(name).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"CodiEsp's {name} is not UTF-8. Download it again.") from None

    texts: list[str] = []
    cases, codes = [], []
    counts = Counter(malformed_codes=0)
    for split in SPLITS:
        listing = f"{split}/{split}D.tsv"
        if listing not in corpus.names:
            if split == "test":
                continue
            raise InputError(f"CodiEsp's {listing} is missing. Download the corpus again.")
        folder = f"{split}/{TEXT_FOLDERS[language]}"
        found = corpus.texts(folder)
        case = pd.Series([path.stem for path in found], dtype="str")

        sheet = _listing(Path(listing), read_text(listing))
        if labelled and not len(sheet):
            raise InputError(f"CodiEsp's {listing} is empty. Download the corpus again.")
        row = positions(sheet["case"], case)
        sheet.refuse(row < 0, "case", f"the case has no text in {folder}. Download it again.")
        listed, code_counts = read_codes(sheet, "code", "icd10", skip_malformed=True)
        codes.append(listed.assign(encounter=len(texts) + row[listed.pop("row")]))
        counts.update(code_counts)
        cases.append(pd.DataFrame({"note_id": case, "split": "test" if split == "test" else ""}))
        texts += [read_text(str(path)) for path in found]
    return _source(texts, pd.concat(cases, ignore_index=True), pd.concat(codes), dict(counts))


def _listing(path: Path, text: str) -> Sheet:
    """A file of case and code, which has no header."""
    rows, cases, codes = [], [], []
    for row, line in enumerate(text.splitlines(), start=1):
        words = line.split()
        if not words:
            continue
        if len(words) != 2:
            raise InputError(f"{path.name}, row {row}: not a case and a code. Download it again.")
        rows.append(row)
        cases.append(words[0])
        codes.append(words[1])
    table = pa.table({"case": pa.array(cases, TEXT), "code": pa.array(codes, TEXT), ROW: rows})
    return Sheet(path, {"case": "case", "code": "code"}, table)


def _source(
    texts: list[str], cases: pd.DataFrame, codes: pd.DataFrame, counts: dict[str, int]
) -> Source:
    case, row = cases["note_id"], np.arange(len(cases))
    if case.duplicated().any():
        raise InputError(
            f"{case.duplicated().sum():,} CodiEsp cases are in more than one of train, dev and "
            "test, which would inflate the scores. Keep each case in one folder."
        )
    article = case.str.replace(r"-[^-]*$", "", regex=True)
    notes = cases.assign(patient_id=case, group=article, encounter=row, order=row, error=False)
    encounters = pd.DataFrame({"encounter_id": case, "patient_id": case, "order": row})
    in_test = cases["split"] == "test"
    if in_test.any():
        shared = set(article[in_test]) & set(article[~in_test])
        counts["test_articles_also_in_training"] = len(shared)
    return Source(
        [pa.array(texts, TEXT)],
        notes,
        encounters.assign(age=np.nan, sex="", ethnicity=""),
        codes.astype({"code": "category"}),
        [funnel_step("all", "All cases", len(cases), len(cases))],
        counts,
        has_encounters=False,
    )
