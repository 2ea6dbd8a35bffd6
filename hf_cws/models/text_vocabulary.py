"""The characters, bigrams and lexicon that a model knows, and the lookup of text in them.

A *symbol* is the number of a character after folding. Bigrams and lexicon words are keyed by their
symbols, packed 16 bits each with the first character highest.
"""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from .checkpoint_format import damaged, read_settings
from .text_characters import CODE_POINTS, DIGIT, LETTER, OTHER, SPACE, character_kinds

VOCABULARY_FILE = "vocabulary.safetensors"
SPECIAL_TOKENS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "bos_token": "[BOS]", "eos_token": "[EOS]"}
SYMBOL_BITS = 16
PADDING, UNKNOWN = 0, 1
# Symbols from 2 on. Each stands for its whole kind, and the last for any symbol that training never met.
KIND_SYMBOLS = " 0a●"
SPACE_SYMBOL = UNKNOWN + 1  # Also its embedding row.
LEXICON_LENGTHS = (2, 3, 4)
# A lexicon word's class is 1 + tag * LEXICON_FREQUENCIES + frequency band.
LEXICON_TAGS, LEXICON_FREQUENCIES = 24, 5
LEXICON_CLASS_BITS = 8
_LONGEST = max(LEXICON_LENGTHS)
_STORED_FORM = {
    "characters": ("uint32", 1),
    "character_symbols": ("uint16", 1),
    "unigram_rows": ("uint16", 1),
    "bigrams": ("uint32", 1),
    "lexicon": ("uint64", 1),
    "lexicon_classes": ("uint8", 1),
}


def pack(symbols: np.ndarray, size: int) -> np.ndarray:
    """The key of the `size` symbols that start at each position where that many remain."""
    count = max(0, len(symbols) - size + 1)
    keys = np.zeros(count, np.uint64)
    for offset in range(size):
        keys = keys << np.uint64(SYMBOL_BITS) | symbols[offset : offset + count]
    return keys


