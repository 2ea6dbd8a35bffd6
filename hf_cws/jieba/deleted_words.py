"""jieba stops making a deleted word, and leaves alone the words that hold it or overlap it."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

from ..tokens import Token


class DeletedWords(dict[str, list[str]]):
    """Each word, and the two or more pieces that stand in its place."""

    def _pieces(self, word: str, start: int) -> Iterator[Token]:
        if word not in self:
            yield Token(word, start, start + len(word))
        for piece in self.get(word, ()):
            yield from self._pieces(piece, start)
            start += len(piece)

    def without(self, tokens: list[Token]) -> list[Token]:
        """The same list if it has no deleted word. A term inside a longer one needs no pieces."""
        if not self or self.keys().isdisjoint(map(itemgetter(0), tokens)):
            return tokens
        inner, reach = set(), 0
        for token in sorted(tokens, key=lambda token: (token.start, -token.end)):
            if token.text in self and token.end <= reach:
                inner.add(token)
            reach = max(reach, token.end)
        pieces = (self._pieces(token.text, token.start) for token in tokens if token not in inner)
        return list(dict.fromkeys(chain.from_iterable(pieces)))
