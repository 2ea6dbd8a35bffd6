"""Compile kernels: to LLVM's language with Numba, and from there to object code."""

import ctypes
import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import codegen
from numba.extending import overload, register_jitable

from ...models import text_hash_table, text_rules, text_user_matching
from ..kernel_sources import SYMBOL
from ..targets import Target
from .native import advance, prefetch

# Kernels hold raw pointers only, so they need no reference counting, and nothing in them raises.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_C_LIBRARY = {"exp", "expf", "log", "logf", "memcmp", "memcpy", "memmove", "memset"}
# Numba's functions return a status, and give their result and exception through pointers.
_ENTRY = """
define i64 @{symbol}({parameters}) {{
  %result = alloca i64
  %exception = alloca ptr
  %status = call i32 @"{function}"(ptr %result, ptr %exception, {parameters})
  %returned = icmp eq i32 %status, 0
  br i1 %returned, label %return, label %raised
return:
  %value = load i64, ptr %result
  ret i64 %value
raised:
  call void @llvm.trap()
  unreachable
}}
"""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call this function."""
    return register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)


def inlined_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is copied into each caller, where sizes that are constants unroll its loops."""
    return register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function)


for _module in (text_hash_table, text_rules, text_user_matching):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__ and _function is not text_hash_table.expect_key:
            kernel(_function)


@overload(text_hash_table.expect_key, jit_options=_OPTIONS, strict=False)
def _prefetch_slot(table: Any, bits: Any, key: Any) -> Any:
    return lambda table, bits, key: prefetch(advance(table, 2 * text_hash_table.home_slot(bits, key)))


def stop_numba_at_llvm() -> None:
    """Keep Numba from optimising and assembling every function, and again in each caller: half of its time.

    Nothing that it compiles in this process can be run afterwards.
    """
    library = codegen.JITCodeLibrary
    library._optimize_functions = library._optimize_final_module = lambda *_: None
    library._finalize_final_module = lambda self: setattr(self, "_finalized", True)
    library.get_pointer_to_function = lambda self, _: self._ensure_finalized() or 0
    codegen.JITCPUCodegen.set_env = lambda *_: None


def keep_llvm_from_branching() -> None:
    """Our loops are short and our conditions are coin tosses, so a branch that LLVM adds is often mispredicted.

    This holds for all that the process compiles afterwards.
    """
    llvm.set_option("", "-unroll-runtime=false")
    if llvm.get_process_triple().startswith("x86_64"):
        llvm.set_option("", "-x86-cmov-converter=false")


def to_llvm(function: Callable[..., int]) -> str:
    """A module that exports `function` as a C function of 64-bit integers."""
    arguments = (numba.int64,) * len(inspect.signature(function).parameters)
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
    compiled = numba.njit(numba.int64(*arguments), **options)(function).overloads[arguments]
    parameters = ", ".join(f"i64 %argument{index}" for index in range(len(arguments)))
    entry = _ENTRY.format(symbol=SYMBOL, function=compiled.fndesc.llvm_func_name, parameters=parameters)
    # A hash needs products that wrap around, which Numba promises LLVM that they never do.
    return compiled.library.get_llvm_str().replace(" mul nsw ", " mul ") + entry


def _is_foreign(symbol: Any) -> bool:
    """Whether only this process, with Numba in it, could supply the symbol."""
    if not symbol.is_declaration or symbol.name.startswith("llvm.") or symbol.name in _C_LIBRARY:
        return False
    return not (symbol.name.lstrip("_").startswith("Py") and hasattr(ctypes.pythonapi, symbol.name))


def optimised(source: str, machine: Any) -> Any:
    """The module for a target machine. It is refused unless it can run in any Python process."""
    module = llvm.parse_assembly(source)
    module.data_layout = str(machine.target_data)
    foreign = [each.name for each in module.global_variables if each.name.startswith("numba.dynamic.globals")]
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != SYMBOL:
            symbol.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    if foreign := foreign + [each.name for each in (*module.functions, *module.global_variables) if _is_foreign(each)]:
        raise RuntimeError(f"A kernel runs without Numba, so it cannot use {', '.join(foreign)}.")
    return module


def object_codes(name: str, targets: Sequence[Target]) -> list[bytes]:
    """The kernel "module.function", for each target."""
    module, _, function = name.partition(".")
    source = to_llvm(getattr(import_module(f".{module}", __package__), function))
    return [machine.emit_object(optimised(source, machine)) for machine in map(Target.machine, targets)]
