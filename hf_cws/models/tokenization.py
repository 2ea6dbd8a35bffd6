"""The character and bigram tokenizer."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, decoders, models, processors
from transformers import BatchEncoding, PreTrainedTokenizerFast

from .checkpoint_format import damaged
from .text_characters import character_kinds, code_points
from .text_dictionary_file import as_user_words, stored_user_words
from .text_files import check_text
from .text_rules import CUT, JOIN, TAG_SHIFT, VERDICT, mark_gaps, split_constraints
from .text_user_words import CLAIMED, USER_WORDS_FILE, UserWords, apply_user_words
from .text_vocabulary import VOCABULARY_FILE, Vocabulary
from .text_vocabulary_building import build_vocabulary

FEATURES = ("unigram_ids", "bigram_ids", "lexicon_ids", "constraints")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_SPECIAL_TOKENS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "bos_token": "[BOS]", "eos_token": "[EOS]"}


class CharBigramTokenizer(PreTrainedTokenizerFast):
    """One token for each character, with everything that a model needs to know about the text.

    Beside `input_ids`, which keep each spelling apart so that text can be decoded, it returns the folded
    `unigram_ids`, `bigram_ids` and `lexicon_ids`, and the `constraints` that the text rules put on decoding.
    All four are 0 on padding and special tokens.
    """

    vocab_files_names = {  # noqa: RUF012
        "tokenizer_file": "tokenizer.json",
        "vocabulary_file": VOCABULARY_FILE,
        "user_words_file": USER_WORDS_FILE,
    }
    model_input_names = ["input_ids", "attention_mask", *FEATURES]  # noqa: RUF012
    _auto_class = "AutoTokenizer"

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        vocabulary_file: str | None = None,
        user_words: Any = None,
        user_words_file: str | None = None,
        save_user_words: bool = False,
        pos_tags: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        if vocabulary is None:
            if vocabulary_file is None:
                raise damaged(kwargs.get("name_or_path"), f"it has no {VOCABULARY_FILE}")
            vocabulary = Vocabulary.from_bytes(Path(vocabulary_file).read_bytes(), kwargs.get("name_or_path"))
        self.vocabulary = vocabulary
        self.pos_tags = list(pos_tags)
        # Words that came with the checkpoint stay with it, but a user's own leave only on request.
        self._stored_words = stored_user_words(Path(user_words_file) if user_words_file else None)
        self._user_words = as_user_words(self._stored_words if user_words is None else user_words)
        self.save_user_words = save_user_words
        settings = {**_SPECIAL_TOKENS, **kwargs, "split_special_tokens": True, "pos_tags": self.pos_tags}
        settings.update(tokenizer_object=self._make_backend(), tokenizer_file=None)
        super().__init__(**settings)

    @classmethod
    def from_corpus(cls, texts: Iterable[str], **settings: Any) -> "CharBigramTokenizer":
        """Build a tokenizer from unsegmented texts. `settings` are those of `build_vocabulary`."""
        return cls(build_vocabulary(texts, **settings))

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        return kwargs  # The backend is rebuilt from the vocabulary, and the stock method would mangle it.

    def _make_backend(self) -> Tokenizer:
        tokens = [*_SPECIAL_TOKENS.values(), *map(chr, self.vocabulary.characters.tolist())]
        ids = {token: index for index, token in enumerate(tokens)}
        backend = Tokenizer(models.BPE(ids, [], unk_token="[UNK]", fuse_unk=False))
        backend.decoder = decoders.Fuse()
        backend.post_processor = processors.TemplateProcessing(
            single="[BOS] $A [EOS]", special_tokens=[(token, ids[token]) for token in ("[BOS]", "[EOS]")]
        )
        return backend

    @property
    def user_words(self) -> UserWords:
        """The user dictionary. Assign words, a mapping of word to tag, or the path of a file."""
        return self._user_words

    @user_words.setter
    def user_words(self, source: Any) -> None:
        self._user_words = as_user_words(source)

    @cached_property
    def _tag_ids(self) -> dict[str, int]:
        return {tag: index + 1 for index, tag in enumerate(self.pos_tags)}

    def constraints(self, text: str) -> np.ndarray:
        codes, gaps = code_points(text).data, np.zeros(len(text), np.uint8)
        mark_gaps(codes, len(text), character_kinds().data, gaps.data)
        if self._user_words:
            table, bits = self._user_words.trie()
            apply_user_words(codes, len(text), gaps.data, table.data, bits, np.empty(len(text), np.uint16).data)
        constraints = (gaps & VERDICT).astype(np.int32)
        if self._user_words.tags and self.pos_tags:
            edges = [*np.flatnonzero(constraints != JOIN).tolist(), len(text)]
            for index in np.flatnonzero(gaps[edges[:-1]] == CUT | CLAIMED):
                start, end = edges[index : index + 2]
                tag = self._user_words.tags.get(text[start:end], "")
                constraints[start:end] |= self._tag_ids.get(tag, 0) << TAG_SHIFT
        return constraints

    def _features(self, text: str | Sequence[str]) -> tuple[np.ndarray, list[int]]:
        """FEATURES as a (4, characters) array, and the offset of each word if the text is pre-split."""
        words = [text] if isinstance(text, str) else text
        joined, starts = "".join(words), np.cumsum([0, *map(len, words)])
        features = self.vocabulary.look_up(self.vocabulary.symbols[code_points(joined)])
        constraints = self.constraints(joined)
        # A list of single characters is how token-classification tools pass plain text.
        if len(words) > 1 and any(len(word) > 1 for word in words):
            constraints = split_constraints(words).astype(np.int32)
        return np.stack([*features.values(), constraints]), starts.tolist()

    def _encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        if text_pair is not None:
            raise ValueError("This tokenizer takes no text pairs; pass several texts as one list.")
        is_split = kwargs.get("is_split_into_words", False)
        is_batched = not isinstance(text, str) and not (is_split and all(isinstance(w, str) for w in text))
        texts = list(text) if is_batched else [text]
        for item in texts:
            check_text(joined := "".join(item) if is_split and not isinstance(item, str) else item)
            if _SURROGATE.search(joined):
                raise ValueError("The text holds a lone surrogate, which `tokenizers` refuses; Segmenter accepts it.")
        tensor_type = kwargs.pop("return_tensors", None)
        if not texts:
            return BatchEncoding({name: [] for name in self.model_input_names})
        batch = super()._encode_plus(texts, **kwargs)
        features = [self._features(item) for item in texts]
        samples = batch.get("overflow_to_sample_mapping", range(len(texts)))
        rows = []
        for encoding, sample in zip(batch.encodings, samples, strict=True):
            values, word_starts = features[sample]
            row = np.zeros((len(FEATURES), len(encoding)), np.int64)
            tokens = np.flatnonzero(np.array(encoding.special_tokens_mask) == 0)
            if len(tokens):  # Tokens are consecutive characters, even after truncation.
                first = word_starts[encoding.token_to_word(tokens[0])] + encoding.token_to_chars(tokens[0])[0]
                row[:, tokens] = values[:, first : first + len(tokens)]
            rows.append(row)
        data = dict(batch) | {name: [row[index].tolist() for row in rows] for index, name in enumerate(FEATURES)}
        if not is_batched and tensor_type is None and not kwargs.get("return_overflowing_tokens"):
            data = {name: values[0] for name, values in data.items()}
        return BatchEncoding(data, batch.encodings, tensor_type=tensor_type)

    def _pad(self, encoded_inputs: Any, *args: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
        padded = super()._pad(encoded_inputs, *args, padding_side=padding_side, **kwargs)
        for name in FEATURES:
            if name in padded:
                values = list(padded[name])
                zeros = [0] * (len(padded["input_ids"]) - len(values))
                padded[name] = values + zeros if (padding_side or self.padding_side) == "right" else zeros + values
        return padded

    def _save_pretrained(
        self,
        save_directory: Any,
        file_names: tuple[str, ...],
        filename_prefix: str | None = None,
        **kwargs: Any,
    ) -> tuple[str, ...]:
        prefix = f"{filename_prefix}-" if filename_prefix else ""
        saved = [Path(save_directory, prefix + VOCABULARY_FILE)]
        self.vocabulary.save(saved[0])
        words_file = Path(save_directory, prefix + USER_WORDS_FILE)
        words_file.unlink(missing_ok=True)
        if words := self._user_words if self.save_user_words else self._stored_words:
            words_file.write_text(json.dumps(words.__getstate__()), encoding="utf-8")
            saved.append(words_file)
        names = super()._save_pretrained(save_directory, file_names, filename_prefix=filename_prefix, **kwargs)
        return (*names, *map(str, saved))
