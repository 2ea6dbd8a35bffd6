"""The everyday API: segment and tag text on the compiled engine, without torch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .engine.checkpoint import Checkpoint, read_files
from .engine.layout import PAIRS, SEARCH, TOKENS, WORDS
from .engine.model import CompiledModel
from .engine.runner import Runner
from .hardware import usable_cores
from .locating import DEFAULT_SEGMENTER, DEFAULT_TAGGER, bundled_names, locate
from .models.text_dictionary_file import as_user_words, stored_user_words
from .models.text_files import MAX_TEXT_LENGTH, check_text
from .models.text_rules import split_constraints
from .models.text_user_words import USER_WORDS_FILE, UserWords
from .tokens import Token

if TYPE_CHECKING:
    import pyarrow

Mode = Literal["default", "search"]
# Name, files, standard, dictionary, threads. A model that is not bundled keeps its files, so that a pickle
# opens on a machine without its folder or a token.
_Parts = tuple[str, dict[str, bytes] | None, str | None, UserWords, int | None]


def _as_list(items: Iterable[str], method: str) -> tuple[list[str], list[int]]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"Expected a list of strings, not {type(items).__name__}; for one text use {method}().")
    texts = list(items)
    if set(map(type, texts)) != {str} or max(lengths := list(map(len, texts))) > MAX_TEXT_LENGTH:
        for text in texts:
            check_text(text)
        lengths = list(map(len, texts))
    return texts, lengths


def _token_flags(mode: str) -> int:
    if mode not in ("default", "search"):
        raise ValueError(f"Unknown mode {mode!r}; choose 'default' or 'search'.")
    return TOKENS | SEARCH if mode == "search" else TOKENS


class Segmenter:
    """Make one with `from_pretrained`. It is safe to share between threads, to fork and to pickle."""

    def __init__(self, *, _parts: _Parts | None = None) -> None:
        if _parts is None:
            raise TypeError("Make a Segmenter with Segmenter.from_pretrained().")
        self._name, self._files, standard, self._user_words, self.threads = _parts
        self._model = CompiledModel(Checkpoint(self._name, self._files or read_files(locate(self._name))), standard)
        self._runner = Runner(self._model, self._user_words)

    @classmethod
    def from_pretrained(
        cls,
        model: str | os.PathLike[str] = DEFAULT_SEGMENTER,
        *,
        standard: str | None = None,
        user_words: Iterable[str] | Mapping[str, str | None] | str | os.PathLike[str] | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
    ) -> "Segmenter":
        """Load a bundled model by name, a folder, or a Hub id (with `revision` and `token`).

        `standard` chooses a head. `user_words` is words, a mapping of word to tag, or a file in jieba's
        format and `encoding`. `threads` caps large batches; by default they use every usable core.
        """
        folder = locate(model, revision, token)
        is_given = user_words is not None
        words = as_user_words(user_words, encoding) if is_given else stored_user_words(folder / USER_WORDS_FILE)
        files = None if model in bundled_names() else read_files(folder)
        return cls(_parts=(os.fspath(model), files, standard, words, threads))

    def __getstate__(self) -> _Parts:
        return self._name, self._files, self.standard, self._user_words, self._threads

    def __setstate__(self, parts: _Parts) -> None:
        Segmenter.__init__(self, _parts=parts)

    def __repr__(self) -> str:
        return f"Segmenter({self._name!r}, standard={self.standard!r})"

    @property
    def standards(self) -> list[str]:
        return list(self._model.standards)

    @property
    def standard(self) -> str:
        return self._model.standards[self._model.head]

    @property
    def pos_tags(self) -> list[str]:
        """Empty unless the model is a tagger."""
        return list(self._model.pos_tags)

    @property
    def threads(self) -> int:
        return self._threads or usable_cores()

    @threads.setter
    def threads(self, threads: int | None) -> None:
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise ValueError(f"threads must be 1 or more, or None for every usable core; got {threads!r}.")
        self._threads = threads

    def cut(self, text: str) -> list[str]:
        """The words of `text`: every character but whitespace, once and in order."""
        check_text(text)
        return self._runner[WORDS](text)

    def cut_batch(self, texts: Iterable[str]) -> list[list[str]]:
        return self._runner.many(*_as_list(texts, "cut"), WORDS, self.threads)

    def cut_for_search(self, text: str) -> list[str]:
        """The words, and the shorter dictionary words inside them, ordered by start and then by end."""
        check_text(text)
        return self._runner[SEARCH](text)

    def cut_arrow(self, texts: "pyarrow.Array | pyarrow.ChunkedArray") -> "pyarrow.Array | pyarrow.ChunkedArray":
        """Arrow strings in, Arrow lists of strings out. Nulls stay null."""
        from .engine.arrow import cut_arrow

        return cut_arrow(self._runner, texts, self.threads)

    def _cut_lines(self, lines: str, threads: int = 1) -> list[memoryview]:
        """Whole lines in, and the UTF-8 of the same lines with spaces between words out."""
        data = np.frombuffer(lines.encode(), np.uint8)
        offsets = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
        return [words.data.data for words in self._runner.utf8(data, offsets, threads, as_lines=True)]

    def tokenize(self, text: str, mode: Mode = "default") -> list[Token]:
        """As `cut`, or `cut_for_search` in search mode, with offsets and a tagger's tags."""
        check_text(text)
        tokens = self._runner[TOKENS if mode == "default" else _token_flags(mode)](text)
        return self._with_user_tags(tokens, TOKENS) if self._user_words.tags else tokens

    def tokenize_batch(self, texts: Iterable[str], mode: Mode = "default") -> list[list[Token]]:
        rows = self._runner.many(*_as_list(texts, "tokenize"), _token_flags(mode), self.threads)
        return [self._with_user_tags(row, TOKENS) for row in rows]

    def tag(self, text: str) -> list[tuple[str, str]]:
        """(word, tag) pairs, with the same words as `cut`."""
        self._require_tags()
        if isinstance(text, list | tuple):
            raise TypeError("tag() takes one text; use tag_batch() for several, or tag_words() for split words.")
        check_text(text)
        return self._with_user_tags(self._runner[PAIRS](text), PAIRS)

    def tag_batch(self, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
        self._require_tags()
        rows = self._runner.many(*_as_list(texts, "tag"), PAIRS, self.threads)
        return [self._with_user_tags(row, PAIRS) for row in rows]

    def tag_words(self, words: Iterable[str]) -> list[tuple[str, str]]:
        """Tag a sentence that is already split, keeping its words exactly."""
        self._require_tags()
        words, _ = _as_list(words, "tag")
        if not all(map(str.strip, words)):
            raise ValueError("A word is empty or only whitespace; leave those out.")
        check_text(text := "".join(words))
        pairs = self._runner.with_gaps(text, PAIRS, split_constraints(words))
        return self._with_user_tags([(word, tag) for word, (_, tag) in zip(words, pairs, strict=True)], PAIRS)

    def _require_tags(self) -> None:
        if not self._model.pos_tags:
            raise ValueError(f"{self._name} has no POS tags; load a tagger, such as {DEFAULT_TAGGER}.")

    def _with_user_tags(self, items: list[Any], mode: int) -> list[Any]:
        tags = self._user_words.tags
        if not (tags and self._model.pos_tags):
            return items
        if mode == PAIRS:
            return [(word, tags.get(word, tag)) for word, tag in items]
        return [item._replace(pos=tag) if (tag := tags.get(item.text)) else item for item in items]

    def add_word(self, word: str, tag: str | None = None) -> None:
        """Keep `word` whole from now on, and let a tagger give it `tag`."""
        with self._runner.editing() as words:
            words.add(word, tag)

    def add_split(self, pieces: Sequence[str]) -> None:
        """Always split the string that these pieces spell into exactly these pieces."""
        with self._runner.editing() as words:
            words.add_split(pieces)

    def remove_word(self, word: str) -> None:
        """Undo `add_word`, or `add_split` given the joined pieces."""
        with self._runner.editing() as words:
            words.remove(word)
