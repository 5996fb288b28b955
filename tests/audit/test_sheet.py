import pandas as pd

from icdbench import review
from icdbench.audit.sheet import write_review
from tests.audit.worklists import EVIDENCE, HOSTILE_ID, fill, make_worklist, offer, read


def test_notes_stay_under_private_and_cannot_act_as_formulas(tmp_path):
    first = read(offer(tmp_path)).iloc[0]
    assert (first["evidence"], first["patient_id"]) == (f"'{EVIDENCE}", f"'{HOSTILE_ID}")
    assert list(tmp_path.iterdir()) == [tmp_path / "private"]
    assert (tmp_path / "private").stat().st_mode & 0o077 == 0


def test_each_row_says_what_would_change_and_where_the_evidence_is(tmp_path):
    rows = read(offer(tmp_path, missing=1))
    assert rows[["encounter_id", "change", "code", "replaces", "note_id"]].to_numpy().tolist() == [
        ["0000", "add", "038", "", "<u>n2</u>"],
        ["0000", "replace", "250.01", "250", "n1"],
        ["0001", "remove", "274", "", ""],
    ]
    assert pd.to_numeric(pd.concat([rows["item"], rows["sheet"]]), errors="coerce").isna().all()


def test_a_rerun_gives_the_same_bytes(tmp_path):
    sheets = [offer(tmp_path / name) for name in ("one", "two")]
    for suffix in (".csv", ".html"):
        assert len({sheet.with_suffix(suffix).read_bytes() for sheet in sheets}) == 1


def test_a_rerun_never_writes_over_typed_verdicts(tmp_path):
    path = fill(offer(tmp_path), r0="T")
    typed = path.read_bytes()
    assert offer(tmp_path) == path
    assert offer(tmp_path, missing=7).name == "review-2.csv"
    review(tmp_path, path)
    latest = offer(tmp_path, missing=9)
    assert latest.name == "review-2.csv"  # nobody had typed in that one
    assert list(read(latest)["verdict"][:2]) == ["accept", ""]
    (tmp_path / "private" / "review.json").unlink()
    assert offer(tmp_path).name == "review-3.csv"
    assert path.read_bytes() == typed


def test_accepting_a_code_never_turns_into_accepting_its_removal(tmp_path, caplog):
    review(tmp_path, fill(offer(tmp_path), r0="accept"))
    worklist = make_worklist()
    worklist.rows.loc[0, "finding"] = "unsupported"  # the code has been added since
    _, rows = write_review(tmp_path, worklist)
    assert (len(rows), "038" in set(rows["code"])) == (6, False)
    assert "would undo a change" in caplog.text
    assert list(review(tmp_path).changes["change"]) == ["add"]
