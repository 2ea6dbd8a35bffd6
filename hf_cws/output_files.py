"""Write files that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .models.text_files import COMPRESSORS


@contextmanager
def write_atomically(file: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a binary file that appears whole or not at all, compressed if its suffix says so."""
    given = Path(file).expanduser()
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        with given.open("wb") as stream:
            yield stream
        return
    path = given.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {file}: the folder {path.parent} does not exist.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with COMPRESSORS.get(path.suffix.lower(), open)(partial, "wb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
