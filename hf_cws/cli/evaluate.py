"""`hf-cws evaluate`."""

import argparse
import json
from typing import Any

from ..locating import DEFAULT_SEGMENTER
from .options import Commands, add_corpus, add_model, load_segmenter


def add_commands(commands: Commands) -> None:
    summary = "score a model, or a file of predictions, against a gold corpus"
    parser = commands.add_parser("evaluate", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("gold", help="a file, a folder, sighan:NAME, hf:OWNER/NAME or a data set that recipes name")
    parser.add_argument("--predictions", metavar="FILE", help="score this file instead of a model")
    parser.add_argument("--vocabulary", metavar="FILE", help="training words, one a line, for OOV recall")
    parser.add_argument("--split", default="test", help="of a source that has splits (test)")
    parser.add_argument("--by-tag", action="store_true", help="add a table of scores for each tag")
    parser.add_argument("--json", action="store_true", help="print every score as JSON, from 0 to 1")
    add_corpus(parser)
    add_model(parser, DEFAULT_SEGMENTER)
    parser.set_defaults(run=run)


def corpus_entry(args: argparse.Namespace, location: str, split: str) -> dict[str, Any]:
    """A data set named on the command line, as a recipe would list it."""
    from ..corpora.catalogue import source_entry

    return source_entry(location, format=args.format, name=args.name, split=split, encoding=args.encoding)


def _print_table(scores: dict[str, Any], by_tag: bool) -> None:
    for name, score in scores.items():
        if name != "by_tag":
            print(f"{name:<16}{100 * score:6.2f}")
    if by_tag:
        print(f"\n{'tag':<8}{'precision':>10}{'recall':>10}{'f1':>10}{'support':>10}")
        for tag, row in scores["by_tag"].items():
            figures = "".join(f"{100 * row[name]:10.2f}" for name in ("precision", "recall", "f1"))
            print(f"{tag:<8}{figures}{row['support']:10d}")


def run(args: argparse.Namespace) -> None:
    from ..corpora.catalogue import find_source
    from ..corpora.formats import read_predictions, read_word_list
    from ..evaluation import head_for, run_segmenter, score_sentences

    source = find_source(corpus_entry(args, args.gold, args.split), args.data_dir)
    gold = source.sentences()
    if args.predictions:
        predicted = read_predictions(args.predictions, gold, args.encoding)
    else:
        segmenter = load_segmenter(args)
        if not args.standard and (head := head_for(source.standard, segmenter.standards)):
            segmenter = load_segmenter(args, head)
        predicted = run_segmenter(segmenter, [sentence.text for sentence in gold])
        if {tag for sentence in gold for tag in sentence.pos}.isdisjoint(segmenter.pos_tags):  # Another tag set.
            predicted = [sentence._replace(pos=[]) for sentence in predicted]
    vocabulary = source.official_vocabulary()
    if args.vocabulary:
        vocabulary = read_word_list(args.vocabulary, args.encoding)
    scores = score_sentences(predicted, gold, vocabulary)
    if args.by_tag and "by_tag" not in scores:
        raise ValueError("--by-tag needs tags of one tag set in both the gold corpus and the predictions.")
    if args.json:
        print(json.dumps(scores, ensure_ascii=False))
    else:
        _print_table(scores, args.by_tag)
