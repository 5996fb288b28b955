"""How finely scores are kept. Metrics are computed from the scores as they are kept."""

import numpy as np

# A task of more documents × labels than this keeps compact scores.
COMPACT_ABOVE = 50_000_000
_KEPT_BITS = np.uint32(0xFFFFFF00)


def is_large(documents: int, labels: int) -> bool:
    """Whether a task of this size keeps compact scores, and not float64."""
    return documents * labels > COMPACT_ABOVE


def compact(scores: np.ndarray) -> np.ndarray:
    """`scores` as float32 with 16 significant bits, or nearly five digits. The rest packs away."""
    return (np.ascontiguousarray(scores, np.float32).view(np.uint32) & _KEPT_BITS).view(np.float32)
