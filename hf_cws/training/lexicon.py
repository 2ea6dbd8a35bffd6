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


def listed_words(source: Source) -> list[str]:
    """The words of a list in the categories asked for. A line holds a word, then optionally a count and a category."""
    rows = (line.split("\t") for line in source.raw_lines())
    words = [fields[0] for fields in rows if not source.categories or fields[-1] in source.categories]
    if source.categories and not words:
        raise ValueError(f"{source.title} has no word in the categories {', '.join(source.categories)}.")
    return words


def read_lexicon(dictionary: str | None, word_lists: Iterable[Source] = ()) -> Lexicon:
    """A word that the dictionary lacks is tagged with the first list that has it, so each list earns its own trust."""
    lexicon = dict(_read_dictionary(dictionary)) if dictionary else {}
    for source in word_lists:
        for word in listed_words(source):
            lexicon.setdefault(word, (0, source.id))  # Lists count on different scales, if at all.
    return lexicon
