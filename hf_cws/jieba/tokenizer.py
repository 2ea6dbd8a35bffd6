"""jieba's Tokenizer, as calls to a Segmenter."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import itemgetter
from typing import Any

from ..engine.layout import LEXICON, SEARCH, SHORTEST_FIRST, TOKENS, WORDS
from ..locks import fork_safe_lock
from ..models.text_dictionary_file import dictionary_lines, parse_user_words
from ..segmenter import Segmenter, mode_bits
from ..tokens import Token
from .deleted_words import DeletedWords

Text = str | bytes
FilePath = str | os.PathLike[str]

_WHITESPACE = re.compile(r"\r\n|\s")
_WORD, _SPAN = itemgetter(0), itemgetter(0, 1, 2)
_SEARCH, _EVERY_WORD = SEARCH | SHORTEST_FIRST, SEARCH | LEXICON
_loading = fork_safe_lock()


def as_text(text: Text) -> str:
    if not isinstance(text, bytes):
        return text
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise ValueError("These bytes are not UTF-8; decode them first, as with .decode('gb18030').") from None


def with_whitespace(text: str, tokens: list[Token]) -> list[Token]:
    """Add a token for each whitespace character that lies between tokens, as jieba does."""
    if not _WHITESPACE.search(text):
        return tokens
    filled, done = [], 0
    for token in [*tokens, Token("", len(text), len(text))]:
        if token[1] > done:
            filled += [Token(space[0], *space.span()) for space in _WHITESPACE.finditer(text, done, token[1])]
        if token[2] > done:
            done = token[2]
        filled.append(token)
    return filled[:-1]


class Tokenizer:
    """A segmenter with its own dictionary. `HMM` and `use_paddle` are accepted everywhere, and change nothing."""

    def __init__(self, dictionary: FilePath | None = None, *, segmenter: Segmenter | None = None) -> None:
        self._segmenter, self._deleted = segmenter, DeletedWords()
        if dictionary is not None:
            self.set_dictionary(dictionary)

    def __repr__(self) -> str:
        return f"<Tokenizer segmenter={self._segmenter!r}>"

    @property
    def segmenter(self) -> Segmenter:
        """The default model, loaded on first use, unless another was given."""
        if self._segmenter is None:
            with _loading:
                self._segmenter = self._segmenter or Segmenter.from_pretrained()
        return self._segmenter

    def set_segmenter(self, segmenter: Segmenter) -> None:
        """Use another model from now on. It is given the words that were added so far."""
        if not isinstance(segmenter, Segmenter):
            raise TypeError(f"Give a Segmenter, such as Segmenter.from_pretrained('dcn-open'), not {segmenter!r}.")
        if self._segmenter is not None:
            segmenter.load_user_words(self._segmenter.user_words)
        self._segmenter = segmenter

    def initialize(self, dictionary: FilePath | None = None) -> None:
        """Load the model now, and `dictionary` as `set_dictionary` does."""
        if dictionary is not None:
            self.set_dictionary(dictionary)
        self.segmenter.cut("你好")

    def set_dictionary(self, dictionary_path: FilePath) -> None:
        """A model has no main dictionary to replace, so the file's entries become user words."""
        self.load_userdict(dictionary_path)

    def cut(self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False) -> Iterator[str]:
        """A generator of `lcut`'s words."""
        yield from self.lcut(sentence, cut_all)

    def lcut(self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False) -> list[str]:
        """The words and the whitespace. `cut_all` adds every dictionary word, in place of its characters."""
        return self._words_and_whitespace(as_text(sentence), _EVERY_WORD if cut_all else WORDS)

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Iterator[str]:
        """A generator of `lcut_for_search`'s terms."""
        yield from self.lcut_for_search(sentence)

    def lcut_for_search(self, sentence: Text, HMM: bool = True) -> list[str]:
        """The words and the whitespace, each word after the shorter terms inside it."""
        return self._words_and_whitespace(as_text(sentence), _SEARCH)

    def tokenize(self, unicode_sentence: str, mode: str = "default", HMM: bool = True) -> Iterator[tuple[Any, ...]]:
        """A generator of (word, start, end)."""
        tokens = self._tokens(unicode_sentence, _SEARCH if mode_bits(mode) == SEARCH else WORDS)
        yield from map(_SPAN, with_whitespace(unicode_sentence, tokens))

    def _run(self, text: str, mode: int) -> list[Any]:
        runner = self.segmenter._runner
        return (runner.ready.get(mode) or runner.function(mode))(text)

    def _tokens(self, text: str, mode: int) -> list[Token]:
        tokens = self._run(text, mode | TOKENS)
        if (kept := self._deleted.without(tokens)) is not tokens and mode & LEXICON:
            kept.sort(key=itemgetter(1, 2))
        return kept

    def _words(self, text: str, mode: int = WORDS) -> list[str]:
        words = self._run(text, mode)
        if self._deleted and not self._deleted.keys().isdisjoint(words):
            return list(map(_WORD, self._tokens(text, mode)))
        return words

    def _words_and_whitespace(self, text: str, mode: int) -> list[str]:
        if isinstance(text, str) and _WHITESPACE.search(text):
            return list(map(_WORD, with_whitespace(text, self._tokens(text, mode))))
        return self._words(text, mode)

    def load_userdict(self, f: FilePath | Iterable[Text], *, encoding: str = "utf-8") -> None:
        """Add the entries of a dictionary: a path in `encoding`, an open file, or its lines."""
        unwanted: list[str] = []
        source = f if isinstance(f, str | os.PathLike | io.TextIOBase) else map(as_text, f)
        words = parse_user_words(*dictionary_lines(source, encoding), unwanted)
        self.segmenter.load_user_words(words)
        for word in self._deleted.keys() & words.entries:
            del self._deleted[word]
        for word in unwanted:
            self.del_word(word)

    def add_word(self, word: Text, freq: int | str | None = None, tag: str | None = None) -> None:
        """Add a user word. Only a `freq` of 0 matters, which means `del_word`. A blank word is passed over."""
        word = as_text(word)
        if isinstance(word, str) and not word.strip():
            return
        if freq is not None and float(freq) == 0:
            self.del_word(word)
        else:  # Added again without a tag, a word keeps the one it has.
            self.segmenter.add_word(word, tag or self.segmenter._runner.user_words.tags.get(word.strip()))
            self._deleted.pop(word.strip(), None)

    def del_word(self, word: Text) -> None:
        """Never make `word` again: split it where the model would, or else where it doubts most."""
        self._delete([as_text(word).strip()])

    def _delete(self, pieces: list[str]) -> None:
        word = "".join(pieces)
        with suppress(KeyError, ValueError):  # It is no user word, or could be none.
            self.segmenter.remove_word(word)
        if len(word) < 2 or _WHITESPACE.search(word):
            return
        if len(pieces) == 1 and len(pieces := self.segmenter.cut(word)) == 1:
            place = 1 + self.segmenter.cut_odds([word])[1:].argmax()
            pieces = [word[:place], word[place:]]
        self._deleted[word] = pieces

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """With `tune`, join a string or split a tuple of pieces. Returns the `freq` that means so: 1 or 0."""
        pieces = [as_text(segment)] if isinstance(segment, str | bytes) else list(map(as_text, segment))
        if tune and len(pieces) == 1:
            self.add_word(pieces[0])
        elif tune:
            self._delete([*filter(None, pieces)])
        return int(len(pieces) == 1)


dt = Tokenizer()
