import pandas as pd
import pytest

from icdbench.errors import InputError
from tests.datasets.sources import codes_of, load, write_csv

NOTE = "note_id person_id visit_occurrence_id note_date note_datetime note_title note_text"
CONCEPTS = [
    (1, "Hypertension", "ICD10CM", "I10"),
    (2, "Fall", "ICD9CM", "E880.9"),
    (3, "Asthma", "Read", "H3300"),
    (4, "Insulin", "ICD10CM", "Z79.4"),
    (5, "Ventilation", "ICD9Proc", "96.04"),
    (6, "Discharge summary", "LOINC", "18842-5"),
    (2_000_000_001, "A site's own", "Epic EDG", "77"),
]


@pytest.fixture
def omop(tmp_path):
    """One note of visit 10, and each table's (source value, source concept) for that visit."""

    def write(concepts=CONCEPTS, **tables):
        write_csv(tmp_path / "NOTE.csv", NOTE, [(1, 7, 10, "2024-03-01", "", "Ward", "Unwell.")])
        for domain, rows in tables.items():
            table = f"{domain}_occurrence" if domain in ("condition", "procedure") else domain
            header = f"person_id visit_occurrence_id {domain}_source_value"
            header += f" {domain}_source_concept_id"
            write_csv(tmp_path / f"{table}.csv", header, [(7, 10, *row) for row in rows])
        if concepts:
            header = "concept_id concept_name vocabulary_id concept_code"
            write_csv(tmp_path / "concept.csv", header, concepts)
        return tmp_path

    return write


def test_the_source_concept_decides_and_the_source_value_stands_in(omop):
    rows = [("401", 1), ("", 2), ("H3300", 3), ("E11.9", 0), ("ICD10CM:N18.3", 2_000_000_001)]
    cohort = load(omop(condition=[*rows, ("38341003", 0), ("Chest pain", "")]))
    found = set(cohort.codes[["code", "version"]].itertuples(index=False, name=None))
    assert found == {("I10", 10), ("E8809", 9), ("E119", 10), ("N183", 10)}
    assert cohort.facts["counts"]["conditions_with_no_known_code"] == 3


@pytest.mark.parametrize("concepts", [CONCEPTS, None])
def test_codes_are_gathered_from_the_tables_that_their_concepts_sent_them_to(omop, concepts):
    folder = omop(
        concepts,
        condition=[("I10", 1)],
        observation=[("Z79.4", 4), ("Smoker", 0)],
        measurement=[("R73.09", 0), ("B20", 0), ("2345-7", 0)],
        procedure=[("96.04", 5), ("Z51.11", 0), ("99213", 0), ("0DTJ4ZZ", 0)],
    )
    diagnoses = {"I10", "Z794", "R7309", "Z5111"}
    assert codes_of(load(folder)) == {"10": diagnoses}
    assert codes_of(load(folder, codes="both")) == {"10": diagnoses | {"9604", "99213", "0DTJ4ZZ"}}


def test_a_vocabulary_whose_quotes_are_text(omop):
    folder = omop(condition=[("", 2)])
    lines = ["concept_id,concept_name,vocabulary_id,concept_code", '1,"Open,SNOMED,11']
    lines += ["2,Hypertension,ICD10CM,I10", '3,Needle 5",SNOMED,33']
    (folder / "concept.csv").write_text("\n".join(lines).replace(",", "\t"))
    assert codes_of(load(folder)) == {"10": {"I10"}}


def test_a_sites_own_numbers_are_not_taken_for_icd9(omop):
    z_code = [("Z79.4", 0)]
    with pytest.raises(InputError, match=r"no ICD diagnoses.*needs the table concept"):
        load(omop(None, condition=[("4280", 0), ("19288", 0), ("77713", 0)], observation=z_code))
    real = omop(None, condition=[("4280", 0), ("25000", 0), ("V5861", 0)])
    assert codes_of(load(real)) == {"10": {"4280", "25000", "V5861", "Z794"}}


def test_a_condition_counts_only_for_its_own_visit_and_not_if_ruled_out(omop):
    folder = omop()
    header = "person_id visit_occurrence_id condition_source_value condition_status_source_value"
    rows = [(7, 10, "I10", "Final"), (7, 10, "I21.4", "Ruled out"), (7, "", "E11.9", "")]
    write_csv(folder / "condition_occurrence.csv", header, [*rows, (8, 10, "J45.909", "")])
    cohort = load(folder)
    assert codes_of(cohort) == {"10": {"I10"}}
    assert "ruled out or deleted (1), codes without notes (2)" in cohort.reading


def test_notes_are_described_by_their_class_date_and_person(omop):
    folder = omop(condition=[("I10", 1)])
    rows = [
        (1, 7, 10, "2024-03-02", "", "", "Home.", 6),
        (2, 7, 10, "2024-03-01", "2024-03-01 09:30:00", "Ward", "Unwell.", 0),
    ]
    write_csv(folder / "NOTE.csv", f"{NOTE} note_class_concept_id", rows)
    header = "person_id gender_concept_id year_of_birth month_of_birth day_of_birth"
    write_csv(folder / "person.csv", header, [(7, 8532, 1960, 3, 2)])
    cohort = load(folder)
    assert cohort.notes["type"].tolist() == ["Ward", "Discharge summary"]
    assert cohort.notes["date"].tolist() == ["2024-03-01 09:30", "2024-03-02"]
    assert cohort.documents[["age", "sex"]].to_numpy().tolist() == [[63, "F"]]
    assert load(folder, category="discharge summary").text.to_pylist() == ["Home."]


def test_tables_in_parts_and_under_a_schema(omop):
    folder = omop(condition=[("I10", 1)])
    (folder / "note").mkdir()
    pd.read_csv(folder / "NOTE.csv").to_parquet(folder / "note" / "part-0.parquet")
    (folder / "NOTE.csv").rename(folder / "note_nlp.csv")
    (folder / "condition_occurrence.csv").rename(folder / "cdm.condition_occurrence_000.csv")
    assert codes_of(load(folder)) == {"10": {"I10"}}


def test_notes_with_no_visit_need_the_patient_as_the_unit(omop):
    folder = omop(condition=[("I10", 1)])
    write_csv(folder / "NOTE.csv", NOTE, [(1, 7, "", "2024-03-01", "", "Ward", "Unwell.")])
    with pytest.raises(InputError, match=r"--set cohort\.unit=patient"):
        load(folder)
    assert codes_of(load(folder, unit="patient")) == {"7": {"I10"}}


def test_visit_0_is_no_visit(omop):
    folder = omop(condition=[("I10", 1)])
    rows = [(n, 7, visit, "2024-03-01", "", "", f"note {n}") for n, visit in enumerate([10, 0, 0])]
    (folder / "NOTE.csv").unlink()
    write_csv(folder / "notes.csv", NOTE, rows)
    assert len(load(folder, require_codes="none").documents) == 3


def test_a_source_value_may_list_codes_and_go_on_with_a_title(omop):
    values = ["I10 - Essential hypertension", "E11.22, N18.3", "R51|Headache", "100 mg overdose"]
    cohort = load(omop(None, condition=[(value, 0) for value in values]))
    assert codes_of(cohort) == {"10": {"I10", "E1122", "N183", "R51"}}


def test_training_needs_the_conditions(omop):
    with pytest.raises(InputError, match="no table condition_occurrence"):
        load(omop())
