import numpy as np
import pytest
from scipy import sparse

from icdbench.errors import InputError
from icdbench.interpret.boilerplate import Boilerplate, learn_boilerplate
from icdbench.interpret.explaining import quote_evidence

WORDS = ["gout", "asthma", "clinic"]
NOTE = "Gout Clinic\nHas gout.\n\nFAMILY HISTORY:\nAsthma in two."


class Spans:
    def evidence(self, X, rows, labels):
        starts = [
            X[row].lower().find(WORDS[label]) for row, label in zip(rows, labels, strict=True)
        ]
        return [(at, at + 4) if at >= 0 else (-1, -1) for at in starts]


class Weights:
    def explain(self, text, label):
        return [(WORDS[label], 1.0)]


def quotes(model):
    notes = ["Gout Clinic\nSeen.\nFAMILY HISTORY:\nNone"] * 10
    stock = Boilerplate(learn_boilerplate(notes, np.arange(10), sparse.csr_array((10, 1))))
    return quote_evidence(model, ["", NOTE], np.ones(3, int), np.arange(3), stock)


@pytest.mark.parametrize("model", [Spans(), Weights()])
def test_a_letterhead_is_passed_over_and_a_stock_heading_still_governs(model):
    found = [(quote.evidence, quote.flags) for quote in quotes(model)]
    assert found == [("Has gout.", []), ("Asthma in two.", ["family"]), ("", [])]


def test_spans_of_another_shape_are_refused():
    class Flat:
        def evidence(self, X, rows, labels):
            return rows

    with pytest.raises(InputError, match="a start and an end"):
        quotes(Flat())
