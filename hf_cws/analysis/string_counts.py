"""What a corpus says of each string that the model could take for a word, gathered in one pass and bounded memory."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from ..models.text_characters import OTHER, character_kinds, code_points

LONGEST_WORD = 8
MOST_STRINGS = 100_000  # Of each length.
# A string is counted once the model's log-odds, at each of its ends and gaps, are at most this much against it.
_MOST_DOUBT = 6.0
_ODDS_LIMIT, _RULE_ODDS = 10.0, 1000.0
_BASE = np.uint64(0x9E3779B97F4A7C15)
_SLOT_BITS = 21

# Sums over a string's occurrences. FREE is the chance that the model cuts at both its ends, and weighs the four from
# JOINED on. At an edge, the next character is not Han. SAME counts a neighbour that the occurrence before had too.
OCCURRENCES, FREE, AS_ONE_WORD, JOINED, JOIN_ODDS, LEFT_ODDS, RIGHT_ODDS = range(7)
LEFT_EDGE, RIGHT_EDGE, SAME_LEFT, SAME_RIGHT = range(7, 11)
_SUM_COUNT = 11


class Strings(NamedTuple):
    """Strings of one length, in order of their keys."""

    keys: np.ndarray
    codes: np.ndarray  # (strings, length)
    sums: np.ndarray  # (strings, _SUM_COUNT)
    neighbours: np.ndarray  # (strings, 2): the Han characters beside the latest occurrence, or 0.

    def take(self, rows: np.ndarray) -> Strings:
        return Strings(*(column.take(rows, axis=0) for column in self))


def _new_strings(keys: np.ndarray, codes: np.ndarray) -> Strings:
    return Strings(keys, codes, np.zeros((len(keys), _SUM_COUNT)), np.zeros((len(keys), 2), np.uint32))


def _extend(keys: np.ndarray | int, codes: np.ndarray) -> np.ndarray:
    """The keys of strings that are one character longer."""
    return (keys + codes.astype(np.uint64)) * _BASE


def _slots(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


def _chance(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


class StringCounts:
    def __init__(self) -> None:
        self.by_length = {
            length: _new_strings(np.zeros(0, np.uint64), np.zeros((0, length), np.uint32))
            for length in range(2, LONGEST_WORD + 1)
        }
        self._short_counts = np.zeros((2, 1 << _SLOT_BITS), np.float32)  # Of characters and of pairs, by hash.

    def short_counts(self, codes: np.ndarray) -> np.ndarray:
        """How often each row of one or two characters occurs. A shared slot makes it an overestimate."""
        keys = reduce(_extend, codes.T, np.zeros(len(codes), np.uint64))
        return self._short_counts[codes.shape[1] - 1, _slots(keys)]

    def add(self, text: str, odds: np.ndarray, scale: float) -> None:
        """`odds` are the text's `cut_odds`, to be multiplied by `scale`. It starts and ends with a line end."""
        codes = code_points(text)
        is_han = character_kinds()[codes] == OTHER
        inner_odds = np.where(is_han & np.roll(is_han, 1) & (odds < _RULE_ODDS), odds * scale, np.inf)
        odds = (odds * scale).clip(-_ODDS_LIMIT, _ODDS_LIMIT)
        starts = np.flatnonzero(is_han)
        keys, weakest = _extend(0, codes[starts]), np.full(len(starts), -np.inf, np.float32)
        np.add.at(self._short_counts[0], _slots(keys), np.float32(1))
        for length in self.by_length:
            weakest = np.maximum(weakest, inner_odds[starts + (length - 1)])
            going_on = np.flatnonzero(weakest < np.inf)
            starts, weakest = starts[going_on], weakest[going_on]
            keys = _extend(keys[going_on], codes[starts + (length - 1)])
            if length == 2:
                np.add.at(self._short_counts[1], _slots(keys), np.float32(1))
            near = np.flatnonzero(weakest < _MOST_DOUBT)
            near = near[np.minimum(odds[starts[near]], odds[starts[near] + length]) > -_MOST_DOUBT / 2]
            strings = _with_new(self.by_length[length], keys[near], codes, starts[near])
            found, rows = _find(strings.keys, keys)
            _tally(strings, rows, starts[found], weakest[found], codes, odds, is_han)
            if len(strings.keys) > MOST_STRINGS:
                evidence = strings.sums[:, JOINED]
                strings = strings.take(np.sort(np.argpartition(-evidence, MOST_STRINGS)[:MOST_STRINGS]))
            self.by_length[length] = strings


def _with_new(strings: Strings, keys: np.ndarray, codes: np.ndarray, starts: np.ndarray) -> Strings:
    known = len(strings.keys)
    _, rows = np.unique(np.concatenate([strings.keys, keys]), return_index=True)
    fresh = rows[rows >= known] - known
    new = _new_strings(keys[fresh], codes[starts[fresh, None] + np.arange(strings.codes.shape[1])])
    merged = Strings(*map(np.concatenate, zip(strings, new, strict=True)))
    return merged.take(merged.keys.argsort(kind="stable"))


def _find(known: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `keys` are among the sorted `known`, and where, in order of that. Flags spare most the search."""
    could_be = np.zeros(1 << _SLOT_BITS, bool)
    could_be[_slots(known)] = True
    found = np.flatnonzero(could_be[_slots(keys)])
    found = found[keys[found].argsort(kind="stable")]
    rows = known.searchsorted(keys[found]).clip(max=len(known) - 1)
    is_equal = known[rows] == keys[found]
    return found[is_equal], rows[is_equal]


def _tally(
    strings: Strings,
    rows: np.ndarray,
    starts: np.ndarray,
    weakest: np.ndarray,
    codes: np.ndarray,
    odds: np.ndarray,
    is_han: np.ndarray,
) -> None:
    ends = starts + strings.codes.shape[1]
    left, right, join = odds[starts], odds[ends], -weakest.clip(-_ODDS_LIMIT, _ODDS_LIMIT)
    free = _chance(np.minimum(left, right))
    is_one_word = np.minimum(np.minimum(left, right), join) > 0
    for column, values in enumerate((None, free, is_one_word, *(free * x for x in (_chance(join), join, left, right)))):
        strings.sums[:, column] += np.bincount(rows, values, len(strings.keys))
    is_first = np.diff(rows, prepend=-1) > 0
    for side, places in enumerate((starts - 1, ends)):
        neighbours = codes[places] * is_han[places]
        previous = np.where(is_first, strings.neighbours[rows, side], np.roll(neighbours, 1))
        strings.neighbours[rows[np.roll(is_first, -1)], side] = neighbours[np.roll(is_first, -1)]
        for column, values in ((LEFT_EDGE, neighbours == 0), (SAME_LEFT, (neighbours == previous) & (previous > 0))):
            strings.sums[:, column + side] += np.bincount(rows, values, len(strings.keys))