def _find(keys: np.ndarray, values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The value of each query among the sorted `keys`, or 0. Queries that are roughly in order stay in the cache."""
    if not len(keys):
        return np.zeros(queries.shape, values.dtype)
    slots = keys.searchsorted(queries)
    return values.take(slots, mode="clip") * (keys.take(slots, mode="clip") == queries)


@dataclass(eq=False)
class Vocabulary:
    characters: np.ndarray  # Code points, each spelling on its own.
    character_symbols: np.ndarray  # The symbol of each of those.
    unigram_rows: np.ndarray  # Each symbol's embedding row; UNKNOWN if only the lexicon has it.
    bigrams: np.ndarray  # Keys. Row 0 is "no bigram", so the row of each is its index + 1.
    lexicon: np.ndarray  # Keys, sorted.
    lexicon_classes: np.ndarray  # The class of each of those.

    @classmethod
    def from_bytes(cls, content: bytes, checkpoint: object) -> Vocabulary:
        """The engine indexes by these tables unchecked, so they are checked here."""
        try:
            tables = load(content)
        except SafetensorError as error:
            raise damaged(checkpoint, f"{VOCABULARY_FILE}: {error}") from None
        if {name: (table.dtype.name, table.ndim) for name, table in tables.items()} == _STORED_FORM:
            loaded = cls(**tables)
            if (
                len(loaded.characters) == len(loaded.character_symbols) > 0
                and loaded.characters.max() < CODE_POINTS
                and max(loaded.character_symbols.max(), UNKNOWN + len(KIND_SYMBOLS)) < len(loaded.unigram_rows)
                and len(loaded.lexicon) == len(loaded.lexicon_classes)
            ):
                return loaded
        raise damaged(checkpoint, f"the tables of {VOCABULARY_FILE} do not fit together")

    def save(self, path: str | os.PathLike[str]) -> None:
        # safetensors' own save_file ignores the umask.
        Path(path).write_bytes(save({field.name: getattr(self, field.name) for field in fields(self)}))

    @property
    def sizes(self) -> dict[str, int]:
        """What a model's configuration needs: the table sizes, and a digest by which it knows this vocabulary."""
        digest = 0
        for field in fields(self):
            digest = zlib.crc32(np.ascontiguousarray(getattr(self, field.name)).data, digest)
        rows = int(self.unigram_rows.max()) + 1
        return {"vocab_size": rows, "bigram_vocab_size": len(self.bigrams) + 1, "vocabulary_digest": digest}

    @property
    def token_ids(self) -> dict[str, int]:
        """The `input_ids` of the characters, which follow those of the special tokens."""
        return {chr(code): index for index, code in enumerate(self.characters.tolist(), len(SPECIAL_TOKENS))}

    def check_belongs(self, config: Mapping[str, Any], tokenizer_file: bytes | None, checkpoint: object) -> None:
        """Refuse another model's vocabulary, given the content of config.json and of tokenizer.json if there is one.

        A configuration without a digest may have rows to spare, so there the characters in tokenizer.json decide.
        """
        sizes = self.sizes
        tables = ("vocab_size", "bigram_vocab_size") if config.get("bigram_size") else ("vocab_size",)
        belongs = all(sizes[name] <= config.get(name, sizes[name]) for name in tables)
        if config.get("vocabulary_digest"):
            belongs &= config["vocabulary_digest"] == sizes["vocabulary_digest"]
        elif tokenizer_file is not None:
            tokens = read_settings(tokenizer_file, "tokenizer.json", checkpoint).get("model", {}).get("vocab", {})
            belongs &= {token: tokens[token] for token in tokens if len(token) == 1} == self.token_ids
        if not belongs:
            raise damaged(checkpoint, f"its {VOCABULARY_FILE} is another model's")

    @cached_property
    def symbols(self) -> np.ndarray:
        """The symbol of every code point."""
        space, digit, letter, sign = range(SPACE_SYMBOL, SPACE_SYMBOL + len(KIND_SYMBOLS))
        by_kind = np.full(256, sign, np.uint16)
        by_kind[[OTHER, SPACE, DIGIT, LETTER]] = UNKNOWN, space, digit, letter
        table = by_kind[character_kinds()]
        table[self.characters] = self.character_symbols
        return table

    @cached_property
    def _sorted_bigrams(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.bigrams)
        return self.bigrams[order].astype(np.uint64), (order + 1).astype(np.int32)

    def classes_of(self, keys: np.ndarray) -> np.ndarray:
        """The class of each key that is a word of the lexicon, and 0 for the others."""
        return _find(self.lexicon, self.lexicon_classes, keys)

    def look_up(self, symbols: np.ndarray) -> dict[str, np.ndarray]:
        """A model's inputs for each position. No bigram or word spans a PADDING symbol.

        The bigram is the one that starts at the position. `lexicon_ids` packs the classes of the
        words of 2, 3 and 4 characters that start there, the shortest lowest.
        """
        keys = pack(np.concatenate([symbols, np.zeros(_LONGEST - 1, symbols.dtype)]), _LONGEST)
        order = np.sort(keys >> 32 << 32 | np.arange(len(keys), dtype=np.uint64)).astype(np.uint32)  # By first pair.
        keys, (bigram_ids, lexicon_ids) = keys.take(order), np.empty((2, len(symbols)), np.int32)
        bigram_ids[order] = _find(*self._sorted_bigrams, keys >> (_LONGEST - 2) * SYMBOL_BITS)
        lexicon_ids[order] = sum(
            self.classes_of(keys >> (_LONGEST - size) * SYMBOL_BITS).astype(np.int32) << slot * LEXICON_CLASS_BITS
            for slot, size in enumerate(LEXICON_LENGTHS)
        )
        lexicon_ids[symbols == PADDING] = 0
        unigram_ids = self.unigram_rows[symbols].astype(np.int32)
        return {"unigram_ids": unigram_ids, "bigram_ids": bigram_ids, "lexicon_ids": lexicon_ids}
