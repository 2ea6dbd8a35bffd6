"""A word with its place in the text, and what the ways of writing words share."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .tagsets import to_upos


class Token(NamedTuple):
    """A word with `text[start:end] == token.text`. `pos` is None where no tags were worked out."""

    text: str
    start: int
    end: int
    pos: str | None = None

    @property
    def upos(self) -> str | None:
        """The universal POS tag that `pos` maps to, or None without one."""
        return None if self.pos is None else to_upos(self.pos)

    def __hash__(self) -> int:
        return hash((*self,))  # The engine leaves unset the hash that Python keeps inside a tuple.


LINE_BREAKS = dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " ")
JSON_LINE_BREAKS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
NO_SPACE_AFTER = "SpaceAfter=No"
_ONE_LINE, _ONE_JSON_LINE = str.maketrans(LINE_BREAKS), str.maketrans(JSON_LINE_BREAKS)


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_ONE_JSON_LINE)


def conllu_row(number: Any, word: Any, upos: Any, xpos: Any, spacing: Any) -> tuple[Any, ...]:
    """The parts of a row of CoNLL-U, from one token's values or from a batch's columns."""
    return number, "\t", word, "\t_\t", upos, "\t", xpos, "\t_\t_\t_\t_\t", spacing, "\n"


def as_conllu(text: str, tokens: Sequence[Token], with_tags: bool) -> str:
    """The text as one block, however many sentences it has. CoNLL-U has no empty block, so a blank gives nothing."""
    parts = [f"# text = {text.translate(_ONE_LINE).strip()}\n"]
    for number, token in enumerate(tokens, start=1):
        spacing = "_" if text[token.end : token.end + 1].isspace() else NO_SPACE_AFTER
        tags = (token.upos, token.pos) if with_tags else ("_", "_")
        parts += conllu_row(str(number), token.text.translate(_ONE_LINE), *tags, spacing)
    return "".join(parts) + "\n" if tokens else ""
