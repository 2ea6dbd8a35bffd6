"""Tell the words that carry meaning from punctuation, symbols and function words."""

from collections.abc import Callable, Container
from pathlib import Path

import regex

from ..models.text_files import File, read_lines
from .memo import Memo

DATA = Path(__file__).parent.parent / "data"
# Private and unassigned code points count as letters, since rare Han characters are found there.
_LETTER_OR_DIGIT = regex.compile(r"[^\p{P}\p{S}\p{Z}\p{M}\p{No}\p{Cc}\p{Cf}\p{Cs}]")
_NUMBER_OR_DATE = regex.compile(r"\W?\d[\W\d]*[年月日号號时時分秒点點万萬亿億]*")
_BETWEEN_WORDS = regex.compile(r'[,，、;；\t"]|(?<=\p{Han})\s+(?=\p{Han})')


def _built_in_stop_words() -> frozenset[str]:
    lines = (DATA / "stop_words.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    # "The" is a stop word, but "IT" and the "A" of 维生素A are not.
    return frozenset(words + [word.capitalize() for word in words if len(word) > 1])


STOP_WORDS = _built_in_stop_words()


def read_stop_words(file: File, encoding: str = "utf-8") -> set[str]:
    """A user's list, with a word on each line or with commas between words."""
    lines = read_lines(file, encoding, "--stop-words-encoding")
    return {word.strip() for line in lines for word in _BETWEEN_WORDS.split(line)} - {""}


def is_listed(word: str, stop_words: Container[str]) -> bool:
    """A stop word in lower case stands for every case."""
    return word in stop_words or word.lower() in stop_words


def has_letter_or_digit(word: str) -> bool:
    return _LETTER_OR_DIGIT.search(word) is not None


def is_number_or_date(word: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(word) is not None


# False for a stop word, and for a word with no letter, digit or Han character.
is_content: Callable[[str], bool] = Memo(lambda word: word not in STOP_WORDS and has_letter_or_digit(word)).__getitem__
