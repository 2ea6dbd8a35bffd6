"""The input and output of the commands that read texts."""

import argparse
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..models.text_files import STDIN, OnProgress, plain_name, read_blocks
from ..output_files import write_atomically
from .options import add_encoding

if TYPE_CHECKING:
    from ..streaming.batches import Batch

_KINDS = {f".{kind}": kind for kind in ("csv", "tsv", "parquet", "jsonl", "conllu")} | {
    ".pq": "parquet",
    ".ndjson": "jsonl",
}


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="default: --input, or standard input")
    parser.add_argument("-i", "--input", nargs="+", action="extend", metavar="FILE", help="may be compressed")
    records = parser.add_mutually_exclusive_group()
    records.add_argument("--field", help="read JSON Lines, and take the text from this field")
    records.add_argument("--column", help="read CSV, TSV or Parquet, and take the text from this column")
    add_encoding(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="compressed if its name says so; default: standard output"
    )
    parser.set_defaults(streams=True)


def named_kind(file: str | None) -> str | None:
    """ "csv", "tsv", "parquet", "jsonl" or "conllu", if the file's name says so."""
    return _KINDS.get(Path(plain_name(file or STDIN)).suffix.lower())


def output_format(args: argparse.Namespace, by_kind: Mapping[str, str]) -> str:
    """--format, or else the one that suits the kind of file that the output is named as."""
    named, given = named_kind(args.output), getattr(args, "format", None)
    if named == "parquet" or not (given or named is None or named in by_kind):
        raise ValueError(f"This command's output would not be {named}; name a .txt file.")
    return given or by_kind.get(named or "", "plain")


def _kind(args: argparse.Namespace, file: str) -> str:
    named = named_kind(file)
    if named == "conllu":
        raise ValueError(f"{file} is a corpus, not plain text; give its sentences, one on each line.")
    if args.field is not None or args.column is not None:
        return named or ("csv" if args.field is None else "jsonl")
    if named in ("csv", "tsv", "jsonl"):
        option = "--field" if named == "jsonl" else "--column"
        raise ValueError(f"{file} needs {option} to name its text; to take whole lines, give it on standard input.")
    return named or "lines"


def input_kind(args: argparse.Namespace) -> str:
    """ "lines", or the kind of records that the input holds."""
    if len(kinds := {_kind(args, file) for file in input_files(args) or [STDIN]}) > 1:
        raise ValueError(f"The files are of several kinds ({', '.join(sorted(kinds))}); run them apart.")
    return kinds.pop()


def identity(file: str | None, stream_number: int) -> tuple[int, int] | None:
    """What tells a stored file from all others, and None for a pipe or a terminal."""
    try:
        status = os.fstat(stream_number) if file in (None, STDIN) else Path(file or "").expanduser().stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def input_files(args: argparse.Namespace) -> list[str]:
    """The files to read, all of which exist. None if the texts are arguments."""
    texts = [] if args.texts == [STDIN] else args.texts
    if texts and args.input:
        raise ValueError("Give texts or --input files, not both.")
    for text in texts:
        if os.path.isfile(text):  # noqa: PTH113 (pathlib raises on a long text)
            raise ValueError(f"{text} is a file: use --input to read it, or standard input to segment its name.")
    files = [] if texts else args.input or [STDIN]
    for file in files:
        if file != STDIN:
            Path(file).expanduser().stat()
    return files


def _decoded(argument: str, encoding: str) -> str:
    """Python keeps as surrogates the bytes of an argument that the locale's encoding cannot decode."""
    try:
        return argument.encode().decode()
    except UnicodeError:
        pass
    try:
        return os.fsencode(argument).decode(encoding)
    except UnicodeError, LookupError:
        raise ValueError(
            f"An argument is not {encoding} text; name its encoding with --encoding, such as gb18030."
        ) from None


def _to_file(args: argparse.Namespace) -> bool:
    return args.output not in (None, STDIN)


@contextmanager
def open_output(args: argparse.Namespace) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears whole or not at all."""
    lists = args.user_words, getattr(args, "stop_words", None)
    inputs = {identity(file, 0) for file in (*input_files(args), *lists) if file}
    if identity(args.output, 1) in inputs - {None}:
        raise ValueError("The output would overwrite an input; write to another file.")
    with ExitStack() as stack:
        yield (output := stack.enter_context(write_atomically(args.output)) if _to_file(args) else sys.stdout.buffer)
        output.flush()


@contextmanager
def _progress(args: argparse.Namespace) -> Iterator[OnProgress]:
    files = input_files(args)
    is_printing = getattr(args, "prints_as_it_reads", True) and not _to_file(args) and sys.stdout.isatty()
    if not (files and sys.stderr.isatty()) or is_printing:
        yield None
        return
    from tqdm import tqdm

    total = None if STDIN in files else sum(Path(file).expanduser().stat().st_size for file in files)
    with tqdm(total=total, unit="B", unit_scale=True) as bar:
        yield bar.update


def read_line_blocks(args: argparse.Namespace) -> Iterator[str]:
    """The files as runs of whole lines."""
    with _progress(args) as on_progress:
        for file in input_files(args):
            yield from read_blocks(file, args.encoding, on_progress)


def _read_records(args: argparse.Namespace, new_column: str | None, on_progress: OnProgress) -> Iterator[Batch]:
    kind, name = input_kind(args), args.column if args.field is None else args.field
    if kind == "jsonl":
        from ..streaming.json_lines import read_field

        read = partial(read_field, field=name, new_field=new_column, encoding=args.encoding)
    elif kind == "parquet":
        from ..streaming.parquet_tables import read_column

        read = partial(read_column, column=name, new_column=new_column)
    else:
        from ..streaming.csv_tables import CsvReader

        read = partial(CsvReader(name, new_column, args.encoding).read)
    for file in input_files(args):
        yield from read(file, on_progress=on_progress)


def read_batches(args: argparse.Namespace, new_column: str | None = None) -> Iterator[Batch]:
    """The texts of the arguments, or of the files' lines, field or column. `new_column` is to hold their tokens."""
    from ..streaming.batches import Batch
    from ..streaming.json_lines import records_batch
    from ..streaming.string_arrays import Strings

    texts = [] if input_files(args) else [_decoded(text, args.encoding) for text in args.texts]
    if input_kind(args) == "lines":
        yield from map(Batch, [Strings.of(texts)] if texts else map(Strings.of_lines, read_line_blocks(args)))
    elif texts and args.field is not None:
        yield records_batch(texts, args.field, new_column, "the arguments", 0)
    elif texts:
        raise ValueError("--column reads a table; give it with --input, or on standard input.")
    else:
        with _progress(args) as on_progress:
            yield from _read_records(args, new_column, on_progress)


def read_texts(args: argparse.Namespace) -> Iterator[list[str]]:
    """Batches of texts. A blank line, a null and an empty cell are empty texts."""
    input_kind(args)  # A missing file fails now, before any output.
    return (batch.texts.to_list() for batch in read_batches(args) if len(batch.texts))
