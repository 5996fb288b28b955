import numpy as np
from numba import njit

from icdbench.text.bits import popcount, trailing_zeros


def test_bit_counts_agree_with_the_binary_digits():
    count = njit(lambda bits: (popcount(bits), trailing_zeros(bits)))
    for number in [0, 1, 12, 2**32, 2**63, 2**64 - 1, 2**64 - 2**40]:
        digits = f"{number:064b}"
        assert count(np.uint64(number)) == (digits.count("1"), 64 - len(digits.rstrip("0")))
