"""Compile kernels with Numba, and cache them on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from ..models import hash_table, rules, user_words

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels hold raw pointers only, so they need no reference counting, and nothing in them raises.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Let compiled code call this function."""
    return register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)  # type: ignore[no-any-return]


for _module in (hash_table, rules, user_words):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            kernel(_function)


@cache
def _source_digest() -> str:
    package = Path(__file__).parent.parent
    sources = sorted([*package.glob("engine/*.py"), *package.glob("models/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _compile(function: Any, compiler: Callable[..., Any], signature: Any, **options: Any) -> Any:
    # Numba names a cache file after the function and watches only its own file, not those of its callees.
    function.__qualname__ = f"{function.__name__}_{_source_digest()}"
    try:
        return compiler(signature, cache=True, **_OPTIONS, **options)(function)
    except (RuntimeError, OSError):  # No folder is writable.
        return compiler(signature, **_OPTIONS, **options)(function)


def _integers(function: Callable[..., Any]) -> list[Any]:
    return [numba.int64] * len(inspect.signature(function).parameters)


_stages: list[Any] = []  # Their machine code lives as long as they do.


@cache
def stage_address(function: Callable[..., int]) -> int:
    """The address of a compiled function of integers and addresses, for `native.call`."""
    _stages.append(stage := _compile(function, numba.cfunc, numba.int64(*_integers(function))))
    return int(stage.address)


@cache
def entry_point(function: Callable[..., Any], *, nogil: bool = False) -> Callable[..., Any]:
    """Compile a function of integers and addresses, to be called from Python with no type dispatch."""
    signature = tuple(_integers(function))
    _stages.append(dispatcher := _compile(function, numba.njit, signature, nogil=nogil, no_cfunc_wrapper=True))
    return dispatcher.get_overload(signature)  # type: ignore[no-any-return]
