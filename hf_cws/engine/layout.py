"""How a model lies in memory.

Activations are int16, one row for each character, rows end to end. A convolution of `taps` characters
is then a dot product with `taps * width` consecutive numbers, and every layer is the same matrix
product. Its weights lie as [group of LANES outputs][pair of inputs][output][2], so that one
multiply-add instruction applies a pair of inputs to a whole group.

The first layer is linear in the embeddings, so most of it is worked out at load time: each character and
each class of lexicon word has a *span*, the rows that it adds to its own positions and their neighbours.

Kernels get these records by address, and a field that names an array holds that array's address.
"""

from itertools import accumulate

import numpy as np

from ..models.text_characters import CODE_POINTS

WIDTH_STEP = 32  # Widths are padded to a multiple of this.
BIGRAM_STEP = 4  # And bigram vectors to a multiple of this.
WINDOW = 256  # Characters decoded at a time, so that their activations stay in the cache.
# A shape is a network's width, that of its bigram vectors, and its reach. The bundled DCNs' has a decoder of its own,
# compiled from the same source, since loops of a few turns cost more than their work unless they are unrolled.
NARROW_SHAPE = (32, 4, 1)
CACHE_LINE = 64
SHELF_BITS = 5  # Scratch memory waits between calls on one of this many shelves, each a cache line of its own.
BREAK = CODE_POINTS  # Stands between texts that are decoded together. To a DCN it is like what lies beyond a text.
INT16_LIMIT = 32767
SLACK = 16  # Bytes that may be read past UTF-8 input and written past the output.
# The byte offsets of the objects kept for reuse: (key, object) slots of words and of (word, tag) pairs, ints by their
# value, the Tokens of two texts, and which of those two came last.
KEPT_BITS, KEPT_TOKENS = 15, 4096
*KEPT_OFFSETS, KEPT_BYTES = accumulate([0, 16 << KEPT_BITS, 16 << KEPT_BITS, 8 << KEPT_BITS, 16 * KEPT_TOKENS, 8])
# The bits of a job's mode. First what a word comes out as: a str, a (word, tag) pair or a Token.
WORDS, PAIRS, TOKENS = 0, 1, 2
TAGGED, UNIVERSAL = 4, 8  # Whether it has a tag, and whether that is named as in Universal Dependencies.
SEARCH, LEXICON = 16, 32  # Search mode's terms, or every dictionary word, in place of the words.
SHORTEST_FIRST = 64  # With SEARCH and no tags: jieba's order, in which a word follows the terms inside it.
BATCH = 128
FAILED, NO_ROOM = -1, -2  # In place of a count. A failure is a lack of memory, unless an exception is set.

LONGEST_WORD = 4  # Of the lexicon: as many symbols as a key holds.
HASH_MULTIPLIER, PILOTS = 0x2545F4914F6CDD1D, 1 << 16


def _record(*names: str) -> np.dtype:
    return np.dtype([(name, np.int64) for name in names])


TABLE = _record("pilots", "bucket_count", "slots", "slot_count")

LAYER = _record(
    "weights",
    "scales",  # float32 for each output: output = max((sum + bias) * scale, lowest), saturating.
    "biases",  # int32.
    "lowest",
    "taps",  # Of an even number, one more lies before the character than after it.
    "input_width",
    "output_width",
    "output_count",  # Those that are computed: all, except in the last layer.
)

MODEL = _record(
    "mark_gaps",  # Compiled stages, called by address so that each is compiled once and only if needed.
    "decode",
    "kinds",
    "symbols",
    "pairs",
    "long_words",  # The class of each lexicon word of three or four characters, by its packed symbols.
    "unigram_spans",  # By symbol.
    "lexicon_spans",  # Three addresses, for words of 2, 3 and 4 characters, each indexed by class.
    "layers",  # The first takes bigram vectors, and the last gives scores.
    "layer_count",
    "block_count",
    "reach",  # Of one convolution, to each side.
    "halo",  # How far away a character can change a score.
    "max_width",
    "shelves",
    "spacing",  # How many BREAKs part two texts, or 0 if texts cannot be decoded together.
    "signal_interval",  # Characters, in whole windows, between two looks for Ctrl-C.
    "score_step",  # The address of two float32s: the value of one unit of the scores, and of the early verdict.
    "shapes",  # As in models/text_shapes.py.
    "tags_by_shapes",
    "exit_weights",  # DCN only: the early verdict is `dot + exit_bias`, and final beyond `exit_margin`.
    "exit_bias",
    "exit_margin",
    "attention",  # From here on, the tagger only. float32: the step of queries and keys, energies, offset biases.
    "attention_size",
    "attention_window",
    "tag_count",
    "across",  # int32 transition scores, as in models/crf.py.
    "within",
    "advantages",  # [best][other]: the most that any transition from `other` gains over the same from `best`.
)

# A value in a word tagger's table is the word's row, a bit if its span includes its kind's, and 1 + its sure tag or 0.
HAS_KIND, SURE_TAG_SHIFT = 1 << 30, 32
WORD_TAGGER = _record(
    "character_rows",  # The embedding row of every code point.
    "table",
    "word_spans",  # With the bias: of each known word with its two ends, then of an unknown one by its first.
    "word_count",
    "last_spans",  # Of an unknown word's last character. That of padding is 0.
    "kind_spans",  # [length - 1][lexicon class].
    "layers",  # As in MODEL, with a word for a character, but from the second convolution on.
    "reach",
    "halo",
    "max_width",
    "shelves",
)

# What one kind of call does. Fields that it has no use for are 0.
JOB = _record(
    "model",
    "mode",
    "given_gaps",  # Replaces the text rules.
    "decode_with_user_words",
    "trie",
    "trie_bits",
    "list_terms",  # A stage that lists other spans than the words.
    "search_model",
    "tags_stage",
    "tag_words",
    "word_tagger",
    "model_tag_count",  # The user's tags are numbered after the model's.
    "user_tag_count",
    "kept",
    "token_type",  # Python objects, by id.
    "tag_names",
)

# Where UTF-8 output goes. Without `word_ends` it is lines of spaced words; otherwise words lie end to end, as in Arrow.
OUTPUT = _record(
    "data",
    "data_room",
    "word_room",
    "word_ends",  # int32 byte offsets.
    "row_ends",  # int32 word counts.
    "spans",  # If wanted, each word's start and end in its text, as int32,
    "tags",  # and its tag, as uint16.
)
