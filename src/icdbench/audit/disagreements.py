"""Where a model's scores and the record disagree, and which finding each such pair is."""

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.audit.record import Record
from icdbench.audit.worklist import MISSING, MORE_SPECIFIC, UNSUPPORTED
from icdbench.evaluation.suggestions import ranked_pairs
from icdbench.interpret.flags import MENTIONED


def disagreements(scores: np.ndarray, rows: np.ndarray, record: Record, most: int) -> pd.DataFrame:
    """The ``row``, ``label``, ``probability``, ``finding`` and ``doubt`` of the pairs to rank.

    A label that says less than a recorded code is never among them. Nor is a missing one that
    says more or less than a likelier label.

    Parameters
    ----------
    scores : ndarray of shape (documents, labels)
    rows : ndarray of int
        Which of the `record`'s documents those are.
    record : Record
    most : int
        No more missing codes than this are wanted.
    """
    scores = np.array(scores, np.float64)
    is_recorded = record.truth[rows].toarray()
    is_open = ~is_recorded & ~record.less_specific(rows).toarray()
    is_finer = is_open & record.more_specific(rows).toarray()
    notable = sparse.csr_array(scores * (scores >= MENTIONED))

    # The text that supports E11.22 supports a recorded E11.9 too.
    recorded = is_recorded.nonzero()
    support = scores[recorded] + record.with_more_specific(notable).toarray()[recorded]
    finer = (is_finer & (scores >= MENTIONED)).nonzero()
    tables = [
        _table(UNSUPPORTED, rows, recorded, np.minimum(support, 1)),
        _table(MORE_SPECIFIC, rows, finer, scores[finer]),
    ]

    is_open &= ~is_finer
    scores *= is_open | is_recorded
    # Twice as many as are wanted, since related labels take some away.
    pairs = ranked_pairs(scores, record.related, _nth_highest(scores[is_open], 2 * most))
    kept = is_open[pairs.rows, pairs.labels]
    tables.append(_table(MISSING, rows, (pairs.rows[kept], pairs.labels[kept]), pairs.scores[kept]))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(doubt=record.doubt[table["label"]])


def _table(
    finding: str, rows: np.ndarray, cells: tuple[np.ndarray, ...], probabilities: np.ndarray
) -> pd.DataFrame:
    columns = {"row": rows[cells[0]], "label": cells[1], "probability": probabilities}
    return pd.DataFrame(columns).assign(finding=finding)


def _nth_highest(values: np.ndarray, n: int) -> float:
    return float(np.partition(values, -n)[-n]) if len(values) > n else 0.0
