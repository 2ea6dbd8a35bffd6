"""A spaCy tokenizer, registered by entry point as "hf_cws.Tokenizer.v1"."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.util import DummyTokenizer

from ..locating import DEFAULT_SEGMENTER
from ..models.checkpoint_format import damaged
from ..models.text_user_words import UserWords
from ..segmenter import Segmenter
from ..tagsets import to_upos

_BLANK_TAG = "_SP"


class SpacyTokenizer(DummyTokenizer):
    """Keeps all whitespace, so that `doc.text` is the text. A model's tags become `token.tag_` and `token.pos_`."""

    def __init__(self, vocab: Any, segmenter: Segmenter, tags: bool = True, missing_file: str | None = None) -> None:
        self.vocab, self._segmenter, self._missing_file = vocab, segmenter, missing_file
        self.has_tags = tags and bool(segmenter.pos_tags)

    @property
    def segmenter(self) -> Segmenter:
        """Add words to it; they are saved with the pipeline."""
        if self._missing_file:  # No saved pipeline has supplied its words, so the file is needed after all.
            self._segmenter.load_user_words(self._missing_file)
            self._missing_file = None
        return self._segmenter

    def __call__(self, text: str) -> Doc:
        words, spaces, tags, position = [], [], [], 0
        for token in (*self.segmenter.tokenize(text, tags=self.has_tags or None), None):
            if blank := text[position : token.start if token else None]:
                words.append(blank)
                spaces.append(False)
                tags.append(_BLANK_TAG)
            if token:
                words.append(token.text)
                spaces.append(text.startswith(" ", token.end))
                tags.append(token.pos or "")
                position = token.end + spaces[-1]
        if not self.has_tags:
            return Doc(self.vocab, words, spaces)
        universal = ["SPACE" if tag == _BLANK_TAG else to_upos(tag) for tag in tags]
        return Doc(self.vocab, words, spaces, tags=tags, pos=universal)

    def to_bytes(self, **kwargs: Any) -> bytes:
        """The user dictionary, as JSON. The pipeline's config names the model."""
        return json.dumps(self.segmenter.user_words.__getstate__()).encode()

    def from_bytes(self, data: bytes, **kwargs: Any) -> SpacyTokenizer:
        """Replace the user dictionary, so that a word that was removed stays removed."""
        if not data:  # Version 0.1.0 saved nothing.
            return self
        saved = UserWords()
        try:
            saved.__setstate__(json.loads(data))
        except (ValueError, KeyError, TypeError) as error:
            raise damaged("The pipeline's tokenizer", error) from None
        self._missing_file = None
        for word in self._segmenter.user_words.entries:
            self._segmenter.remove_word(word)
        self._segmenter.load_user_words(saved)
        return self

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **kwargs: Any) -> SpacyTokenizer:
        return self.from_bytes(Path(path).read_bytes() if Path(path).exists() else b"")


def create_tokenizer(
    model: str = DEFAULT_SEGMENTER,
    standard: str | None = None,
    user_words: list[str] | str | None = None,
    tags: bool = True,
) -> Callable[[Any], SpacyTokenizer]:
    """`tags=False` leaves tagging to a later component of the pipeline."""

    def create(nlp: Any) -> SpacyTokenizer:
        # spacy.load calls this before from_disk, perhaps on a machine that never had the dictionary file.
        missing = user_words if isinstance(user_words, str) and not Path(user_words).expanduser().exists() else None
        segmenter = Segmenter.from_pretrained(model, standard=standard, user_words=None if missing else user_words)
        return SpacyTokenizer(nlp.vocab, segmenter, tags, missing)

    return create
