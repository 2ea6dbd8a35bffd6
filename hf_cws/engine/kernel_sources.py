"""What each kernel is compiled from, read without importing Numba."""

import hashlib
import inspect
import re
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

KERNELS = f"{__package__}.kernels"
SYMBOL = "hf_cws_kernel"  # Of the one function in each object file.
_LOADER = f"{__package__}.machine_code"  # What kernels take from it belongs to the target, and not to their source.
_PACKAGE_PARENT = Path(__file__).parents[2]
# Parsing the files whole would add a tenth to every start.
_RELATIVE_IMPORT = re.compile(r"^from (\.[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_ENTRY_POINT = re.compile(r"^(@.*\n)?def ([a-z]\w*)\((?:\s*\w+: int,?)+\s*\)", re.MULTILINE)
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
        for name in names if origin != _LOADER else ():
            value = getattr(import_module(origin), name, None)
            if value is None:
                modules.add(f"{origin}.{name}")
            elif inspect.ismodule(value) or inspect.isfunction(value):
                modules.add(value.__name__ if inspect.ismodule(value) else value.__module__)
            elif not callable(value):
                constants.add(f"{name}={sorted(value) if isinstance(value, set | frozenset) else value!r}")
    return modules, constants


@cache
def entry_points() -> list[str]:
    """Every "module.function" that can be loaded: the public, undecorated functions that take only integers."""
    modules = sorted(path.stem for path in Path(__file__).with_name("kernels").glob("[a-z]*.py"))
    return [
        f"{module}.{function}"
        for module in modules
        for decorator, function in _ENTRY_POINT.findall(re.sub(" *#.*", "", _source(f"{KERNELS}.{module}")))
        if not decorator
    ]


def compiled_modules(kernel: str) -> list[str]:
    """Every module whose code can end up in a kernel."""
    found = [f"{KERNELS}.{kernel.partition('.')[0]}"]
    for module in found:
        found += _imports(module)[0].difference(found)
    return sorted(found)


@cache
def source_digest(kernel: str) -> str:
    """Changes when, and only when, a compiled file or a constant that it imports does."""
    parts = [(_source(module), sorted(_imports(module)[1])) for module in compiled_modules(kernel)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
