"""A spaCy tokenizer, registered by entry point as "hf_cws.Tokenizer.v1"."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from spacy.util import DummyTokenizer

from ..locating import DEFAULT_SEGMENTER
from ..segmenter import Segmenter


class SpacyTokenizer(DummyTokenizer):
    """Keeps all whitespace, so that `doc.text` is the text. A tagger's tags become `token.tag_`."""

    def __init__(self, vocab: Any, segmenter: Segmenter) -> None:
        self.vocab, self.segmenter = vocab, segmenter

    def __call__(self, text: str) -> Doc:
        words, spaces, tags, position = [], [], [], 0
        for token in (*self.segmenter.tokenize(text), None):
            if blank := text[position : token.start if token else None]:
                words.append(blank)
                spaces.append(False)
                tags.append("_SP")
            if token:
                words.append(token.text)
                spaces.append(text.startswith(" ", token.end))
                tags.append(token.pos or "")
                position = token.end + spaces[-1]
        return Doc(self.vocab, words, spaces, tags=tags if self.segmenter.pos_tags else None)


def create_tokenizer(
    model: str = DEFAULT_SEGMENTER, standard: str | None = None, user_words: list[str] | str | None = None
) -> Callable[[Any], SpacyTokenizer]:
    def create(nlp: Any) -> SpacyTokenizer:
        return SpacyTokenizer(nlp.vocab, Segmenter.from_pretrained(model, standard=standard, user_words=user_words))

    return create
