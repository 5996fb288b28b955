"""Writes format-2.zip: `python -m tests.runs.make_format_2`. Once it is released, never again."""

import tempfile
from contextlib import chdir
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import icdbench
from tests.runs import hospital


def make(archive_path):
    with tempfile.TemporaryDirectory() as name, chdir(name):
        home = Path(name).resolve()
        hospital.write_inputs(home)
        hospital.run(home)
        run = hospital.add_model(home / "run", "=theirs")
        sheet = run.private / "review.csv"
        header, first, *others = sheet.read_text("utf-8").splitlines()
        sheet.write_text("\n".join([header, f"{first}T", *others, ""]), "utf-8")
        with chdir(home / "run"):
            icdbench.review(".", "private/review.csv")

        files = [home / "notes.csv", home / "suite.toml", *sorted(run.path.rglob("*"))]
        with ZipFile(archive_path, "w") as archive:
            for path in files:
                inside = path.relative_to(home)
                if path.is_file() and "report" not in inside.parts:
                    content = path.read_bytes().replace(bytes(home), b".")
                    archive.writestr(ZipInfo(inside.as_posix()), content, ZIP_DEFLATED)


if __name__ == "__main__":
    make(Path(__file__).resolve().with_name("format-2.zip"))
