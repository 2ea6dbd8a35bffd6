"""The character and bigram tokenizer."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import file_exists
from tokenizers import Encoding, Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import BatchEncoding, PreTrainedTokenizerFast

from .checkpoint_format import DCN_TYPE, JOINT_TYPE, damaged, has_user_words, known_tags, read_settings
from .text_characters import code_points
from .text_constraints import GIVEN_SHIFT, SHAPE_SHIFT, rule_gaps, with_user_words
from .text_dictionary_file import as_user_words, stored_user_words
from .text_files import check_text
from .text_rules import VERDICT, split_constraints
from .text_shapes import character_shapes
from .text_user_words import USER_WORDS_FILE, UserWords
from .text_vocabulary import PADDING, SPECIAL_TOKENS, VOCABULARY_FILE, Vocabulary
from .text_vocabulary_building import build_vocabulary

FEATURES = ("unigram_ids", "bigram_ids", "lexicon_ids", "constraints")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def _write_words(path: Path, words: UserWords) -> None:
    path.write_text(json.dumps(words.__getstate__()), encoding="utf-8")


def _rows(features: np.ndarray, encoding: Encoding, words: Sequence[str], start: int, length: int) -> np.ndarray:
    """The features of each token of one encoding, whose text has `length` characters from `start`."""
    is_special = encoding.special_tokens_mask
    count = is_special.count(0)
    first = is_special.index(0) if count else 0
    if (first, count, len(is_special)) == (1, length, length + 2):  # The usual case: the places around it hold zeros.
        return features[:, start - 1 : start + length + 1]
    if 0 < count < length:  # Tokens are consecutive characters, even after truncation.
        start += sum(map(len, words[: encoding.token_to_word(first)])) + encoding.offsets[first][0]
    values = np.zeros((len(features), len(is_special)), features.dtype)
    values[:, first : first + count] = features[:, start : start + count]
    return values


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
        "model_config_file": "config.json",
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
        model_config_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        name = kwargs.get("name_or_path")
        if vocabulary is None:
            if vocabulary_file is None:
                raise damaged(name, f"it has no {VOCABULARY_FILE}")
            vocabulary = Vocabulary.from_bytes(Path(vocabulary_file).read_bytes(), name)
        config = read_settings(Path(model_config_file).read_bytes(), "config.json", name) if model_config_file else {}
        if config.get("model_type") in (DCN_TYPE, JOINT_TYPE):
            tokens = kwargs.get("tokenizer_file")
            vocabulary.check_belongs(config, Path(tokens).read_bytes() if tokens else None, name)
            pos_tags = known_tags(config)  # The model may have learnt others since.
        self.vocabulary = vocabulary
        self.pos_tags = list(pos_tags)
        # Words that came with the checkpoint stay with it, but a user's own leave only on request.
        self._stored_words = stored_user_words(
            Path(user_words_file) if user_words_file and has_user_words(kwargs) else None
        )
        self._user_words = as_user_words(self._stored_words if user_words is None else user_words)
        self.save_user_words = save_user_words
        settings = {**SPECIAL_TOKENS, **kwargs, "split_special_tokens": True, "pos_tags": self.pos_tags}
        settings.update(tokenizer_object=self._make_backend(), tokenizer_file=None, has_user_words=self.has_user_words)
        super().__init__(**settings)

    @classmethod
    def from_corpus(cls, texts: Iterable[str], **settings: Any) -> CharBigramTokenizer:
        """Build a tokenizer from unsegmented texts.

        The `settings` `min_character_count`, `min_bigram_count` and `max_bigrams` limit what gets an embedding.
        """
        return cls(build_vocabulary(texts, **settings))

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        return kwargs  # The backend is rebuilt from the vocabulary, and the stock method would mangle it.

    def _make_backend(self) -> Tokenizer:
        ids = {token: index for index, token in enumerate(SPECIAL_TOKENS.values())} | self.vocabulary.token_ids
        # Without a subword prefix the pipeline takes a whole clause for one word. No token ever gets the prefix,
        # because each character is looked up by itself.
        backend = Tokenizer(models.WordPiece(ids, unk_token="[UNK]", continuing_subword_prefix="##"))
        backend.pre_tokenizer = pre_tokenizers.FixedLength(1)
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

    @property
    def _saved_words(self) -> UserWords:
        return self._user_words if self.save_user_words else self._stored_words

    @property
    def has_user_words(self) -> bool:
        """Whether saving writes a dictionary."""
        return bool(self._saved_words)

    def _add_tokens(self, new_tokens: list[Any], special_tokens: bool = False) -> int:
        """A token is always one character, so a longer one becomes a user word, which is saved as tokens are."""
        added = 0
        for token in new_tokens:
            if special_tokens or getattr(token, "special", False):
                added += super()._add_tokens([token], special_tokens=True)
            elif len(word := str(token)) == 1:
                added += super()._add_tokens([word])
            elif word.strip():
                added += word.strip() not in self._stored_words.entries
                for words in (self._user_words, self._stored_words):
                    words.add(word, words.tags.get(word.strip()), force=True)
        return added

    @cached_property
    def _tag_ids(self) -> dict[str, int]:
        return {tag: index + 1 for index, tag in enumerate(self.pos_tags)}

    def constraints(self, text: str) -> np.ndarray:
        """What the text rules and the user's words demand of each character."""
        return self._constraints(code_points(text), [text], [0])

    def _constraints(self, codes: np.ndarray, texts: list[str], starts: list[int]) -> np.ndarray:
        gaps = rule_gaps(codes)
        constraints = (gaps & VERDICT).astype(np.int64)
        for text, start in zip(texts, starts, strict=False) if self._user_words else ():
            span = slice(start, start + len(text))
            constraints[span] = with_user_words(text, gaps[span], self._user_words, self._tag_ids)
        return constraints

    def _features(self, texts: list[str], splits: list[Sequence[str]]) -> tuple[np.ndarray, list[int]]:
        """FEATURES as a (4, characters) array over all texts, with zeros around each, and where each starts."""
        joined = "\n".join(["", *texts, ""])
        if _SURROGATE.search(joined):
            raise ValueError("The text holds a lone surrogate, which `tokenizers` refuses; Segmenter accepts it.")
        codes, starts = code_points(joined), list(accumulate((len(text) + 1 for text in texts), initial=1))
        symbols = self.vocabulary.symbols[codes]
        symbols[between := np.array(starts) - 1] = PADDING
        constraints = self._constraints(codes, texts, starts) | character_shapes()[codes] << SHAPE_SHIFT
        constraints[between] = 0
        for words, (start, end) in zip(splits, pairwise(starts), strict=True):
            # A list of single characters is how token-classification tools pass plain text.
            if words and any(len(word) > 1 for word in words):
                constraints[start : end - 1] |= split_constraints(words).astype(np.int64) << GIVEN_SHIFT
        return np.stack([*self.vocabulary.look_up(symbols).values(), constraints]), starts

    def _encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        if text_pair is not None:
            raise ValueError("This tokenizer takes no text pairs; pass several texts as one list.")
        is_split = kwargs.get("is_split_into_words", False)
        is_batched = not isinstance(text, str) and not (is_split and all(isinstance(w, str) for w in text))
        items = list(text) if is_batched else [text]
        splits = [item if is_split and not isinstance(item, str) else () for item in items]
        texts = ["".join(item) if is_split else item for item in items]
        for item in texts:
            check_text(item)
        tensor_type = kwargs.pop("return_tensors", None)
        if not texts:
            return BatchEncoding({name: [] for name in self.model_input_names})
        features, starts = self._features(texts, splits)
        batch = super()._encode_plus(items, **kwargs | {"split_special_tokens": True})
        samples = batch.get("overflow_to_sample_mapping", range(len(texts)))
        rows = (
            _rows(features, encoding, splits[sample], starts[sample], len(texts[sample]))
            for encoding, sample in zip(batch.encodings, samples, strict=True)
        )
        data = dict(batch)
        if tensor_type and len(set(map(len, data["input_ids"]))) == 1:  # NumPy reads lists faster than torch does.
            data |= {name: list(np.array(data[name], np.int64)) for name in data.keys() & self.model_input_names}
        columns = zip(*(rows if tensor_type else map(np.ndarray.tolist, rows)), strict=True)
        data |= zip(FEATURES, map(list, columns), strict=True)
        if not is_batched and tensor_type is None and not kwargs.get("return_overflowing_tokens"):
            data = {name: rows[0] for name, rows in data.items()}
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
        if self.has_user_words:
            _write_words(words_file, self._saved_words)
            saved.append(words_file)
        names = super()._save_pretrained(save_directory, file_names, filename_prefix=filename_prefix, **kwargs)
        return (*names, *map(str, saved))

    def _upload_modified_files(self, working_dir: Any, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        """The stock upload cannot delete, so a dictionary that is no longer saved is emptied in the same commit."""
        access = {"revision": kwargs.get("revision"), "token": kwargs.get("token")}
        if not self.has_user_words and file_exists(repo_id, USER_WORDS_FILE, **access):
            _write_words(Path(working_dir, USER_WORDS_FILE), UserWords())
        return super()._upload_modified_files(working_dir, repo_id, *args, **kwargs)
