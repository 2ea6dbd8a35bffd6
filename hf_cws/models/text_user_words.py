"""A user's dictionary, and the rule by which its entries override the other text rules.

Entries live in a trie laid out as one hash table of (edge, entry) pairs. A node is the
slot of the edge that leads to it. As in `rules`, the engine compiles the functions from this source.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from .text_hash_table import expect_key, find_slot, home_slot
from .text_rules import BLANK, CUT, JOIN, SEALED, Buffer

USER_WORDS_FILE = "user_words.json"
MAX_ENTRY_LENGTH = 250
MAX_SPLIT_LENGTH = 60
CLAIMED = 8  # Set on the gap before each character of a matched entry.

# An entry is a bit mask. Bit n, from 1 up, is a forced cut before its character n.
_IS_ENTRY = 1
_ONLY_SPLITS = 1 << 62  # The entry leaves its two ends to the model.
ROOT = -1
_CODE_BITS = 21
_LOOK_AHEAD = 8
_CACHED_BITS = 15


def edge_key(node: int, code: int) -> int:
    return (node + 2) << _CODE_BITS | code


def is_plain_entry(entry: int) -> bool:
    return entry == _IS_ENTRY


def _longest_entry(codes: Buffer, length: int, gaps: Buffer, table: Buffer, bits: int, start: int) -> tuple[int, int]:
    """The size and mask of the longest entry at `start` that cuts nothing sealed and overlaps no match."""
    size = entry = 0
    node, index = ROOT, start
    while index < length and not gaps[index] & CLAIMED:
        node = find_slot(table, bits, edge_key(node, codes[index] + 0))
        if table[2 * node] == 0:
            break
        index += 1
        if table[2 * node + 1] and (index == length or gaps[index] != SEALED):
            size, entry = index - start, table[2 * node + 1]
    return size, entry


def _expect_entry(codes: Buffer, length: int, table: Buffer, bits: int, start: int) -> None:
    """A large table is not in the cache, so announce the first lookups, guessing that each edge is at home."""
    if bits > _CACHED_BITS and start + 3 <= length:
        node = ROOT
        for offset in range(3):
            key = edge_key(node, codes[start + offset] + 0)
            expect_key(table, bits, key)
            node = home_slot(bits, key)


def _claim(length: int, gaps: Buffer, start: int, size: int, entry: int) -> None:
    end = start + size
    for offset in range(1, size):
        gap = gaps[start + offset] + 0
        if gap != SEALED and offset <= MAX_SPLIT_LENGTH and entry >> offset & 1:
            gap = BLANK if gap == BLANK else CUT
        elif gap != SEALED:
            gap = JOIN
        gaps[start + offset] = gap | CLAIMED
    if entry & _ONLY_SPLITS:
        gaps[start] |= CLAIMED
        return
    gaps[start] = CUT | CLAIMED
    if end < length and gaps[end] != BLANK:
        gaps[end] = gaps[end] & CLAIMED | CUT


def _settle(codes: Buffer, length: int, gaps: Buffer, table: Buffer, bits: int, matches: Buffer, index: int) -> None:
    """Claim the match at `index`. If a longer one overlaps it, leave in its place the longest that still fits."""
    wanted = matches[index] // 2
    size, entry = wanted, _IS_ENTRY
    # What is already claimed is at least as long, so it would cover an end of this match.
    if not matches[index] & 1 or (gaps[index] | gaps[index + wanted - 1]) & CLAIMED:
        size, entry = _longest_entry(codes, length, gaps, table, bits, index)
    matches[index] = 2 * size if size < wanted else 0
    if size == wanted:
        _claim(length, gaps, index, size, entry)


def apply_user_words(codes: Buffer, length: int, gaps: Buffer, table: Buffer, bits: int, matches: Buffer) -> None:
    """Rewrite `gaps` so that each entry is a word: the longest first, then the leftmost.

    `matches` is scratch space of `length` uint16s: twice the size of a match, plus 1 if it is known to be plain.
    """
    first = reach = longest = 0
    for start in range(_LOOK_AHEAD):
        _expect_entry(codes, length, table, bits, start)
    for start in range(length):
        _expect_entry(codes, length, table, bits, start + _LOOK_AHEAD)
        size, entry = (0, 0) if gaps[start] == SEALED else _longest_entry(codes, length, gaps, table, bits, start)
        matches[start] = 2 * size + is_plain_entry(entry)
        first = start if start >= reach else first
        reach, longest = max(reach, start + size), max(longest, size)
        # Once no later match can overlap those in [first, reach), they can be settled.
        while (longest > 0) & (start + 1 == reach):
            wanted, longest = longest, 0
            for index in range(first, reach):
                if matches[index] // 2 == wanted:
                    _settle(codes, length, gaps, table, bits, matches, index)
                longest = max(longest, matches[index] // 2)


def _checked(word: object, limit: int = MAX_ENTRY_LENGTH) -> str:
    if not isinstance(word, str):
        raise TypeError(f"A user word must be a str, not {type(word).__name__}.")
    if not 0 < len(word := word.strip()) <= limit:
        raise ValueError(f"A user word must have 1 to {limit} characters; got {word[:20]!r} ({len(word)}).")
    return word


class UserWords:
    """Words that must come out whole, with optional tags, and strings that must be split."""

    def __init__(self, words: Iterable[str] | Mapping[str, str | None] = ()) -> None:
        self.entries: dict[str, int] = {}
        self.tags: dict[str, str] = {}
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

    def add(self, word: str, tag: str | None = None, *, force: bool = False) -> None:
        if tag is not None and not (isinstance(tag, str) and tag.split() == [tag]):
            raise ValueError(f"The tag of {word!r} must be a string without spaces, or None; got {tag!r}.")
        self._set(_checked(word), _IS_ENTRY, tag)

    def add_split(self, pieces: Sequence[str], *, only_splits: bool = False) -> None:
        if isinstance(pieces, str) or len(pieces) < 2:
            raise TypeError(f"Give two or more pieces in a list, such as ['中', '将']; got {pieces!r}.")
        pieces = [_checked(piece) for piece in pieces]
        cuts = sum(1 << offset for offset in accumulate(map(len, pieces[:-1])))
        self._set(_checked("".join(pieces), MAX_SPLIT_LENGTH), _IS_ENTRY | cuts | _ONLY_SPLITS * only_splits)

    def update(self, other: "UserWords") -> None:
        for word, entry in other.entries.items():
            self._set(word, entry, other.tags.get(word))

    def remove(self, word: str) -> None:
        if (word := _checked(word)) not in self.entries:
            raise KeyError(f"{word!r} is not a user word; to stop the model from making a word, force a split.")
        self._set(word, 0)

    def _set(self, word: str, entry: int, tag: str | None = None) -> None:
        if tag:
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

    def _insert(self, array: np.ndarray, bits: int, entries: Mapping[str, int]) -> None:
        table = array.data
        for word, entry in entries.items():
            node = ROOT
            for character in word:
                edge = edge_key(node, ord(character))
                node = find_slot(table, bits, edge)
                self._edges += table[2 * node] == 0
                table[2 * node] = edge
            table[2 * node + 1] = entry

    def trie(self) -> tuple[np.ndarray, int]:
        """The table and the base-2 logarithm of its slot count. Built on first use, then kept up to date."""
        if self._trie is None:
            bits = (sum(map(len, self.entries)) * 3 // 2 + 1024).bit_length()
            trie, self._edges = (np.zeros(2 << bits, np.int64), bits), 0
            self._insert(*trie, self.entries)
            self._trie = trie
        return self._trie
