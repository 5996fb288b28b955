"""Writes synthetic notes as a hospital's tool might. Usage: python make_export.py EXPORT.csv"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd

from icdbench.datasets.synthetic import write_synthetic

export = Path(sys.argv[1])
with tempfile.TemporaryDirectory() as folder:
    write_synthetic("outpatient", Path(folder), patients=400, notes=1500, min_positives=40)
    notes = pd.read_csv(Path(folder, "notes.csv.gz"), parse_dates=["time"])
    codes = pd.read_csv(Path(folder, "diagnoses.csv.gz")).groupby("encounter_id")["code"]

table = pd.DataFrame(
    {
        "MRN": notes["patient_id"],
        "Visit No": notes["encounter_id"],
        "Note Date": notes["time"].dt.strftime("%d.%m.%Y %H:%M"),
        "NOTE_TEXT": notes["text"],
        "Diagnoses": notes["encounter_id"].map(codes.agg(", ".join)),
    }
)
with export.open("w", encoding="utf-8-sig", newline="") as file:
    file.write("Outpatient notes (synthetic)\r\n\r\n")
    table.to_csv(file, sep=";", index=False, lineterminator="\r\n")
# This makes every table and figure say that the data is synthetic.
marker = {"files": {export.name: export.stat().st_size}}
export.with_name("SYNTHETIC.json").write_text(json.dumps(marker))
