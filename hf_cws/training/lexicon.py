"""A model's lexicon: one dictionary with tags and counts, and the words that further lists add to it."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from ..corpora.catalogue import Source
from ..models.text_dictionary_file import parse_entries
from ..models.text_files import read_lines
from ..models.text_vocabulary_building import Lexicon

JIEBA = "jieba"


def _read_dictionary(name: str) -> Lexicon:
    path = Path(name)
    if name == JIEBA:
        if (spec := find_spec(JIEBA)) is None:
            raise ValueError("This recipe takes its lexicon from jieba; run `pip install jieba==0.42.1`.")
        path = Path(spec.origin or "").with_name("dict.txt")
    return {word: (int(count or 1), tag or "") for _, (word, count, tag) in parse_entries(read_lines(path), path)}


def listed_words(source: Source) -> dict[str, str]:
    """The category of each word of a list, whose lines hold a word and optionally a count and a category."""
    rows = (line.split("\t") for line in source.raw_lines())
    return {fields[0]: fields[2] if len(fields) > 2 else "" for fields in rows}


def read_lexicon(dictionary: str | None, word_lists: Iterable[Source] = ()) -> Lexicon:
    """A word that the dictionary lacks is tagged with the first list that has it, so each list earns its own trust."""
    lexicon = dict(_read_dictionary(dictionary)) if dictionary else {}
    for source in word_lists:
        for word in listed_words(source):
            lexicon.setdefault(word, (0, source.id))  # Lists count on different scales, if at all.
    return lexicon
