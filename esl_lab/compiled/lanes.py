"""Vector instructions for kernels. LLVM maps them to whatever the processor has.

numba's automatic vectoriser does poorly on loops as short as a row of tag scores. Indices count items
from the start of a contiguous array, whatever its shape.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from esl_lab.compiled import plain_lanes
from esl_lab.compiled.kernels import IS_COMPILING, inlined

LANES, KEY_LANES = plain_lanes.LANES, plain_lanes.KEY_LANES

_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_KEY_VECTOR = ir.VectorType(ir.IntType(64), KEY_LANES)


def padded(n_values: int) -> int:
    """The width of a row of `n_values` scores, in whole vectors."""
    return -(-n_values // LANES) * LANES


@inlined
def three_vectors(lane: int, width: int) -> tuple[int, int, int]:
    """Where the next three vectors of a row start. Past the row's end, its last vector is repeated.

    A loop that keeps three sums at once need not wait for each addition before it starts the next.
    """
    return lane, min(lane + LANES, width - LANES), min(lane + 2 * LANES, width - LANES)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes("lanes")


def _instruction(definition: Callable[..., Any]) -> Any:
    """The instruction or, if nothing is compiled, its plain twin."""
    return intrinsic(definition) if IS_COMPILING else getattr(plain_lanes, definition.__name__)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, target: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), target.as_pointer())


def _broadcast(builder: Any, vector_type: Any, value: Any) -> Any:
    first = builder.insert_element(vector_type(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, vector_type.count)(None))


def _as_mask(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_instruction
def load(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _VECTOR), align=4)

    return _lanes(array, types.intp), generate


@_instruction
def store(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _VECTOR), align=4)

    return types.none(array, types.intp, _lanes), generate


@_instruction
def splat(typing_context: Any, value: Any) -> Any:
    return _lanes(types.float32), lambda _, builder, __, values: _broadcast(builder, _VECTOR, values[0])


@_instruction
def add(typing_context: Any, left: Any, right: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, vectors: builder.fadd(*vectors)


@_instruction
def multiply(typing_context: Any, left: Any, right: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, vectors: builder.fmul(*vectors)


@_instruction
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, vectors: _larger(builder, *vectors)


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """One value from all the lanes, combined in pairs."""
    for distance in (8, 4, 2, 1):
        swap = ir.VectorType(_INT32, LANES)([lane ^ distance for lane in range(LANES)])
        vector = combine(vector, builder.shuffle_vector(vector, vector, swap))
    return builder.extract_element(vector, _INT32(0))


@_instruction
def largest(typing_context: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _folded(builder, arguments[0], partial(_larger, builder))

    return types.float32(_lanes), generate


@_instruction
def total(typing_context: Any, vector: Any) -> Any:
    return types.float32(_lanes), lambda _, builder, __, vectors: _folded(builder, vectors[0], builder.fadd)


@_instruction
def at_least(typing_context: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left >= right`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_mask(builder, builder.fcmp_ordered(">=", *arguments))

    return types.int64(_lanes, _lanes), generate


@_instruction
def matching_keys(typing_context: Any, array: Any, index: Any, key: Any) -> Any:
    """A bit for each of the eight 64-bit words from `index` on that equals `key`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        keys = builder.load(_address(context, builder, signature, arguments, _KEY_VECTOR), align=8)
        wanted = _broadcast(builder, _KEY_VECTOR, arguments[2])
        return _as_mask(builder, builder.icmp_unsigned("==", keys, wanted))

    return types.int64(array, types.intp, types.uint64), generate


@_instruction
def add_keys(typing_context: Any, array: Any, target: Any, left: Any, right: Any) -> Any:
    """Write the sums of the eight keys from `left` on and the eight from `right` on, at `target`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, left, right = (
            _address(context, builder, signature, (arguments[0], index), _KEY_VECTOR)
            for index in arguments[1:]
        )
        builder.store(builder.add(builder.load(left, align=8), builder.load(right, align=8)), target, align=8)

    return types.none(array, types.intp, types.intp, types.intp), generate


@_instruction
def lowest_bit(typing_context: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, builder, __, masks: builder.cttz(masks[0], cgutils.false_bit)


@_instruction
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        declared = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
        read, keep_in_every_cache, data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, read, keep_in_every_cache, data])

    return types.none(array, types.intp), generate
