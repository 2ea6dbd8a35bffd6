"""Load kernels as machine code, compiling each once for this processor.

Numba's own cache would do, but importing Numba to read it doubles both start-up time and memory.
"""

import ctypes
import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding as llvm

from ..locating import cache_folder
from ..output_files import write_atomically
from .kernel_sources import source_digest

# Numba's own variables, so that its optimiser and our code generator have the same processor in mind.
CPU = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
FEATURES = os.environ.get("NUMBA_CPU_FEATURES", "" if CPU == "generic" else llvm.get_host_cpu_features().flatten())
# Outputs computed together. Four rows of sums must fit in the registers.
LANES = 32 if "+avx512bw" in FEATURES else 16

_SYMBOL = "hf_cws_kernel"
_CHECKSUM_BYTES = 32
_ONE_ARGUMENT = 8  # METH_O
_lock = threading.Lock()
_loaded: dict[str, int] = {}


def address_of(array: np.ndarray) -> int:
    return int(array.__array_interface__["data"][0])


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(CPU, FEATURES, jit=True)


@cache
def _build_id() -> str:
    target = f"{llvm.get_process_triple()} {CPU} {FEATURES} {llvmlite.__version__}"
    return hashlib.sha256(target.encode()).hexdigest()[:16]


def _compile(name: str) -> bytes:
    from .kernels.compiling import to_llvm

    module, _, function = name.partition(".")
    source = to_llvm(getattr(import_module(f".kernels.{module}", __package__), function), _SYMBOL)
    return _target_machine().emit_object(llvm.parse_assembly(source))


def _object_code(name: str) -> bytes:
    path = cache_folder() / "kernels" / _build_id() / f"{name}-{source_digest(name.partition('.')[0])}"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
            return stored[_CHECKSUM_BYTES:]
    code = _compile(name)
    with suppress(OSError):  # With nowhere to write, each process compiles for itself.
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as file:
            file.write(hashlib.sha256(code).digest() + code)
    return code


@cache
def kernel_address(name: str) -> int:
    """The address of "module.function" in `kernels`, a C function of 64-bit integers."""
    with _lock:
        if name not in _loaded:
            code = _object_code(name)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[name] = engine.get_function_address(_SYMBOL)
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
