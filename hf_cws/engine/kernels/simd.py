"""Vector operations in plain LLVM, which picks the instructions: VNNI, AVX2, SSE2 or NEON."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ..layout import WIDTH_STEP
from ..machine_code import LANES

_INT16, _INT32 = ir.IntType(16), ir.IntType(32)


class Vector(types.Type):
    def __init__(self, bits: int, lanes: int) -> None:
        self.bits, self.lanes = bits, lanes
        super().__init__(f"int{bits}x{lanes}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


_SUMS, _PAIRS, _CHUNK = Vector(32, LANES), Vector(16, 2 * LANES), Vector(16, WIDTH_STEP)


def _at(builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(lanes))(lanes))


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT32(0))
    return _pick(builder, single, [0] * lanes)


def _limit(builder: Any, vector: Any, comparison: str, limit: Any) -> Any:
    limits = _repeat(builder, builder.trunc(limit, vector.type.element), vector.type.count)
    return builder.select(builder.icmp_signed(comparison, vector, limits), limits, vector)


def _as_mask(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))


def _loader(vector: Vector) -> Any:
    @intrinsic
    def load(typing_context: Any, pointer: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_at(builder, args[0], args[1], vector.llvm), align=1)

        return vector(pointer, types.int64), generate

    return load


load_weights, load_chunk, load_sums, load_16_bytes = map(_loader, (_PAIRS, _CHUNK, _SUMS, Vector(8, 16)))


@intrinsic
def store(typing_context: Any, pointer: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _at(builder, args[0], args[1], vector.llvm), align=1)

    return types.void(pointer, types.int64, vector), generate


@intrinsic
def add(typing_context: Any, first: Any, second: Any) -> Any:
    return first(first, second), lambda context, builder, signature, args: builder.add(*args)


@intrinsic
def add_saturating(typing_context: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(first.llvm, [first.llvm] * 2), f"llvm.sadd.sat.v{first.lanes}i{first.bits}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return first(first, second), generate


@intrinsic
def at_least(typing_context: Any, vector: Any, lowest: Any) -> Any:
    return vector(vector, types.int64), lambda context, builder, signature, args: _limit(builder, args[0], "<", args[1])


@intrinsic
def at_most(typing_context: Any, vector: Any, highest: Any) -> Any:
    return vector(vector, types.int64), lambda context, builder, signature, args: _limit(builder, args[0], ">", args[1])


@intrinsic
def nonzero_pairs(typing_context: Any, chunk: Any) -> Any:
    """A mask with a bit for each pair of neighbouring int16s that are not both 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = builder.bitcast(args[0], ir.VectorType(_INT32, chunk.lanes // 2))
        return _as_mask(builder, builder.icmp_signed("!=", pairs, pairs.type(None)))

    return types.int64(chunk), generate


@intrinsic
def exceeding(typing_context: Any, sums: Any, limit: Any) -> Any:
    """A mask with a bit for each sum that is above `limit`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_mask(
            builder, builder.icmp_signed(">", args[0], _repeat(builder, builder.trunc(args[1], _INT32), LANES))
        )

    return types.int64(sums, types.int64), generate


@intrinsic
def lowest_bit(typing_context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def repeat_pair(typing_context: Any, pointer: Any, index: Any) -> Any:
    """Two neighbouring int16s, once for each output."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = builder.load(_at(builder, args[0], args[1], _INT32), align=2)
        return builder.bitcast(_repeat(builder, pair, LANES), _PAIRS.llvm)

    return _PAIRS(pointer, types.int64), generate


@intrinsic
def multiply_pairs(typing_context: Any, first: Any, second: Any) -> Any:
    """Multiply int16s and add neighbouring products into int32s: x86's pmaddwd."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        products = builder.mul(*(builder.sext(vector, ir.VectorType(_INT32, first.lanes)) for vector in args))
        return builder.add(*(_pick(builder, products, list(range(start, first.lanes, 2))) for start in (0, 1)))

    return Vector(32, first.lanes // 2)(first, second), generate


@intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.add.v{vector.lanes}i32"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT32, [vector.llvm]), name)
        return builder.call(function, args)

    return types.int32(vector), generate


@intrinsic
def rescale(typing_context: Any, sums: Any, scales: Any) -> Any:
    """`sums * scales` as the nearest int16, saturating. `scales` are float32s, loaded as if they were sums."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), LANES)
        exact = builder.fmul(builder.sitofp(args[0], floats), builder.bitcast(args[1], floats))
        kind, name = ir.FunctionType(sums.llvm, [floats]), f"llvm.lrint.v{LANES}i32.v{LANES}f32"
        values = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [exact])
        for comparison, limit in (("<", -(2**15)), (">", 2**15 - 1)):
            values = _limit(builder, values, comparison, ir.IntType(64)(limit))
        return builder.trunc(values, ir.VectorType(_INT16, LANES))

    return Vector(16, LANES)(sums, scales), generate
