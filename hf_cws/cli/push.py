"""`hf-cws push`."""

import argparse

from .options import Commands


def add_commands(commands: Commands) -> None:
    summary = "publish a model to the Hugging Face Hub in one commit"
    parser = commands.add_parser("push", help=summary, description="Publish a model to the Hub in one commit.")
    parser.add_argument("model", help="a bundled name or a folder")
    parser.add_argument("repository", help="OWNER/NAME")
    parser.add_argument("--public", action="store_true", help="a new repository is otherwise private")
    parser.add_argument("--revision", metavar="BRANCH", help="push to this branch, made if need be (main)")
    parser.add_argument("--dry-run", action="store_true", help="list the files and send nothing")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from ..hub.publishing import push, staged_files

    if not args.dry_run:
        print(push(args.model, args.repository, public=args.public, revision=args.revision))
        return
    with staged_files(args.model, args.repository) as files:
        for file in files:
            print(f"{file.stat().st_size:>12,}  {file.name}")
