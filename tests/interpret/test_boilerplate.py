import numpy as np
import pytest
from scipy import sparse

from icdbench.interpret.boilerplate import Boilerplate, learn_boilerplate


def note(number):
    """The first label goes with the diagnosis and with the clinic's letterhead."""
    own = "".join(chr(97 + int(digit)) for digit in f"{number:03}")
    lines = ["Gout Clinic, West Wing" if number % 3 == 0 else "Outpatients", f"Page 1 of {number}"]
    lines += [f"Story {own}."] * (number % 4) + ["Denies chest pain."] * (number % 5 < 2)
    lines += [f"Plan {own}."] * (number % 7) + ["Diagnosis: gout"] * (number % 3 == 0)
    return "\n".join([*lines, "Reviewed with the team" if number % 2 else f"Bye {own}"])


@pytest.fixture(scope="module")
def stock():
    numbers = np.arange(120)
    truth = sparse.csr_array((numbers % 3 == 0)[:, None])
    return Boilerplate(learn_boilerplate(list(map(note, range(120))), numbers, truth))


@pytest.mark.parametrize(
    "line",
    [
        "GOUT CLINIC - West Wing",
        "Outpatients",
        "Page 2 of 999",
        "Reviewed with the team",
        "Electronically signed by Dr. Newcomer, Heart Failure Team",
        "Firmado por: Dra. Ruiz",
    ],
)
def test_stock_lines_are_blanked_in_place(stock, line):
    assert stock.blank(f"Has gout.\n{line}\nEnd") == "Has gout.\n" + "\n" * len(line) + "\nEnd"


@pytest.mark.parametrize("line", ["Diagnosis: gout", "Denies chest pain.", "Signed the consent."])
def test_clinical_lines_stay_however_often_they_recur(stock, line):
    assert stock.blank(line) == line


def test_a_line_that_one_patient_repeats_is_not_stock():
    truth = sparse.csr_array((20, 1), dtype=bool)
    assert not len(learn_boilerplate([note(0)] * 20, np.zeros(20), truth))
    assert not len(learn_boilerplate([""] * 20, np.arange(20), truth))
