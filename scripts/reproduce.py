"""Rerun tables or rows of the papers: python scripts/reproduce.py dcn-table-3 --data-dir DATA"""

import argparse
from pathlib import Path

from hf_cws.training.papers.experiments import reproduce, tables
from hf_cws.training.recipe import parse_overrides

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help=f"rows, or the tables {', '.join(tables())}")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="for weights and unfinished runs")
    parser.add_argument("--results", type=Path, default=Path(__file__).parent.parent / "results")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as trainer.bf16=true")
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)
    try:
        reproduce(args.names, args.data_dir, args.runs, args.results, parse_overrides(args.set))
    except (ValueError, OSError) as error:
        parser.exit(1, f"{error}\n")
