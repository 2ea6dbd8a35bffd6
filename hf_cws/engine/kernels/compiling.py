"""Compile kernels to LLVM's language with Numba."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import overload, register_jitable

from ...models import text_hash_table, text_rules, text_user_words
from .native import advance, prefetch

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels hold raw pointers only, so they need no reference counting, and nothing in them raises.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_EXCEPTION_HELPER = re.compile(r"^declare (.*@(?:numba|NRT)_.*)$", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Let compiled code call this function."""
    return register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)


for _module in (text_hash_table, text_rules, text_user_words):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__ and _function is not text_hash_table.expect_key:
            kernel(_function)


@overload(text_hash_table.expect_key, jit_options=_OPTIONS, strict=False)
def _prefetch_slot(table: Any, bits: Any, key: Any) -> Any:
    return lambda table, bits, key: prefetch(advance(table, 2 * text_hash_table.home_slot(bits, key)))


def to_llvm(function: Callable[..., int], symbol: str) -> str:
    """A module that exports `function` as a C function of 64-bit integers, and needs nothing of Numba."""
    signature = numba.int64(*[numba.int64] * len(inspect.signature(function).parameters))
    compiled = numba.cfunc(signature, **_OPTIONS)(function)
    source = compiled.inspect_llvm().replace(f"@{compiled.native_name}(", f"@{symbol}(")
    return _EXCEPTION_HELPER.sub(r"define internal \1 { unreachable }", source)
