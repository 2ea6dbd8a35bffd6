"""`hf-cws segment` and `hf-cws tag`."""

import argparse
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from ..locating import DEFAULT_SEGMENTER, DEFAULT_TAGGER
from .options import Commands, add_model, load_segmenter
from .streams import (
    add_input,
    add_output,
    identity,
    input_files,
    input_kind,
    named_kind,
    open_output,
    output_format,
    read_batches,
    read_line_blocks,
)

if TYPE_CHECKING:
    from ..segmenter import Segmenter
    from ..streaming.batches import Batch


def add_commands(commands: Commands) -> None:
    for name, model, summary in (
        ("segment", DEFAULT_SEGMENTER, "split text into words"),
        ("tag", DEFAULT_TAGGER, "split text into words and tag them"),
    ):
        parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}. Output is UTF-8.")
        add_input(parser)
        add_output(parser)
        parser.add_argument(
            "--format",
            choices=("plain", "jsonl", "conllu"),
            help="default: by the output's name, or plain; with --field or --column, the records with tokens added",
        )
        parser.add_argument(
            "--new-column", default="tokens", metavar="NAME", help="the field or column to add (tokens)"
        )
        parser.add_argument("--drop-stop-words", action="store_true", help="leave out stop words and punctuation")
        add_model(parser, model)
        if name == "segment":
            parser.add_argument(
                "--search",
                dest="mode",
                action="store_const",
                const="search",
                help="add the shorter words inside long ones",
            )
        else:
            parser.add_argument("--tagset", choices=["upos"], help="universal tags; default: the model's own")
        parser.set_defaults(run=run, with_tags=name == "tag", mode="default", tagset=None)


def _output_format(args: argparse.Namespace) -> str | None:
    """None stands for the input's own records."""
    kind, named = input_kind(args), named_kind(args.output)
    keeps_records = kind != "lines" and args.format in (None, kind)
    if named == "parquet" and not (keeps_records and kind == "parquet"):
        raise ValueError("Parquet is written from Parquet alone, with --column and no --format; name another output.")
    if not keeps_records:
        chosen = output_format(args, {"jsonl": "jsonl", "conllu": "conllu"})
        if chosen == "conllu" and (args.mode == "search" or args.drop_stop_words):
            raise ValueError("CoNLL-U holds every word once; use --search and --drop-stop-words with plain or jsonl.")
        return chosen
    if kind == "parquet" and named != kind:
        if args.column is None and args.field is None:
            return None  # The reader's error lists the columns.
        raise ValueError("Parquet is written back as Parquet: give -o FILE.parquet, or --format for the words alone.")
    if named and {named_kind(file) for file in input_files(args)} - {None, named}:
        raise ValueError(f"The records are written back as {kind}, not {named}; name another output, or give --format.")
    return None


def _convert(segmenter: Segmenter, args: argparse.Namespace, batch: Batch, before: int, threads: int) -> list[Any]:
    """What to write for a batch that follows `before` texts."""
    from ..streaming.batches import tokenize
    from ..streaming.formats import WRITERS

    tagset = None if args.format == "conllu" else args.tagset  # CoNLL-U has a column for each.
    tokens = tokenize(segmenter, batch.texts, args.mode, args.with_tags, tagset, threads)
    if args.drop_stop_words:
        tokens = tokens.without_stop_words()
    if batch.with_tokens and args.format is None:
        lines = batch.with_tokens(tokens)
    else:
        lines = WRITERS[args.format](batch.texts, tokens, before)
    return [lines if args.writes_parquet else lines.to_utf8() if args.kind == "jsonl" else lines.data.data]


def _jobs(segmenter: Segmenter, args: argparse.Namespace) -> Iterator[Callable[[int], list[Any]]]:
    is_plain = (args.kind, args.format) == ("lines", "plain") and not (args.with_tags or args.drop_stop_words)
    if is_plain and input_files(args):
        # The engine can space words by itself, which saves a fifth of the time of the commonest job.
        yield from (partial(segmenter._cut_lines, block, mode=args.mode) for block in read_line_blocks(args))
        return
    before = 0
    for batch in read_batches(args, None if args.format else args.new_column):
        yield partial(_convert, segmenter, args, batch, before)
        before += len(batch.texts)


def _results(jobs: Iterable[Callable[[int], Any]], threads: int, is_stored: bool) -> Iterator[Any]:
    """A stored file is read ahead while threads work. A pipe's lines are answered before more are awaited."""
    if threads == 1 or not is_stored:
        yield from (job(threads) for job in jobs)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        pending: deque[Future[Any]] = deque()
        for job in jobs:
            pending.append(pool.submit(job, 1))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run(args: argparse.Namespace) -> None:
    args.kind, args.format, files = input_kind(args), _output_format(args), input_files(args)
    args.writes_parquet, segmenter = (args.kind, args.format) == ("parquet", None), load_segmenter(args)
    if args.with_tags:
        segmenter._require_tags()
    is_stored = bool(files) and all(identity(file, 0) for file in files)
    pieces = chain.from_iterable(_results(_jobs(segmenter, args), segmenter.threads, is_stored))
    with open_output(args) as output:
        if args.writes_parquet:
            from ..streaming.parquet_tables import write_batches

            write_batches(pieces, output)
            return
        for piece in pieces:
            output.write(piece)
            if not is_stored:
                output.flush()
