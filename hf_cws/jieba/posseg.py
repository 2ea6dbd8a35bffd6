"""jieba.posseg: words with jieba's flags."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..tagsets import to_upos
from . import tokenizer as words
from .tokenizer import Text, Tokenizer, as_text, with_whitespace

# jieba's flags are PKU's tags in lower case, but for these.
_RENAMED = {"w": "x", "nx": "eng", "FW": "eng", "NNB": "q", "M": "q", "PFN": "h", "PFA": "h", "SFN": "k"}
_PARTICLES = {"的": "uj", "了": "ul", "着": "uz", "著": "uz", "过": "ug", "過": "ug", "地": "uv", "得": "ud"}
_BY_UPOS = {
    **{"ADJ": "a", "ADP": "p", "ADV": "d", "AUX": "v", "CCONJ": "c", "DET": "r", "INTJ": "e", "NOUN": "n"},
    **{"NUM": "m", "PART": "u", "PRON": "r", "PROPN": "nz", "SCONJ": "c", "VERB": "v"},
    **{"PUNCT": "x", "SYM": "x", "X": "x"},
}
_PARTICLE_TAGS = frozenset({"u", "y", "AS", "DEC", "DEG", "DER", "DEV", "UH"})


@dataclass(order=True, unsafe_hash=True, slots=True)
class pair:
    """A word and its flag. It unpacks as `word, flag`."""

    word: str
    flag: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def encode(self, arg: str) -> bytes:
        """The bytes of "word/flag" in the encoding `arg`."""
        return str(self).encode(arg)


@cache
def _flags(tags: tuple[str, ...]) -> dict[str | None, str]:
    """The flag for each of a model's tags."""
    is_pku = "n" in tags
    return {tag: _RENAMED.get(tag, tag.lower() if is_pku else _BY_UPOS[to_upos(tag)]) for tag in tags}


def _flag(word: str, tag: str | None, flags: dict[str | None, str]) -> str:
    if word in _PARTICLES and tag in _PARTICLE_TAGS:
        return _PARTICLES[word]
    return "eng" if word.isascii() and word.upper().isupper() else flags.get(tag, "x")


class POSTokenizer:
    """Gives flags to the words of `tokenizer`, or of a new one."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name not in ("add_word", "del_word", "initialize", "load_userdict", "set_dictionary", "suggest_freq"):
            raise AttributeError(f"POSTokenizer has no attribute {name!r}")
        return getattr(self.tokenizer, name)

    def cut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        """A generator of `lcut`'s pairs."""
        yield from self.lcut(sentence)

    def lcut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        """The words of `jieba.lcut`, each with its flag."""
        segmenter, text = self.tokenizer.segmenter, as_text(sentence)
        tokens = segmenter.tokenize(text, tags=True)
        if (kept := self.tokenizer._deleted.without(tokens)) is not tokens:
            tagged = segmenter.tag_words(token.text for token in kept)
            tokens = [token._replace(pos=tag) for token, (_, tag) in zip(kept, tagged, strict=True)]
        flags, own_tags = _flags(tuple(segmenter.pos_tags)), segmenter._runner.user_words.tags
        return [
            pair(word, own_tags.get(word) or _flag(word, tag, flags))
            for word, _, _, tag in with_whitespace(text, tokens)
        ]


dt = POSTokenizer(words.dt)
cut, lcut, initialize = dt.cut, dt.lcut, dt.initialize
