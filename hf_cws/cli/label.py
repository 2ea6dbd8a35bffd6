"""`hf-cws label`."""

import argparse
from pathlib import Path

from ..locating import DEFAULT_SEGMENTER
from .options import Commands, add_encoding


def add_commands(commands: Commands) -> None:
    summary = "label raw text with a teacher, for a small model to learn from"
    parser = commands.add_parser("label", help=summary, description=f"{summary.capitalize()}. A rerun resumes.")
    parser.add_argument("inputs", nargs="+", metavar="FILE", help="raw text, or a data set that recipes name")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help="CoNLL-U")
    parser.add_argument("--teacher", required=True, help="the output of `hf-cws train teacher`")
    parser.add_argument("--student", default=DEFAULT_SEGMENTER, help="text on which it is unsure is labelled first")
    parser.add_argument("--student-weight", type=float, default=0.4, help="its vote beside the teacher's 1 (0.4)")
    parser.add_argument("--characters", type=int, default=1_000_000, help="how much to label (1000000)")
    parser.add_argument("--standard", help="default: the teacher's first")
    parser.add_argument(
        "--bf16", action="store_true", help="run the teacher in bfloat16: faster if the hardware has it"
    )
    parser.add_argument("--data-dir", default=".", help="the folder of the data sets that recipes name")
    add_encoding(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from ..corpora.catalogue import find_source, source_entry
    from ..training.distillation.labelling import Labeller, label_files

    sources = [find_source(source_entry(name) | {"encoding": args.encoding}, args.data_dir) for name in args.inputs]
    labeller = Labeller(args.teacher, args.student, args.standard, args.student_weight, args.bf16)
    count = label_files(labeller, sources, args.output.expanduser(), args.characters)
    print(f"Wrote {count:,} model-labelled characters to {args.output}")
