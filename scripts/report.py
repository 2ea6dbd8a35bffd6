"""Write the cards, the pictures and the generated parts of the docs, from the result files and the docstrings.

A block goes between the lines `<!-- results: NAME -->` and `<!-- end -->`. The report_*.py modules make the blocks.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import report_accuracy
import report_api
import report_open
import report_papers
import report_readme
import report_speed
from report_results import PICTURES, ROOT, Blocks, bundled, result
from report_tasks import TASK_BLOCKS

from hf_cws.hub.cards import CARD_FILE, render_card, write_card
from hf_cws.locating import BUNDLED, bundled_names
from hf_cws.training.papers.experiments import tables

CARDS = ROOT / "model_cards"
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"(<!-- results: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
BLOCKS: Blocks = {
    **report_accuracy.BLOCKS,
    **report_api.BLOCKS,
    **report_open.BLOCKS,
    **report_papers.BLOCKS,
    **report_readme.BLOCKS,
    **report_speed.BLOCKS,
    **TASK_BLOCKS,
}


def filled(page: Path) -> str:
    def fill(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        if name not in BLOCKS:
            raise ValueError(f"{page.name} has a block {name!r}, which is misspelt or has not been measured.")
        return f"{start}{BLOCKS[name]()}\n{end}"

    return BLOCK.sub(fill, page.read_text(encoding="utf-8"))


def cards() -> Iterator[tuple[Path, dict[str, Any], dict[str, Any]]]:
    """Each card's path, record and options."""
    for name in bundled_names():
        model_id = f'hf_cws.checkpoint_path("{name}")'
        yield BUNDLED / name / CARD_FILE, bundled(name), {"model_id": model_id}
        yield CARDS / f"{name}.md", bundled(name), {"model_id": model_id, "curve_file": f"{name}.png"}
    for name, row in (item for rows in tables().values() for item in rows.items()):
        if row.get("card") and result(name):
            yield CARDS / f"{name}.md", result(name), {"model_id": f'"./runs/{name}"', "curve_file": f"{name}.png"}


def card_texts() -> dict[Path, str]:
    return {path: render_card(record, **options) for path, record, options in cards()}


def write_cards_and_pictures() -> None:
    for path, record, options in cards():
        write_card(record, path.parent, card_file=path.name, **options)
    report_readme.accuracy_against_speed().savefig(PICTURES / "accuracy-and-speed.png")
    report_papers.plot_joint_comparison()
    report_papers.plot_learning_curves()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="fill only these, and leave the cards and pictures")
    pages = parser.parse_args().pages
    if not pages:
        write_cards_and_pictures()
        shown = {match[2] for page in PAGES for match in BLOCK.finditer(page.read_text(encoding="utf-8"))}
        if unused := BLOCKS.keys() - shown:
            print(f"No page shows these blocks: {', '.join(sorted(unused))}")
    for page in pages or PAGES:
        page.write_text(filled(page), encoding="utf-8")


if __name__ == "__main__":
    main()
