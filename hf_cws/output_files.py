"""Write files that appear whole or not at all."""

import gzip
import os
import shutil
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .models.text_files import COMPRESSORS, unknown_container

_GZIP_LEVEL = 6  # That of the gzip command. Python's 9 is several times slower.


def _open_descriptor(path: Path) -> int | None:
    """The number of the open stream that `path` stands for, such as 1 for /dev/stdout."""
    if not path.exists():
        return None
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve() and link.is_symlink():
        link = link.parent / link.readlink()
    if link.parent.resolve() == Path("/dev/fd").resolve() and link.name.isdecimal():
        return int(link.name)
    for number in (1, 2):  # As in `-o log 2>> log`.
        with suppress(OSError):
            if path.is_file() and os.path.samestat(path.stat(), os.fstat(number)):
                return number
    return None


@contextmanager
def _open_target(given: Path) -> Iterator[IO[bytes]]:
    # Opening it anew would empty the file that the shell has opened for appending.
    if (descriptor := _open_descriptor(given)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
        return
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        with given.open("wb") as stream:
            yield stream
        return
    path = given.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {given}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise PermissionError(f"Cannot write {given}: it or its folder is read-only.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def write_atomically(file: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a binary file that appears whole or not at all, compressed if its suffix says so."""
    path = Path(file).expanduser()
    if os.fspath(file).endswith(("/", os.sep)):
        raise IsADirectoryError(f"Cannot write {file}: that names a folder; name a file.")
    if suffix := unknown_container(path):
        raise ValueError(f"Cannot write {suffix} files; name plain text, or a .gz, .bz2, .xz or .zip.")
    with ExitStack() as stack:
        stream: Any = stack.enter_context(_open_target(path))
        if (suffix := path.suffix.lower()) == ".gz":
            stream = stack.enter_context(gzip.GzipFile(path.stem, "wb", _GZIP_LEVEL, stream))
        elif suffix == ".zip":
            member = zipfile.ZipInfo(path.stem, time.localtime()[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            archive = stack.enter_context(zipfile.ZipFile(stream, "w"))
            stream = stack.enter_context(archive.open(member, "w", force_zip64=True))
        elif suffix in COMPRESSORS:
            stream = stack.enter_context(COMPRESSORS[suffix](stream, "wb"))
        yield stream
