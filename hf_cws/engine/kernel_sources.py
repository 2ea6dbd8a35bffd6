"""What each kernel is compiled from, read without importing Numba."""

import hashlib
import inspect
import re
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

KERNELS = f"{__package__}.kernels"
_PACKAGE_PARENT = Path(__file__).parents[2]
# Parsing the files whole would add a tenth to every start.
_RELATIVE_IMPORT = re.compile(r"^from (\.[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_NAME = re.compile(r"(\w+)(?: as \w+)?")


@cache
def _source(module: str) -> str:
    return _PACKAGE_PARENT.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8")


@cache
def _imports(module: str) -> tuple[set[str], set[str]]:
    """The modules that this one takes code from, and the constants that it takes from any others."""
    modules, constants = set(), set()
    for relative, listed in _RELATIVE_IMPORT.findall(_source(module)):
        origin, names = resolve_name(relative, module.rpartition(".")[0]), _NAME.findall(re.sub("#.*", "", listed))
        if origin.startswith(KERNELS):
            modules |= {f"{origin}.{name}" for name in names} if origin == KERNELS else {origin}
            continue
        for name in names:
            value = getattr(import_module(origin), name, None)
            if value is None:
                modules.add(f"{origin}.{name}")
            elif inspect.ismodule(value) or inspect.isfunction(value):
                modules.add(value.__name__ if inspect.ismodule(value) else value.__module__)
            elif not callable(value):
                constants.add(f"{name}={sorted(value) if isinstance(value, set | frozenset) else value!r}")
    return modules, constants


def compiled_modules(kernel_module: str) -> list[str]:
    """Every module whose code can end up in a kernel of `kernel_module`, such as "spans"."""
    found = [f"{KERNELS}.{kernel_module}"]
    for module in found:
        found += _imports(module)[0].difference(found)
    return sorted(found)


@cache
def source_digest(kernel_module: str) -> str:
    """Changes when, and only when, a compiled file or a constant that it imports does."""
    parts = [(_source(module), sorted(_imports(module)[1])) for module in compiled_modules(kernel_module)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
