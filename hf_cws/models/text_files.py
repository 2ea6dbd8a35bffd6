"""Read users' text files: one place for compression, encodings and line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

MAX_TEXT_LENGTH = 100_000_000
STDIN = "-"
_CHUNK_BYTES = 1 << 18  # What is made from a chunk stays in the cache.
_MARK = "\ufeff"

File = str | os.PathLike[str] | zipfile.Path
OnProgress = Callable[[int], object] | None


def check_text(text: object) -> None:
    if not isinstance(text, str):
        advice = (
            "several texts go to a batch method" if isinstance(text, list | tuple) else "convert or decode it first"
        )
        raise TypeError(f"A text must be a str, not {type(text).__name__}; {advice}.")
    if len(text) > MAX_TEXT_LENGTH:
        raise too_long()


def too_long() -> ValueError:
    return ValueError(f"A text may have at most {MAX_TEXT_LENGTH:,} characters; split it at line ends.")


def _open_only_member(archive_file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(archive_file)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(names) != 1:
        raise ValueError(f"{archive.filename} holds {len(names)} files; unpack it and name the one to read.")
    return archive.open(names[0])


COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DECOMPRESSORS = COMPRESSORS | {".zip": _open_only_member}
_OTHER_CONTAINERS = ".zst .lz4 .lzma .br .7z .rar .tar .tgz .xlsx .xls .docx .doc .pdf .epub .scel"


def as_path(file: File) -> Path | zipfile.Path:
    return file if isinstance(file, zipfile.Path) else Path(file).expanduser()


def plain_name(file: File) -> str:
    """The file's name without a compression suffix."""
    path = as_path(file)
    return path.stem if path.suffix.lower() in _DECOMPRESSORS else path.name


def unknown_container(file: File) -> str | None:
    """The suffix, if it names a format that is neither text nor compressed in a way that we know."""
    return next(filter(plain_name(file).lower().endswith, _OTHER_CONTAINERS.split()), None)


def display_name(file: File) -> str:
    return "standard input" if file == STDIN else str(file)


def _read_chunks(file: File, on_progress: OnProgress) -> Iterator[bytes]:
    """Whatever is ready, so that a pipe is answered line by line. The last chunk is empty."""
    if suffix := unknown_container(file):
        raise ValueError(f"Cannot read {suffix} files such as {file}; unpack it, or export it as text or CSV.")
    with ExitStack() as stack:
        stored: Any = sys.stdin.buffer if file == STDIN else stack.enter_context(as_path(file).open("rb"))
        decompress = None if file == STDIN else _DECOMPRESSORS.get(as_path(file).suffix.lower())
        try:
            binary: Any = stack.enter_context(decompress(stored)) if decompress else stored
            done, read = 0, binary.read if decompress else binary.read1
            while chunk := read(_CHUNK_BYTES):
                yield chunk
                if on_progress:
                    step = stored.tell() - done if decompress else len(chunk)
                    done += step
                    on_progress(step)
        except (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
            raise ValueError(f"{display_name(file)} is damaged or cut short: {error}") from None
    yield b""


def _is_chinese_utf8(chunk: bytes) -> bool:
    try:
        return not chunk.isascii() and max(codecs.utf_8_decode(chunk, "strict", False)[0], default="") >= "\u3000"
    except UnicodeError:
        return False


def read_text(
    file: File, encoding: str = "utf-8", on_progress: OnProgress = None, option: str = "--encoding"
) -> Iterator[str]:
    """Stream a file's text as it is, in pieces that end anywhere. Errors advise the command's `option`."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # Unlike `codecs`, it refuses the likes of "hex".
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}; try gb18030, big5 or utf-16.") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    is_in_doubt = not codecs.lookup(encoding).name.startswith("utf-8")
    for chunk in _read_chunks(file, on_progress):
        # GB18030 decodes much UTF-8 without an error, as nonsense. Real text in it is never valid UTF-8.
        if is_in_doubt and _is_chinese_utf8(chunk):
            raise ValueError(
                f"{display_name(file)} is UTF-8, not {encoding}; leave out {option} (encoding= in Python)."
            )
        is_in_doubt = is_in_doubt and chunk.isascii()
        try:
            yield decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            raise ValueError(
                f"{display_name(file)} is not {encoding} text ({getattr(error, 'reason', error)}); name its "
                f"encoding with {option} (encoding= in Python), such as gb18030, big5, big5hkscs or utf-16."
            ) from None


def read_blocks(
    file: File, encoding: str = "utf-8", on_progress: OnProgress = None, option: str = "--encoding"
) -> Iterator[str]:
    """Stream a file as runs of whole lines, each ending in a newline. "-" is standard input.

    `on_progress` gets the number of stored bytes that each run used up.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    length = 0
    for piece in chain(read_text(file, encoding, on_progress, option), [None]):
        text = line_ends.decode(piece or "", final=piece is None)
        if piece is None and (length or text) and not text.endswith("\n"):
            text += "\n"
        lines, newline, rest = text.rpartition("\n")
        if length + (text.find("\n") if newline else len(text)) > MAX_TEXT_LENGTH:
            raise ValueError(f"{display_name(file)} has a line of over {MAX_TEXT_LENGTH:,} characters; split it.")
        if newline:
            # Files joined with `cat` carry a byte-order mark at the start of each part.
            yield "".join([*unfinished, lines, newline]).removeprefix(_MARK).replace("\n" + _MARK, "\n")
            unfinished, length = [], 0
        unfinished.append(rest)
        length += len(rest)


def read_lines(file: File, encoding: str = "utf-8", option: str = "--encoding") -> Iterator[str]:
    """Stream a file's lines, without line ends or byte-order marks."""
    return chain.from_iterable(block[:-1].split("\n") for block in read_blocks(file, encoding, option=option))


def line_error(file: File, number: int, problem: object) -> ValueError:
    return ValueError(f"{display_name(file)}, line {number}: {problem}")
