"""Rebuild hf_cws/data/document_counts.txt.xz, by which keywords tell rare words from common ones. Needs OpenCC."""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from opencc import OpenCC

from hf_cws import Segmenter
from hf_cws.analysis.rarity import COUNTS_FILE
from hf_cws.analysis.stop_words import is_content
from hf_cws.models.text_files import read_lines
from hf_cws.output_files import write_atomically

# Only text whose terms allow commercial use.
SOURCES = (
    *("wikipedia", "wikipedia-more", "wikipedia-traditional", "taiwan", "cantonese"),
    *("science", "medical-papers", "law", "fiction-early", "cooking"),
)
SHORTEST_PARAGRAPH, FEWEST_DOCUMENTS = 60, 5


def paragraphs(data_dir: str, sources: list[str]) -> Iterator[str]:
    for source in sources:
        lines = read_lines(Path(data_dir, "raw", f"{source}.txt.xz"))
        yield from (line for line in lines if len(line) >= SHORTEST_PARAGRAPH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--model", default="dcn-open")
    parser.add_argument("--sources", nargs="+", default=SOURCES)
    parser.add_argument("--output", default=COUNTS_FILE)
    args = parser.parse_args()
    segmenter, simplify = Segmenter.from_pretrained(args.model), cache(OpenCC("t2s").convert)
    holding: Counter[str] = Counter()
    repeating: Counter[str] = Counter()
    total = 0
    for total, paragraph in enumerate(paragraphs(args.data_dir, args.sources), start=1):  # noqa: B007
        counts = Counter(map(simplify, segmenter.cut(paragraph)))
        holding.update(counts.keys())
        repeating.update(word for word, count in counts.items() if count > 1)
    converters = [OpenCC(name).convert for name in ("s2t", "s2tw", "s2hk")]
    groups: dict[tuple[int, int], list[str]] = {}
    for word, count in sorted(holding.items()):
        if count >= FEWEST_DOCUMENTS and is_content(word) and word.isalpha():
            spellings = {word, *(convert(word) for convert in converters)}
            groups.setdefault((count, repeating[word]), []).extend(sorted(spellings))
    with write_atomically(args.output) as file:
        file.write(f"{total}\n".encode())
        for counts_of_group, words in sorted(groups.items()):
            file.write(" ".join([*map(str, counts_of_group), *words]).encode() + b"\n")


if __name__ == "__main__":
    main()
