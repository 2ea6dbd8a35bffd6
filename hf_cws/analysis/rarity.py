"""How rare each word is in general text, and how apt to recur in a paragraph once it has appeared.

The counts file starts with the number of paragraphs. Each later line has the number of them that hold a word, the
number that hold it twice or more, and the words with those counts. scripts/count_documents.py writes it.
"""

import math
from functools import cache
from typing import NamedTuple

from ..models.text_files import read_lines
from .stop_words import DATA

COUNTS_FILE = DATA / "document_counts.txt.xz"
# A word with no counts is taken to be in this many paragraphs, and to recur in one of them.
_PRIOR = 4


class Rarity(NamedTuple):
    idf: float
    recurrence: float


@cache
def rarities() -> tuple[dict[str, Rarity], Rarity]:
    """The rarity of each counted word, and that of any other."""
    total, *lines = read_lines(COUNTS_FILE)

    def rarity(holding: int, repeating: int) -> Rarity:
        return Rarity(math.log(int(total) / (holding + _PRIOR)), (repeating + 1) / (holding + _PRIOR))

    table: dict[str, Rarity] = {}
    for holding, repeating, *words in map(str.split, lines):
        table.update(dict.fromkeys(words, rarity(int(holding), int(repeating))))
    return table, rarity(0, 0)


def rarity_of(word: str) -> Rarity:
    table, unknown = rarities()
    return table.get(word, unknown)
