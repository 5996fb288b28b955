"""CodiEsp, as a folder or as the publisher's zip."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets.codiesp_files import (
    SPLITS,
    TEXT_FOLDERS,
    CodiEspFolder,
    is_unchanged,
    open_codiesp,
)
from icdbench.datasets.columns import ROW, with_part
from icdbench.datasets.diagnoses import read_codes, read_procedures
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, Standing, funnel_step, positions
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

_STANDARD_NAMES = {"train": "train", "dev": "validation", "test": "test"}
_KINDS = {"diagnoses": "D", "procedures": "P", "both": "DP"}  # the letters that end a list's name
_MENTION = re.compile(
    r"(?P<case>\S+)\t(?P<kind>[DP])\w+\t(?P<code>\S+)\t.*\t(?P<offsets>\d+ \d+(?:;\d+ \d+)*)"
)
_SPAN_COLUMNS = ["note_id", "code", "start", "end", "mention"]


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read the cases of train, dev and, if it is there, test, in ``data.language``."""
    kinds = _KINDS[cohort.codes] if labelled else "D"
    is_standard = labelled and cohort.standard_splits == "codiesp"
    names = _STANDARD_NAMES if is_standard else {"test": "test"}
    with open_codiesp(files) as corpus:
        splits = ["train", "dev"]
        if any(f"test/test{kind}.tsv" in corpus.names for kind in f"D{kinds}"):
            splits.append("test")
        texts: list[str] = []
        cases, codes = [], []
        counts = Counter(malformed_codes=0)
        for split in splits:
            folder = f"{split}/{TEXT_FOLDERS[data.language]}"
            found = corpus.texts(folder)
            case = pd.Series([path.stem for path in found], dtype="str")
            for kind in kinds:
                listed = _codes(
                    corpus, f"{split}/{split}{kind}.tsv", folder, case, labelled, counts
                )
                if "P" in kinds:
                    listed["procedure"] = kind == "P"
                codes.append(listed.assign(encounter=listed["encounter"] + len(texts)))
            cases.append(pd.DataFrame({"note_id": case, "split": names.get(split, "")}))
            texts += [_text(corpus, str(path)) for path in found]
        source = _source(texts, pd.concat(cases, ignore_index=True), pd.concat(codes), dict(counts))
        if labelled and data.language == "es":
            source.spans = _spans(corpus, splits, kinds)
        if is_standard:
            source.standing = _standing(corpus, splits, kinds, data.language)
    return source


def _text(corpus: CodiEspFolder, name: str) -> str:
    try:
        return corpus.read_bytes(name).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"CodiEsp's {name} is not UTF-8. Download it again.") from None


def _codes(
    corpus: CodiEspFolder,
    listing: str,
    folder: str,
    cases: pd.Series,
    labelled: bool,
    counts: Counter[str],
) -> pd.DataFrame:
    """The codes of a `listing`, by their place among the `cases` of a `folder`."""
    if listing not in corpus.names:
        raise InputError(f"CodiEsp's {listing} is missing. Download the corpus again.")
    sheet = _listing(Path(listing), _text(corpus, listing))
    if labelled and not len(sheet):
        raise InputError(f"CodiEsp's {listing} is empty. Download the corpus again.")
    row = positions(sheet["case"], cases)
    sheet.refuse(row < 0, "case", f"the case has no text in {folder}. Download it again.")
    if listing.endswith("P.tsv"):
        codes = read_procedures(sheet, "code", "icd10", published=True)
    else:
        codes, code_counts = read_codes(sheet, "code", "icd10", skip_malformed=True)
        counts.update(code_counts)
    return codes.drop(columns="row").assign(encounter=row[codes["row"]])


def _spans(corpus: CodiEspFolder, splits: list[str], kinds: str) -> Sheet | None:
    """A row for each part of each mention in the X files, if the corpus has those."""
    parts = []
    for split in splits:
        listing = f"{split}/{split}X.tsv"
        # Nothing is trained on the test split.
        if split == "test" or listing not in corpus.names:
            continue
        rows = []
        for row, line in enumerate(_text(corpus, listing).split("\n"), start=1):
            found = _MENTION.fullmatch(line.rstrip())
            if line.strip() and not found:
                raise InputError(f"{listing}, row {row}: not a span. Download it again.")
            if found and found["kind"] in kinds:
                for offsets in found["offsets"].split(";"):
                    rows.append(
                        [found["case"], found["code"], *offsets.split(), f"{split}{row}", row]
                    )
        table = pa.Table.from_pandas(pd.DataFrame(rows, columns=[*_SPAN_COLUMNS, ROW]))
        parts += [with_part(table, listing)] if rows else []
    headers = {name: name for name in _SPAN_COLUMNS}
    return Sheet(Path("trainX.tsv"), headers, pa.concat_tables(parts)) if parts else None


def _standing(corpus: CodiEspFolder, splits: list[str], kinds: str, language: str) -> Standing:
    parts = []
    for split in splits:
        parts.append(f"{split}/{TEXT_FOLDERS[language]}")
        parts += [f"{split}/{split}{kind}.tsv" for kind in kinds]
    changed = [part for part in parts if not is_unchanged(corpus, part)]
    return Standing(
        {_STANDARD_NAMES[split]: SPLITS[split] for split in splits},
        [f"CodiEsp's {part} is not as published." for part in changed],
    )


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
