"""`hf-cws find-words`."""

import argparse
from itertools import chain

from ..locating import DEFAULT_SEGMENTER
from .options import Commands, add_model, load_segmenter
from .streams import add_input, add_output, open_output, output_format, read_texts


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "find-words",
        help="list the words that a corpus has and the model lacks",
        description="Print each new word of a corpus with its count, in UTF-8. The output loads with --user-words.",
    )
    add_input(parser)
    add_output(parser)
    parser.add_argument("--min-count", type=int, default=3, metavar="N", help="the fewest uses of a word (3)")
    add_model(parser, DEFAULT_SEGMENTER)
    parser.set_defaults(run=run, prints_as_it_reads=False)


def run(args: argparse.Namespace) -> None:
    from ..analysis.new_words import find_words

    separator = output_format(args, {"csv": ",", "tsv": "\t"}).replace("plain", " ")
    batches, segmenter = read_texts(args), load_segmenter(args)
    with open_output(args) as output:
        found = find_words(segmenter, chain.from_iterable(batches), min_count=args.min_count, progress=False)
        output.write("".join(f"{word}{separator}{count}\n" for word, count in found).encode())
