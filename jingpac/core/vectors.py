"""Fast floating-point steps whose order of operations is fixed.

numba's `fastmath` would do the same work, but lets a freshly compiled kernel round differently from one that
comes from the cache, and one seed would then give two models.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from jingpac.core.kernel import kernel

Floats = NDArray[np.floating[Any]]

LANES = 16


def _fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    scalar = getattr(a.type, "element", a.type)
    name = ("" if scalar is a.type else f"v{a.type.count}") + scalar.intrinsic_name
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(a.type, [a.type] * 3), f"llvm.fmuladd.{name}"
    )
    return builder.call(function, [a, b, c])


def _multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in one instruction, in the type of `c`."""
    return c(c, c, c), lambda context, builder, signature, arguments: _fused(builder, *arguments)


def _dot_of_blocks(typing_context: Any, a: Any, b: Any, n_blocks: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_value_type(a.dtype), LANES)
        starts = [
            builder.bitcast(context.make_array(kind)(context, builder, value).data, vector.as_pointer())
            for kind, value in zip(signature.args[:2], arguments, strict=False)
        ]
        sums = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, arguments[2]) as loop:
            x, y = (builder.load(builder.gep(start, [loop.index]), align=a.dtype.bitwidth // 8) for start in starts)
            builder.store(_fused(builder, x, y, builder.load(sums)), sums)
        total = builder.load(sums)
        while (half := total.type.count // 2) >= 1:
            masks = (ir.Constant(ir.VectorType(ir.IntType(32), half), list(range(at, at + half))) for at in (0, half))
            total = builder.fadd(*(builder.shuffle_vector(total, total, mask) for mask in masks))
        return builder.extract_element(total, ir.IntType(32)(0))

    return (a.dtype(a, b, n_blocks), generate) if a.dtype == b.dtype and a.layout == b.layout == "C" else None


multiply_add: Any = intrinsic(_multiply_add)
dot_of_blocks: Any = intrinsic(_dot_of_blocks)


@kernel
def dot(a: Floats, b: Floats) -> Any:
    total = dot_of_blocks(a, b, len(a) // LANES)
    for i in range(len(a) // LANES * LANES, len(a)):
        total = multiply_add(a[i], b[i], total)
    return total


@kernel
def add_multiple(factor: Any, values: Floats, total: Floats) -> None:
    for i in range(len(total)):
        total[i] = multiply_add(factor, values[i], total[i])


@kernel
def copy_into(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]
