"""`hf-cws demo`."""

import argparse

from .options import Commands


def add_commands(commands: Commands) -> None:
    summary = "try the models on a web page"
    parser = commands.add_parser("demo", help=summary, description="Try the models on a web page, until Ctrl-C.")
    parser.add_argument("models", nargs="*", metavar="MODEL", help="a folder or Hub id to offer as well")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, which only this machine can reach")
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.port is not None and not 0 < args.port < 2**16:
        raise ValueError(f"--port must be from 1 to 65535; got {args.port}.")
    from ..integrations.demo import serve

    serve(args.models, args.host, args.port)
