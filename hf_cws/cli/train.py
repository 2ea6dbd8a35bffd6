"""`hf-cws train`."""

import argparse
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from .evaluate import corpus_entry
from .options import Commands, add_corpus

_STANDARD_PREFIX = re.compile(r"([\w-]+)=(.+)")


def add_commands(commands: Commands) -> None:
    summary = "train a model from a recipe"
    parser = commands.add_parser("train", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("recipe", help="a YAML file, or a bundled recipe such as dcn-paper, dcn-small or fine-tune")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as trainer.seed=1")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    for split in ("train", "dev", "test"):
        parser.add_argument(f"--{split}", action="append", metavar="[STANDARD=]CORPUS", help="may be repeated")
    parser.add_argument("--unlabelled", action="append", metavar="FILE", help="raw text; may be repeated")
    parser.add_argument("--init-from", metavar="MODEL", help="continue from this checkpoint")
    parser.add_argument(
        "--resume", action="store_true", help="go on with the run in --output, if its inputs are the same"
    )
    add_corpus(parser)
    parser.set_defaults(run=run)


def _entry(args: argparse.Namespace, location: str, split: str) -> dict[str, Any]:
    if not Path(location).exists() and (prefixed := _STANDARD_PREFIX.fullmatch(location)):
        return corpus_entry(args, prefixed[2], split) | {"standard": prefixed[1]}
    return corpus_entry(args, location, split)


def _data_settings(args: argparse.Namespace, overrides: dict[str, Any]) -> dict[str, Any]:
    """With --train, nothing of the recipe's own data, nor its description, is kept."""
    settings: dict[str, Any] = {}
    if args.train:
        settings = {"dev": [], "test": [], "held_out": [], "unlabelled": [], "summary": "", "notes": []}
        settings["name"] = args.output.resolve().name
    if args.train or args.unlabelled or args.init_from:  # The recipe's licence speaks for its own data only.
        settings["license"] = "unknown"
    for split in ("train", "dev", "test", "unlabelled"):
        if locations := getattr(args, split):
            settings[split] = [_entry(args, location, split) for location in locations]
    if args.train and not args.dev and "dev" not in overrides:
        settings["train"] = [entry | {"spare_dev": "path" in entry} for entry in settings["train"]]
    return settings | ({"init_from": args.init_from} if args.init_from else {})


class _Progress:
    """A stream that outlives its reader, since hours of training are worth more than their log."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


def run(args: argparse.Namespace) -> None:
    with redirect_stdout(_Progress(sys.stdout)), redirect_stderr(_Progress(sys.stderr)):  # type: ignore[type-var]
        _train(args)


def _train(args: argparse.Namespace) -> None:
    from ..training.recipe import load_recipe, parse_overrides

    overrides = parse_overrides(args.overrides)
    recipe = load_recipe(args.recipe, _data_settings(args, overrides), overrides, data_dir=args.data_dir)

    from ..training.run import train

    if record := train(recipe, args.output.expanduser(), resume=args.resume):
        for row in record["scores"]:
            joint = f", joint F1 {row['joint_f1']:.2f}" if "joint_f1" in row else ""
            print(f"{row['title']}: F1 {row['f1']:.2f}{joint}")
        print(f"The model and its card are in {args.output}")
