"""A user's dictionary. `text_user_matching` says how it acts on a text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from .text_hash_table import find_slot
from .text_user_matching import (
    FILTER_SHRINK,
    FORCED,
    KIND_BITS,
    MAX_SPLIT_LENGTH,
    MAX_SUGGESTED_LENGTH,
    ROOT,
    SPLIT,
    SUGGESTED,
    edge_key,
    filter_bits,
    node_after,
    single_filter_bit,
)

USER_WORDS_FILE = "user_words.json"
MAX_ENTRY_LENGTH = 250
MAX_TAGS = 50_000

# An entry, as it is saved, is a bit mask. Bit n, from 1 up, is a forced cut before its character n.
_IS_ENTRY = 1
_IS_SUGGESTED = 1 << 61
_ONLY_SPLITS = 1 << 62  # The entry leaves its two ends to the model.
_ALL_HAN = re.compile(f"[々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]{{1,{MAX_SUGGESTED_LENGTH}}}")


def _checked(word: object, limit: int = MAX_ENTRY_LENGTH) -> str:
    if not isinstance(word, str):
        raise TypeError(f"A user word must be a str, not {type(word).__name__}.")
    if not 0 < len(word := word.strip()) <= limit:
        raise ValueError(f"A user word must have 1 to {limit} characters; got {word[:20]!r} ({len(word)}).")
    return word


class UserWords:
    """A user dictionary: words, with optional tags, and strings that must be split."""

    def __init__(self, words: Iterable[str] | Mapping[str, str | None] = ()) -> None:
        self.entries: dict[str, int] = {}
        self.tags: dict[str, str] = {}
        self.tag_numbers: dict[str, int] = {}  # From 1. It only grows, so a trie's numbers never change their meaning.
        self._trie: tuple[np.ndarray, int] | None = None
        self._edges = 0
        for word in words:
            self.add(word, words[word] if isinstance(words, Mapping) else None)

    def __len__(self) -> int:
        return len(self.entries)

    def __getstate__(self) -> dict[str, Any]:
        return {"entries": dict(self.entries), "tags": dict(self.tags)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        UserWords.__init__(self)
        self.entries, self.tags = state["entries"], state["tags"]
        for tag in set(self.tags.values()):
            self._number(tag)

    def add(self, word: str, tag: str | None = None, *, force: bool = False) -> None:
        """Add a word. Unless `force`, a short one of Han characters breaks no word of which the model is sure."""
        if tag is not None and not (isinstance(tag, str) and tag.split() == [tag]):
            raise ValueError(f"The tag of {word!r} must be a string without spaces, or None; got {tag!r}.")
        word = _checked(word)
        self._set(word, _IS_ENTRY | _IS_SUGGESTED if not force and _ALL_HAN.fullmatch(word) else _IS_ENTRY, tag)

    def add_split(self, pieces: Sequence[str], *, only_splits: bool = False) -> None:
        """Always cut between these pieces, and unless `only_splits`, before and after them."""
        if isinstance(pieces, str) or len(pieces) < 2:
            raise TypeError(f"Give two or more pieces in a list, such as ['中', '将']; got {pieces!r}.")
        pieces = [_checked(piece) for piece in pieces]
        cuts = sum(1 << offset for offset in accumulate(map(len, pieces[:-1])))
        self._set(_checked("".join(pieces), MAX_SPLIT_LENGTH), _IS_ENTRY | cuts | _ONLY_SPLITS * only_splits)

    def update(self, other: UserWords) -> None:
        """Add all of another dictionary's entries."""
        for word, entry in other.entries.items():
            self._set(word, entry, other.tags.get(word))

    def remove(self, word: str) -> None:
        """Remove a word, or a split given its joined pieces."""
        if (word := _checked(word)) not in self.entries:
            raise KeyError(f"{word!r} is not a user word; to stop the model from making a word, force a split.")
        self._set(word, 0)

    def _number(self, tag: str) -> None:
        if len(self.tag_numbers) >= MAX_TAGS:
            raise ValueError(f"A dictionary may have at most {MAX_TAGS:,} different tags; is {tag!r} really one?")
        self.tag_numbers[tag] = len(self.tag_numbers) + 1

    def _set(self, word: str, entry: int, tag: str | None = None) -> None:
        if tag:
            if tag not in self.tag_numbers:
                self._number(tag)
            self.tags[word] = tag
        else:
            self.tags.pop(word, None)
        if entry:
            self.entries[word] = entry
        else:
            del self.entries[word]
        if self._trie is not None and 4 * (self._edges + len(word)) < 3 << self._trie[1]:
            self._insert(*self._trie, {word: entry})
        else:
            self._trie = None

    def _trie_value(self, word: str, entry: int) -> int:
        if entry & ~_IS_SUGGESTED == _IS_ENTRY:
            tag = self.tag_numbers.get(self.tags.get(word, ""), 0)
            return (SUGGESTED if entry & _IS_SUGGESTED else FORCED) | tag << KIND_BITS
        cuts = entry ^ _ONLY_SPLITS ^ _IS_ENTRY if entry & _ONLY_SPLITS else entry
        return entry and SPLIT | cuts << KIND_BITS

    def _insert(self, array: np.ndarray, bits: int, entries: Mapping[str, int]) -> None:
        table = array.data
        for word, entry in entries.items():
            node = ROOT
            for character in word:
                edge = edge_key(node, ord(character))
                slot = find_slot(table, bits, edge)
                self._edges += table[2 * slot] == 0
                table[2 * slot], node = edge, node_after(edge, slot)
            table[2 * slot + 1] = self._trie_value(word, entry)
            if len(word) > 1:
                index, pair, longer = filter_bits(bits, ord(word[0]), ord(word[1]), ord(word[:3][-1]))
                table[index] |= pair if len(word) == 2 else longer
            elif not entry & _IS_SUGGESTED:  # One suggested character moves no boundary.
                index, single = single_filter_bit(bits, ord(word))
                table[index] |= single

    def trie(self) -> tuple[np.ndarray, int]:
        """The table and the base-2 logarithm of its slot count. Built on first use, then kept up to date."""
        if self._trie is None:
            bits = (sum(map(len, self.entries)) * 3 // 2 + 1024).bit_length()
            trie, self._edges = (np.zeros((2 << bits) + (1 << bits - FILTER_SHRINK), np.int64), bits), 0
            self._insert(*trie, self.entries)
            self._trie = trie
        return self._trie
