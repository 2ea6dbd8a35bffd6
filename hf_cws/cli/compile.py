"""`hf-cws compile`."""

import argparse

from .options import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "compile",
        help="compile the engine ahead of time",
        description="Compile every kernel, so that no later start has to. Each start takes the best build that "
        "its processor can run. Builds go to $HF_CWS_CACHE if it is set, and else into this Python environment.",
    )
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="native (this processor), portable (all that follow), generic, and on x86-64 x86-64-v2, x86-64-v3, "
        "x86-64-v4 or x86-64-v4-vnni; default: native portable",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from ..engine.compiler import compile_ahead
    from ..engine.kernel_cache import writable_folder
    from ..engine.targets import named_targets

    targets, folder = named_targets(args.targets or ["native", "portable"]), writable_folder()
    print(f"Compiling for {', '.join(target.name for target in targets)} into {folder}", flush=True)
    compile_ahead(targets, folder)
