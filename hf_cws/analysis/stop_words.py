"""Tell the words that carry meaning from punctuation, symbols and function words."""

from functools import lru_cache
from pathlib import Path

import regex

DATA = Path(__file__).parent.parent / "data"
# Private and unassigned code points count as letters, since rare Han characters are found there.
_LETTER_OR_DIGIT = regex.compile(r"[^\p{P}\p{S}\p{Z}\p{M}\p{No}\p{Cc}\p{Cf}\p{Cs}]")


def _read_stop_words() -> frozenset[str]:
    lines = (DATA / "stop_words.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    # "The" is a stop word, but "IT" and the "A" of 维生素A are not.
    return frozenset(words + [word.capitalize() for word in words if len(word) > 1])


STOP_WORDS = _read_stop_words()


@lru_cache(maxsize=1 << 16)
def is_content(word: str) -> bool:
    """False for a stop word, and for a word with no letter, digit or Han character."""
    return word not in STOP_WORDS and _LETTER_OR_DIGIT.search(word) is not None
