import pandas as pd

from icdbench import suggest
from icdbench.evaluation import suggestions
from icdbench.predict import blocks
from tests.audit.clinic import encounters


def test_workers_give_what_one_process_gives(last_year, monkeypatch):
    month = encounters(range(1000, 1030))
    alone = suggest(last_year.run, month, precision=0.9).rows
    monkeypatch.setattr(blocks, "BYTES_WORTH_SHARING", 0)
    monkeypatch.setattr(suggestions, "_ROWS_AT_ONCE", 7)
    pd.testing.assert_frame_equal(suggest(last_year.run, month, precision=0.9, jobs=2).rows, alone)
