"""Eight floats at once, as a numba type that LLVM maps onto any processor's vector registers.

Lists are too short for automatic vectorisation to pay, and numba has no vector exp or log: the
same kernels in plain numba measured 3.1 times slower.
Lanes take + - * / with each other and with numbers. These functions work in compiled code only.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.polynomial import Polynomial

WIDTH = 8

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)
_FUSE = ("contract",)
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _all(value: float, kind: Any = _FLOATS) -> Any:
    return ir.Constant(kind, [value] * WIDTH)


def _widened(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    def widen(value: Any, kind: Any) -> Any:
        if kind == _LANES:
            return value
        number = context.cast(builder, value, kind, types.float64)
        first = builder.insert_element(_all(0), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _all(0, _INDICES))

    return list(map(widen, values, signature.args))


def _define_operator(operation: Any, instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _widened(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=_FUSE)

    type_callable(operation)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
    for kinds in (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES):
        lower_builtin(operation, *kinds)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _function(result: Any) -> Callable[[Any], Any]:
    """Turns build(builder, x) or build(builder, x, y) into a function of lanes or numbers."""

    def define(build: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, *_widened(context, builder, signature, values))

        if build.__code__.co_argcount == 2:
            return intrinsic(lambda _, x: (result(x), lower))
        return intrinsic(lambda _, x, y: (result(x, y), lower))

    return define


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(row.data, [values[1]]), _FLOATS.as_pointer())


@_intrinsic
def load(_: Any, row: Any, start: Any) -> Any:
    """row[start : start + WIDTH], unchecked, from a contiguous row."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(types.float64[::1], types.intp), lower


@_intrinsic
def store(_: Any, row: Any, start: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(types.float64[::1], types.intp, _LANES), lower


@_intrinsic
def onward(_: Any, start: Any) -> Any:
    """start + WIDTH. LLVM cannot see through this, so it does not unroll loops of a few turns,
    which would make them slower to compile and to run.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = builder.add(values[0], values[0].type(WIDTH))
        return builder.asm(ir.FunctionType(moved.type, [moved.type]), "", "=r,0", [moved], False)

    return types.intp(types.intp), lower


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _fold(builder: Any, x: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for distance in (4, 2, 1):
        partners = ir.Constant(_INDICES, [lane ^ distance for lane in range(WIDTH)])
        x = combine(x, builder.shuffle_vector(x, x, partners))
    return builder.extract_element(x, ir.IntType(32)(0))


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Estrin's scheme, whose products do not wait for each other as Horner's do."""
    terms = [_all(coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        pairs = [
            builder.fadd(low, builder.fmul(high, x, flags=_FUSE), flags=_FUSE)
            for low, high in zip(terms[::2], terms[1::2], strict=False)
        ]
        terms, x = pairs + terms[2 * len(pairs) :], builder.fmul(x, x)
    return terms[0]


def _shortened(series: list[float], low: float, high: float, terms: int) -> list[float]:
    """Fewer terms that do as well between two bounds (Chebyshev economisation)."""
    kept = Polynomial(series).convert([low, high], np.polynomial.Chebyshev).truncate(terms)
    return list(map(float, kept.convert(kind=Polynomial).coef))


fill = _function(_LANES)(lambda builder, x: x)
maximum = _function(_LANES)(_larger)
total = _function(types.float64)(lambda builder, x: _fold(builder, x, builder.fadd))
largest = _function(types.float64)(
    lambda builder, x: _fold(builder, x, lambda a, b: _larger(builder, a, b))
)


@_function(_LANES)
def exp(builder: Any, x: Any) -> Any:
    """To about 1e-14, with x held within ±700 so that sums stay finite."""
    x = _larger(builder, x, _all(-700))
    x = builder.select(builder.fcmp_ordered("<", x, _all(700)), x, _all(700))
    # Adding this rounds to a whole number of doublings, left in the low bits as an exponent.
    rounder = 1.5 * 2**52 + 1023
    rounded = _polynomial(builder, x, [rounder, 1 / math.log(2)])
    doublings = builder.fsub(rounded, _all(rounder))
    rest = builder.fsub(x, builder.fmul(doublings, _all(math.log(2)), flags=_FUSE), flags=_FUSE)
    scale = builder.shl(builder.bitcast(rounded, _BITS), _all(52, _BITS))
    series = _shortened([1 / math.factorial(n) for n in range(14)], -0.3466, 0.3466, 10)
    return builder.fmul(_polynomial(builder, rest, series), builder.bitcast(scale, _FLOATS))


@_function(_LANES)
def log(builder: Any, x: Any) -> Any:
    """To about 1e-14, for positive finite x."""
    # x is 2^whole times a number near one. This shift makes the exponent's bits round up at √2.
    half_root = builder.bitcast(_all(math.sqrt(0.5)), _BITS)
    bits = builder.add(builder.sub(builder.bitcast(x, _BITS), half_root), _all(1023 << 52, _BITS))
    near_one = builder.add(builder.and_(bits, _all(2**52 - 1, _BITS)), half_root)
    near_one = builder.bitcast(near_one, _FLOATS)
    exponent = builder.or_(builder.lshr(bits, _all(52, _BITS)), _all(1075 << 52, _BITS))
    whole = builder.fsub(builder.bitcast(exponent, _FLOATS), _all(2.0**52 + 1023))
    s = builder.fdiv(builder.fsub(near_one, _all(1)), builder.fadd(near_one, _all(1)))
    terms = _shortened([2 / (2 * n + 1) for n in range(12)], 0, 0.02944, 6)
    series = _polynomial(builder, builder.fmul(s, s), terms)
    return builder.fadd(
        builder.fmul(whole, _all(math.log(2))), builder.fmul(s, series, flags=_FUSE), flags=_FUSE
    )
