"""Single processor instructions on a uint64, for use inside compiled code."""

from typing import Any

from numba import int64
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic


def _popcount(context: Any, bits: Any) -> Any:
    return int64(bits), lambda _context, builder, _signature, args: builder.ctpop(args[0])


# Typed as Any, since numba's stubs count the typing context among an intrinsic's arguments.
popcount: Any = intrinsic(_popcount)
trailing_zeros: Any = numbers.trailing_zeros
