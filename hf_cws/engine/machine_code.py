"""Load kernels as machine code, compiling those that no cache holds.

Numba's own cache would do, but importing Numba to read it doubles both start-up time and memory.
"""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding as llvm

from ..locks import fork_safe_lock
from . import kernel_cache
from .kernel_sources import SYMBOL
from .layout import CACHE_LINE

# One build serves the whole process, because a model's weights are laid out for its lanes.
TARGET = kernel_cache.best_target()
LANES = TARGET.lanes

_ONE_ARGUMENT = 8  # METH_O
# All our use of LLVM and Numba is under this lock, so a fork finds their locks free too.
_lock = fork_safe_lock()
_object_code: dict[str, bytes] = {}
_loaded: dict[str, int] = {}


def address_of(array: np.ndarray) -> int:
    return array.ctypes.data


def aligned_zeros(shape: tuple[int, ...], kind: Any) -> np.ndarray:
    """An array that starts on a cache line."""
    size = int(np.prod(shape)) * np.dtype(kind).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-address_of(memory) % CACHE_LINE :][:size].view(kind).reshape(shape)


@cache
def _say_why_it_waits() -> None:
    with suppress(AttributeError, ValueError, OSError):  # Servers replace or close stderr.
        if sys.stderr.isatty():
            print("hf_cws is compiling its engine; `hf-cws compile` does that ahead of time.", file=sys.stderr)


def _compile(names: list[str]) -> dict[str, list[bytes]]:
    from .compiler import compile_kernels

    _say_why_it_waits()
    try:
        return compile_kernels(names, [TARGET])
    except OSError:  # An embedded Python, as in uWSGI, has no interpreter to start.
        from .kernels.compiling import object_codes

        return {name: object_codes(name, [TARGET]) for name in names}


def prepare_kernels(*names: str) -> None:
    """Compile side by side those that are not cached, which is quicker than each on its first use."""
    with _lock:
        folders = kernel_cache.cache_folders()
        for name in names:
            if name not in _object_code and (code := kernel_cache.read(TARGET, name, folders)):
                _object_code[name] = code
        if missing := [name for name in names if name not in _object_code]:
            for name, (code,) in _compile(missing).items():
                _object_code[name] = code
                with suppress(OSError):  # With nowhere to write, each process compiles for itself.
                    kernel_cache.write(TARGET, name, code, folders[-1])


@cache
def kernel_address(name: str) -> int:
    """The address of "module.function" in `kernels`, a C function of 64-bit integers."""
    with _lock:
        if name not in _loaded:
            prepare_kernels(name)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), TARGET.machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code[name]))
            engine.finalize_object()
            _loaded[name] = engine.get_function_address(SYMBOL)
            engine.detach()  # Never freed, so that threads may still run its code while Python exits.
        return _loaded[name]


def call_kernel(name: str, *arguments: int) -> int:
    """Other threads run meanwhile."""
    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + len(arguments)))(kernel_address(name))(*arguments)


class _MethodDefinition(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


@cache
def _definition(name: str) -> _MethodDefinition:
    definition = _MethodDefinition(name.encode(), kernel_address(name), _ONE_ARGUMENT, None)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))  # It must outlive every function made from it.
    return definition


def builtin(name: str, state: object) -> Callable[[Any], Any]:
    """A built-in function that calls `kernel(id(state), id(argument))`, which returns a new object."""
    create = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    return create(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.addressof(_definition(name)), state, None)
