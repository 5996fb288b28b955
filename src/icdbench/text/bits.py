"""Single processor instructions on a uint64, for use inside compiled code."""

from typing import Any

from numba import boolean, int64
from numba.extending import intrinsic


def _popcount(_typing_context: Any, bits: Any) -> Any:
    """The number of bits that are set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return int64(bits), generate


def _trailing_zeros(_typing_context: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set, or 64 if none is."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zero_is_undefined = context.get_constant(boolean, False)
        return builder.cttz(arguments[0], zero_is_undefined)

    return bits(bits), generate


# Typed as Any, since numba's stubs count the typing context among an intrinsic's arguments.
popcount: Any = intrinsic(_popcount)
trailing_zeros: Any = intrinsic(_trailing_zeros)
