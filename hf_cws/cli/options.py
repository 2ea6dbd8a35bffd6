"""Options that several subcommands share."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..segmenter import Segmenter

Commands = Any  # argparse has no public name for what `add_subparsers` returns.


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the input, such as gb18030, big5 or utf-16")


def add_model(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("-m", "--model", default=default, help=f"a bundled name, a folder or a Hub id ({default})")
    parser.add_argument("--revision", help="of a model on the Hub")
    parser.add_argument("--standard", help="the head to use, such as pku, msr or gsd")
    parser.add_argument("--user-words", metavar="FILE", help="a dictionary: jieba's format, a word list or a CSV")
    parser.add_argument("--user-words-encoding", default="utf-8", metavar="ENCODING", help="of that dictionary (utf-8)")
    parser.add_argument("--threads", type=int, help="default: every usable core")


def load_segmenter(args: argparse.Namespace, standard: str | None = None) -> Segmenter:
    from ..segmenter import Segmenter

    return Segmenter.from_pretrained(
        args.model,
        standard=args.standard or standard,
        user_words=args.user_words,
        encoding=args.user_words_encoding,
        threads=args.threads,
        revision=args.revision,
    )


def add_corpus(parser: argparse.ArgumentParser) -> None:
    add_encoding(parser)
    parser.add_argument(
        "--format", help="the layout, such as words, slash, conllu, columns or json; default: recognised"
    )
    parser.add_argument("--name", help="which corpus of a folder: pku, msr, as, cityu, ctb5, ctb6 or ctb7")
    parser.add_argument("--data-dir", default=".", help="the folder of the data sets that recipes name")
