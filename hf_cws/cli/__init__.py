"""The `hf-cws` command. Each subcommand imports what it needs only when it runs."""

import argparse
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..requirements import needing_full_install
from . import compile, demo, evaluate, find_words, keywords, label, push, segment, train


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`.\n")


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="hf-cws", description="Chinese word segmentation and POS tagging.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for module in (segment, keywords, find_words, train, evaluate, label, push, compile, demo):
        module.add_commands(commands)
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments and arguments[0] in commands.choices:  # Lets texts and overrides follow options.
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _one_line_warning(message: object, *_: object, **__: object) -> str:
    return f"hf-cws: warning: {' '.join(str(message).split())}\n"


def main(argv: Sequence[str] | None = None) -> int:
    args = _parse(argv)
    # Unwinding, instead of dying at once, removes a half-written output file.
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    previous_format, warnings.formatwarning = warnings.formatwarning, _one_line_warning
    try:
        with needing_full_install():
            args.run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits.
        # A reader may stop a stream of words, as `head` does. Any other command has left its work undone.
        if not getattr(args, "streams", False):
            print("hf-cws: Stopped unfinished, because the pipe that it writes to was closed.", file=sys.stderr)
            return 1
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ModuleNotFoundError) as error:
        is_bare = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if is_bare else " ".join(str(error).split())  # type: ignore[union-attr]
        print(f"hf-cws: {message}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
        warnings.formatwarning = previous_format
    return 0
