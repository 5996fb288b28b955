"""A row of a narrow matrix held in vector registers, for numba kernels.

numba vectorises long loops, but a row of 8 to 80 numbers is too short for that to pay. Here the
width is part of the type, so a whole row is one LLVM vector on any processor. A kernel learns the
width from the length of a tuple (see `blocks_of`), which lets numba cache a version for each.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

BLOCK = 8

intrinsic: Any = extending.intrinsic  # its stubs keep the typing context, which callers omit


def padded(width: int) -> int:
    """The least multiple of the block size that holds this many columns."""
    return -(-width // BLOCK) * BLOCK


def blocks_of(width: int) -> tuple[int, ...]:
    """The token that tells a kernel the width of its rows."""
    return (0,) * (width // BLOCK)


class _Row(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Row({dtype}, {width})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        element = manager.lookup(row.dtype).get_value_type()
        super().__init__(manager, row, ir.VectorType(element, row.width))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, row: _Row) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    number = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = builder.gep(matrix.data, [builder.mul(number, number.type(row.width))])
    return builder.bitcast(start, context.get_value_type(row).as_pointer())


@intrinsic
def zeros(_: Any, matrix: Any, blocks: Any) -> Any:
    """A row of zeros of the matrix's type."""
    row = _Row(matrix.dtype, BLOCK * len(blocks))
    return row(matrix, blocks), lambda context, *_: context.get_value_type(row)(None)


@intrinsic
def load(_: Any, matrix: Any, number: Any, blocks: Any) -> Any:
    """``matrix[number]``, of a C-contiguous matrix exactly as wide as the blocks."""
    row = _Row(matrix.dtype, BLOCK * len(blocks))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, row), align=1)

    return row(matrix, number, blocks), generate


@intrinsic
def store(_: Any, matrix: Any, number: Any, row: Any) -> Any:
    """``matrix[number] = row``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, row), align=1)

    return types.void(matrix, number, row), generate


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    """``left * right``, element by element."""
    return left(left, right), lambda context, builder, _, arguments: builder.fmul(*arguments)


@intrinsic
def add_scaled(_: Any, total: Any, factor: Any, row: Any) -> Any:
    """``total + factor * row`` for a scalar factor, fused where the processor can."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = context.cast(builder, arguments[1], factor, row.dtype)
        vector = arguments[0].type
        first = builder.insert_element(vector(None), scalar, cgutils.int32_t(0))
        spread = builder.shuffle_vector(
            first, first, ir.VectorType(cgutils.int32_t, row.width)(None)
        )
        product = builder.fmul(spread, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, factor, row), generate
