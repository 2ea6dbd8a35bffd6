"""Compiled kernels on disk: a folder for each target, and a file for each kernel and state of its sources."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import llvmlite
from llvmlite import binding as llvm

from ..locating import cache_folder
from ..output_files import write_atomically
from .kernel_sources import entry_points, source_digest
from .targets import PORTABLE, Target, this_processor

_CHECKSUM_BYTES = 32


def cache_folders() -> list[Path]:
    """The environment's own folder, which all its users share, and then this user's; or only HF_CWS_CACHE."""
    shared = [] if os.environ.get("HF_CWS_CACHE") else [Path(sys.prefix, "share", "hf_cws")]
    return [folder / "kernels" for folder in (*shared, cache_folder())]


def writable_folder() -> Path:
    """The first of `cache_folders` that takes a file."""
    for folder in cache_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    raise OSError(f"Cannot write to {' or '.join(map(str, cache_folders()))}; set HF_CWS_CACHE to another folder.")


def _build_name(target: Target) -> str:
    python = sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    facts = repr((target, llvm.get_process_triple(), llvmlite.__version__, python))
    return f"{target.name}-{hashlib.sha256(facts.encode()).hexdigest()[:16]}"


def _file_name(kernel: str) -> str:
    return f"{kernel}-{source_digest(kernel)}"


def read(target: Target, kernel: str, folders: Iterable[Path]) -> bytes | None:
    """The object code, unless it is missing or damaged."""
    for folder in folders:
        with suppress(OSError):
            stored = (folder / _build_name(target) / _file_name(kernel)).read_bytes()
            if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
                return stored[_CHECKSUM_BYTES:]
    return None


def write(target: Target, kernel: str, code: bytes, folder: Path) -> None:
    (build := folder / _build_name(target)).mkdir(parents=True, exist_ok=True)
    with write_atomically(build / _file_name(kernel)) as file:
        file.write(hashlib.sha256(code).digest() + code)


def _is_complete(target: Target) -> bool:
    files = set()
    for folder in cache_folders():
        with suppress(OSError):
            files.update(os.listdir(folder / _build_name(target)))  # noqa: PTH208 (only names are needed)
    return bool(files) and all(_file_name(kernel) in files for kernel in entry_points())


def best_target() -> Target:
    """The best complete build that this processor can run, or else its own, to be compiled as it is needed."""
    native = this_processor()
    portable = next((target for target in PORTABLE if native.can_run(target) and _is_complete(target)), None)
    return native if portable is None or _is_complete(native) else portable
