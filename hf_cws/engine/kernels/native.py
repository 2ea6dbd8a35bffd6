"""Pointers, records and C calls for compiled code."""

from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..layout import JOB, LAYER, MODEL, OUTPUT, TABLE, WORD_TAGGER

Pointer = Any
Record = Any


def _cast_to(target: Any) -> Any:
    @intrinsic
    def cast(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(target))

        return target(types.int64), generate

    return cast


uint8s, uint16s, uint32s, int16s, int32s, int64s, float32s = (
    _cast_to(types.CPointer(getattr(types, name)))
    for name in ("uint8", "uint16", "uint32", "int16", "int32", "int64", "float32")
)
layer_at, model_at, word_tagger_at, job_at, output_at, table_at = (
    _cast_to(numba.from_dtype(record)) for record in (LAYER, MODEL, WORD_TAGGER, JOB, OUTPUT, TABLE)
)


@intrinsic
def as_int64s(typing_context: Any, pointer: Any) -> Any:
    target = types.CPointer(types.int64)
    return target(pointer), lambda context, builder, _, args: builder.bitcast(args[0], context.get_value_type(target))


@intrinsic
def wide(typing_context: Any, value: Any) -> Any:
    """As int64. Numba would compile a function again for each narrower type, and makes floats of mixed signs."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, args[0], value, types.int64)

    return types.int64(value), generate


@intrinsic
def advance(typing_context: Any, pointer: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.int64), generate


@intrinsic
def exchange(typing_context: Any, pointer: Any, value: Any) -> Any:
    """Store an int64 and return the one that was there, in one step that no other thread can interrupt."""
    return types.int64(pointer, types.int64), lambda _, builder, __, args: builder.atomic_rmw("xchg", *args, "acq_rel")


@intrinsic
def call(typing_context: Any, address: Any, arguments: Any) -> Any:
    """Call a stage by its address, with a tuple of integers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integer = ir.IntType(64)
        function = builder.inttoptr(args[0], ir.FunctionType(integer, [integer] * len(arguments)).as_pointer())
        return builder.call(function, cgutils.unpack_tuple(builder, args[1]))

    return types.int64(types.int64, types.UniTuple(types.int64, len(arguments))), generate


@intrinsic
def prefetch(typing_context: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # Read, keep close, data.
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(args[0], cgutils.voidptr_t), *flags])

    return types.void(pointer), generate


def c_function(name: str, argument_count: int, result: Any = types.int64) -> Any:
    """A function of Python's C API, with every pointer as an integer."""
    return types.ExternalFunction(name, result(*[types.int64] * argument_count))


# These need no GIL.
allocate = c_function("PyMem_RawMalloc", 1)
reallocate = c_function("PyMem_RawRealloc", 2)
release = c_function("PyMem_RawFree", 1, types.void)
release_gil = c_function("PyEval_SaveThread", 0)
take_gil = c_function("PyEval_RestoreThread", 1, types.void)
