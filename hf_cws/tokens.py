"""A word with its place in the text, and the ways to write a sentence of them. Each ends in a newline."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .tagsets import to_upos


class Token(NamedTuple):
    """A word with `text[start:end] == token.text`. `pos` is None unless the model is a tagger."""

    text: str
    start: int
    end: int
    pos: str | None = None

    @property
    def upos(self) -> str | None:
        """The universal POS tag that `pos` maps to, or None without one."""
        return None if self.pos is None else to_upos(self.pos)

    def __hash__(self) -> int:
        return hash((*self,))  # The engine leaves unset the hash that newer Pythons keep inside a tuple.


_LINE_BREAKS = str.maketrans(dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " "))
_JSON_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_JSON_LINE_BREAKS)


def token_objects(tokens: Sequence[Token], with_tags: bool) -> list[dict[str, Any]]:
    return [
        {"text": token.text, "start": token.start, "end": token.end} | ({"pos": token.pos} if with_tags else {})
        for token in tokens
    ]


def as_plain(text: str, tokens: Sequence[Token], with_tags: bool) -> str:
    return " ".join(f"{token.text}/{token.pos}" if with_tags else token.text for token in tokens) + "\n"


def as_json_line(text: str, tokens: Sequence[Token], with_tags: bool) -> str:
    return to_json({"text": text, "tokens": token_objects(tokens, with_tags)}) + "\n"


def as_conllu(text: str, tokens: Sequence[Token], with_tags: bool) -> str:
    """Tags go in the XPOS column. CoNLL-U has no empty sentences, so a blank text gives nothing."""
    rows = [f"# text = {text.translate(_LINE_BREAKS).strip()}"]
    for number, token in enumerate(tokens, start=1):
        spacing = "_" if text[token.end : token.end + 1].isspace() else "SpaceAfter=No"
        tag = token.pos if with_tags else "_"
        rows.append(f"{number}\t{token.text.translate(_LINE_BREAKS)}\t_\t_\t{tag}\t_\t_\t_\t_\t{spacing}")
    return "\n".join(rows) + "\n\n" if tokens else ""


WRITERS = {"plain": as_plain, "jsonl": as_json_line, "conllu": as_conllu}
