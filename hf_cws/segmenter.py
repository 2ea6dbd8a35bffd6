"""The everyday API: segment and tag text on the compiled engine, without torch."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from .analysis.stop_words import is_content
from .engine.checkpoint import ModelFiles, read_files, read_user_words
from .engine.layout import LEXICON, PAIRS, SEARCH, TAGGED, TOKENS, UNIVERSAL, WORDS
from .engine.model import CompiledModel
from .engine.runner import Runner, Words
from .hardware import usable_cores
from .locating import DEFAULT_SEGMENTER, DEFAULT_TAGGER, bundled_names, locate
from .models.text_dictionary_file import as_user_words
from .models.text_rules import split_constraints
from .models.text_user_words import UserWords
from .text_batches import Arrow, checked_texts, map_batch
from .tokens import Token

Mode = Literal["default", "search"]
Tagset = Literal["upos"] | None
UserWordSource = UserWords | Iterable[str | tuple[str, Any]] | Mapping[str, str | None] | str | os.PathLike[str]


def mode_bits(mode: str) -> int:
    if mode not in ("default", "search"):
        raise ValueError(f"Unknown mode {mode!r}; choose 'default' or 'search'.")
    return SEARCH if mode == "search" else WORDS


def _without_stop_words(items: list[Any], mode: int) -> list[Any]:
    return [token for token in items if is_content(token[0])] if mode & TOKENS else list(filter(is_content, items))


class Segmenter:
    """Make one with `from_pretrained`. It is safe to share between threads, to fork, to copy and to pickle."""

    def __init__(
        self,
        files: ModelFiles | None = None,
        *,
        standard: str | None = None,
        user_words: UserWords | None = None,
        threads: int | None = None,
    ) -> None:
        if not isinstance(files, ModelFiles):
            raise TypeError("Make a Segmenter with Segmenter.from_pretrained().")
        self._files, self.threads = files, threads
        self._model = CompiledModel(files.open(), standard)
        self._runner = Runner(self._model, user_words or UserWords())
        self._ready = self._runner.ready
        self._token_mode = TOKENS | TAGGED if self._model.pos_tags and not self._model.tagger_weights else TOKENS

    @classmethod
    def from_pretrained(
        cls,
        model: str | os.PathLike[str] = DEFAULT_SEGMENTER,
        *,
        standard: str | None = None,
        user_words: UserWordSource | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
    ) -> Segmenter:
        """Load a bundled model by name, a folder, or a Hub id (with `revision` and `token`).

        `standard` chooses a head. `user_words` is words, a mapping of word to tag, or a dictionary file
        in `encoding`. `threads` caps large batches; by default they use every usable core.
        """
        folder = locate(model, revision, token)
        words = read_user_words(folder) if user_words is None else as_user_words(user_words, encoding)
        files = ModelFiles(os.fspath(model), None if model in bundled_names() else read_files(folder))
        return cls(files, standard=standard, user_words=words, threads=threads)

    def __reduce__(self) -> tuple[Callable[[ModelFiles], Segmenter], tuple[ModelFiles]]:
        make = partial(type(self), standard=self.standard, user_words=self.user_words, threads=self._threads)
        return make, (self._files,)

    def __repr__(self) -> str:
        return f"Segmenter({self._files.name!r}, standard={self.standard!r})"

    @property
    def standards(self) -> list[str]:
        """The names of the model's heads."""
        return list(self._model.standards)

    @property
    def standard(self) -> str:
        """The name of the head in use."""
        return self._model.standards[self._model.head]

    @property
    def pos_tags(self) -> list[str]:
        """The tags that the model can give. Empty if it cannot tag."""
        return list(self._model.pos_tags)

    @property
    def threads(self) -> int:
        """The most threads that a large batch may use. Assign a number, or None for every usable core."""
        return self._threads or usable_cores()

    @threads.setter
    def threads(self, threads: int | None) -> None:
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise ValueError(f"threads must be 1 or more, or None for every usable core; got {threads!r}.")
        self._threads = threads

    @property
    def user_words(self) -> UserWords:
        """A copy of the user dictionary, which `from_pretrained` and `load_user_words` accept."""
        return self._runner.copy_of_user_words()

    def cut(self, text: str, *, drop_stop_words: bool = False) -> list[str]:
        """The words of `text`: every character but whitespace, once and in order.

        `drop_stop_words` leaves out stop words, punctuation and symbols.
        """
        words = (self._ready.get(WORDS) or self._runner.function(WORDS))(text)
        return _without_stop_words(words, WORDS) if drop_stop_words else words

    def cut_for_search(self, text: str, *, drop_stop_words: bool = False) -> list[str]:
        """The words, and the shorter terms inside them that a query may hold, ordered by start and then by end."""
        words = (self._ready.get(SEARCH) or self._runner.function(SEARCH))(text)
        return _without_stop_words(words, WORDS) if drop_stop_words else words

    def cut_batch(self, texts: Iterable[str], mode: Mode = "default", *, drop_stop_words: bool = False) -> Any:
        """A list with `cut`, or `cut_for_search`, of each text. A pandas Series gives a Series."""
        return self._batch(texts, "cut", mode_bits(mode), drop_stop_words)

    def cut_arrow(self, texts: Arrow, mode: Mode = "default") -> Arrow:
        """Arrow strings in, Arrow lists of strings out. Nulls stay null."""
        return self._arrow(texts, mode_bits(mode))

    def tokenize(
        self, text: str, mode: Mode = "default", *, tags: bool | None = None, drop_stop_words: bool = False
    ) -> list[Token]:
        """As `cut`, or `cut_for_search` in search mode, with offsets.

        By default only a joint tagger, which always works them out, gives tags; `tags=True` asks any model for them.
        """
        bits = self._token_mode if tags is None and mode == "default" else self._token_bits(mode, tags)
        tokens = (self._ready.get(bits) or self._runner.function(bits))(text)
        return _without_stop_words(tokens, bits) if drop_stop_words else tokens

    def tokenize_batch(
        self, texts: Iterable[str], mode: Mode = "default", *, tags: bool | None = None, drop_stop_words: bool = False
    ) -> Any:
        """A list with `tokenize` of each text. A pandas Series gives a Series."""
        return self._batch(texts, "tokenize", self._token_bits(mode, tags), drop_stop_words)

    def tokenize_arrow(self, texts: Arrow, mode: Mode = "default", *, tags: bool | None = None) -> Arrow:
        """Arrow strings in, Arrow lists of structs with `text`, `start`, `end` and `pos` out."""
        return self._arrow(texts, self._token_bits(mode, tags))

    def tag(self, text: str, *, tagset: Tagset = None) -> list[tuple[str, str]]:
        """(word, tag) pairs, with the same words as `cut`. `tagset="upos"` gives universal tags."""
        if type(text) is not str and isinstance(text, list | tuple):
            raise TypeError("tag() takes one text; use tag_batch() for several, or tag_words() for split words.")
        function = self._ready.get(PAIRS | TAGGED) if tagset is None else None
        return (function or self._runner.function(PAIRS | self._tag_bits(tagset)))(text)

    def tag_batch(self, texts: Iterable[str], *, tagset: Tagset = None) -> Any:
        """A list with `tag` of each text. A pandas Series gives a Series."""
        return self._batch(texts, "tag", PAIRS | self._tag_bits(tagset))

    def tag_arrow(self, texts: Arrow, *, tagset: Tagset = None) -> Arrow:
        """Arrow strings in, Arrow lists of structs with `text` and `pos` out."""
        return self._arrow(texts, PAIRS | self._tag_bits(tagset))

    def tag_words(self, words: Iterable[str], *, tagset: Tagset = None) -> list[tuple[str, str]]:
        """Tag a sentence that is already split, keeping its words exactly."""
        bits, (words, _) = PAIRS | self._tag_bits(tagset), checked_texts(words, "tag")
        if not all(map(str.strip, words)):
            raise ValueError("A word is empty or only whitespace; leave those out.")
        pairs = self._runner.with_gaps("".join(words), bits, split_constraints(words))
        return [(word, tag) for word, (_, tag) in zip(words, pairs, strict=True)]

    def lexicon_spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of every lexicon or user word of two characters or more, whatever the context says."""
        return [token[1:3] for token in self._runner.function(TOKENS | LEXICON)(text)]

    def cut_odds(self, texts: Iterable[str]) -> np.ndarray:
        """The model's log-odds that a word starts, for each character of each text in turn. User words play no part.

        They are 10,000 or -10,000 where a text rule decides.
        """
        return self._runner.odds(*checked_texts(texts, "a list of one"))

    def keywords(self, text: str, top: int = 10, *, stop_words: Iterable[str] = ()) -> list[tuple[str, float]]:
        """The `top` (phrase, weight) pairs of a text, the weightiest first. `stop_words` adds to the stop list."""
        from .analysis.keywords import keywords

        return keywords(self, text, top, stop_words=stop_words)

    def find_words(
        self, texts: Iterable[str], *, min_count: int = 3, progress: bool | None = None
    ) -> list[tuple[str, int]]:
        """The (word, count) pairs that a corpus has and the model lacks. By default a terminal shows `progress`."""
        from .analysis.new_words import find_words

        return find_words(self, texts, min_count=min_count, progress=progress)

    def add_word(self, word: str, tag: str | None = None, *, force: bool = False) -> None:
        """Make `word` a word from now on, with `tag`. Unless `force`, it breaks no word of which the model is sure."""
        with self._runner.editing() as words:
            words.add(word, tag, force=force)

    def add_split(self, pieces: Sequence[str]) -> None:
        """Always split the string that these pieces spell into exactly these pieces."""
        with self._runner.editing() as words:
            words.add_split(pieces)

    def remove_word(self, word: str) -> None:
        """Undo `add_word`, or `add_split` given the joined pieces."""
        with self._runner.editing() as words:
            words.remove(word)

    def load_user_words(self, source: UserWordSource, encoding: str = "utf-8") -> None:
        """Add a dictionary file's entries, or words, or a mapping of word to tag. A bad file adds nothing."""
        loaded = as_user_words(source, encoding)
        with self._runner.editing() as words:
            words.update(loaded)

    def _cut_lines(self, lines: str, threads: int = 1, mode: Mode = "default") -> list[memoryview]:
        """Whole lines in, and the UTF-8 of the same lines with spaces between words out."""
        data = np.frombuffer(lines.encode(), np.uint8)
        offsets = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
        return [words.data.data for words in self._runner.utf8(data, offsets, mode_bits(mode), threads, as_lines=True)]

    def _flat_tokens(
        self, data: np.ndarray, offsets: np.ndarray, mode: Mode, tags: bool, tagset: Tagset = None, threads: int = 1
    ) -> tuple[list[Words], list[str]]:
        """Tokenize the UTF-8 between int64 byte `offsets` into arrays. Also returns the names of the tags' numbers."""
        bits = TOKENS | mode_bits(mode) | (tags and self._tag_bits(tagset))
        return self._runner.utf8(data, offsets, bits, threads, as_lines=False), self._runner.tag_names(bits)

    def _require_tags(self) -> None:
        if not self._model.pos_tags:
            raise ValueError(f"{self._files.name} has no POS tags; load a model that has, such as {DEFAULT_TAGGER}.")

    def _tag_bits(self, tagset: Tagset) -> int:
        self._require_tags()
        if tagset is not None and tagset != "upos":
            raise ValueError(f"Unknown tagset {tagset!r}; choose 'upos', or None for the model's own.")
        return TAGGED | UNIVERSAL if tagset else TAGGED

    def _token_bits(self, mode: Mode, tags: bool | None) -> int:
        return mode_bits(mode) | (self._token_mode if tags is None else TOKENS | (tags and self._tag_bits(None)))

    def _batch(self, texts: Iterable[str], method: str, bits: int, drop_stop_words: bool = False) -> Any:
        def work(texts: list[str], lengths: list[int]) -> list[Any]:
            rows = self._runner.many(texts, lengths, bits, self.threads)
            return [_without_stop_words(row, bits) for row in rows] if drop_stop_words else rows

        return map_batch(work, texts, method)

    def _arrow(self, texts: Arrow, bits: int) -> Arrow:
        from .engine.arrow import segment_arrow

        return segment_arrow(self._runner, texts, bits, self.threads)
