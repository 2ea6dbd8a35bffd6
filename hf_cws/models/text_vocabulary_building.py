"""Build a vocabulary from a corpus, or grow one so that a trained model can go on learning."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from .text_characters import CODE_POINTS, DIGIT, LETTER, OTHER, SPACE, character_kinds, code_points
from .text_script_variants import SCRIPT_VARIANTS
from .text_vocabulary import (
    KIND_SYMBOLS,
    LEXICON_FREQUENCIES,
    LEXICON_LENGTHS,
    LEXICON_TAGS,
    PADDING,
    SYMBOL_BITS,
    UNKNOWN,
    Vocabulary,
    pack,
)

Lexicon = Mapping[str, tuple[int, str]]  # Each word's frequency and tag.

_FREQUENCY_BANDS = (4, 16, 128, 1024)
_PUNCTUATION_VARIANTS = ("“「", "”」", "‘『", "’』", "·•‧・", "—―─–", "…⋯", "○〇")
_WIDTH_VARIANTS = (*range(0x20, 0x7F), *range(0xFE30, 0xFE70), *range(0xFF01, 0xFFEF), 0x3000)


@cache
def character_folds() -> np.ndarray:
    """For every code point, the one that it is looked up as."""
    folds = np.arange(CODE_POINTS, dtype=np.uint32)
    for code in (*_WIDTH_VARIANTS, *range(0xF900, 0xFB00)):
        if len(narrow := unicodedata.normalize("NFKC", chr(code))) == 1:
            folds[code] = ord(narrow)
    for group in (*_PUNCTUATION_VARIANTS, *SCRIPT_VARIANTS.split()):
        folds[code_points(group[1:])] = ord(group[0])
    folds = folds[folds]
    for kind, character in zip((SPACE, DIGIT, LETTER), KIND_SYMBOLS, strict=False):
        folds[character_kinds() == kind] = ord(character)
    return folds


def symbols_of(vocabulary: Vocabulary, texts: Sequence[str]) -> np.ndarray:
    """The symbols of all texts in one array, with PADDING after each text."""
    symbols = vocabulary.symbols[code_points("\n".join([*texts, ""]))]
    symbols[np.cumsum([len(text) + 1 for text in texts], dtype=np.int64) - 1] = PADDING
    return symbols


def _empty() -> Vocabulary:
    symbols = np.arange(UNKNOWN + 1 + len(KIND_SYMBOLS), dtype=np.uint16)
    tables = (np.zeros(0, dtype) for dtype in (np.uint32, np.uint64, np.uint8))
    return Vocabulary(code_points(KIND_SYMBOLS), symbols[UNKNOWN + 1 :], symbols, *tables)


def _add_characters(base: Vocabulary, texts: Sequence[str], min_count: int, lexicon_text: str) -> Vocabulary:
    folds = character_folds()
    counts = np.bincount(folds[code_points("".join(texts))], minlength=CODE_POINTS)
    frequent = np.flatnonzero(counts >= max(min_count, 1))
    frequent = frequent[np.argsort(-counts[frequent], kind="stable")]
    symbols = np.zeros(CODE_POINTS, np.int64)
    symbols[folds[base.characters]] = base.character_symbols
    wanted = np.concatenate([frequent, np.setdiff1d(folds[code_points(lexicon_text)], frequent)])
    new = wanted[symbols[wanted] == 0]
    if len(base.unigram_rows) + len(new) > 1 << SYMBOL_BITS:
        raise ValueError(f"The text has over {1 << SYMBOL_BITS} characters; raise the minimum character count.")
    symbols[new] = len(base.unigram_rows) + np.arange(len(new))
    rows = np.concatenate([base.unigram_rows, np.full(len(new), UNKNOWN, np.uint16)])
    needing_rows = symbols[frequent][rows[symbols[frequent]] == UNKNOWN]
    rows[needing_rows] = rows.max() + 1 + np.arange(len(needing_rows))
    # Letters and digits fold by their kind, so only the common spellings need listing.
    is_listed = ~np.isin(character_kinds(), (LETTER, DIGIT))
    is_listed[list(_WIDTH_VARIANTS)] = True
    is_listed[0xD800:0xE000] = False
    spellings = np.setdiff1d(np.flatnonzero(is_listed & (symbols[folds] > 0)), base.characters)
    characters = np.concatenate([base.characters, spellings.astype(np.uint32)])
    return Vocabulary(
        characters,
        symbols[folds[characters]].astype(np.uint16),
        rows,
        base.bigrams,
        base.lexicon,
        base.lexicon_classes,
    )


def _frequent_bigrams(vocabulary: Vocabulary, texts: Sequence[str], min_count: int, limit: int) -> np.ndarray:
    symbols = symbols_of(vocabulary, texts)
    keys = pack(symbols, 2)[(symbols[:-1] > UNKNOWN) & (symbols[1:] > UNKNOWN)].astype(np.uint32)
    keys, counts = np.unique(keys, return_counts=True)
    is_new = (counts >= min_count) & ~np.isin(keys, vocabulary.bigrams)
    bigrams = np.concatenate([vocabulary.bigrams, keys[is_new][np.argsort(-counts[is_new], kind="stable")]])
    return bigrams[: max(limit, len(vocabulary.bigrams))]


def _encode_lexicon(vocabulary: Vocabulary, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    words = sorted(lexicon, key=lambda word: -lexicon[word][0])  # Of two spellings, the commoner wins.
    common_tags = Counter(tag for _, tag in lexicon.values()).most_common(LEXICON_TAGS - 1)
    tag_ids = {tag: index + 1 for index, (tag, _) in enumerate(common_tags)}
    keys, classes = [vocabulary.lexicon], [vocabulary.lexicon_classes]
    for size in LEXICON_LENGTHS:
        group = [word for word in words if len(word) == size]
        keys.append(pack(vocabulary.symbols[code_points("".join(group))], size)[::size])
        bands = np.digitize([lexicon[word][0] for word in group], _FREQUENCY_BANDS)
        tags = np.array([tag_ids.get(lexicon[word][1], 0) for word in group])
        classes.append((1 + tags * LEXICON_FREQUENCIES + bands).astype(np.uint8))
    unique, first = np.unique(np.concatenate(keys), return_index=True)
    return unique, np.concatenate(classes)[first]


def build_vocabulary(
    texts: Iterable[str],
    *,
    min_character_count: int = 1,
    min_bigram_count: int = 1,
    max_bigrams: int = 500_000,
    lexicon: Lexicon | None = None,
    base: Vocabulary | None = None,
) -> Vocabulary:
    """Count `texts`. Everything in `base` keeps its row, and new rows follow in order of frequency."""
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, not one string.")
    texts, kinds = list(texts), character_kinds().data
    usable = {
        word: entry
        for word, entry in (lexicon or {}).items()
        if len(word) in LEXICON_LENGTHS and not any(kinds[ord(character)] != OTHER for character in word)
    }
    vocabulary = _add_characters(base or _empty(), texts, min_character_count, "".join(usable))
    vocabulary.bigrams = _frequent_bigrams(vocabulary, texts, min_bigram_count, max_bigrams)
    vocabulary.lexicon, vocabulary.lexicon_classes = _encode_lexicon(vocabulary, usable)
    return vocabulary
