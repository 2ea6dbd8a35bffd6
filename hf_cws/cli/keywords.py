"""`hf-cws keywords`."""

import argparse
from collections.abc import Iterable

from ..locating import DEFAULT_SEGMENTER
from ..models.text_files import MAX_TEXT_LENGTH
from ..tokens import to_json
from .options import Commands, add_model, load_segmenter
from .streams import add_input, add_output, open_output, output_format, read_texts


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "keywords",
        help="find the key phrases of each text",
        description="Print a line with the key phrases of each text, the best first. Output is UTF-8.",
    )
    add_input(parser)
    add_output(parser)
    parser.add_argument("--top", type=int, default=10, metavar="N", help="phrases for each text (10)")
    parser.add_argument("--whole", action="store_true", help="take all the input as one text, not each line")
    parser.add_argument("--stop-words", metavar="FILE", help="more stop words, one on each line")
    parser.add_argument("--stop-words-encoding", default="utf-8", metavar="ENCODING", help="of that file (utf-8)")
    parser.add_argument("--format", choices=("plain", "jsonl"), help="phrases between tabs, or JSON with weights")
    add_model(parser, DEFAULT_SEGMENTER)
    parser.set_defaults(run=run)


def _as_line(found: list[tuple[str, float]], layout: str) -> str:
    if layout == "plain":
        return "\t".join(phrase for phrase, _ in found) + "\n"
    return to_json({"keywords": [{"phrase": phrase, "weight": round(weight, 4)} for phrase, weight in found]}) + "\n"


def _as_one_text(batches: Iterable[list[str]]) -> str:
    texts: list[str] = []
    length = 0
    for batch in batches:
        texts += batch
        if (length := length + len(batch) + sum(map(len, batch))) > MAX_TEXT_LENGTH:
            raise ValueError(f"With --whole the input may have at most {MAX_TEXT_LENGTH:,} characters; split it.")
    return "\n".join(texts)


def run(args: argparse.Namespace) -> None:
    from ..analysis.keywords import keywords
    from ..analysis.stop_words import read_stop_words

    if args.top < 1:
        raise ValueError(f"--top must be 1 or more; got {args.top}.")
    layout = output_format(args, {"jsonl": "jsonl", "tsv": "plain"})
    stop_words = frozenset(read_stop_words(args.stop_words, args.stop_words_encoding) if args.stop_words else ())
    batches, segmenter = read_texts(args), load_segmenter(args)
    with open_output(args) as output:
        for texts in [[_as_one_text(batches)]] if args.whole else batches:
            found = (keywords(segmenter, text, args.top, stop_words=stop_words) for text in texts)
            output.write("".join(_as_line(row, layout) for row in found).encode(errors="backslashreplace"))
            output.flush()
