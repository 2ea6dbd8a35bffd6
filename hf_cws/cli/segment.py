"""`hf-cws segment` and `hf-cws tag`."""

import argparse
import json
import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ..locating import DEFAULT_SEGMENTER, DEFAULT_TAGGER
from ..models.text_files import STDIN, line_error, read_blocks
from ..output_files import write_atomically
from ..tokens import WRITERS, to_json, token_objects
from .options import Commands, add_encoding, add_model, load_segmenter

if TYPE_CHECKING:
    from ..segmenter import Segmenter

_TOKENS_KEY = "tokens"
_LINES_AT_ONCE = 4000  # Bounds the Python objects alive at a time.


def add_commands(commands: Commands) -> None:
    for name, model, summary in (
        ("segment", DEFAULT_SEGMENTER, "split text into words"),
        ("tag", DEFAULT_TAGGER, "split text into words and tag them"),
    ):
        parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}. Output is UTF-8.")
        parser.add_argument("texts", nargs="*", metavar="TEXT", help="default: --input, or standard input")
        parser.add_argument("-i", "--input", nargs="+", action="extend", metavar="FILE", help="may be compressed")
        parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
        parser.add_argument("--format", choices=WRITERS, help="default: plain, or jsonl with --field")
        parser.add_argument("--field", help="read JSON Lines, and take the text from this field")
        add_encoding(parser)
        add_model(parser, model)
        if name == "segment":
            parser.add_argument("--search", action="store_true", help="add the shorter words inside long ones")
        parser.set_defaults(run=run, streams=True, with_tags=name == "tag", search=False)


def _identity(file: str | None, stream_number: int) -> tuple[int, int] | None:
    try:
        status = os.fstat(stream_number) if file in (None, STDIN) else Path(file or "").expanduser().stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _input_files(args: argparse.Namespace) -> list[str]:
    if args.texts == [STDIN]:
        args.texts = []
    if args.texts and args.input:
        raise ValueError("Give texts or --input files, not both.")
    for text in args.texts:
        if os.path.isfile(text):  # noqa: PTH113 (pathlib raises on a long text)
            raise ValueError(f"{text} is a file: use --input to read it, or standard input to segment its name.")
    files = [] if args.texts else args.input or [STDIN]
    for file in files:
        if file != STDIN:
            Path(file).expanduser().stat()  # Fail before any output.
    output = _identity(args.output, 1)
    if output and output in {_identity(file, 0) for file in (*files, args.user_words) if file}:
        raise ValueError("The output would overwrite an input; write to another file.")
    return files


def _field_of(line: str, field: str) -> str | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({error})") from None
    if not isinstance(record, dict) or field not in record:
        raise ValueError(f"no field {field!r}")
    if not isinstance(record[field], str | None):
        raise ValueError(f"the field {field!r} is not a string")
    if _TOKENS_KEY in record:
        raise ValueError(f"the record already has a field {_TOKENS_KEY!r}; rename it")
    return record[field]


def _convert(segmenter: "Segmenter", args: argparse.Namespace, lines: list[str], file: str, lines_before: int) -> bytes:
    texts: list[str | None] = list(lines)
    if args.field:
        for index, line in enumerate(lines):
            try:
                texts[index] = _field_of(line, args.field) if line.strip() else None
            except ValueError as error:
                raise line_error(file, lines_before + index + 1, error) from None
    rows = segmenter.tokenize_batch([text or "" for text in texts], "search" if args.search else "default")
    output = []
    for line, text, tokens in zip(lines, texts, rows, strict=True):
        if not args.field or args.format != "jsonl":
            output.append(WRITERS[args.format](text or "", tokens, args.with_tags))
        elif line.strip():  # Spliced in, so that the rest of the record keeps its exact spelling.
            added = to_json(None if text is None else token_objects(tokens, args.with_tags))
            output.append(f'{line.rstrip()[:-1]}, "{_TOKENS_KEY}": {added}}}\n')
        else:
            output.append("\n")
    return "".join(output).encode(errors="backslashreplace")  # JSON may spell a lone surrogate.


def _cut_blocks(segmenter: "Segmenter", blocks: Iterator[str], is_stored: bool) -> Iterator[memoryview]:
    """A stored file is read ahead while threads work. A pipe's lines are answered before more are awaited."""
    threads = segmenter.threads
    if threads == 1 or not is_stored:
        for block in blocks:
            yield from segmenter._cut_lines(block, threads)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[list[memoryview]]] = deque()
        for block in blocks:
            pending.append(pool.submit(segmenter._cut_lines, block))
            if len(pending) > threads:
                yield from pending.popleft().result()
        for job in pending:
            yield from job.result()


def _convert_file(
    segmenter: "Segmenter", args: argparse.Namespace, file: str, on_progress: Callable[[int], object] | None
) -> Iterator[bytes | memoryview]:
    is_plain = args.format == "plain" and not (args.field or args.with_tags or args.search)
    blocks, lines_before = read_blocks(file, args.encoding, on_progress), 0
    if is_plain:
        yield from _cut_blocks(segmenter, blocks, is_stored=_identity(file, 0) is not None)
        return
    for block in blocks:
        lines = block[:-1].split("\n")
        for start in range(0, len(lines), _LINES_AT_ONCE):
            yield _convert(segmenter, args, lines[start : start + _LINES_AT_ONCE], file, lines_before + start)
        lines_before += len(lines)


def run(args: argparse.Namespace) -> None:
    args.format = args.format or ("jsonl" if args.field else "plain")
    if args.search and args.format == "conllu":
        raise ValueError("CoNLL-U cannot hold overlapping words; use --search with plain or jsonl.")
    files, segmenter = _input_files(args), load_segmenter(args)
    if args.with_tags:
        segmenter._require_tags()
    with ExitStack() as stack:
        to_file = args.output not in (None, STDIN)
        output = stack.enter_context(write_atomically(args.output)) if to_file else sys.stdout.buffer
        on_progress = None
        if files and sys.stderr.isatty() and (to_file or not sys.stdout.isatty()):
            from tqdm import tqdm

            total = None if STDIN in files else sum(Path(file).expanduser().stat().st_size for file in files)
            on_progress = stack.enter_context(tqdm(total=total, unit="B", unit_scale=True)).update
        if args.texts:
            output.write(_convert(segmenter, args, args.texts, "the arguments", 0))
        for file in files:
            for piece in _convert_file(segmenter, args, file, on_progress):
                output.write(piece)
                if not to_file:
                    output.flush()
        output.flush()
